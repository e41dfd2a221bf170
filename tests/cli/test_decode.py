import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import verbeam
from verbeam.cli.main import main
from verbeam.decoding.emission_files import EmissionHeader, write_emissions
from verbeam.decoding.settings import write_settings
from verbeam.jobs import decoding
from verbeam.jobs.decoding import DecodeTask
from verbeam.training.ngram import build_lm

TOKENS = ["<pad>", "|", *"abcdefghijklmnopqrstuvwxyz"]
ARPA = (
    "\\data\\\nngram 1=5\n\n\\1-grams:\n-5\t<unk>\n0\t<s>\n-1\t</s>\n-1\tthe\n-1\tsalt\n\n\\end\\\n"
)


def frames(text, near_tie=None):
    """A frame for each letter. In the last, `near_tie` is just behind."""
    matrix = np.full((len(text), len(TOKENS)), -20, np.float32)
    matrix[range(len(text)), [TOKENS.index(char) for char in text.replace(" ", "|")]] = -0.6
    if near_tie:
        matrix[-1, TOKENS.index(near_tie)] = -0.8
    return matrix


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tokens.txt").write_text("\n".join(TOKENS))
    (tmp_path / "lm.arpa").write_text(ARPA)
    np.savez("plain.npz", u2=frames("the salk", near_tie="t"), u1=frames("go"), none=frames(""))
    return tmp_path


@pytest.fixture
def decode(capsys):
    def run(words, status=0):
        assert main(["decode", *words.split()]) == status
        captured = capsys.readouterr()
        return captured.err if status else captured.out

    return run


def test_writes_kaldi_text_in_the_order_of_the_files(decode):
    np.save("last.npy", frames("stop").astype(np.float16))
    assert (
        decode("plain.npz last.npy --tokens tokens.txt") == "u2 the salk\nu1 go\nnone\nlast stop\n"
    )


def test_our_files_need_no_tokens_and_give_seconds(decode, folder):
    header = EmissionHeader(("<s>", "_", *TOKENS[2:]), blank=0, separator=1, frame_seconds=0.02)
    write_emissions("ours.npz", header, [("a", [frames("go on")])], "float32")
    decode("ours.npz -o out.jsonl")
    record = json.loads((folder / "out.jsonl").read_text())
    confidences = [word.pop("confidence") for word in record["words"]]
    assert all(0.5 < confidence <= 1 for confidence in confidences)
    assert record == {
        "id": "a",
        "text": "go on",
        "score": pytest.approx(-3, abs=0.01),
        "words": [
            {"text": "go", "start": 0, "end": 0.04, "start_frame": 0, "end_frame": 2},
            {"text": "on", "start": 0.06, "end": 0.1, "start_frame": 3, "end_frame": 5},
        ],
    }
    assert json.loads(decode("ours.npz --format jsonl --frame-seconds 1"))["words"][1]["end"] == 5


def test_seconds_are_never_guessed(decode):
    line = decode("plain.npz --tokens tokens.txt --format jsonl").splitlines()[1]
    assert json.loads(line)["words"][0]["start"] is None


def test_nbest(decode):
    text = decode("plain.npz --tokens tokens.txt --nbest 2")
    assert text.startswith("u2-1 the salk\nu2-2 the salt\nu1-1 go\n")
    line = decode("plain.npz --tokens tokens.txt --nbest 2 --format jsonl").splitlines()[0]
    assert [item["text"] for item in json.loads(line)["alternatives"]] == ["the salk", "the salt"]


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        ("--lm lm.arpa", "the salt"),
        ("--lm none", "the salk"),
        ("--lm lm.arpa --settings off.json", "the salk"),
        ("--lm lm.arpa --settings off.json --lm-weight 1", "the salt"),
        ("--lexicon lexicon.txt --no-open-vocabulary", "the SALT"),
        ("--lexicon lexicon.txt --unk-score=-inf", "the SALT"),
        ("--boost boost.txt", "the Salt"),
    ],
)
def test_flags_reach_the_search(decode, folder, flags, text):
    write_settings("off.json", {"lm_weight": 0, "unk_score": 0, "word_score": 0})
    (folder / "lexicon.txt").write_text("the t h e |\nSALT s a l t |\n")
    (folder / "boost.txt").write_text("Salt\t2\n")
    assert decode(f"plain.npz --tokens tokens.txt {flags}").startswith(f"u2 {text}\n")


def test_every_setting_has_a_flag(decode, monkeypatch):
    made = []
    make = decoding.make_decoder
    monkeypatch.setattr(decoding, "make_decoder", lambda *a: made.append(make(*a)) or made[0])
    names = vars(verbeam.Decoder(TOKENS).settings).keys() - {"log_add", "open_vocabulary"}
    values = {name: value for value, name in enumerate(sorted(names), 2)}
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in values.items())
    decode(f"plain.npz --tokens tokens.txt --lm lm.arpa --log-add --threads 3 {flags}")
    assert vars(made[0].settings) == {**values, "log_add": True, "open_vocabulary": True}
    assert made[0].threads == 3


def test_a_bad_utterance_is_named_and_leaves_no_output(decode, folder):
    bad = frames("abc")
    bad[2, 5] = np.nan
    np.savez("bad.npz", good=frames("go"), call7=bad)
    assert "utterance call7: frame 2" in decode("bad.npz --tokens tokens.txt -o out.txt", 1)
    assert not list(folder.glob("*out.txt"))
    assert (folder / "out.txt.partial").read_text() == "good go\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("plain.npz", "name them with --tokens"),
        ("--tokens tokens.txt", "name some files, or a --manifest"),
        ("calls.jsonl --tokens tokens.txt", "put --manifest before it"),
        ("plain.npz plain.npz --tokens tokens.txt", "would both have the id u2"),
        ("plain.npz --tokens tokens.txt --workers 2", "--workers needs --ray"),
        ("--ray plain.npz plain.npz --tokens tokens.txt", "HOST:PORT, not plain.npz"),
        ("plain.npz --tokens tokens.txt -o .", "it is a folder"),
        ("absent.npz --tokens tokens.txt", "absent.npz"),
        ("tokens.txt --tokens tokens.txt", "tokens.txt: not an .npz or .npy file"),
        ("plain.npz --tokens tokens.txt --nbest 0", "decode: nbest must be"),
        ("plain.npz --tokens tokens.txt --blank 99", "blank"),
        ("plain.npz --tokens tokens.txt -o plain.npz", "named like an input"),
        ("plain.npz --tokens tokens.txt -o tokens.txt", "would overwrite the input tokens.txt"),
        ("plain.npz --tokens tokens.txt -o no/out.txt", "no folder"),
    ],
)
def test_bad_requests(decode, words, message):
    assert message in decode(words, 1)


def test_memory_holds_one_batch(decode, monkeypatch):
    matrix = np.tile(frames("go on "), (100, 1))
    np.savez("many.npz", **{f"u{index}": matrix for index in range(300)})
    monkeypatch.setattr(DecodeTask, "batch_cost", 4 * matrix.nbytes)
    tracemalloc.start()
    lines = decode("many.npz --tokens tokens.txt").splitlines()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [line.split()[0] for line in lines] == [f"u{index}" for index in range(300)]
    assert peak < 60 * matrix.nbytes


def test_does_not_import_torch():
    code = "import sys; from verbeam.cli.main import main; main(); sys.exit('torch' in sys.modules)"
    words = [sys.executable, "-c", code, "decode", "plain.npz", "--tokens", "tokens.txt"]
    assert b"u1 go" in subprocess.run(words, check=True, capture_output=True).stdout


@pytest.fixture
def timed(folder):
    """The flags for two utterances with times, and a model that ends a sentence after "go"."""
    np.savez("timed.npz", **{"a": frames("go stop it"), "../b": frames("go")})
    build_lm(["go . stop it .", "go ."], folder / "marks.arpa", 2)
    return "timed.npz --tokens tokens.txt --frame-seconds 0.1 --no-itn --punctuation-lm marks.arpa"


def test_written_text_as_kaldi_json_and_ctm(decode, timed):
    assert decode(timed) == "a Go. Stop it.\n../b Go.\n"
    words = json.loads(decode(f"{timed} --format json").splitlines()[0])["words"]
    assert [(word["text"], word["start"], word["end"]) for word in words] == [
        ("Go.", 0, 0.2), ("Stop", 0.3, 0.7), ("it.", 0.8, 1),
    ]  # fmt: skip
    row = decode(f"{timed} --format ctm").splitlines()[1]
    assert row == f"a 1 0.300 0.400 Stop {words[1]['confidence']:.3f}"


def test_subtitles_go_to_a_file_for_each_recording(decode, timed, folder):
    assert "name a folder" in decode(f"{timed} -o both.srt", status=1)
    (folder / "out").mkdir()
    decode(f"{timed} --format vtt -o out")
    assert sorted(path.name for path in (folder / "out").iterdir()) == ["..%2Fb.vtt", "a.vtt"]
    assert (folder / "out" / "a.vtt").read_text() == (
        "WEBVTT\n\n00:00:00.000 --> 00:00:01.300\nGo. Stop it.\n\n"
    )
    np.save("one.npy", frames("go"))
    decode("one.npy --tokens tokens.txt --frame-seconds 0.1 -o one.SRT")
    assert (folder / "one.SRT").read_text() == "1\n00:00:00,000 --> 00:00:00,834\ngo\n\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--format ctm", "give --frame-seconds"),
        ("--format ctm --frame-seconds 0.1 --nbest 2", "no --nbest"),
        ("--no-written --no-itn", "--no-written contradicts --no-itn"),
    ],
)
def test_outputs_that_cannot_be_made_are_refused(decode, flags, message):
    assert message in decode(f"plain.npz --tokens tokens.txt {flags}", status=1)


def test_emissions_of_any_name_are_not_overwritten(decode, folder):
    (folder / "plain.npz").rename(folder / "calls")
    assert "would overwrite the input calls" in decode("calls --tokens tokens.txt -o calls", 1)


@pytest.mark.parametrize(
    ("error", "line"),
    [
        (RuntimeError("CUDA cannot be used"), "CUDA cannot be used"),
        (MemoryError(), "out of memory"),
    ],
)
def test_a_failing_machine_is_one_line(decode, monkeypatch, error, line):
    def fail(*_):
        raise error

    monkeypatch.setattr(decoding, "make_decoder", fail)
    assert decode("plain.npz --tokens tokens.txt", 1) == f"verbeam decode: {line}\n"
