"""The sweep of all that stands on a neural network, with tiny random ones, and of mixing LMs."""

import functools

import numpy as np
import pytest
import sweep_inputs
import tokenizers
import verbeam
from sweep import command, features, run
from tiny_audio import save_model, save_transducer, soundfile, torch, transformers
from tiny_media import talk
from verbeam.compat.transformers import BoostLogitsProcessor
from verbeam.training.mixing import mix_lms
from verbeam.training.ngram import build_lm

RATE = 16_000
# How many recordings, and the seconds of each.
RECORDINGS = {"a second": (1, 1), "ten minutes": (1, 600), "short items": (100, 1)}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    torch.set_num_threads(1)
    return save_model(tmp_path_factory.mktemp("ctc")), save_transducer(
        tmp_path_factory.mktemp("tdt")
    )


class Hearing:
    def __init__(self, models, count, seconds, folder):
        (self._ctc, self._tdt), self._folder = models, folder
        self._audio = [folder / "audio" / f"{number}.wav" for number in range(count)]
        self._seconds = seconds
        self._audio[0].parent.mkdir()
        self._record([(0, seconds)])

    def _record(self, *channels):
        voices = [talk(seed, spans, self._seconds) for seed, spans in enumerate(channels)]
        for path in self._audio:
            soundfile.write(path, np.column_stack(voices), RATE)

    def _record_calls(self):
        turns = [(start, start + 0.5) for start in np.arange(0, self._seconds, 0.5)]
        self._record(turns[::2], turns[1::2])

    def _each(self, model, lm="auto", written=False, **keywords):
        recognizer = verbeam.Recognizer(model, lm=lm, written=written, threads=1)
        return lambda: [recognizer.transcribe(path, **keywords) for path in self._audio]

    def _command(self, model, *flags):
        output = "-o", self._folder / "out.jsonl"
        return command(
            "transcribe", self._audio[0].parent, "--model", model, "--threads", 1, *output, *flags
        )

    def ctc(self):
        return self._each(self._ctc, lm=None)

    def ctc_written(self):
        return self._each(self._ctc, written={"model": "en"})

    def ctc_written_command(self):
        return self._command(self._ctc, "--tagger", "en")

    def call(self):
        self._record_calls()
        return self._each(self._ctc, lm=None)

    def call_command(self):
        self._record_calls()
        return self._command(self._ctc, "--lm", "none", "--no-written")

    def align(self):
        recognizer = verbeam.Recognizer(self._ctc, lm=None, written=False, threads=1)
        script = recognizer.transcribe(self._audio[0]).text
        return lambda: [recognizer.align(path, script) for path in self._audio]

    def transducer(self):
        return self._each(self._tdt)

    def transducer_boost(self):
        return self._each(self._tdt, boost=["we one", "five abc"])

    def transducer_command(self):
        return self._command(self._tdt, "--no-written")


@pytest.mark.parametrize("feature", features(Hearing))
@pytest.mark.parametrize("name", RECORDINGS)
def test_hearing(benchmark, models, tmp_path, name, feature):
    count, seconds = RECORDINGS[name]
    work = getattr(Hearing(models, count, seconds, tmp_path), feature)()
    run(benchmark, f"audio, {name}", work, 100 * count * seconds, "centisecond")


@pytest.fixture(scope="module")
def words(data):
    return verbeam.LanguageModel(data / "lm" / "3gram-small.arpa").commonest(50_000)


@pytest.mark.parametrize("phrases", [0, 1, 10_000])
@pytest.mark.parametrize(("rows", "length"), [(1, 4), (1, 4000), (160, 448)])
@pytest.mark.parametrize("size", [500, 50_000])
def test_logits(benchmark, words, size, rows, length, phrases):
    """One step of `generate`. With no phrases it is the log-softmax that each step takes anyway."""
    names = [name.replace("▁", "Ġ") for name in sweep_inputs.invented_tokens(size, words)]
    model = tokenizers.models.WordLevel({name: number for number, name in enumerate(names)})
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizers.Tokenizer(model))
    torch.manual_seed(0)
    history, scores = torch.randint(len(names), (rows, length)), torch.randn(rows, len(names))
    work = functools.partial(scores.log_softmax, 1)
    if phrases:
        work = functools.partial(BoostLogitsProcessor(tokenizer, words[-phrases:]), history, scores)
    run(benchmark, f"logits, {size} tokens, {rows} rows of {length}", work, rows, "row")


@pytest.mark.parametrize("feature", ["load", "mix", "mix_fitted", "mix_command"])
@pytest.mark.parametrize("base", ["one sentence", "3gram-small.arpa"])
def test_mixing(benchmark, data, tmp_path, base, feature):
    sentences = sweep_inputs.texts(data, "an hour")
    own, mixed, other = tmp_path / "own.vlm", tmp_path / "mixed.vlm", data / "lm" / base
    build_lm(sentences, own)
    if base == "one sentence":
        build_lm(["hello there"], other := tmp_path / "other.arpa")
    work = {
        "load": lambda: verbeam.LanguageModel(other).save(mixed),
        "mix": lambda: mix_lms([other, own], mixed),
        "mix_fitted": lambda: mix_lms([other, own], mixed, fit=sentences),
        "mix_command": command("lm", "mix", other, own, "-o", mixed),
    }[feature]
    run(benchmark, f"an hour's LM and {base}", work, other.stat().st_size, "byte")
