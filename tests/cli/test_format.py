import json
import subprocess
import sys
from pathlib import Path

import pytest
from scripted_tagger import random_model, random_texts
from verbeam import Formatter
from verbeam.cli.main import main
from verbeam.formatting.model_folder import write_model
from verbeam.jobs import formatting


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    write_model(random_model(spread=1), folder)
    return str(folder)


@pytest.mark.parametrize("off", [None, "itn", "punctuation", "casing"])
def test_each_line_is_formatted(model, tmp_path, off):
    lines = [*random_texts(5, 9), "", *random_texts(5, 9, seed=1)]
    path = tmp_path / "text.txt"
    path.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    flags = [f"--no-{off}"] if off else []
    out = tmp_path / "out.txt"
    assert main(["format", str(path), str(out), "--model", model, *flags]) == 0
    expected = Formatter(model, **({off: False} if off else {})).format_batch(lines)
    assert out.read_text("utf-8").split("\n") == [*expected, ""]


def test_columns_are_five_whatever_the_line_holds(model, tmp_path, capsys):
    (tmp_path / "in.txt").write_text("we\tpaid five dollars\n\n")
    assert main(["format", str(tmp_path / "in.txt"), "--columns", "--model", model]) == 0
    first, second = (row.split("\t") for row in capsys.readouterr().out.splitlines())
    assert first[:2] == [Formatter(model).format("we paid five dollars"), "we paid five dollars"]
    assert [len(cell.split()) for cell in first[2:]] == [4, 4, 4]
    assert second == [""] * 5


def test_a_pipe_gets_each_answer_before_the_next_line(model):
    command = [sys.executable, "-m", "verbeam", "format", "--model", model]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        for line in "we paid five", "on may third":
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline() == Formatter(model).format(line) + "\n"
    assert process.returncode == 0


def test_bad_input_leaves_no_output(model, tmp_path, capsys):
    (tmp_path / "in.txt").write_bytes(b"five\n" * 5000 + b"\xff\n")
    paths = [str(tmp_path / "in.txt"), str(tmp_path / "out.txt")]
    assert main(["format", *paths, "--model", model, "--no-itn"]) == 1
    assert "in.txt is not UTF-8" in capsys.readouterr().err
    (tmp_path / "in.txt").write_text("five")
    assert main(["format", *paths, "--model", str(tmp_path)]) == 1
    assert "no tagger.json" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]


@pytest.fixture
def formatted(model, tmp_path, monkeypatch, capsys):
    """Formats a manifest, and gives the output's lines and the errors."""
    monkeypatch.chdir(tmp_path)

    def run(lines, *flags, status=0):
        rows = [line if isinstance(line, str) else json.dumps(line) for line in lines]
        Path("in").write_text("\n".join(rows))
        assert main(["format", "--manifest", "in", "-o", "out", "--model", model, *flags]) == status
        return Path("out").read_text("utf-8").splitlines(), capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("names", "flags", "field"),
    [
        (["text"], [], "text"),
        (["text", "pred_text"], [], "pred_text"),
        (["text", "pred_text"], ["--field", "text"], "text"),
    ],
)
def test_one_field_of_a_manifest_is_rewritten(model, formatted, names, flags, field):
    rows = [{"speaker": "Zoë", **dict.fromkeys(names, text)} for text in random_texts(5, 9)]
    lines, _ = formatted(rows, *flags)
    expected = [row | {field: Formatter(model).format(row[field])} for row in rows]
    assert list(map(json.loads, lines)) == expected != rows


def test_kaldi_ids_are_left_alone(model, formatted):
    lines, _ = formatted(["five\twe paid five", "", "silent"], "--ids")
    assert lines == [f"five {Formatter(model).format('we paid five')}", "silent"]


def test_bad_lines_of_a_manifest_lose_no_others(formatted):
    good = {"text": "we", "pred_text": "we"}
    bad = [{"id": 7, "text": "the reference"}, {"pred_text": "\ud800"}, {**good, "note": "\ud800"}]
    lines, errors = formatted([good, *bad, good], status=1)
    assert len(lines) == 2
    assert 'in, line 2: utterance 7: there is no "pred_text"' in errors
    assert "in, line 3" in errors
    assert "in, line 4" in errors


def test_a_second_manifest_is_not_taken_for_the_output(formatted, capsys):
    for name in "a", "b":
        Path(name).write_text(f"{name} we paid")
    assert main(["format", "--manifest", "a", "b"]) == 1
    assert "put --manifest or -o before b" in capsys.readouterr().err
    assert Path("b").read_text() == "b we paid"


def test_equal_lines_resume(formatted):
    same = [{"text": "we"}] * 3
    formatted([*same, {}], status=1)
    lines, errors = formatted([*same, {"text": "paid"}])
    assert (len(lines), errors) == (4, "verbeam format: resuming: 3 of 4 items are done\n")


def test_plain_lines_resume(model, tmp_path, monkeypatch):
    monkeypatch.setattr(formatting, "BLOCK_LINES", 2)
    monkeypatch.setattr(formatting.FormatTask, "batch_items", 2)
    lines = random_texts(10, 9)
    expected = Formatter(model).format_batch(lines)
    (tmp_path / "in").write_text("\n".join(lines))
    seen = []
    format_batch = Formatter.format_batch

    def interrupted(self, texts):
        seen.extend(texts)
        if len(seen) == 8 and texts:
            del seen[4:]
            seen.append("stopped")
            raise KeyboardInterrupt
        return format_batch(self, texts)

    monkeypatch.setattr(Formatter, "format_batch", interrupted)
    command = ["format", str(tmp_path / "in"), "-o", str(tmp_path / "out"), "--model", model]
    assert main(command) == 130
    assert main(command) == 0
    assert seen == [*lines[:4], "stopped", *lines[4:]]
    assert (tmp_path / "out").read_text().splitlines() == expected
