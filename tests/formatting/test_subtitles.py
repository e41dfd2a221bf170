import random
import unicodedata
from itertools import pairwise

import pytest
from synthetic import frames_of
from verbeam import Decoder, Transcript, Word
from verbeam.formatting.subtitles import cues, speaker_cues, to_ctm, to_srt, to_webvtt


def spoken(text, start=0.0, pace=0.5, speaker=None):
    """Each word takes `pace` seconds, and "|" is a pause of 2 s."""
    words = []
    for token in text.split():
        if token != "|":
            words.append(Word(token, start, start + pace, 0.5, speaker=speaker))
        start += 2 if token == "|" else pace
    return Transcript.from_words(words)


def test_the_three_formats():
    transcript = spoken("Hi there. R&D <b> -->", 3599)
    assert to_srt(transcript) == (
        "1\n00:59:59,000 --> 00:59:59,916\nHi there.\n\n"
        "2\n01:00:00,000 --> 01:00:01,800\nR&D <b> -->\n\n"
    )
    assert to_webvtt(transcript) == (
        "WEBVTT\n\n00:59:59.000 --> 00:59:59.916\nHi there.\n\n"
        "01:00:00.000 --> 01:00:01.800\nR&amp;D &lt;b&gt; --&gt;\n\n"
    )
    assert to_ctm(spoken("Hi there."), "a") == (
        "a 1 0.000 0.500 Hi 0.500\na 1 0.500 0.500 there. 0.500\n"
    )
    assert (to_srt(spoken("")), to_webvtt(spoken(""))) == ("", "WEBVTT\n\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is it? It is. So | then go.", [["Is it?"], ["It is."], ["So"], ["then go."]]),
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
    assert all(len(cue.lines) <= 2 and 0 < cue.end - cue.start <= 7.001 for cue in found)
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
    assert all(len(cue.lines) <= 2 and cue.end - cue.start <= 7.001 for cue in found)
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


def shown(cue):
    return cue.end - cue.start, len(" ".join(cue.lines))


def test_cues_use_the_silence_around_them():
    fast = "That is considerably more than anybody expected."
    yes, said, _ = cues(spoken(f"| Yes. | {fast} | Good.", pace=0.25))
    assert (yes.start, yes.end) == (2, 2.834)
    assert (said.start, said.end) == (4.25, pytest.approx(4.25 + len(fast) / 20, abs=0.002))
    # Another speaker follows at once, so this one can only come early.
    words = spoken("Yes.", 2, 0.5, "a").words + spoken("Good, I am glad.", 2.5, 0.5, "b").words
    first, second = cues(Transcript.from_words(words))
    assert (first.start, first.end, second.start) == (1.582, 2.416, 2.5)


def test_sentences_share_a_cue_only_to_keep_to_the_limits():
    transcript = spoken("Is it so? Yes. Then we go home.", pace=0.35)
    assert [cue.lines for cue in cues(transcript)] == [["Is it so? Yes."], ["Then we go home."]]
    assert len(cues(transcript, min_duration=0)) == 3


@pytest.mark.parametrize(
    "limits", [{}, {"min_duration": 1.2, "reading_speed": 17, "gap": 0.16, "max_duration": 5}]
)
def test_a_long_call_passes_a_check_wherever_there_is_room(limits):
    usual = {"min_duration": 5 / 6, "reading_speed": 20, "gap": 2 / 24, "max_duration": 7}
    shortest, speed, gap, longest = (usual | limits).values()
    chance = random.Random(1)
    words, time = [], 0.0
    for _ in range(2000):
        text = "x" * chance.randint(1, 8) + chance.choice([""] * 10 + [",", "."])
        words.append(Word(text, round(time, 2), round(time + 0.045 * len(text) + 0.05, 2)))
        time = words[-1].end + (chance.choice([0, 0.3, 1, 3]) if text[-1] != "x" else 0)
    found = cues(Transcript.from_words(words), **limits)
    said = iter(words)
    for before, cue, after in zip(found, found[1:], found[2:], strict=False):
        if before is found[0]:
            [next(said) for _ in " ".join(before.lines).split()]
        own = [next(said) for _ in " ".join(cue.lines).split()]
        time, size = shown(cue)
        assert after.start - cue.end >= gap
        assert time <= longest + 1e-9
        assert -1e-9 <= own[0].start - cue.start <= 0.501
        assert cue.end >= own[-1].end - gap - 0.002
        if time < shortest or size / time > speed:
            assert after.start - cue.end < gap + 0.002
            assert cue.start - before.end < gap + 0.002 or own[0].start - cue.start > 0.499
    assert sum(shown(cue)[0] < shortest for cue in found) < len(found) / 25


@pytest.mark.parametrize(
    "limits",
    [{"gap": -1}, {"reading_speed": 0}, {"min_duration": float("nan")}, {"max_duration": 0.5}],
)
def test_bad_limits_are_refused(limits):
    with pytest.raises(ValueError, match="must be"):
        to_srt(spoken("hi"), **limits)


def test_each_format_shows_who_speaks():
    words = spoken("Is it here", 0, 1, "1").words + spoken("I think so.", 3, 1, "R&D\n<b>").words
    transcript = Transcript.from_words(words)
    assert to_srt(transcript) == (
        "1\n00:00:00,000 --> 00:00:02,916\n[Speaker 1] Is it here\n\n"
        "2\n00:00:03,000 --> 00:00:06,300\n[R&D <b>] I think so.\n\n"
    )
    assert to_webvtt(transcript) == (
        "WEBVTT\n\n00:00:00.000 --> 00:00:02.916\n<v Speaker 1>Is it here\n\n"
        "00:00:03.000 --> 00:00:06.300\n<v R&amp;D &lt;b&gt;>I think so.\n\n"
    )


def test_a_label_counts_toward_its_line():
    text = to_srt(spoken("one two three four five six seven " * 9, speaker="Agent"), 24)
    blocks = [block.splitlines()[2:] for block in text.strip().split("\n\n")]
    assert all(len(lines) <= 2 and max(map(len, lines)) <= 24 for lines in blocks)
    assert all(lines[0].startswith("[Agent]") for lines in blocks)


@pytest.mark.parametrize("order", [lambda word: word.speaker, lambda word: word.start])
def test_two_who_speak_at_once_each_have_their_own_cue(order):
    long = spoken("I would like to ask about it. It came late.", 0, 0.5, "a").words
    words = sorted(long + spoken("Go on, please.", 1.1, 0.4, "b").words, key=order)
    assert speaker_cues(Transcript.from_words(words)) == [
        ("a", (0, 3.416, ["I would like to ask about it."])),
        ("b", (1.1, 2.6, ["Go on, please."])),
        ("a", (3.5, 5.3, ["It came late."])),
    ]


def test_words_with_no_times_get_those_of_their_place():
    words = [Word("So", speaker="a"), Word("in", 1, 1.5, speaker="a"), Word("2019")]
    words += [
        Word("we", 1.7, 2),
        Word("grew.", 2, 3),
        Word("Then"),
        Word("we", 9, 10),
        Word("sold."),
    ]
    transcript = Transcript.from_words(words)
    first, second = cues(transcript)
    assert first == (0.76, 3.3, ["So in 2019 we grew."])
    assert second == (8.6, 10.78, ["Then we sold."])
    assert to_ctm(transcript, "a").splitlines()[2] == "a 1 1.500 0.200 2019"


def test_a_cue_that_comes_early_leaves_no_flicker():
    said = [Word("Yes.", 0, 1), Word("Unquestionably extraordinary.", 2, 2.3), Word("No.", 3.1, 4)]
    first, second, _ = cues(Transcript.from_words(said))
    assert second.start < 2
    assert second.start - first.end == pytest.approx(2 / 24, abs=0.002)


def test_a_line_does_not_end_on_an_article():
    (cue,) = cues(spoken("We were really driving the growth in our markets", pace=0.3))
    assert cue.lines[1].startswith("the growth")
