"""A transcript as turns of words that all have times."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from verbeam import _core
from verbeam.decoding.transcript import Transcript, Word

SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’»)\]」』）》]*$")
_OPENING_MARK = re.compile(r"[“‘(\[「『（《]")
# A word with no times is taken to last this long for each character, if there is room.
_SECONDS_A_CHARACTER = 0.08
# Letters that come one by one are joined up to this many.
_LONGEST_UNIT = 16


class Timed(NamedTuple):
    text: str
    start: float
    end: float
    gap: str = " "  # what the text has before it: a space, or nothing
    inside: bool = False  # it is a later part of a word
    confidence: float | None = None


class TimedTurn(NamedTuple):
    speaker: str | None
    words: list[Timed]


def timed_turns(transcript: Transcript) -> list[TimedTurn]:
    if not isinstance(transcript, Transcript):
        raise TypeError("expected a Transcript; Transcript.from_words makes one from words")
    turns = _core.turns(transcript, Word)
    times = iter(_times([word for turn in turns for word in turn.words]))
    return [
        TimedTurn(
            next((word.speaker for word in turn.words if word.speaker), None),
            [
                Timed(word.text, *next(times), "" if joined else " ", False, word.confidence)
                for word, joined in zip(turn.words, turn.attached, strict=True)
            ],
        )
        for turn in turns
    ]


def _given_times(word: Word) -> tuple[float, float] | None:
    start = word.end if word.start is None else word.start
    if start is None:
        return None
    end = start if word.end is None else word.end
    if not 0 <= start <= end < math.inf:
        raise ValueError(f"the word {word.text!r} cannot last from {start} to {end} seconds")
    return start, end


def _times(words: list[Word]) -> list[tuple[float, float]]:
    """Words with no times go between their neighbours, beside the rest of their sentence."""
    given = list(map(_given_times, words))
    if words and not any(given):
        raise ValueError(
            f"the word {words[0].text!r} has no time in seconds: give the words a start and an "
            "end, or their decoder the frame's length"
        )
    times: list[tuple[float, float]] = []
    for is_timed, run in groupby(given, bool):
        if is_timed:
            times += filter(None, run)
            continue
        first = len(times)
        last = first + len(list(run))
        earliest = times[-1][1] if times else 0.0
        following = given[last] if last < len(given) else None
        latest = max(following[0], earliest) if following else math.inf
        size = sum(len(word.text) + 1 for word in words[first:last])
        pace = min(_SECONDS_A_CHARACTER, (latest - earliest) / size)
        opens = not first or SENTENCE_END.search(words[first - 1].text)
        leads_on = following and opens and not SENTENCE_END.search(words[last - 1].text)
        time = max(latest - pace * size, earliest) if leads_on else earliest
        for word in words[first:last]:
            times.append((time, time := time + pace * (len(word.text) + 1)))
    return times


def units(words: Iterable[Timed]) -> list[Timed]:
    """The stretches between the places where a line may break."""
    found: list[Timed] = []
    for part in (part for word in words for part in _parts(word)):
        last = found[-1].text if found and not part.gap else ""
        # No line may come between a letter and its tone mark, or after an opening mark.
        if 0 < len(last) < _LONGEST_UNIT and (
            _OPENING_MARK.match(last[-1]) or len(_core.unspaced_parts(last[-1] + part.text[0])) == 1
        ):
            found[-1] = found[-1]._replace(text=last + part.text, end=part.end)
        else:
            found.append(part)
    return found


def _parts(word: Timed) -> Iterator[Timed]:
    """A word of an unspaced script may be a whole sentence. Its parts share its time evenly."""
    if word.text.isascii():
        yield word
        return
    pace, rest = (word.end - word.start) / len(word.text), len(word.text)
    for text in _core.unspaced_parts(word.text):
        inside = rest < len(word.text)
        start = word.end - pace * rest if inside else word.start
        rest -= len(text)
        yield Timed(text, start, word.end - pace * rest, "" if inside else word.gap, inside)
