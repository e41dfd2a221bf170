"""The sweep of the commands, inside this process. test_commands.py times their start-up."""

import json

import numpy as np
import pytest
import sweep_inputs
import verbeam
from sweep import command, run


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_kaldi(path, texts):
    write_lines(path, (f"u{number} {text}" for number, text in enumerate(texts)))


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


DECODE = "emissions.npz --tokens tokens.txt --frame-seconds 0.02 --threads 1"
ON_EMISSIONS = {
    "decode": f"decode {DECODE} -o out.txt",
    "words": f"decode {DECODE} -o out.jsonl",
    "written": f"decode {DECODE} -o out.jsonl --written",
    "subtitles": f"decode {DECODE} -o out/ --format srt --line-length 20 --reading-speed 10",
    "align": f"align {DECODE} script.text -o out.jsonl",
    "align to subtitles": f"align {DECODE} script.text -o out/ --format vtt",
}


@pytest.mark.parametrize("feature", ON_EMISSIONS)
@pytest.mark.parametrize("name", ["one utterance", "an hour", "1,000 utterances"])
def test_emissions(benchmark, data, tmp_path, name, feature):
    arrange = {
        "one utterance": sweep_inputs.utterances(1),
        "an hour": sweep_inputs.an_hour,
        "1,000 utterances": sweep_inputs.utterances(1000),
    }[name]
    sound = sweep_inputs.recorded(data, "wav2vec2", arrange)
    np.savez("emissions.npz", **{f"u{number}": m for number, m in enumerate(sound.matrices)})
    write_lines(tmp_path / "tokens.txt", sound.tokens)
    scripts = [found.text for found in verbeam.Decoder(sound.tokens).decode_batch(sound.matrices)]
    write_kaldi(tmp_path / "script.text", scripts)
    work = command(*ON_EMISSIONS[feature].split())
    run(benchmark, f"commands, {name}", work, sum(map(len, sound.matrices)), "frame")


FORMAT = "format --threads 1"
ON_TEXTS = {
    "format": f"{FORMAT} lines.txt out.txt --no-ids",
    "house style": f"{FORMAT} lines.txt out.txt --no-ids --dictation --no-fillers --locale en-GB"
    " --replacements replacements.json",
    "speakers": f"{FORMAT} --manifest calls.jsonl -o out.jsonl",
    "speakers to ctm": f"{FORMAT} --manifest calls.jsonl -o out.ctm",
    "score": "score said.text heard.text",
    "score equivalents": "score said.text heard.text --equivalents en --ignore-fillers",
}


@pytest.mark.parametrize("feature", ON_TEXTS)
@pytest.mark.parametrize("name", ["one word", "an hour", "short items"])
def test_texts(benchmark, data, tmp_path, name, feature):
    texts = sweep_inputs.texts(data, name)
    write_lines(tmp_path / "lines.txt", texts)
    write_kaldi(tmp_path / "said.text", texts)
    write_kaldi(tmp_path / "heard.text", sweep_inputs.misheard(texts))
    write_lines(tmp_path / "replacements.json", [json.dumps(sweep_inputs.REPLACEMENTS)])
    calls = ([word._asdict() for word in sweep_inputs.timed(text, "AB")] for text in texts)
    write_lines(tmp_path / "calls.jsonl", (json.dumps({"words": words}) for words in calls))
    work = command(*ON_TEXTS[feature].split())
    run(benchmark, f"commands, text, {name}", work, sum(len(t.split()) for t in texts), "word")
