"""Timed words as SRT and WebVTT subtitles, and as CTM."""

import html
import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from verbeam.decoding.transcript import Transcript
from verbeam.files import utterance_id
from verbeam.formatting.cue_times import interval
from verbeam.formatting.timed_text import SENTENCE_END, Timed, timed_turns, units

LINE_LENGTH = 42
# A pause of this many seconds ends a cue.
BREAKING_PAUSE = 0.8
# In seconds. A cue stays for LINGER after its last word, and comes up to _LEAD before its first if
# it needs the time. A gap shorter than _FLICKER is closed to the least allowed.
LINGER, _LEAD, _FLICKER = 0.3, 0.5, 0.5
# Speakers who overlap by less than this many seconds take turns on the screen.
SLIGHT_OVERLAP = 0.25
# What a way to cut a phrase pays, where each cue costs 1. Two sentences share a cue only to keep
# to the limits.
_SHARED_COST, _TOO_SHORT_COST, _TOO_FAST_COST = 3.0, 12.0, 4.0

_CLAUSE_END = re.compile(r"[.?!,:;—–。？！，、；：][\"'”’»)\]」』）》]*$")
_TITLE = re.compile(r"(?:Mr|Mrs|Ms|Dr|Prof|St|vs|[A-Z])\.")
# A reader takes these in with the next word.
_LEADS_ON = re.compile(r"an?|the|of|to|in|on|at|by|for|from|with|and|or|my|our|your|their", re.I)


@dataclass(frozen=True)
class CueLimits:
    """Times are in seconds, and `reading_speed` is in characters a second."""

    line_length: int = LINE_LENGTH
    min_duration: float = 5 / 6
    max_duration: float = 7.0
    reading_speed: float = 20.0
    gap: float = 2 / 24

    def __post_init__(self) -> None:
        if self.line_length < 1:
            raise ValueError(f"the line length must be 1 or more, not {self.line_length}")
        for name, value in ("shortest duration", self.min_duration), ("gap", self.gap):
            if not 0 <= value < math.inf:
                raise ValueError(f"the {name} must be 0 seconds or more, not {value}")
        if not self.max_duration >= max(self.min_duration, 0.01):
            raise ValueError(
                f"the longest duration must be above 0 and no less than the shortest, "
                f"{self.min_duration:.3g}, not {self.max_duration}"
            )
        if not self.reading_speed > 0:
            raise ValueError(f"the reading speed must be above 0, not {self.reading_speed}")

    def time_to_read(self, characters: int) -> float:
        return min(max(self.min_duration, characters / self.reading_speed), self.max_duration)


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


class SpeakerCue(NamedTuple):
    speaker: str | None
    cue: Cue


class _Said(NamedTuple):
    """Some of one speaker's words, and what stands before them on the screen."""

    words: list[Timed]
    speaker: str | None
    label: str

    def start(self) -> float:
        return self.words[0].start


class _Placed(NamedTuple):
    """In milliseconds, with the index of the cue that takes its place on the screen."""

    start: int
    end: int
    following: int
    lines: list[str]


def cues(transcript: Transcript, line_length: int = LINE_LENGTH, **limits: float) -> list[Cue]:
    """Cues of one or two lines, in order of their starts. `limits` are those of `CueLimits`."""
    return [cue for _, cue in speaker_cues(transcript, line_length, **limits)]


def speaker_cues(
    transcript: Transcript, line_length: int = LINE_LENGTH, **limits: float
) -> list[SpeakerCue]:
    """The same, each with its speaker."""
    return _cues(transcript, CueLimits(line_length, **limits), labelled=False)


def to_srt(transcript: Transcript, line_length: int = LINE_LENGTH, **limits: float) -> str:
    found = _cues(transcript, CueLimits(line_length, **limits), labelled=True)
    return "".join(
        f"{number}\n{interval(cue.start, cue.end, ',')}\n" + "\n".join(cue.lines) + "\n\n"
        for number, (_, cue) in enumerate(found, 1)
    )


def to_webvtt(transcript: Transcript, line_length: int = LINE_LENGTH, **limits: float) -> str:
    blocks = ["WEBVTT"]
    for speaker, cue in speaker_cues(transcript, line_length, **limits):
        voice = f"<v {html.escape(_name(speaker), quote=False)}>" if _name(speaker) else ""
        text = html.escape("\n".join(cue.lines), quote=False)
        blocks.append(f"{interval(cue.start, cue.end, '.')}\n{voice}{text}")
    return "\n\n".join(blocks) + "\n\n"


def to_ctm(transcript: Transcript, recording: str, channel: int | str = 1) -> str:
    """A row for each word: recording, channel, start, length, word and any confidence."""
    turns = timed_turns(transcript)
    words = [word for turn in turns for word in turn.words]
    if len(turns) > 1:
        words.sort(key=lambda word: word.start)
    rows = []
    for word in words:
        confidence = "" if word.confidence is None else f" {word.confidence:.3f}"
        times = f"{word.start:.3f} {word.end - word.start:.3f}"
        rows.append(f"{utterance_id(recording)} {channel} {times} {word.text}{confidence}\n")
    return "".join(rows)


def _name(speaker: str | None) -> str:
    name = " ".join((speaker or "").split())
    return f"Speaker {name}" if name.isdecimal() else name


def _cues(transcript: Transcript, limits: CueLimits, labelled: bool) -> list[SpeakerCue]:
    turns = timed_turns(transcript)
    phrases = [
        _Said(words, speaker, f"[{_name(speaker)}]" if labelled and _name(speaker) else "")
        for speaker, turn in turns
        for words in _phrases(units(turn))
    ]
    # One speaker's words keep their order, whatever their times say.
    in_order = _Said.start if len(turns) > 1 else lambda _: 0.0
    phrases.sort(key=in_order)
    groups = []
    starts = [phrase.start() for phrase in phrases] + [math.inf]
    silent_since = -limits.gap
    for at, phrase in enumerate(phrases):
        end = phrase.words[-1].end
        following = starts[bisect_left(starts, end - SLIGHT_OVERLAP, at + 1)]
        for words in _fitted(phrase, silent_since, following, limits):
            groups.append(phrase._replace(words=words))
        silent_since = max(silent_since, end)
    groups.sort(key=in_order)
    return list(_placed(groups, limits))


def _phrases(words: list[Timed]) -> Iterator[list[Timed]]:
    begin = 0
    for at, (word, following) in enumerate(pairwise(words), 1):
        if following.start - word.end >= BREAKING_PAUSE:
            yield words[begin:at]
            begin = at
    yield words[begin:]


def _ends_sentence(word: Timed, following: Timed) -> bool:
    if not SENTENCE_END.search(word.text) or _TITLE.fullmatch(word.text):
        return False
    # Within a text in small letters every stop counts; after "p.m." only a capital tells.
    return not ("." in word.text.rstrip(".") and following.text[0].islower())


def _break_cost(word: Timed, following: Timed) -> float:
    if _TITLE.fullmatch(word.text) or word.text[-1].isdigit():
        return 2.0
    if _CLAUSE_END.search(word.text):
        return 0.0
    if following.inside:
        return 2.0
    return max(0.8 - following.start + word.end, 0.0) + bool(_LEADS_ON.fullmatch(word.text))


def _fitted(
    phrase: _Said, silent_since: float, following: float, limits: CueLimits
) -> list[list[Timed]]:
    """The cheapest way to cut a phrase into cues: readable in the time that each can have, one to
    a sentence, few, of like size, and ending at commas."""
    words, line_length = phrase.words, limits.line_length
    label = len(phrase.label) and len(phrase.label) + 1
    cuts = [0.0, *map(_break_cost, words, words[1:]), 0.0]
    stops = [*map(_ends_sentence, words, words[1:]), False]
    # A cue may have all the silence after it, and half of that before it.
    ends_before = [silent_since, *(word.end for word in words)]
    earliest = [
        word.start - min(max(word.start - end - limits.gap, 0) / 2, _LEAD)
        for word, end in zip(words, ends_before, strict=False)
    ]
    latest = [start - limits.gap for start in [*(word.start for word in words), following]]
    costs, begins = [0.0], [0]
    for end in range(1, len(words) + 1):
        choices: list[tuple[float, int]] = []
        line, lines, size, gap, shared = 0, 1, 0, 0, 0
        for begin in range(end - 1, -1, -1):
            word = words[begin]
            if line and line + gap + len(word.text) > line_length:
                line, lines = 0, lines + 1
            size += gap + len(word.text)
            line += (gap if line else 0) + len(word.text)
            gap = len(word.gap)
            too_wide = lines + (label + line > line_length) > 2
            if choices and (too_wide or words[end - 1].end - word.start > limits.max_duration):
                break
            cost = costs[begin] + 1 + cuts[begin] + (size / (2 * line_length)) ** 2
            shared += bool(choices) and stops[begin]
            if shared:
                cost += _SHARED_COST * shared + 2 * (cuts[begin] + cuts[end])
            room = max(latest[end] - earliest[begin], 0)
            if room < limits.min_duration:
                cost += _TOO_SHORT_COST
            if room * limits.reading_speed < size + label:
                cost += _TOO_FAST_COST * (2 - room * limits.reading_speed / (size + label))
            choices.append((cost, begin))
        cost, begin = min(choices)
        costs.append(cost)
        begins.append(begin)
    groups, end = [], len(words)
    while end:
        groups.append(words[begins[end] : end])
        end = begins[end]
    return groups[::-1]


def _at_least(seconds: float) -> int:
    """In milliseconds, as files have them. The one to spare keeps a checker's floats within it."""
    return math.floor(seconds * 1000) + 1 if seconds else 0


def _placed(groups: list[_Said], limits: CueLimits) -> Iterator[SpeakerCue]:
    """A cue takes what it needs of the silence after it, and then of that before it."""
    gap, longest = _at_least(limits.gap), min(limits.max_duration, 1e9) * 1000
    starts = [round(group.start() * 1000) for group in groups]
    # Players drop a cue with no length, which words that share their times would make.
    for at in range(1, len(groups)):
        starts[at] = max(starts[at], starts[at - 1] + 10)
    cleared = -gap
    placed: list[_Placed] = []
    for at, (words, speaker, label) in enumerate(groups):
        if label:
            words = [words[0]._replace(text=label), words[0]._replace(gap=" "), *words[1:]]
        lines = _lines(words, limits.line_length)
        start, spoken_end = starts[at], round(words[-1].end * 1000)
        following = len(groups)
        for later in range(at + 1, len(groups)):
            overlaps = starts[later] < spoken_end - SLIGHT_OVERLAP * 1000
            if groups[later].speaker == speaker or not overlaps:
                following = later
                break
        needed = min(_at_least(limits.time_to_read(len(" ".join(lines)))), longest)
        end = max(spoken_end + LINGER * 1000, start + needed)
        if following < len(groups) and starts[following] - end < max(_FLICKER * 1000, gap):
            end = max(starts[following] - gap, start + 10)
        end = min(end, max(start + longest, spoken_end))
        start = min(start, round(max(end - needed, start - _LEAD * 1000, cleared + gap)))
        cleared = max(cleared, round(end))
        placed.append(_Placed(start, round(end), following, lines))
    for group, (start, end, following, lines) in zip(groups, placed, strict=True):
        # A cue that came early may have left a flicker before it.
        if following < len(placed) and placed[following].start - end < _FLICKER * 1000:
            end = max(end, round(min(placed[following].start - gap, start + longest)))
        yield SpeakerCue(group.speaker, Cue(start / 1000, end / 1000, lines))


def _lines(words: Sequence[Timed], line_length: int) -> list[str]:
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
