import random
import re
from itertools import pairwise

import pytest
from verbeam import Transcript, Word
from verbeam.formatting.subtitle_files import Subtitles, subtitle_format
from verbeam.scripts import read_script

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
TIMES = re.compile(r"(\d+):(\d+):([\d,.]+) --> (\d+):(\d+):([\d,.]+)")


def aligned(subtitles, *starts):
    """A word lasts half a second, and has no times where its start is None."""
    pairs = zip(subtitles.script.split(), starts, strict=True)
    return Transcript.from_words(Word(text, at, at and at + 0.5) for text, at in pairs)


def spans(text):
    rows = ([float(part.replace(",", ".")) for part in row] for row in TIMES.findall(text))
    return [(3600 * a + 60 * b + c, 3600 * d + 60 * e + f) for a, b, c, d, e, f in rows]


def retimed_srt(subtitles, *format):
    return subtitles.retimed(aligned(subtitles, 11, 11.5, 12, 12.5, 20, 20.5, 21), *format)


def test_srt_changes_in_its_times_alone():
    subtitles = Subtitles(SRT)
    assert subtitles.script.split() == ["We", "met", "at", "noon.", "Room", "R&D", "42"]
    result = retimed_srt(subtitles)
    assert TIMES.sub("", result) == TIMES.sub("", SRT)
    first, sound, last = spans(result)
    assert (first[0], last) == (11, (20, 21.8))
    assert 13 <= first[1] <= sound[0] == pytest.approx(sound[1] - 1)


def test_webvtt_keeps_its_blocks_and_times_its_words():
    subtitles = Subtitles(VTT)
    assert subtitles.script.split() == ["We", "met", "&", "left.", "Sing"]
    expected = (
        VTT.replace("00:01.000 --> 00:02.000", "01:00:00.000 --> 01:00:02.300")
        .replace("00:01.500", "01:00:00.500")
        .replace("00:04.000 --> 00:05.000", "01:00:09.000 --> 01:00:09.833")
    )
    assert subtitles.retimed(aligned(subtitles, 3600, 3600.5, 3601, 3601.5, 3609)) == expected


def test_each_format_becomes_the_other():
    as_vtt = retimed_srt(Subtitles(SRT), "vtt")
    assert TIMES.sub("T", as_vtt) == (
        "WEBVTT\n\n7\nT\n<i>- We met\nat noon.</i>\n\n8\nT\n[door slams]\n\n"
        "9\nT\nANN: Room R&amp;D\n42\n"
    )
    subtitles = Subtitles(VTT)
    as_srt = subtitles.retimed(aligned(subtitles, 1, 2, 3, 4, 5), "srt")
    assert TIMES.sub("T", as_srt) == "1\nT\nWe met & left.\n\n2\nT\n♪ Sing ♪\n\n"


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
    with pytest.warns(UserWarning, match=r"film\.srt: 1 of 3 cues were not heard"):
        found = subtitles.retimed(aligned(subtitles, None, None, None, None, 20, 21, 22))
    assert spans(found)[0] == (17, 18)


def test_what_cannot_be_read_is_named(tmp_path):
    assert subtitle_format("We met at 10:30 --> and left.\n1\n") is None
    for name, content, message in [
        ("a.srt", SRT.replace("03,500", "3,5OO").encode(), "cannot read the times in '00:00:02"),
        ("b.srt", b"We met.", "neither SRT nor WebVTT"),
        ("c.srt", SRT.encode("utf-16"), "save it as UTF-8"),
        ("d.ass", b"[Script Info]", "plain text, SRT or WebVTT"),
    ]:
        (tmp_path / name).write_bytes(content)
        with pytest.raises(ValueError, match=message):
            read_script(tmp_path / name)
