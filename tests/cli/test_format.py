import subprocess
import sys

import pytest
from scripted_tagger import random_model, random_texts
from verbeam import Formatter
from verbeam.cli.main import main
from verbeam.formatting.model_folder import write_model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    write_model(random_model(spread=1), folder)
    return str(folder)


@pytest.mark.parametrize("off", [None, "itn", "punctuation", "casing"])
def test_each_line_is_formatted_in_place(model, tmp_path, off):
    lines = [*random_texts(5, 9), "", *random_texts(5, 9, seed=1)]
    path = tmp_path / "text.txt"
    path.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    flags = [f"--no-{off}"] if off else []
    assert main(["format", str(path), str(path), "--model", model, *flags]) == 0
    expected = Formatter(model, **({off: False} if off else {})).format_batch(lines)
    assert path.read_text("utf-8").split("\n") == [*expected, ""]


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
    assert main(["format", *paths, "--model", str(tmp_path)]) == 1
    assert "no tagger.json" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]
