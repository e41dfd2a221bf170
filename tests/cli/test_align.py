"""`verbeam align` on stored emissions. test_recognizer.py has it on audio."""

import json
from pathlib import Path

import numpy as np
import pytest
from synthetic import LETTERS, frames_of, log_softmax, spoken
from verbeam import Decoder
from verbeam.cli.main import main
from verbeam.decoding.emission_files import Channels, EmissionHeader, write_emissions

HEADER = EmissionHeader(tuple(LETTERS), 0, 1, 0.02)
FIRST, SECOND = "we paid five dollars for lunch", "the sky is blue on a sunny day"
SCRIPT = "We paid $5 for lunch.\nThe sky is blue on a sunny day."


def speech(*parts):
    """Texts, and silences in frames."""
    frames = [spoken(part) if isinstance(part, str) else frames_of([None] * part) for part in parts]
    return log_softmax(np.concatenate(frames))


TALK = speech(50, FIRST + " ", 138, SECOND)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_emissions("talk.npz", HEADER, [("talk", [TALK])], "float32")
    write_emissions("two.npz", HEADER, [("a", [speech(FIRST)]), ("b", [speech(SECOND)])])
    Path("script.txt").write_text(SCRIPT)

    def command(words, status=0):
        found = main(["align", *words.split()])
        captured = capsys.readouterr()
        assert found == status, captured.err
        return captured.err if status else captured.out

    return command


def test_json_and_ctm_hold_the_decoders_alignment(run):
    expected = Decoder(LETTERS, frame_seconds=0.02).align(TALK, SCRIPT).words
    words = json.loads(run("talk.npz script.txt"))["words"]
    assert [word["text"] for word in words] == SCRIPT.split()
    assert [word["start"] for word in words] == pytest.approx([word.start for word in expected])
    rows = [row.split() for row in run("talk.npz script.txt --format ctm").splitlines()]
    assert [(row[4], float(row[2])) for row in rows] == [(w["text"], w["start"]) for w in words]


def test_words_that_were_not_said_have_no_times_and_no_rows_or_cues(run):
    extra = "Kumquats vex jumbo wizards quickly by moonlight."
    Path("script.txt").write_text(SCRIPT.replace("\n", f" {extra} "))
    words = json.loads(run("talk.npz script.txt"))["words"]
    assert [word["text"] for word in words if word["start"] is None] == extra.split()
    for name in "ctm", "srt":
        with pytest.warns(UserWarning, match="left out 7 words"):
            result = run(f"talk.npz script.txt --format {name}")
        assert "lunch." in result
        assert "wizards" not in result


def test_subtitles_come_back_in_their_own_format_with_new_times(run):
    lines = "<i>We paid $5\nfor lunch.</i>", "The sky is blue on a sunny day."
    Path("old.srt").write_text("".join(f"{n}\n0:0{n} --> 0:0{n}\n{lines[n]}\n\n" for n in (0, 1)))
    for block, text, start in zip(
        run("talk.npz old.srt").split("\n\n"), lines, (1, 5), strict=False
    ):
        _, times, body = block.split("\n", 2)
        assert (body, float(times[6:12].replace(",", "."))) == (text, pytest.approx(start, abs=0.1))
    run("talk.npz old.srt -o new.vtt")
    assert Path("new.vtt").read_text().startswith("WEBVTT")
    assert "would overwrite" in run("talk.npz old.srt -o old.srt", status=1)


def test_several_utterances_take_kaldi_text_or_a_manifest(run):
    first, second = SCRIPT.splitlines()
    Path("text").write_text(f"b {second}\na {first}\n")
    expected = run("two.npz text")
    assert [json.loads(line)["text"] for line in expected.splitlines()] == [first, second]
    Path("jobs").mkdir()
    Path("jobs/b.txt").write_text(second)
    rows = {"id": "a", "text": first}, {"id": "b", "text_filepath": "b.txt"}
    lines = (json.dumps({"emissions_filepath": "two.npz", **row}) for row in rows)
    Path("jobs/all.jsonl").write_text("\n".join(lines))
    Path("all.scp").write_text("a two.npz\nb two.npz")
    assert run("--manifest jobs/all.jsonl") == run("--manifest all.scp text") == expected
    assert "would overwrite" in run("--manifest jobs/all.jsonl -o jobs/b.txt", status=1)
    run("two.npz text --format srt -o cues/")
    assert sorted(path.name for path in Path("cues").iterdir()) == ["a.srt", "b.srt"]


def test_a_script_of_another_recording_fails_alone(run):
    Path("text").write_text(f"a {FIRST}\nb Kumquats vex jumbo wizards quickly by moonlight.")
    assert "utterance b" in run("two.npz text -o out.jsonl", status=1)
    assert json.loads(Path("out.jsonl.partial").read_text())["id"] == "a"


def test_a_calls_script_is_found_on_both_channels(run):
    first, second = speech(FIRST + " "), speech(SECOND)
    channels = Channels([[speech(len(first)), second], [first, speech(len(second))]])
    write_emissions("call.npz", HEADER, [("call", channels)])
    turns = json.loads(run("call.npz script.txt"))["turns"]
    assert [(t["speaker"], t["text"]) for t in turns] == [
        *zip("21", SCRIPT.splitlines(), strict=True)
    ]
    assert "no channel 3" in run("call.npz script.txt --channel 3", status=1)


def test_two_who_speak_at_once_keep_their_words(run):
    first, second = speech(FIRST + " "), speech(SECOND)
    channels = Channels([[speech(30), second], [first, speech(len(second) + 30 - len(first))]])
    write_emissions("call.npz", HEADER, [("call", channels)])
    words = json.loads(run("call.npz script.txt"))["words"]
    assert "".join(word["speaker"] for word in words) == "2" * 5 + "1" * 8
    assert words[5]["start"] == pytest.approx(0.6, abs=0.1)
    assert words[4]["end"] > 1.1


@pytest.mark.parametrize(
    "labels", [("DR. LEE:", "[0:05] Ann:"), ("[speaker:LEE]", "[speaker:Ann]")]
)
def test_labels_in_a_script_become_its_subtitles_speakers(run, labels):
    lines = map(" ".join, zip(labels, SCRIPT.splitlines(), strict=True))
    Path("script.txt").write_text("talk\n" + "\n".join(lines))
    _, first, second = run("talk.npz script.txt --format vtt").strip().split("\n\n")
    assert first.endswith("LEE>We paid $5 for lunch.")
    assert second.endswith("\n<v Ann>The sky is blue on a sunny day.")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("talk.npz", "name AUDIO and TEXT"),
        ("script.txt talk.npz", "name AUDIO first"),
        ("talk.npz script.txt -o talk.ass", "cannot write .ass"),
        ("talk.npz absent.txt", "absent.txt"),
        ("two.npz script.txt", "script.txt has no line that starts with this id"),
        ("plain.npy script.txt", "--tokens"),
        ("plain.npy script.txt --tokens tokens.txt --format srt", "--frame-seconds"),
        ("talk.npz script.txt -o talk.npz", "named like an input"),
    ],
)
def test_bad_requests(run, words, message):
    np.save("plain.npy", TALK)
    Path("tokens.txt").write_text("\n".join(LETTERS))
    assert message in run(words, status=1)
