"""The commands as processes: start-up on a tiny input, and 10,000 short items of a manifest."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

ITEMS = 10_000
FRAMES = 100
DECODE = "decode --tokens tokens.txt"

START_UP = {
    "python and numpy alone": None,
    "--version": "--version",
    "decode": f"{DECODE} one.npz",
    "decode, compiled LM": f"{DECODE} one.npz --lm one.vlm",
    "decode, written": f"{DECODE} one.npz --written",
    "decode, embedded LM": f"{DECODE} one.npz --lm en",
    "tune": "tune one.npz one.text --tokens tokens.txt --lm one.vlm",
    "lm build": "lm build one.text -o one.arpa",
    "lm compile": "lm compile one.vlm -o two.vlm",
    "lexicon": "lexicon --words one.text --tokens tokens.txt",
    "format": "format one.text --no-ids",
    "normalize": "normalize one.text -",
    "score": "score one.text one.text",
    "tagger pairs": "tagger pairs one.text -o pairs.tsv --invented 0",
}
JOBS = {
    "decode, one archive": f"{DECODE} all.npz -o out.txt",
    "decode, one archive to standard output": f"{DECODE} all.npz",
    "decode, a manifest of an archive's ids": f"{DECODE} --manifest archive.scp -o out.txt",
    "decode, a manifest of files": f"{DECODE} --manifest files.jsonl -o out.txt",
    "format, plain lines": "format lines.txt out.txt",
    "format, a manifest": "format --manifest texts.jsonl -o out.jsonl",
}


@pytest.fixture(scope="module")
def folder(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    speech = data / "speech"
    (folder / "tokens.txt").write_bytes((speech / "wav2vec2" / "tokens.txt").read_bytes())
    texts = dict(
        line.split(" ", 1) for line in (speech / "librispeech.text").read_text().splitlines()
    )
    matrices = dict(np.load(speech / "wav2vec2" / "librispeech.npz"))
    keys = list(matrices)
    np.savez(folder / "one.npz", **{keys[0]: matrices[keys[0]]})
    (folder / "one.text").write_text(f"{keys[0]} {texts[keys[0]]}\n")
    run(folder, "lm build one.text -o one.vlm")

    sources = {f"u{index}": keys[index % len(keys)] for index in range(ITEMS)}
    clips = {name: matrices[key][:FRAMES] for name, key in sources.items()}
    np.savez(folder / "all.npz", **clips)
    for name, clip in clips.items():
        np.save(folder / f"{name}.npy", clip)
    lines = [" ".join(texts[key].split()[:8]) for key in sources.values()]
    for name, rows in {
        "archive.scp": (f"{name} all.npz" for name in clips),
        "files.jsonl": (json.dumps({"emissions_filepath": f"{name}.npy"}) for name in clips),
        "lines.txt": lines,
        "texts.jsonl": (json.dumps({"text": line}) for line in lines),
    }.items():
        (folder / name).write_text("".join(f"{row}\n" for row in rows))
    return folder


def run(folder, command):
    """Gives the CPU seconds that it took."""
    words = ["-c", "import numpy"] if command is None else ["-m", "verbeam", *command.split()]
    before = os.times()
    subprocess.run([sys.executable, *words], cwd=folder, check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def measure(benchmark, folder, command, rounds):
    seconds = []
    benchmark.pedantic(lambda: seconds.append(run(folder, command)), rounds=rounds)
    benchmark.extra_info["cpu_seconds"] = round(min(seconds), 2)


@pytest.mark.parametrize("name", START_UP)
def test_start_up(benchmark, folder, name):
    benchmark.group = "commands: start-up"
    measure(benchmark, folder, START_UP[name], rounds=3)


@pytest.mark.parametrize("name", JOBS)
def test_job(benchmark, folder, name):
    benchmark.group = f"commands: {ITEMS:,} short items"
    measure(benchmark, folder, JOBS[name], rounds=1)
    benchmark.extra_info["items_per_cpu_second"] = round(
        ITEMS / benchmark.extra_info["cpu_seconds"]
    )
