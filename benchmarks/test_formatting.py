"""Spoken to written text on one core, beside three grammars and a BERT-base forward pass."""

import logging
import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest
import verbeam
from speech_sets import MODELS, load_speech
from text_accuracy import pair_accuracy, score_file, sentence_accuracy, spoken_side, value_accuracy
from verbeam.files import read_lines
from verbeam.normalization.kaldi import read_kaldi
from verbeam.normalization.scoring import word_error_rate

SENTENCE = "on may third we paid one hundred and twenty three dollars"


@pytest.fixture(scope="module")
def formatter():
    return verbeam.Formatter(threads=1)


@pytest.fixture(scope="module")
def nemo(request):
    module = pytest.importorskip("nemo_text_processing.inverse_text_normalization")
    logging.getLogger("NeMo-text-processing").setLevel(logging.ERROR)
    normalizer = module.InverseNormalizer(cache_dir=str(request.config.cache.mkdir("nemo-itn")))
    return lambda texts: [normalizer.inverse_normalize(text, verbose=False) for text in texts]


@pytest.fixture(scope="module")
def damga():
    normalizer = pytest.importorskip("damga").InverseNormalizer(lang="en")
    return lambda texts: [normalizer.normalize(text) for text in texts]


@pytest.fixture(scope="module")
def itntext():
    normalizer = pytest.importorskip("itntext").Normalizer(lang="en", operator="itn")
    return lambda texts: [normalizer.normalize(text) for text in texts]


@pytest.fixture(scope="module")
def bert():
    """The forward pass alone, in batches of like length. Each word is one piece, in its favour."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.set_num_threads(1)
    model = transformers.BertModel(transformers.BertConfig(), add_pooling_layer=False).eval()

    def forward(texts):
        lengths = sorted(len(text.split()) + 2 for text in texts)
        with torch.inference_mode():
            for at in range(0, len(lengths), 16):
                batch = lengths[at : at + 16]
                model(torch.ones(len(batch), batch[-1], dtype=torch.long))

    return forward


@pytest.fixture(params=["verbeam", "damga", "itntext", "nemo", "bert"])
def engine(request):
    if request.param == "verbeam":
        return request.getfixturevalue("formatter").format_batch
    return request.getfixturevalue(request.param)


def rounds(request):
    """The slower peers take seconds a round."""
    return {"verbeam": 9, "damga": 3}.get(request.node.callspec.params["engine"], 1)


def dense_with_numbers(count):
    """Clauses that each hold an amount, a measure, a date, a time or a telephone number."""
    from num2words import num2words

    chance = random.Random(0)

    def number(low, high, kind="cardinal"):
        return num2words(chance.randint(low, high), to=kind).replace("-", " ").replace(",", "")

    def digits(length):
        return " ".join(number(0, 9) for _ in range(length))

    clauses = [
        lambda: f"we paid {number(2, 99_999)} dollars",
        lambda: f"up {number(1, 99)} point {digits(1)} percent",
        lambda: f"it weighs {number(2, 999)} kilograms",
        lambda: f"on march {number(1, 31, 'ordinal')} {number(1950, 2030, 'year')}",
        lambda: f"at {number(1, 12)} {number(10, 59)} p m",
        lambda: f"call {digits(10)}",
    ]
    return " ".join(chance.choice(clauses)() for _ in range(count))


def record_rate(benchmark, count, unit):
    if benchmark.stats:
        benchmark.extra_info[f"{unit}_a_second"] = round(count / benchmark.stats.stats.median)


@pytest.mark.benchmark(group="format: a batch of 379 sentences")
def test_batch(benchmark, request, data, engine):
    texts = score_file(data, "google_default.in")[::10]
    benchmark.pedantic(engine, (texts,), rounds=rounds(request))
    record_rate(benchmark, len(texts), "sentences")


@pytest.mark.benchmark(group="format: 500 everyday sentences, one a call")
def test_each_alone(benchmark, request, data, engine):
    texts = score_file(data, "everyday.in")
    engine([SENTENCE])
    benchmark.pedantic(lambda: [engine([text]) for text in texts], rounds=rounds(request))
    record_rate(benchmark, len(texts), "sentences")


@pytest.mark.parametrize("kind", ["prose", "dense with numbers"])
@pytest.mark.parametrize("engine", ["verbeam", "damga", "itntext"], indirect=True)
def test_long_text(benchmark, request, data, engine, kind):
    """Passages of 500 words, since itntext runs out of stack on much longer ones."""
    benchmark.group = f"format: 4 passages of 500 words, {kind}"
    text = score_file(data, "ted.in")[0] if kind == "prose" else dense_with_numbers(400)
    words = text.split()[:2000]
    passages = [" ".join(words[at : at + 500]) for at in range(0, len(words), 500)]
    engine([SENTENCE])
    benchmark.pedantic(engine, (passages,), rounds=rounds(request))
    record_rate(benchmark, len(words), "words")


@pytest.mark.benchmark(group="format: one sentence with a date and an amount")
def test_one_sentence(benchmark, engine):
    benchmark.pedantic(engine, ([SENTENCE],), rounds=30, warmup_rounds=2)


@pytest.mark.benchmark(group="format: start-up")
def test_start_up(benchmark):
    code = f"import sys, verbeam; verbeam.Formatter().format({SENTENCE!r})"
    command = [sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"]
    benchmark.pedantic(subprocess.check_call, (command,), rounds=7)


@pytest.mark.benchmark(group="format: live, a word at a time")
def test_live(benchmark, data, formatter):
    words = " ".join(score_file(data, "earnings.in")).split()[:1000]

    def feed():
        stream, lags = formatter.stream(), []
        for word in words:
            stream.feed(word)
            lags.append(len(stream.pending))
        return lags

    lags = benchmark.pedantic(feed, rounds=3)
    benchmark.extra_info |= {"mean_lag": round(sum(lags) / len(lags), 1), "max_lag": max(lags)}
    record_rate(benchmark, len(words), "words")


@pytest.mark.parametrize("name", ["google_default", "google_hard", "earnings"])
@pytest.mark.parametrize("system", ["all heads", "numbers only", "nemo"])
def test_accuracy(benchmark, request, data, name, system):
    benchmark.group = f"format: {name}"
    if system == "nemo":
        convert = request.getfixturevalue("nemo")
    else:
        styled = system == "all heads"
        convert = verbeam.Formatter(punctuation=styled, casing=styled, threads=1).format_batch
    texts = score_file(data, f"{name}.in")
    outputs = benchmark.pedantic(convert, (texts,), rounds=1)
    if name == "earnings":
        benchmark.extra_info |= pair_accuracy(score_file(data, "earnings.tsv"), outputs)
    else:
        references = score_file(data, f"{name}.jsonl")
        benchmark.extra_info |= sentence_accuracy(references, outputs, system == "all heads")
    record_rate(benchmark, len(texts), "sentences")


@pytest.mark.parametrize("name", ["everyday", "blind"])
@pytest.mark.parametrize("engine", ["verbeam", "damga", "itntext"], indirect=True)
def test_everyday_values(benchmark, data, engine, name):
    benchmark.group = f"format: {name} values"
    blind = Path(__file__).with_name("blind_values.tsv")
    rows = list(read_lines(blind)) if name == "blind" else score_file(data, "everyday.tsv")
    outputs = benchmark.pedantic(engine, ([spoken_side(row) for row in rows],), rounds=1)
    benchmark.extra_info |= value_accuracy(rows, outputs)


@pytest.mark.benchmark(group="format: 100,000 values from num2words")
def test_values_never_change(benchmark):
    from spelled_values import spelled_values

    cases = spelled_values(100_000)
    texts = [case.sentence for case in cases]
    outputs = benchmark.pedantic(verbeam.Formatter().format_batch, (texts,), rounds=1)
    verdicts = [(case.kind, case.verdict(out)) for case, out in zip(cases, outputs, strict=True)]
    totals, by_kind = Counter(verdict for _, verdict in verdicts), Counter(verdicts)
    benchmark.extra_info |= {"changed": totals["changed"], "converted": totals["converted"] / 1000}
    for kind, size in sorted(Counter(case.kind for case in cases).items()):
        benchmark.extra_info[kind] = round(100 * by_kind[kind, "converted"] / size, 2)
    assert totals["changed"] == 0


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("system", ["verbeam", "greedy then nemo"])
def test_emissions_to_written_text(benchmark, request, data, model, system):
    """The WER counts a word with the wrong case or mark as wrong."""
    benchmark.group = f"emissions to written text: {model}, earnings"
    speech = load_speech(data, model, "earnings")
    tokens = speech.folder / "tokens.txt"
    if system == "verbeam":
        options = {"frame_seconds": speech.frame_seconds, "threads": 1}
        decoder = verbeam.Decoder(tokens, request.getfixturevalue("word_lm"), **options)
        decode, write = decoder.decode_batch, request.getfixturevalue("formatter").format_batch
    else:
        greedy = verbeam.Decoder(tokens, beam_size=1, beam_size_token=1, threads=1)
        write = request.getfixturevalue("nemo")

        def decode(emissions):
            return [transcript.text for transcript in greedy.decode_batch(emissions)]

    def both():
        start = time.perf_counter()
        spoken = decode(speech.emissions)
        middle = time.perf_counter()
        return write(spoken), (middle - start) / (time.perf_counter() - start)

    written, share = benchmark.pedantic(both, rounds=3)
    references = read_kaldi(data / "speech" / "earnings.written")
    wer = word_error_rate([references[key] for key in speech.ids], list(map(str, written)))
    benchmark.extra_info |= {"wer": round(wer, 2), "decoding_share": round(100 * share, 1)}
    benchmark.extra_info["formatting_share"] = round(100 * (1 - share), 1)


@pytest.mark.benchmark(group="format: a house style, on dictated sentences")
@pytest.mark.parametrize(
    "style",
    [
        {},
        {"dictation": True},
        {"fillers": False},
        {"replacements": {f"name {number}": "Name" for number in range(10_000)}},
        {"locale": "en-GB"},
    ],
    ids=lambda style: next(iter(style), "none"),
)
def test_house_style(benchmark, style):
    marked = (Path(__file__).parent / "house_style" / "dictation_tuning.txt").read_text()
    texts = marked.replace("{", "").replace("}", "").splitlines()
    benchmark.pedantic(verbeam.Formatter(threads=1, **style).format_batch, (texts,), rounds=9)
    record_rate(benchmark, len(marked.split()), "words")
