"""Marks and capitals on one core: the taggers, and the hyper-string search beside KenLM's."""

import itertools
import time
from pathlib import Path

import numpy as np
import pytest
import verbeam
from text_accuracy import score_file, style_f1
from verbeam.cli.main import main
from verbeam.files import read_lines
from verbeam.formatting.formatter import BEAM, MARK_BONUSES
from verbeam.training.ngram import build_lm
from verbeam.training.punctuated_text import punctuated_sentences

CORPORA = ["changelog", "earnings22", "dialogues", "meetings", "state_of_the_union"]
TAGGERS = {"tagger": "en", "large tagger": "en-large"}
RECORDING = Path(__file__).parents[1] / "examples" / "tickets.flac"


@pytest.fixture(scope="module")
def punctuation_lm(data, tmp_path_factory):
    """What `verbeam lm build --punctuated` makes of the training text."""
    path = tmp_path_factory.mktemp("punctuation") / "4gram.arpa"
    files = (read_lines(data / "text" / "train" / f"{name}.txt") for name in CORPORA)
    build_lm(punctuated_sentences(itertools.chain.from_iterable(files)), path, 4)
    yield verbeam.LanguageModel(path)
    path.unlink()


@pytest.fixture(scope="module")
def mapped_lm(punctuation_lm):
    path = punctuation_lm.path.with_suffix(".vlm")
    punctuation_lm.save(path)
    yield verbeam.LanguageModel(path)
    path.unlink()


def kenlm_search(lm):
    """The same search for marks, over the kenlm package."""
    kenlm = pytest.importorskip("kenlm")
    model = kenlm.Model(str(lm.path))
    casings = {word.lower(): word for word in reversed(lm.commonest(lm.word_count))}

    def extend(paths, tokens):
        best = {}
        for (state, (score, marks)), (token, bonus) in itertools.product(paths.items(), tokens):
            after, total = state, score + bonus
            if token:
                after = kenlm.State()
                total += model.BaseScore(state, token, after)
            if after not in best or total > best[after][0]:
                best[after] = total, (marks, token)
        floor = max(score for score, _ in best.values()) - BEAM
        return {state: path for state, path in best.items() if path[0] >= floor}

    def search(text):
        start = kenlm.State()
        model.BeginSentenceWrite(start)
        words, paths = text.split(), {start: (0.0, None)}
        for word in words:
            paths = extend(paths, [(casings.get(word, word), 0.0)])
            paths = extend(paths, [("", 0.0), *MARK_BONUSES.items()])
        step, marked = max(paths.values(), key=lambda path: path[0])[1], []
        for word in reversed(words):
            (step, _), mark = step
            marked.append(word + mark)
        return " ".join(reversed(marked))

    return lambda texts: list(map(search, texts))


@pytest.mark.parametrize("name", ["ted", "podcasts"])
@pytest.mark.parametrize("system", ["marks by search", "mapped", "with casing", "kenlm", *TAGGERS])
def test_punctuation(benchmark, request, data, name, system):
    benchmark.group = f"punctuation: {name}"
    fixture = "mapped_lm" if system == "mapped" else "punctuation_lm"
    lm = None if system in TAGGERS else request.getfixturevalue(fixture)
    casing = system in ("with casing", *TAGGERS)
    if system == "kenlm":
        punctuate = kenlm_search(lm)
    else:
        options = {"itn": False, "casing": casing, "punctuation_lm": lm, "threads": 1}
        punctuate = verbeam.Formatter(TAGGERS.get(system, "en"), **options).format_batch
    texts = score_file(data, f"{name}.in")
    rounds = 1 if system in ("kenlm", "large tagger") else 7
    outputs = benchmark.pedantic(punctuate, (texts,), rounds=rounds)
    figures = style_f1(score_file(data, f"{name}.txt"), outputs)
    # The talks' references are in small letters.
    if name == "ted" or not casing:
        del figures["case_f1"]
    benchmark.extra_info |= figures
    if benchmark.stats:
        words = sum(len(text.split()) for text in texts)
        benchmark.extra_info["words_a_second"] = round(words / benchmark.stats.stats.median)


@pytest.mark.benchmark(group="punctuation: transcribe with wav2vec2")
@pytest.mark.parametrize("tagger", TAGGERS.values())
def test_share_of_transcribe(benchmark, tmp_path, tagger):
    """Five minutes of speech on one core, the loading of models included."""
    soundfile = pytest.importorskip("soundfile")
    samples, rate = soundfile.read(RECORDING)
    audio = tmp_path / "long.wav"
    soundfile.write(audio, np.resize(samples, 300 * rate), rate)

    def seconds(recording, *flags):
        start = time.process_time()
        common = ["--device", "cpu", "--threads", "1", "-o", str(tmp_path / "out.txt")]
        assert main(["transcribe", str(recording), *common, *flags]) == 0
        return time.process_time() - start

    # This pays for imports and downloads.
    seconds(RECORDING, "--tagger", tagger)
    spoken = seconds(audio, "--no-written")
    written = benchmark.pedantic(seconds, (audio, "--tagger", tagger), rounds=1)
    benchmark.extra_info["percent_added"] = round(100 * (written / spoken - 1), 1)


@pytest.mark.benchmark(group="punctuation: 300 short commands and questions")
@pytest.mark.parametrize("tagger", TAGGERS.values())
def test_short_utterances(benchmark, tagger):
    """Right means one capital and the right last mark."""
    lines = list(read_lines(Path(__file__).with_name("short_utterances.txt")))
    spoken = [line.lower().replace(",", "").rstrip(".?") for line in lines]
    formatter = verbeam.Formatter(tagger, threads=1)
    written = benchmark.pedantic(formatter.format_batch, (spoken,), rounds=1)
    right = [
        text[-1] == line[-1] and sum(map(str.isupper, text)) == 1
        for text, line in zip(written, lines, strict=True)
    ]
    benchmark.extra_info["right"] = round(100 * sum(right) / len(right), 1)
