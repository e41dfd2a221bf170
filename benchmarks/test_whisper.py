"""Boosting whisper-base in transformers' `generate`, on one thread.

The encoder runs once for each utterance, in bfloat16 if the processor has that, and is left out of
the times. That makes our share of them larger than a user sees. `--whisper-cache FOLDER` keeps its
output for the next run, and `--every 3` takes every third utterance.
"""

import math
import time
from collections import defaultdict
from functools import partial

import pytest
import soundfile
import torch
import transformers
from accuracy import biased_error_rates
from safetensors.torch import load_file, save_file
from test_boosting import harmful_lists
from transformers.modeling_outputs import BaseModelOutput
from verbeam.compat.transformers import BoostLogitsProcessor
from verbeam.files import read_lines
from verbeam.normalization.scoring import score
from verbeam.training.tagger.learners import has_bfloat16

NAME = "openai/whisper-base"
BATCH = TIMED_UTTERANCES = 16


class Whisper:
    def __init__(self, audio, cache):
        torch.set_num_threads(1)
        self.audio, self.cache = audio, cache
        self.processor = transformers.WhisperProcessor.from_pretrained(NAME)
        self.model = transformers.WhisperForConditionalGeneration.from_pretrained(NAME).eval()

    def encoded(self, key):
        path = self.cache / f"{key}.safetensors"
        if not path.exists():
            samples, rate = soundfile.read(self.audio / f"{key}.opus", dtype="float32")
            features = self.processor(samples, sampling_rate=rate, return_tensors="pt")
            with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, has_bfloat16("cpu")):
                hidden = self.model.get_encoder()(features.input_features).last_hidden_state
            save_file({"encoded": hidden.half().contiguous()}, path)
        return load_file(path)["encoded"].float()

    def texts(self, keys, *processors, beams=1):
        ids = self.model.generate(
            encoder_outputs=BaseModelOutput(torch.cat([self.encoded(key) for key in keys])),
            language="en",
            num_beams=beams,
            logits_processor=list(processors),
        )
        return self.processor.batch_decode(ids, skip_special_tokens=True)

    def boost(self, phrases):
        return BoostLogitsProcessor(self.processor, phrases)


def by_row(processors):
    """A processor for each item of a batch."""

    def process(ids, scores):
        count = len(processors)
        items = zip(processors, ids.chunk(count), scores.chunk(count), strict=True)
        return torch.cat([processor(*item) for processor, *item in items])

    return process


@pytest.fixture(scope="module")
def whisper(data, request, tmp_path_factory):
    cache = request.config.getoption("--whisper-cache") or tmp_path_factory.mktemp("encoded")
    cache.mkdir(parents=True, exist_ok=True)
    return Whisper(data / "speech" / "opus", cache)


@pytest.fixture(scope="module")
def rows(data, request):
    rows = (row.split("\t") for row in read_lines(data / "speech" / "librispeech.boost.tsv"))
    listed = [(key, text, words.split()) for key, text, words in rows]
    return listed[:: request.config.getoption("--every")]


def rates(rows, texts):
    """Case and marks aside, and with numbers read aloud."""
    result = score([text for _, text, _ in rows], texts)
    said, heard = zip(*result.compared, strict=True)
    lists = [words for *_, words in rows]
    return {"wer": round(result.wer, 2), **biased_error_rates(said, heard, lists)}


def batches(rows):
    rows = sorted(rows, key=lambda row: len(row[1]))
    return [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]


def test_greedy(benchmark, data, whisper, rows):
    """Each utterance's own list of about a hundred words, and what harmful lists add to the WER.

    A list needs a run of its own only where it changes some token of the plain one.
    """
    benchmark.group = "whisper-base, errors"
    harmful = {name: whisper.boost(words) for name, words in harmful_lists(data).items()}
    end = whisper.processor.tokenizer.eos_token_id
    plain, changed = {}, defaultdict(dict)

    def decode_plain(batch):
        own = [whisper.boost(words) for *_, words in batch]

        def watch(ids, scores):
            for name, processor in {"own": by_row(own), **harmful}.items():
                differs = processor(ids, scores).argmax(1) != scores.argmax(1)
                for item in (differs & (ids[:, -1] != end)).nonzero()[:, 0].tolist():
                    changed[name][batch[item][0]] = harmful.get(name, own[item])
            return scores

        keys = [key for key, *_ in batch]
        plain.update(zip(keys, whisper.texts(keys, watch), strict=True))

    def boosted(name):
        texts = dict(plain)
        for batch in batches(row for row in rows if row[0] in changed[name]):
            keys = [key for key, *_ in batch]
            found = whisper.texts(keys, by_row([changed[name][key] for key in keys]))
            texts.update(zip(keys, found, strict=True))
        return rates(rows, [texts[key] for key, *_ in rows])

    benchmark.pedantic(lambda: list(map(decode_plain, batches(rows))), rounds=1)
    before = rates(rows, [plain[key] for key, *_ in rows])
    listed = sum(word in words for _, text, words in rows for word in text.split())
    benchmark.extra_info.update(listed_words=listed, plain=before, boosted=boosted("own"))
    for name in harmful:
        benchmark.extra_info[name] = round(boosted(name)["wer"] - before["wer"], 2)


@pytest.mark.parametrize("beams", [1, 5])
def test_one_at_a_time(benchmark, whisper, rows, beams):
    """Evenly spaced utterances, without and with their lists, compiled inside the timing."""
    benchmark.group = "whisper-base, an utterance a call"
    rows = rows[:: math.ceil(len(rows) / TIMED_UTTERANCES)]
    whisper.boost([])
    texts, seconds = defaultdict(list), defaultdict(float)

    def timed(name, work, *arguments, **options):
        start = time.process_time()
        result = work(*arguments, **options)
        seconds[name] += time.process_time() - start
        return result

    ours = partial(timed, "of_which_ours")

    def boosted(key, words):
        processor = ours(whisper.boost, words)
        return whisper.texts([key], lambda ids, scores: ours(processor, ids, scores), beams=beams)

    def compare():
        for key, _, words in rows:
            whisper.encoded(key)
            texts["plain"] += timed("plain_seconds", whisper.texts, [key], beams=beams)
            texts["boosted"] += timed("boosted_seconds", boosted, key, words)

    benchmark.pedantic(compare, rounds=1)
    benchmark.extra_info.update({name: rates(rows, found) for name, found in texts.items()})
    benchmark.extra_info.update({name: round(spent, 2) for name, spent in seconds.items()})


def test_reading_the_tokenizer(benchmark):
    """The first processor for a tokenizer pays this."""
    benchmark.group = "whisper-base, the first list"

    def fresh():
        return (transformers.AutoTokenizer.from_pretrained(NAME), ["Nova Grid"]), {}

    benchmark.pedantic(BoostLogitsProcessor, setup=fresh, rounds=3)


@pytest.mark.parametrize("count", [100, 10_000])
def test_compile(benchmark, whisper, rows, count):
    benchmark.group = "whisper-base, compiling a list"
    words = list(dict.fromkeys(word for *_, words in rows for word in words))[:count]
    benchmark.pedantic(BoostLogitsProcessor, (whisper.processor, words), rounds=9, warmup_rounds=1)
