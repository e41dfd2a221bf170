"""Timed words as SRT and WebVTT subtitles, and as CTM."""

import html
import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from verbeam._core import single_words
from verbeam.decoding.transcript import Transcript, Word
from verbeam.files import utterance_id

LINE_LENGTH = 42
LONGEST_CUE = 7.0
# A pause of this many seconds ends a cue, as the end of a sentence does.
BREAKING_PAUSE = 0.8
# If the next cue leaves room, a cue stays this long after its last word, and for a second in all.
_LINGER, _SHORTEST_CUE = 0.3, 1.0

_SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’»)\]]*$")
_CLAUSE_END = re.compile(r"[.,:;—–，、][\"'”’»)\]]*$")
_TITLE = re.compile(r"(?:Mr|Mrs|Ms|Dr|Prof|St|[A-Z])\.")


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


class _Timed(NamedTuple):
    text: str
    start: float
    end: float


def cues(transcript: Transcript, line_length: int = LINE_LENGTH) -> list[Cue]:
    """Cues of one or two lines, which break at sentences and pauses and never overlap."""
    if line_length < 1:
        raise ValueError(f"the line length must be 1 or more, not {line_length}")
    groups = [
        group for phrase in _phrases(_timed(transcript)) for group in _fitted(phrase, line_length)
    ]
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
    words = single_words(transcript.words, Word)
    for timed, word in zip(_timed(transcript), words, strict=True):
        confidence = "" if word.confidence is None else f" {word.confidence:.3f}"
        times = f"{timed.start:.3f} {timed.end - timed.start:.3f}"
        rows.append(f"{utterance_id(recording)} {channel} {times} {timed.text}{confidence}\n")
    return "".join(rows)


def _timed(transcript: Transcript) -> list[_Timed]:
    words = []
    for text, start, end, *_ in single_words(transcript.words, Word):
        if start is None or end is None:
            raise ValueError(f"the word {text!r} has no time in seconds: give the frame's length")
        if not 0 <= start <= end < math.inf:
            raise ValueError(f"the word {text!r} cannot last from {start} to {end} seconds")
        words.append(_Timed(text, start, end))
    return words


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
    return 0.0 if _CLAUSE_END.search(word.text) else max(0.8 - following.start + word.end, 0.0)


def _fitted(words: list[_Timed], line_length: int) -> list[list[_Timed]]:
    """The cheapest way to cut a phrase into cues: few, of like size, and ending at commas."""
    costs, begins = [0.0], [0]
    widths = [len(word.text) + 1 for word in words]
    cuts = [0.0, *map(_break_cost, words, words[1:])]
    for end in range(1, len(words) + 1):
        choices: list[tuple[float, int]] = []
        line, lines, size = -1, 1, 0
        for begin in range(end - 1, -1, -1):
            width = widths[begin]
            size += width
            if line + width > line_length and line >= 0:
                line, lines = -1, lines + 1
            line += width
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
    texts = [word.text for word in words]
    if len(texts) == 1 or len(" ".join(texts)) <= line_length:
        return [" ".join(texts)]

    def parted(at: int) -> list[str]:
        return [" ".join(texts[:at]), " ".join(texts[at:])]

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
