import random
import re
from itertools import pairwise

import pytest
from verbeam import Transcript, Word
from verbeam.formatting.subtitle_files import Subtitles, subtitle_format
from verbeam.manuscripts import read_script

SRT = """7
00:00:01,000 --> 00:00:02,000 X1:40 X2:600
{\\an8}<i>- We met
at noon.</i>

8
00:00:02,500 --> 00:00:03,500
[door slams]

9
00:00:04,000 --> 00:00:05,000
<font color="red">ANN: Room</font> R&D
42

"""
VTT = """WEBVTT Interview
Kind: captions

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.000 align:start line:0
<v Ann>We <00:01.500>met &amp; left.</v>

NOTE 2 words
were cut

00:04.000 --> 00:05.000
<c.loud>♪ Sing ♪</c>

NOTE the end
"""
UNSAID = {"-", "[door", "slams]", "ANN:", "♪", "[EXIT]"}
TIMES = re.compile(r"(\d+):(\d+):([\d,.]+) --> (\d+):(\d+):([\d,.]+)")


def aligned(subtitles, *starts):
    """Each word that is not UNSAID has a start, or None, and lasts half a second."""
    rest = list(starts)
    pairs = [(text, None if text in UNSAID else rest.pop(0)) for text in subtitles.script.split()]
    assert not rest
    return Transcript.from_words(Word(text, at, at and at + 0.5) for text, at in pairs)


def cues_of(*cues):
    return Subtitles(
        "".join(f"0:{start:.3f} --> 0:{end:.3f}\n{text}\n\n" for start, end, text in cues)
    )


def spans(text):
    rows = ([float(part.replace(",", ".")) for part in row] for row in TIMES.findall(text))
    return [(3600 * a + 60 * b + c, 3600 * d + 60 * e + f) for a, b, c, d, e, f in rows]


def retimed_srt(subtitles, *format):
    return subtitles.retimed(aligned(subtitles, 11, 11.5, 12, 12.5, 20, 20.5, 21), *format)


def test_srt_changes_in_its_times_alone():
    subtitles = Subtitles(SRT)
    assert subtitles.script == "- We met\nat noon.\n[door slams]\nANN: Room R&D\n42"
    result = retimed_srt(subtitles)
    assert TIMES.sub("", result) == TIMES.sub("", SRT)
    first, sound, last = spans(result)
    assert (first[0], last) == (11, (20, 21.8))
    assert 13 <= first[1] <= sound[0] == pytest.approx(sound[1] - 1)


def test_webvtt_keeps_its_blocks_and_times_its_words():
    subtitles = Subtitles(VTT)
    assert subtitles.script == "We met & left.\n♪ Sing ♪"
    expected = (
        VTT.replace("00:01.000 --> 00:02.000", "01:00:00.000 --> 01:00:02.300")
        .replace("00:01.500", "01:00:00.500")
        .replace("00:04.000 --> 00:05.000", "01:00:09.000 --> 01:00:09.833")
    )
    assert subtitles.retimed(aligned(subtitles, 3600, 3600.5, 3601, 3601.5, 3609)) == expected


def test_an_inner_time_is_that_of_the_next_word_that_was_heard():
    text = "one<00:01.100><c> tw</c><00:01.200>o <00:01.300>three <00:01.400>four<00:01.500>"
    subtitles = Subtitles(f"WEBVTT\n\n00:01.000 --> 00:02.000\n{text}\n")
    result = subtitles.retimed(aligned(subtitles, 11, 12, None, 14))
    ((_, end),) = spans(result)
    assert list(map(float, re.findall(r"<00:00:([\d.]+)>", result))) == [12, 12, 14, 14, end]


def test_each_format_becomes_the_other():
    as_vtt = retimed_srt(Subtitles(SRT), "vtt")
    assert TIMES.sub("T", as_vtt) == (
        "WEBVTT\n\n7\nT\n<i>- We met\nat noon.</i>\n\n8\nT\n[door slams]\n\n"
        "9\nT\nANN: Room R&amp;D\n42\n"
    )
    subtitles = Subtitles(VTT)
    as_srt = subtitles.retimed(aligned(subtitles, 1, 2, 3, 4, 5), "srt")
    assert TIMES.sub("T", as_srt) == "1\nT\n[Ann] We met & left.\n\n2\nT\n♪ Sing ♪\n\n"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\r\r\n"),
        lambda text: "\n\n" + text.strip(),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n\n", "\n \n\n\t\n"),
        lambda text: text.replace("met\n", "met\n\n"),
        lambda text: text.replace(",", ".").replace(" --> ", "-->"),
        lambda text: text.replace("00:00:0", "0:0:").replace(",000", ""),
        lambda text: text.replace(",", ":"),
    ],
)
def test_files_as_they_are_saved_give_the_clean_files_result(tmp_path, saved):
    (path := tmp_path / "film.txt").write_bytes(saved(SRT).encode())
    for subtitles in read_script(path), Subtitles(saved(SRT)):
        assert retimed_srt(subtitles) == retimed_srt(Subtitles(SRT))


def test_cues_with_no_numbers_get_them():
    subtitles = Subtitles("0:01,0 --> 0:02,0\n42\n\n0:03,0 --> 0:04,0\nyes")
    assert (
        TIMES.sub("T", subtitles.retimed(aligned(subtitles, 1, 3))) == "1\nT\n42\n\n2\nT\nyes\n\n"
    )


def test_a_cue_that_shared_the_screen_still_does():
    subtitles = Subtitles("0:01 --> 0:04\none\n\n0:02 --> 0:06\n[EXIT]\n\n0:04 --> 0:05\ntwo")
    assert spans(subtitles.retimed(aligned(subtitles, 11, 14)))[1] == (12, 16)


@pytest.mark.filterwarnings("ignore:.*were not heard")
@pytest.mark.parametrize("seed", range(30))
def test_cues_keep_their_order_and_never_overlap(seed):
    chance = random.Random(seed)
    zeroed = seed % 3 == 0
    old = [(0, 0) if zeroed else (n, n + 0.9) for n in range(40)]
    subtitles = Subtitles("".join(f"0:{a:.3f} --> 0:{b:.3f}\nword\n\n" for a, b in old))
    time, starts = 1, []
    for _ in old:
        starts.append(
            (time := time + chance.choice([0.5, 1, 9])) if chance.random() < 0.6 else None
        )
    found = spans(subtitles.retimed(aligned(subtitles, *starts)))
    assert all(start < end for start, end in found)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(found))
    for (start, end), said in zip(found, starts, strict=True):
        assert said is None or (start == said and end > said + 0.3)


def test_cues_that_were_not_heard_are_counted():
    subtitles = Subtitles(SRT, "film.srt")
    with pytest.warns(UserWarning, match=r"film\.srt: 1 of 3 cues were not heard.*: 7$"):
        found = subtitles.retimed(aligned(subtitles, None, None, None, None, 20, 21, 22))
    assert spans(found)[0] == (17, 18)


def test_cues_are_sought_in_the_order_of_their_times():
    subtitles = cues_of((1, 2, "one"), (7, 8, "three"), (4, 5, "two"))
    assert subtitles.script.split() == ["one", "two", "three"]
    found = spans(subtitles.retimed(aligned(subtitles, 11, 14, 17)))
    assert [start for start, _ in found] == [11, 17, 14]


def test_parts_whose_times_start_again_keep_their_order():
    cues = [(n % 5 * 2, n % 5 * 2 + 1.5, f"word{n}") for n in range(10)]
    assert cues_of(*cues).script.split() == [text for *_, text in cues]


def test_lines_that_roll_up_are_sought_once():
    rolling = cues_of((1, 2, "one"), (2, 3, "one\ntwo"), (3, 4, "two\nsix"), (4, 5, "six\nten"))
    assert rolling.script.split() == ["one", "two", "six", "ten"]
    assert cues_of((1, 2, "no"), (2, 3, "no"), (3, 4, "no\nyes")).script.count("no") == 3


def test_a_condensed_cue_keeps_the_speech_that_its_words_do_not_match():
    subtitles = cues_of((1, 2, "one"), (3, 8, "I disliked that house"), (9, 10, "two"))
    found = subtitles.retimed(aligned(subtitles, 11, None, None, 16, 16.5, 19))
    assert spans(found)[1] == (13, 17.3)


@pytest.mark.filterwarnings("ignore:.*were not heard")
@pytest.mark.parametrize(("confidence", "start"), [(0.1, 13), (0.9, 20)])
def test_a_doubtful_cue_stays_in_step_with_its_neighbours(confidence, start):
    subtitles = cues_of((1, 2, "one"), (3, 4, "1984"), (15, 16, "two"))
    found = aligned(subtitles, 11, 20, 25)
    found.words[1] = found.words[1]._replace(confidence=confidence)
    assert spans(subtitles.retimed(found))[1][0] == start


def test_what_looks_like_a_label_or_a_sound_may_be_said():
    subtitles = cues_of((1, 2, "THANK YOU:"), (3, 4, "(I whisper.)"))
    found = spans(subtitles.retimed(aligned(subtitles, 11, 11.5, 20, 20.5)))
    assert [start for start, _ in found] == [11, 20]


def test_text_in_angle_brackets_is_no_markup():
    subtitles = cues_of((1, 2, "<b>See</b> <www.nova.example>"))
    assert "<b>See</b> &lt;www.nova.example&gt;" in subtitles.retimed(
        aligned(subtitles, 1, 2), "vtt"
    )


def test_what_cannot_be_read_is_named(tmp_path):
    assert subtitle_format("We met at 10:30 --> and left.\n1\n") is None
    for name, content, message in [
        ("a.srt", SRT.replace("03,500", "3,5OO").encode(), "cannot read the times in '00:00:02"),
        ("b.srt", b"We met.", "neither SRT nor WebVTT"),
        ("e.txt", b" \r\n", "e.txt is empty"),
        ("c.srt", SRT.encode("utf-16"), "save it as UTF-8"),
        ("d.ass", b"[Script Info]", "plain text, SRT or WebVTT"),
    ]:
        (tmp_path / name).write_bytes(content)
        with pytest.raises(ValueError, match=message):
            read_script(tmp_path / name)
