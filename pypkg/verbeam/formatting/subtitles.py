"""Timed words as SRT and WebVTT subtitles, and as CTM."""

import html
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from verbeam._core import single_words, unspaced_parts
from verbeam.decoding.transcript import Transcript, Word
from verbeam.files import utterance_id

LINE_LENGTH = 42
LONGEST_CUE = 7.0
# A pause of this many seconds ends a cue, as the end of a sentence does.
BREAKING_PAUSE = 0.8
# If the next cue leaves room, a cue stays this long after its last word, and for a second in all.
_LINGER, _SHORTEST_CUE = 0.3, 1.0
# Letters that come one by one are joined up to this many.
_LONGEST_UNIT = 16

_SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’»)\]」』）》]*$")
_CLAUSE_END = re.compile(r"[.,:;—–，、；：][\"'”’»)\]」』）》]*$")
_OPENING_MARK = re.compile(r"[“‘(\[「『（《]")
_TITLE = re.compile(r"(?:Mr|Mrs|Ms|Dr|Prof|St|[A-Z])\.")


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


class _Timed(NamedTuple):
    text: str
    start: float
    end: float
    gap: str  # what the text has before it: a space, or nothing
    inside: bool = False  # it is a later part of a word


def cues(transcript: Transcript, line_length: int = LINE_LENGTH) -> list[Cue]:
    """Cues of one or two lines, which break at sentences and pauses and never overlap."""
    if line_length < 1:
        raise ValueError(f"the line length must be 1 or more, not {line_length}")
    parts = _units(part for word in _timed(transcript) for part in _parts(word))
    groups = [group for phrase in _phrases(parts) for group in _fitted(phrase, line_length)]
    starts = [group[0].start for group in groups] + [math.inf]
    # Players drop a cue with no length, which words that share their times would make.
    for at in range(1, len(groups)):
        starts[at] = max(starts[at], starts[at - 1] + 0.01)
    return [
        Cue(
            start,
            min(max(group[-1].end + _LINGER, start + _SHORTEST_CUE), following),
            _lines(group, line_length),
        )
        for group, (start, following) in zip(groups, pairwise(starts), strict=True)
    ]


def to_srt(transcript: Transcript, line_length: int = LINE_LENGTH) -> str:
    return "".join(
        f"{number}\n{_interval(cue, ',')}\n" + "\n".join(cue.lines) + "\n\n"
        for number, cue in enumerate(cues(transcript, line_length), 1)
    )


def to_webvtt(transcript: Transcript, line_length: int = LINE_LENGTH) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{_interval(cue, '.')}\n" + html.escape("\n".join(cue.lines), quote=False) + "\n\n"
        for cue in cues(transcript, line_length)
    )


def to_ctm(transcript: Transcript, recording: str, channel: int = 1) -> str:
    """A row for each word: recording, channel, start, length, word and any confidence."""
    rows = []
    words, _ = single_words(transcript, Word)
    for timed, word in zip(_timed(transcript), words, strict=True):
        confidence = "" if word.confidence is None else f" {word.confidence:.3f}"
        times = f"{timed.start:.3f} {timed.end - timed.start:.3f}"
        rows.append(f"{utterance_id(recording)} {channel} {times} {timed.text}{confidence}\n")
    return "".join(rows)


def _timed(transcript: Transcript) -> list[_Timed]:
    words: list[_Timed] = []
    for (text, start, end, *_), attached in zip(*single_words(transcript, Word), strict=True):
        if start is None or end is None:
            raise ValueError(f"the word {text!r} has no time in seconds: give the frame's length")
        if not 0 <= start <= end < math.inf:
            raise ValueError(f"the word {text!r} cannot last from {start} to {end} seconds")
        words.append(_Timed(text, start, end, "" if attached else " "))
    return words


def _parts(word: _Timed) -> Iterator[_Timed]:
    """A word of an unspaced script may be a whole sentence. Its parts share its time evenly."""
    if word.text.isascii():
        yield word
        return
    pace, rest = (word.end - word.start) / len(word.text), len(word.text)
    for text in unspaced_parts(word.text):
        inside = rest < len(word.text)
        start = word.end - pace * rest if inside else word.start
        rest -= len(text)
        yield _Timed(text, start, word.end - pace * rest, "" if inside else word.gap, inside)


def _units(parts: Iterable[_Timed]) -> list[_Timed]:
    """Joins parts that no line may come between, as a letter and its tone mark."""
    units: list[_Timed] = []
    for part in parts:
        last = units[-1].text if units and not part.gap else ""
        if 0 < len(last) < _LONGEST_UNIT and (
            _OPENING_MARK.match(last[-1]) or len(unspaced_parts(last[-1] + part.text[0])) == 1
        ):
            units[-1] = units[-1]._replace(text=last + part.text, end=part.end)
        else:
            units.append(part)
    return units


def _phrases(words: list[_Timed]) -> Iterator[list[_Timed]]:
    begin = 0
    for at, (word, following) in enumerate(pairwise(words), 1):
        # Within a text in small letters every stop counts; after "p.m." only a capital tells.
        abbreviated = "." in word.text.rstrip(".") and following.text[0].islower()
        ends = _SENTENCE_END.search(word.text) and not abbreviated
        if (
            ends and not _TITLE.fullmatch(word.text)
        ) or following.start - word.end >= BREAKING_PAUSE:
            yield words[begin:at]
            begin = at
    if words:
        yield words[begin:]


def _break_cost(word: _Timed, following: _Timed) -> float:
    if _TITLE.fullmatch(word.text) or word.text[-1].isdigit():
        return 2.0
    if _CLAUSE_END.search(word.text):
        return 0.0
    return 2.0 if following.inside else max(0.8 - following.start + word.end, 0.0)


def _fitted(words: list[_Timed], line_length: int) -> list[list[_Timed]]:
    """The cheapest way to cut a phrase into cues: few, of like size, and ending at commas."""
    costs, begins = [0.0], [0]
    cuts = [0.0, *map(_break_cost, words, words[1:])]
    for end in range(1, len(words) + 1):
        choices: list[tuple[float, int]] = []
        line, lines, size, gap = 0, 1, 0, 0
        for begin in range(end - 1, -1, -1):
            width = len(words[begin].text)
            if line and line + gap + width > line_length:
                line, lines, gap = 0, lines + 1, 0
            line += gap + width
            gap = len(words[begin].gap)
            size += gap + width
            if choices and (lines > 2 or words[end - 1].end - words[begin].start > LONGEST_CUE):
                break
            choices.append(
                (costs[begin] + 1 + cuts[begin] + (size / (2 * line_length)) ** 2, begin)
            )
        cost, begin = min(choices)
        costs.append(cost)
        begins.append(begin)
    groups, end = [], len(words)
    while end:
        groups.append(words[begins[end] : end])
        end = begins[end]
    return groups[::-1]


def _lines(words: Sequence[_Timed], line_length: int) -> list[str]:
    texts = [word.gap + word.text for word in words]
    if len(whole := "".join(texts).lstrip()) <= line_length or len(texts) == 1:
        return [whole]

    def parted(at: int) -> list[str]:
        return ["".join(texts[:at]).lstrip(), "".join(texts[at:]).lstrip()]

    def cost(at: int) -> tuple[int, float]:
        first, second = map(len, parted(at))
        excess = max(first - line_length, 0) + max(second - line_length, 0)
        return excess, abs(first - second) / line_length + _break_cost(words[at - 1], words[at]) / 2

    return parted(min(range(1, len(texts)), key=cost))


def _interval(cue: Cue, decimal_mark: str) -> str:
    def clock(seconds: float) -> str:
        whole, thousandths = divmod(round(seconds * 1000), 1000)
        hours, minutes = divmod(whole // 60, 60)
        return f"{hours:02}:{minutes:02}:{whole % 60:02}{decimal_mark}{thousandths:03}"

    return f"{clock(cue.start)} --> {clock(cue.end)}"
