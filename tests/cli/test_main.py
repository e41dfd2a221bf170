"""What holds for every command."""

import gzip
import lzma
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from synthetic import LETTERS, SENTENCES, spoken, write_lm
from verbeam.cli.main import main

# Each reads the file `in`, whose content is given, and writes to standard output.
KALDI = "".join(f"u{index} {sentence}\n" for index, sentence in enumerate(SENTENCES))
TEXT = "".join(f"{sentence}\n" for sentence in SENTENCES)
COMMANDS = {
    "decode --manifest in --tokens tokens.txt": "u0 e.npz\nu1 e.npz\n",
    "tune e.npz in --tokens tokens.txt --lm lm.arpa --lm-weight 1 -o -": KALDI,
    "lm build in --order 2 -o -": TEXT,
    "lexicon --words in --tokens tokens.txt": TEXT,
    "format in": TEXT,
    "format --manifest in": KALDI,
    "normalize in - --has_key": KALDI,
    "score in hypotheses.txt": KALDI,
    "tagger pairs in -o - --invented 0": "We paid $5 on May 3.\nIt is 12 km away.\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    monkeypatch.chdir(tmp_path)
    Path("tokens.txt").write_text("\n".join(LETTERS))
    Path("hypotheses.txt").write_text(KALDI.replace("cat", "hat"))
    write_lm(Path("lm.arpa"), SENTENCES)
    np.savez("e.npz", **{f"u{index}": spoken(text) for index, text in enumerate(SENTENCES)})


def start(command, **pipes):
    words = [sys.executable, "-m", "verbeam", *command.split()]
    return subprocess.Popen(words, stderr=subprocess.PIPE, text=True, **pipes)


def test_the_version_is_the_packages(capsys):
    project = (Path(__file__).parents[2] / "pyproject.toml").read_text()
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"verbeam {re.search('(?m)^version = .(.*).', project)[1]}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_files_as_users_save_them(command, capsys):
    def output(content, name="in"):
        Path(name).write_bytes(content)
        assert main(command.replace(" in", f" {name}").split()) == 0
        return capsys.readouterr().out

    text = COMMANDS[command]
    clean = output(text.encode())
    assert clean
    assert output(text.replace("\n", "\r\n").encode("utf-8-sig")) == clean
    assert output(text.replace("\n", "\r").rstrip().encode()) == clean
    assert output(gzip.compress(text.encode()), "in.gz") == clean
    assert output(lzma.compress(text.encode()), "in.txt.XZ") == clean


@pytest.mark.parametrize("command", COMMANDS)
def test_a_closed_pipe_ends_it_quietly(command):
    Path("in").write_text(COMMANDS[command])
    reader, writer = os.pipe()
    os.close(reader)
    with start(command, stdout=writer) as process:
        os.close(writer)
        errors = process.stderr.read()
    assert process.returncode == 141
    assert not re.search("Traceback|Exception|Errno", errors)


@pytest.mark.parametrize("command", COMMANDS)
def test_ctrl_c_ends_it_quietly_and_leaves_nothing(command):
    os.mkfifo("in")
    before = set(Path().iterdir())
    command = command.replace("format in", "format in out").replace("-o -", "-o out")
    # Opening the pipe waits until the command reads it.
    with start(command) as process:
        # Closing it wakes a command whose signal came just before it began to wait.
        with Path("in").open("w"):
            process.send_signal(signal.SIGINT)
        errors = process.stderr.read()
    assert (process.returncode, errors) == (130, "")
    assert set(Path().iterdir()) == before


def test_flags_may_stand_between_files(capsys):
    Path("script.txt").write_text(KALDI)
    assert main(["align", "e.npz", "script.txt", "--tokens", "tokens.txt"]) == 0
    expected = capsys.readouterr().out
    assert main(["align", "e.npz", "--tokens", "tokens.txt", "script.txt"]) == 0
    assert capsys.readouterr().out == expected != ""


def test_a_file_may_be_named_like_a_flag():
    Path("-in").write_text("we paid five dollars\n")
    assert main(["format", "--", "-in", "-out"]) == 0
    assert Path("-out").read_text() == "We paid $5.\n"


def test_start_up_imports_nothing_slow():
    Path("in").write_text(KALDI)
    code = (
        "import sys; from verbeam.cli.main import main; "
        "main('decode e.npz --tokens tokens.txt --written'.split()); "
        "main('format --manifest in -o out'.split()); "
        "sys.exit(' '.join({'torch', 'ray', 'tqdm', 'importlib.metadata'} & {*sys.modules}) or 0)"
    )
    finished = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert (finished.returncode, finished.stderr) == (0, b"")
