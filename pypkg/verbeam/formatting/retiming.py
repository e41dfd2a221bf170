"""New times for a user's cues, from their old ones and from where their words were heard."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean, median
from typing import NamedTuple

from verbeam.decoding.transcript import Word
from verbeam.formatting.subtitles import LINGER, SLIGHT_OVERLAP, CueLimits

# In seconds: the least that a player shows, and by how much like shifts may differ.
_LEAST, _LIKE_SHIFTS = 0.01, 1.0
# So many cues on either side tell how far a cue has probably moved.
_GUIDES = 3

Span = tuple[float, float]


class Caption(NamedTuple):
    """`words` are those that should be heard, and `characters` counts all that is shown."""

    start: float
    end: float
    words: list[Word]
    characters: int


def spoken_spans(cues: Sequence[Caption]) -> list[Span | None]:
    """When each cue is spoken, if it is. The old times make up for what was not heard of it."""
    heard = [_span(cue.words) for cue in cues]
    shifts = [
        span[0] - cue.start if span and is_sure(cue.words[0]) else None
        for cue, span in zip(cues, heard, strict=True)
    ]
    guides = zip(_recent(shifts), [*_recent(shifts[::-1])][::-1], strict=True)
    spans = list(heard)
    for index, (cue, span, pair) in enumerate(zip(cues, heard, guides, strict=True)):
        known = [shift for shift in pair if shift is not None]
        if not span or not known:
            continue
        in_step = len(known) == 2 and abs(known[0] - known[1]) < _LIKE_SHIFTS
        offset = (sum(span) - cue.start - cue.end) / 2
        shift = fmean(known) if in_step else min((abs(each - offset), each) for each in known)[1]
        start, end = cue.start + shift, cue.end + shift
        if start < span[1] and span[0] < end:
            earlier = spans[index - 1] if index else None
            later = heard[index + 1] if index + 1 < len(cues) else None
            start = max(start, earlier[1] if earlier else 0)
            end = min(end - LINGER, later[0] if later else math.inf)
            spans[index] = (
                span[0] if is_sure(cue.words[0]) or _is_whole(cue) else min(start, span[0]),
                span[1] if is_sure(cue.words[-1]) or _is_whole(cue) else max(end, span[1]),
            )
        elif in_step:
            # A title card has been taken for speech that is somewhat like it.
            spans[index] = span if any(map(is_sure, cue.words)) else None
    return spans


def shown_spans(
    cues: Sequence[Caption], spoken: list[Span | None], limits: CueLimits
) -> list[Span]:
    """A cue that was heard starts with its speech, and stays to be read if there is room."""
    spans = _with_unheard(cues, spoken)
    following, next_speech = math.inf, math.inf
    for index in reversed(range(len(spans))):
        start, end = spans[index]
        if not spoken[index] and _overlaps(cues, index):
            continue
        start = max(min(start, following - _LEAST), 0)
        latest = following - limits.gap
        if spoken[index]:
            # Two who speak at once share the screen.
            latest = end if end > next_speech + SLIGHT_OVERLAP else latest
            end = max(end + LINGER, start + limits.time_to_read(cues[index].characters))
            next_speech = start
        spans[index] = start, max(min(end, latest), start + _LEAST)
        following = start
    return spans


def is_sure(word: Word) -> bool:
    return word.start is not None and (word.confidence is None or word.confidence > 0.5)


def _is_whole(cue: Caption) -> bool:
    return all(word.start is not None for word in cue.words)


def _span(words: list[Word]) -> Span | None:
    times = [time for word in words for time in (word.start, word.end) if time is not None]
    return (min(times), max(times)) if times else None


def _recent(shifts: list[float | None]) -> Iterator[float | None]:
    """For each cue, the usual shift of those before it."""
    known: list[float] = []
    for shift in shifts:
        yield median(known[-_GUIDES:]) if known else None
        if shift is not None:
            known.append(shift)


def _with_unheard(cues: Sequence[Caption], spoken: list[Span | None]) -> list[Span]:
    """Such cues move as the cue before them did, and shrink to fit the silence there."""
    spans: list[Span] = []
    for heard, group in groupby(range(len(spoken)), lambda index: bool(spoken[index])):
        run = list(group)
        if heard:
            spans += filter(None, (spoken[index] for index in run))
            continue
        earlier = spoken[run[0] - 1] if run[0] else None
        later = spoken[run[-1] + 1] if run[-1] + 1 < len(spoken) else None
        anchor, guide = (earlier, run[0] - 1) if earlier else (later, run[-1] + 1)
        shift = anchor[0] - cues[guide].start if anchor else 0
        low, high = earlier[1] if earlier else 0, later[0] if later else math.inf
        low += min(LINGER, max(high - low, 0) / 3) if earlier else 0
        lengths = [max(cues[index].end - cues[index].start, _LEAST) for index in run]
        scale = min(1, max(high - low, 0) / sum(lengths))
        needed = sum(lengths) * scale
        for index, length in zip(run, lengths, strict=True):
            start = max(cues[index].start + shift, 0)
            if _overlaps(cues, index):
                start = max(min(start, high), spans[-1][0] if spans else 0)
                spans.append((start, start + length))
            else:
                start = max(min(start, high - needed), low)
                spans.append((start, low := start + length * scale))
            needed -= length * scale
    return spans


def _overlaps(cues: Sequence[Caption], index: int) -> bool:
    """Whether its author had it share the screen, as a sign or a sound may."""
    cue, nearby = cues[index], cues[max(index - 1, 0) : index + 2]
    return any(
        other is not cue and other.start < cue.end and cue.start < other.end for other in nearby
    )
