import random
import unicodedata
from itertools import pairwise

import pytest
from synthetic import frames_of
from verbeam import Decoder, Transcript, Word
from verbeam.formatting.subtitles import cues, to_ctm, to_srt, to_webvtt


def spoken(text, start=0.0):
    """Each word takes 0.25 s, and "|" is a pause of 2 s."""
    words = []
    for token in text.split():
        if token != "|":
            words.append(Word(token, start, start + 0.25, 0.5))
        start += 2 if token == "|" else 0.25
    return Transcript.from_words(words)


def test_the_three_formats():
    transcript = spoken("Hi there. R&D <b> -->", 3599.5)
    assert to_srt(transcript) == (
        "1\n00:59:59,500 --> 01:00:00,000\nHi there.\n\n"
        "2\n01:00:00,000 --> 01:00:01,050\nR&D <b> -->\n\n"
    )
    assert to_webvtt(transcript) == (
        "WEBVTT\n\n00:59:59.500 --> 01:00:00.000\nHi there.\n\n"
        "01:00:00.000 --> 01:00:01.050\nR&amp;D &lt;b&gt; --&gt;\n\n"
    )
    assert to_ctm(spoken("Hi there."), "a") == (
        "a 1 0.000 0.250 Hi 0.500\na 1 0.250 0.250 there. 0.500\n"
    )
    assert (to_srt(spoken("")), to_webvtt(spoken(""))) == ("", "WEBVTT\n\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is it? Yes. So | then go.", [["Is it?"], ["Yes."], ["So"], ["then go."]]),
        ("Dr. Li came at 5 p.m. today.", [["Dr. Li came at 5 p.m. today."]]),
        (
            "When the quarter ended in March, we had already spent $5 million on the new plant "
            "and its staff.",
            [
                ["When the quarter ended in March,"],
                ["we had already spent $5 million", "on the new plant and its staff."],
            ],
        ),
    ],
)
def test_cues_break_where_a_reader_would(text, expected):
    assert [cue.lines for cue in cues(spoken(text))] == expected


@pytest.mark.parametrize("line_length", [12, 42])
def test_cues_hold_every_word_within_the_limits(line_length):
    chance = random.Random(0)
    words, time = [], 0.0
    for _ in range(3000):
        text = "x" * chance.choice([1, 3, 5, 9, 11, 60]) + chance.choice([""] * 30 + [",", "."])
        words.append(Word(text, time, time + chance.choice([0, 0.3, 0.9])))
        time = words[-1].end + chance.choice([0, 0, 0.2])
    found = cues(Transcript.from_words(words), line_length)
    lines = [line for cue in found for line in cue.lines]
    assert " ".join(lines).split() == [word.text for word in words]
    assert all(len(line) <= line_length or " " not in line for line in lines)
    assert all(len(cue.lines) <= 2 and 0 < cue.end - cue.start <= 7.31 for cue in found)
    assert all(cue.end <= following.start for cue, following in pairwise(found))


CHINESE = "今天天气很好，我们打算去「深圳湾公园」散步，然后用iPhone拍一些照片发给朋友。好不好？"
THAI = "วันนี้อากาศดีมากเราจะไปเดินเล่นที่สวนสาธารณะแล้วก็ถ่ายรูปให้เพื่อน"


@pytest.mark.parametrize("text", [CHINESE, THAI])
@pytest.mark.parametrize("source", ["pieces", "characters", "one word"])
@pytest.mark.parametrize("line_length", [9, 16])
def test_unspaced_speech_gets_short_lines(text, source, line_length):
    if source == "one word":
        transcript = Transcript.from_words([Word(text, 0, 15)])
    else:
        tokens = ["<blank>", *sorted(set(text)), *["▁the"] * (source == "pieces")]
        frames = frames_of([item for char in text for item in (char, None)], tokens)
        transcript = Decoder(tokens, frame_seconds=15 / len(frames)).decode(frames)
    found = cues(transcript, line_length)
    lines = [line for cue in found for line in cue.lines]
    assert "".join(lines) == text
    assert max(map(len, lines)) <= line_length
    assert all(len(cue.lines) <= 2 and cue.end - cue.start <= 7.31 for cue in found)
    assert all(unicodedata.category(line[0]) not in ("Mn", "Po", "Pe") for line in lines)
    assert not any(line.endswith(tuple("「เแโใไiPhon")) for line in lines)
    assert text is THAI or found[-1].lines == ["好不好？"]


def test_words_of_an_unspaced_script_join_without_spaces():
    transcript = spoken("我 们 用 iPhone 15 拍 照 。")
    assert transcript.text == "我们用 iPhone 15 拍照。"
    assert [cue.lines for cue in cues(transcript)] == [[transcript.text]]


def test_words_without_proper_times_are_refused():
    with pytest.raises(ValueError, match="'hi' has no time in seconds"):
        to_srt(Transcript("hi"))
    with pytest.raises(ValueError, match=r"cannot last from 2\.0 to 1\.0"):
        to_ctm(Transcript.from_words([Word("hi", 2, 1)]), "a")
