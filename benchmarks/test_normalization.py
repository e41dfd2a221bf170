"""Written to spoken text on one core, beside nemo_text_processing."""

import itertools
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import verbeam
from verbeam.normalization import is_reading, is_reading_batch, read_spans

SETS = ["google_default", "google_hard"]

# Runs the command line and prints its peak resident memory, in kB.
COMMAND_SCRIPT = """
import re, sys
from verbeam.cli.main import main
assert main(sys.argv[1:]) == 0
print(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
"""


def lines_of(path):
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def sounds(text):
    """Only the letters, without "and", and with one name for zero."""
    words = re.findall(r"\w+", text.casefold())
    return "".join(
        "o" if word in ("oh", "zero") else word for word in words if word != "and"
    ).replace("_", "")


def sentence_accuracy(path, texts):
    """The share of sentences that sound like their reference. Plain words may be respelled."""
    right = 0
    for row, text in zip(lines_of(path), texts, strict=True):
        remainders = {sounds(text)}
        for kind, spoken, written, _ in json.loads(row):
            forms = [sounds(spoken), *[sounds(written)] * (kind == "PLAIN")]
            remainders = {
                rest[len(form) :] for rest in remainders for form in forms if rest.startswith(form)
            }
        right += "" in remainders
    return round(100 * right / len(texts), 2)


def note_rate(benchmark, count, unit):
    if benchmark.stats:
        benchmark.extra_info[f"{unit}_per_second"] = round(count / benchmark.stats.stats.median)


@pytest.fixture(scope="module")
def nemo(request):
    python = request.config.getoption("--nemo-python") or pytest.skip("needs --nemo-python")
    command = [python, "-I", Path(__file__).with_name("nemo_worker.py")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as worker:

        def normalize(texts):
            print(json.dumps(texts), file=worker.stdin, flush=True)
            return json.loads(worker.stdout.readline())

        # The grammars load before anything is timed.
        normalize(["1"])
        yield normalize


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("way", ["batch", "one_by_one", "nemo"])
def test_sentences(benchmark, data, request, name, way):
    benchmark.group = f"normalize: {name}"
    sentences = lines_of(data / "text" / "score" / f"{name}.written")
    normalize = {
        "batch": lambda texts: verbeam.normalize_batch(texts, threads=1),
        "one_by_one": lambda texts: list(map(verbeam.normalize, texts)),
    }.get(way) or request.getfixturevalue("nemo")
    spoken = benchmark.pedantic(normalize, [sentences], rounds=1 if way == "nemo" else 9)
    note_rate(benchmark, len(sentences), "sentences")
    benchmark.extra_info["accuracy"] = sentence_accuracy(
        data / "text" / "score" / f"{name}.jsonl", spoken
    )


def test_agreement_with_nemo_cases(benchmark, data):
    benchmark.group = "normalize: NeMo's test cases"
    files = sorted((data / "text" / "score" / "nemo_cases" / "tn").glob("*.txt"))
    written, expected = zip(
        *(line.split("~") for file in files for line in lines_of(file)), strict=True
    )
    spoken = benchmark.pedantic(verbeam.normalize_batch, [written, 1], rounds=9)
    pairs = list(zip(spoken, expected, strict=True))
    benchmark.extra_info.update(
        cases=len(pairs),
        identical=sum(ours.strip() == theirs.strip() for ours, theirs in pairs),
        same_words=sum(sounds(ours) == sounds(theirs) for ours, theirs in pairs),
        accepted_as_reading=sum(is_reading_batch(written, expected)),
    )


@pytest.mark.parametrize("way", ["batch", "one_by_one"])
def test_checking_readings(benchmark, data, way):
    benchmark.group = "is_reading: spans with digits"
    sentences = lines_of(data / "text" / "score" / "google_default.written")
    spans = [
        span
        for seed, text in enumerate(sentences)
        for span in read_spans(text, 0.3, seed)
        if re.search(r"\d", span.written)
    ]
    written, spoken = [span.written for span in spans], [span.spoken for span in spans]
    check = {
        "batch": lambda: is_reading_batch(written, spoken, threads=1),
        "one_by_one": lambda: list(map(is_reading, written, spoken)),
    }[way]
    assert all(benchmark.pedantic(check, rounds=9))
    note_rate(benchmark, len(spans), "spans")


def test_first_result(benchmark):
    benchmark.group = "normalize: from starting Python"
    command = [sys.executable, "-c", "import verbeam; print(verbeam.normalize('It cost $5.'))"]
    printed = benchmark.pedantic(subprocess.check_output, [command], rounds=9)
    assert printed == b"It cost five dollars.\n"


@pytest.mark.parametrize("count", [10_000, 1_000_000])
def test_command(benchmark, data, tmp_path, count):
    benchmark.group = f"verbeam normalize: {count:,} lines"
    sentences = itertools.cycle(lines_of(data / "text" / "score" / "google_default.written"))
    source, target = tmp_path / "written", tmp_path / "spoken"
    with source.open("w", encoding="utf-8") as file:
        file.writelines(f"u{at} {next(sentences)}\n" for at in range(count))
    options = ["normalize", source, target, "--has_key", "--log_interval", "0"]
    command = [sys.executable, "-c", COMMAND_SCRIPT, *options]
    peak = benchmark.pedantic(subprocess.check_output, [command], rounds=1)
    note_rate(benchmark, count, "lines")
    benchmark.extra_info["peak_mb"] = round(int(peak) * 1024e-6, 1)
    source.unlink()
    target.unlink()
