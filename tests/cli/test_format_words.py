"""`verbeam format` on other recognisers' words and speakers."""

import json
from pathlib import Path

import pytest
from verbeam import Formatter
from verbeam.cli.main import main

SAID = {"A": "it costs twenty five dollars", "B": "do you take cards"}


def words(text="text", unit=1):
    listed = [(speaker, word) for speaker, turn in SAID.items() for word in turn.split()]
    return [
        {text: word, "start": n * unit / 4, "end": (n + 1) * unit / 4, "speaker": speaker, "n": n}
        for n, (speaker, word) in enumerate(listed)
    ]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(record, *flags, status=0):
        Path("talk.txt").write_text(record if isinstance(record, str) else json.dumps(record))
        assert main(["format", "--manifest", "talk.txt", *flags]) == status
        captured = capsys.readouterr()
        return captured.err if status else captured.out

    return command


def turn_texts():
    return Formatter().format_batch(SAID.values())


@pytest.mark.parametrize(("name", "unit"), [("text", 1), ("word", 1), ("text", 1000)])
def test_words_come_back_written_with_their_speakers_and_other_fields(run, name, unit):
    record = json.loads(run({"language": "en", "words": words(name, unit)}))
    assert (record["language"], record["text"]) == ("en", " ".join(turn_texts()))
    for speaker, text in zip(SAID, turn_texts(), strict=True):
        assert [w[name] for w in record["words"] if w["speaker"] == speaker] == text.split()
    amount = {name: "$25.", "start": 0.5 * unit, "end": 1.25 * unit, "speaker": "A", "n": 2}
    assert record["words"][2] == amount | {"kind": "money"}


@pytest.mark.parametrize("with_words", [True, False])
def test_segments_keep_their_speakers(run, with_words):
    segments = [
        {"speaker": 0, "start": 0, "end": 1.25, "text": SAID["A"]},
        {"speaker": 1, "start": 1.25, "end": 2.25, "text": SAID["B"]},
    ]
    for segment in segments if with_words else []:
        segment["words"] = [{"word": f" {word}"} for word in segment["text"].split()]
    found = json.loads(run({"segments": segments}))["segments"]
    assert [(s["speaker"], s["text"]) for s in found] == list(enumerate(turn_texts()))
    assert ["words" in segment for segment in found] == [with_words] * 2


def test_words_with_no_speakers_are_written_only_on_request(run):
    record = {"text": "five percent", "words": [{"word": "five"}, {"word": "percent"}]}
    assert json.loads(run(record))["words"] == record["words"]
    (word,) = json.loads(run(record, "--field", "words", "--no-punctuation"))["words"]
    assert word["word"] == "5%"


def test_words_become_subtitles_and_ctm(run):
    run({"words": words(unit=1000)}, "-o", "out.srt")
    cues = Path("out.srt").read_text().strip().split("\n\n")
    assert all(cue.endswith(text) for cue, text in zip(cues, turn_texts(), strict=True))
    assert "talk A 0.500 0.750 $25.\ntalk B 1.250" in run({"words": words()}, "--format", "ctm")


def test_labels_in_kaldi_text_part_its_turns(run):
    first, second = turn_texts()
    line = run(f"call7 [speaker:1] {SAID['A']} [speaker:2] {SAID['B']}")
    assert line == f"call7 [speaker:1] {first} [speaker:2] {second}\n"


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": "we"}, 'no "words" or "segments"'),
        ({"words": ["we"]}, "list of objects"),
        ({"words": [{"token": "we"}]}, "word 1 has no usable"),
        ({"words": [{"word": "we", "start": "soon"}]}, "must be numbers"),
        ("utt1 we", "not JSON lines"),
    ],
)
def test_unusable_words_are_named(run, record, message):
    assert message in run(record, "--field", "words", status=1)


@pytest.mark.parametrize(
    ("start", "end", "speaker", "unit"),
    [("start_time", "end_time", "speaker_label", ""), ("startTime", "endTime", "speakerTag", "s")],
)
def test_cloud_services_names_and_times_in_text(run, start, end, speaker, unit):
    listed = [
        {"word": w["text"], "punctuated_word": w["text"].title(), speaker: w["speaker"]}
        | {start: f"{w['start']}{unit}", end: f"{w['end']}{unit}"}
        for w in words()
    ]
    amount = json.loads(run({"words": listed}))["words"][2]
    assert (amount[start], amount[end]) == (f"0.5{unit}", f"1.25{unit}")
    assert amount["word"] == amount["punctuated_word"] == "$25."
    assert run({"words": listed}, "--format", "srt") == run({"words": words()}, "--format", "srt")


@pytest.mark.parametrize("empty", [None, ""])
def test_an_empty_id_is_no_id(run, empty):
    record = {"words": words()}
    lines = [f"{json.dumps(fields)}\n" * 2 for fields in (record | {"id": empty}, record)]
    assert run(lines[0], "--format", "ctm") == run(lines[1], "--format", "ctm")
