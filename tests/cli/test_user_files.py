"""Slips that must cost no file and give no wrong text, in every command that could meet them."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from synthetic import LETTERS, SENTENCES, spoken
from verbeam.cli.main import main
from verbeam.decoding.token_files import read_tokens

pytestmark = pytest.mark.filterwarnings("ignore:.* is empty")

TEXT = "".join(f"{sentence}\n" for sentence in SENTENCES)
KALDI = "".join(f"utt{index} {sentence}\n" for index, sentence in enumerate(SENTENCES))
JSON_LINES = "".join(f"{json.dumps({'text': sentence})}\n" for sentence in SENTENCES)
DECODE = "decode --tokens tokens.txt --frame-seconds 0.02"
# Each reads the file `in`, and writes OUT.
WRITERS = {
    f"{DECODE} --manifest in -o OUT": "go.npy\n",
    "format in OUT": TEXT,
    "format --manifest in -o OUT": KALDI,
    "normalize in OUT": TEXT,
    "lexicon --words in --tokens tokens.txt -o OUT": TEXT,
    "lm build in --order 2 -o OUT": TEXT,
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PYTHONPATH", ":".join(sys.path))
    monkeypatch.chdir(tmp_path)
    Path("tokens.txt").write_text("\n".join(LETTERS))
    for word in "go", "on":
        np.save(word, spoken(word))

    def command(words, status=0):
        found = main(words.split())
        captured = capsys.readouterr()
        assert found == status, captured.err
        return captured.err if status else captured.out

    return command


@pytest.mark.parametrize("command", WRITERS)
def test_an_input_is_not_overwritten(run, command):
    Path("in").write_text(WRITERS[command])
    Path("link").symlink_to("in")
    for name in "in", "link":
        assert "would overwrite the input in" in run(command.replace("OUT", name), 1)
    assert Path("in").read_text() == WRITERS[command]


@pytest.mark.parametrize("words", ["format - in <in", "normalize in - >>in"])
def test_nor_through_a_redirection(run, words):
    Path("in").write_text(TEXT)
    command = ["sh", "-c", f'"$0" -m verbeam {words}', sys.executable]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "would overwrite the input" in finished.stderr
    assert (finished.returncode, Path("in").read_text()) == (1, TEXT)


def test_nor_by_a_partial_output_or_a_folders_file(run):
    Path("out.partial").write_text(KALDI)
    assert "the input out.partial" in run("format --manifest out.partial -o out", 1)
    Path("rows.tsv").write_text("PLAIN\twe\t<self>\n")
    assert "the input rows.tsv" in run("tagger label rows.tsv --alignments a --vocab v -o .", 1)


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_an_empty_input_leaves_an_earlier_output(run, command, name):
    Path("in").touch()
    Path(name).write_bytes(earlier := gzip.compress(b"earlier"))
    run(command.replace("OUT", name), 1)
    assert list(Path().glob("*out*")) == [Path(name)]
    assert Path(name).read_bytes() == earlier


def test_an_empty_shard_can_be_run_again(run):
    Path("in").touch()
    for _ in range(2):
        run(f"{DECODE} --manifest in -o out.gz")
    assert gzip.decompress(Path("out.gz").read_bytes()) == b""


def test_a_rerun_with_bad_items_leaves_the_earlier_output(run):
    Path("in").write_text("go.npy\non.npy\n")
    run(command := f"{DECODE} --manifest in -o out")
    Path("on.npy").rename("moved.npy")
    assert "The rest are in out.partial" in run(command, 1)
    assert Path("out").read_text() == "go go\non on\n"
    assert Path("out.partial").read_text() == "go go\n"
    Path("moved.npy").rename("on.npy")
    run(command)
    assert list(Path().glob("out*")) == [Path("out")]


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_refused(run, command, encoding):
    Path("in").write_text(WRITERS[command], encoding)
    assert "save it as UTF-8" in run(command.replace("OUT", "out"), 1)
    assert not Path("out").exists()


@pytest.mark.parametrize("command", ["format in", "format --manifest in", "normalize in -"])
def test_joined_files_leave_no_byte_order_mark(run, command):
    text = KALDI if "manifest" in command else TEXT
    Path("in").write_text(text)
    once = run(command)
    Path("in").write_bytes(2 * text.encode("utf-8-sig"))
    assert run(command) == 2 * once


def test_a_token_may_be_a_byte_order_mark(run):
    Path("tokens.txt").write_text("<blank>\na\n\ufeff\n", "utf-8")
    assert read_tokens("tokens.txt", False) == ["<blank>", "a", "\ufeff"]


@pytest.mark.parametrize(
    "command", ["format in", "format in out", "normalize in -", "lm build in --order 2 -o -"]
)
def test_records_are_not_read_as_words(run, command):
    Path("in").write_text(JSON_LINES)
    assert "in holds JSON lines" in run(command, 1)
    Path("in").write_text(KALDI)
    assert "start with ids such as utt0" in run(command, 1)
    run(f"{command} --no-ids")


def test_sentences_may_start_with_digits(run):
    Path("in").write_text("2019 was good\n5 cats\n3rd place\n12 km\n")
    assert run("normalize in -").splitlines()[1] == "FIVE CATS"


def test_words_are_not_taken_for_ids(run):
    Path("in").write_text("twenty five people came\n")
    assert "in, line 1: 'twenty' would be taken for an id" in run("format --manifest in", 1)
    assert run("format --manifest in --ids").startswith("twenty ")


def test_json_cannot_bring_nul_into_text(run):
    Path("in").write_text('{"text": "a\\u0000b"}')
    assert '"text" holds NUL' in run("format --manifest in", 1)


@pytest.mark.parametrize(
    "words",
    [
        "decode go.npy --lm a --lm b",
        "transcribe a.wav --boost a --boost b",
        "format -o a --output b",
        "lm build in -o out --vocabulary a --vocabulary b",
    ],
)
def test_a_repeated_flag_drops_nothing(run, capsys, words):
    with pytest.raises(SystemExit, match="2"):
        run(words)
    assert "may be given once, but got a and b" in capsys.readouterr().err


def test_a_name_with_a_slash_is_a_folder(run):
    assert "it is a folder" in run(f"{DECODE} go.npy -o new/", 1)
    assert not Path("new").exists()
    run(f"{DECODE} go.npy --format srt -o new/folder/")
    assert list(Path("new").rglob("*.*")) == [Path("new/folder/go.srt")]


def test_a_folder_stands_for_its_files(run):
    Path("set/day").mkdir(parents=True)
    assert "the folder set has no file ending in .npz, .npy" in run(f"{DECODE} set", 1)
    Path("go.npy").rename("set/day/go.npy")
    Path("on.npy").rename("set/on.npy")
    Path("set/day/back").symlink_to("..")
    for name in "._on.npy", "notes.txt":
        Path("set", name).write_text("junk")
    assert run(f"{DECODE} set") == "go go\non on\n"


def test_an_id_is_one_column(run):
    np.savez("calls.npz", **{"my call": spoken("go")})
    assert run(f"{DECODE} calls.npz --format ctm").split()[:2] == ["my_call", "1"]
