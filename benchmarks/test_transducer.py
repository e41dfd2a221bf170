"""Parakeet TDT on one core, from the encoder's output, beside transformers' own greedy search.

Encoding the recordings takes minutes. `--encoded FOLDER` keeps the output there for the next run.
"""

import functools
import re
from types import SimpleNamespace

import numpy as np
import pytest
import verbeam
from accuracy import biased_error_rates, confidence_figures
from rapidfuzz.distance import Levenshtein
from test_boosting import harmful_lists
from verbeam.files import read_lines
from verbeam.transducers import ParakeetTransducer

soundfile, torch, transformers = map(pytest.importorskip, ["soundfile", "torch", "transformers"])

NAME = "nvidia/parakeet-tdt-0.6b-v3"
GROUP = "Parakeet TDT"
STREAM_FRAMES = 4


def as_spoken(text):
    """The references have no capitals, marks, digits or abbreviations."""
    return " ".join(re.findall(r"\w+(?:'\w+)*", verbeam.normalize(text).lower()))


class Speech:
    def __init__(self, data, cache):
        self.processor = transformers.AutoProcessor.from_pretrained(NAME)
        self.parakeet = transformers.ParakeetForTDT.from_pretrained(NAME).eval()
        self.model = ParakeetTransducer(self.parakeet)
        rows = [row.split("\t") for row in read_lines(data / "speech" / "librispeech.boost.tsv")]
        self.references = [reference for _, reference, _ in rows]
        self.lists = [words.split() for _, _, words in rows]
        cache.mkdir(parents=True, exist_ok=True)
        self.encoded = []
        for key, *_ in rows:
            if not (path := cache / f"{key}.npy").exists():
                np.save(path, self._encode(data / "speech" / "opus" / f"{key}.opus"))
            self.encoded.append(np.load(path))

    @torch.inference_mode()
    def _encode(self, path):
        samples, rate = soundfile.read(path, dtype="float32")
        output = self.parakeet.encoder(**self.processor(samples, sampling_rate=rate))
        return output.last_hidden_state[0, : output.attention_mask[0].sum()].numpy()

    def decoder(self, *arguments, **settings):
        return verbeam.Decoder(self.processor.tokenizer, *arguments, threads=1, **settings)

    @functools.cached_property
    def own_texts(self):
        """`generate`, with stored frames in place of the encoder's work."""

        def stored(input_features, **_):
            return transformers.models.parakeet.modeling_parakeet.ParakeetEncoderModelOutput(
                last_hidden_state=input_features
            )

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(self.parakeet.encoder, "forward", stored)
            outputs = [
                self.parakeet.generate(
                    torch.from_numpy(frames)[None], max_new_tokens=10 * len(frames)
                )
                for frames in self.encoded
            ]
        return [self.processor.decode(o.sequences[0], skip_special_tokens=True) for o in outputs]

    def error_rates(self, texts):
        heard = list(map(as_spoken, texts))
        said = [reference.split() for reference in self.references]
        errors = sum(map(Levenshtein.distance, said, map(str.split, heard)))
        wer = round(100 * errors / sum(map(len, said)), 2)
        return {"wer": wer, **biased_error_rates(self.references, heard, self.lists)}


@pytest.fixture(scope="module")
def speech(data, request, tmp_path_factory):
    loaded = Speech(data, request.config.getoption("--encoded") or tmp_path_factory.mktemp("tdt"))
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield loaded
    torch.set_num_threads(threads)


@pytest.fixture
def timed(benchmark, speech):
    def run(decode):
        benchmark.group = GROUP
        found = benchmark.pedantic(decode, rounds=1)
        benchmark.extra_info.update(speech.error_rates(map(str, found)))
        return found

    return run


def test_transformers_greedy(timed, speech):
    timed(lambda: speech.own_texts)


def test_boosted(benchmark, timed, speech):
    """One utterance a call, each with its own list, which is compiled inside the timing."""
    decoder, pairs = speech.decoder(), list(zip(speech.encoded, speech.lists, strict=True))
    found = timed(lambda: [decoder.decode_transducer(speech.model, *pair) for pair in pairs])
    spoken = [
        SimpleNamespace(
            words=[w._replace(text=part) for w in each.words for part in as_spoken(w.text).split()]
        )
        for each in found
    ]
    benchmark.extra_info.update(confidence_figures(speech.references, spoken))


@pytest.mark.parametrize("lm", [None, "en"])
@pytest.mark.parametrize("boosted", [True, False], ids=["boosted", "no_list"])
def test_batch(timed, speech, boosted, lm):
    decoder, lists = speech.decoder(lm), speech.lists if boosted else None
    timed(lambda: decoder.decode_transducer_batch(speech.model, speech.encoded, boost=lists))


def test_beam_of_one(benchmark, timed, speech):
    decoder = speech.decoder(beam_size=1)
    found = timed(lambda: decoder.decode_transducer_batch(speech.model, speech.encoded))
    pairs = zip(found, speech.own_texts, strict=True)
    benchmark.extra_info["unlike_greedy"] = sum(a.text.split() != b.split() for a, b in pairs)


def test_boosted_streams(timed, speech):
    """All the utterances at once, in chunks of 320 ms."""
    decoder = speech.decoder()

    def decode():
        streams = [decoder.transducer_stream(speech.model, words) for words in speech.lists]
        for first in range(0, max(map(len, speech.encoded)), STREAM_FRAMES):
            chunks = [frames[first : first + STREAM_FRAMES] for frames in speech.encoded]
            decoder.feed_transducer_batch(streams, chunks)
        return [stream.finish() for stream in streams]

    timed(decode)


def test_five_best(timed, speech):
    decoder = speech.decoder()
    timed(lambda: decoder.decode_transducer_batch(speech.model, speech.encoded, nbest=5))


def test_harmful_lists(benchmark, data, speech):
    """What each list adds to the WER, and how many words it changes in any way, case included."""
    benchmark.group = f"{GROUP}: harmful lists"
    decoder = speech.decoder()

    def texts(words):
        return list(
            map(str, decoder.decode_transducer_batch(speech.model, speech.encoded, None, words))
        )

    plain = texts(None)

    def cost(words):
        boosted = texts(words)
        added = speech.error_rates(boosted)["wer"] - speech.error_rates(plain)["wer"]
        changed = sum(map(Levenshtein.distance, map(str.split, plain), map(str.split, boosted)))
        return round(added, 2), changed

    def costs():
        return {name: cost(words) for name, words in harmful_lists(data).items()}

    benchmark.extra_info.update(benchmark.pedantic(costs, rounds=1))
