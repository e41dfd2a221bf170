"""A user's SRT or WebVTT file: what its cues say, and the same cues with other times."""

import html
import math
import re
import warnings
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from verbeam.decoding.transcript import Transcript, Word
from verbeam.files import BYTE_ORDER_MARK
from verbeam.formatting.subtitles import CueLimits

# Editors differ on the hours, the decimal mark, the padding and the arrow.
_CLOCK = r"-?(?:\d{1,9}:)?\d{1,9}:\d{1,9}(?:[.,:]\d{1,9})?"
_TIMING = re.compile(rf"({_CLOCK})\s*-{{1,3}}\s?>\s*({_CLOCK})(\s.*)?")
_INNER_TIME = re.compile(rf"<{_CLOCK}>")
_MARKUP = re.compile(
    rf"<rt>[^<]*</rt>|</?[a-zA-Z][^<>\n]*>|<{_CLOCK}>|\{{(?:\\|[a-zA-Z]:)[^{{}}\n]*\}}"
)
_SHARED_TAG = re.compile(r"(</?[biu]>)", re.IGNORECASE)
_LINE_BREAK = re.compile(r"\\[Nn]|<br ?/?>")
# Sounds, a speaker's name in capitals, and the marks for music and for a change of speaker.
_UNSPOKEN = re.compile(
    r"\[[^\[\]]*\]|^[- ]*\([^()]*\):?|\([^()a-z]*\)|^[-> ]*[A-Z][A-Z\d .'#-]{1,24}:(?!\d)|[♪♫]"
    r"|^ *(?:>>+|[-–—]+(?!\d))",
    re.MULTILINE,
)
# In seconds: how long a cue stays after its last word, and the least that a player shows.
_LINGER, _LEAST = 0.3, 0.01

Span = tuple[float, float]


class _Cue(NamedTuple):
    """`before` is its number or name, after any header, notes and styles."""

    before: list[str]
    start: float
    end: float
    settings: str
    lines: list[str]


def subtitle_format(text: str) -> str | None:
    """What a text is by its first lines: srt, vtt, or None for plain text."""
    head = text.removeprefix(BYTE_ORDER_MARK).lstrip()[:1000]
    if head.startswith("WEBVTT"):
        return "vtt"
    first_lines = islice(filter(None, map(str.strip, head.splitlines())), 3)
    return "srt" if any(map(_TIMING.fullmatch, first_lines)) else None


class Subtitles:
    """`script` is what the cues say, without their markup. `name` is for messages."""

    def __init__(self, text: str, name: str = "the subtitles") -> None:
        self.text, self.name = text, name
        self.format = subtitle_format(text)
        if self.format is None:
            raise ValueError(f"{name}: neither SRT nor WebVTT, as no cue opens it")
        lines = re.split(r"\r*\n|\r", text.replace(BYTE_ORDER_MARK, "").strip())
        # Line ends that were converted twice leave every other line empty.
        if not any(lines[1::2]):
            lines = lines[::2]
        self._cues, self._after = self._parsed(lines)
        spoken = [_spoken("\n".join(cue.lines)) for cue in self._cues]
        self._counts = list(map(len, spoken))
        self.script = "\n".join(map(" ".join, spoken))

    def retimed(
        self, aligned: Transcript, format: str | None = None, limits: CueLimits | None = None
    ) -> str:
        """The file with the times of the aligned `script`."""
        if len(aligned.words) != sum(self._counts):
            raise ValueError(f"the transcript is not an alignment of the script of {self.name}")
        rest = iter(aligned.words)
        words = [list(islice(rest, count)) for count in self._counts]
        spoken = list(map(_span, words))
        if unheard := sum(
            bool(each and not span) for each, span in zip(words, spoken, strict=True)
        ):
            warnings.warn(
                f"{self.name}: {unheard:,} of {len(words):,} cues were not heard, "
                "and move with their neighbours",
                stacklevel=2,
            )
        spans = self._placed(spoken, limits or CueLimits())
        if (format or self.format) == "srt":
            return "".join(self._srt_blocks(spans))
        return "\n".join(self._webvtt_lines(spans, words)) + "\n"

    def _parsed(self, lines: list[str]) -> tuple[list[_Cue], list[str]]:
        timings = []
        for index, line in enumerate(map(str.strip, lines)):
            if match := _TIMING.fullmatch(line):
                timings.append((index, match))
            elif "-->" in line and re.match(r"\d+:", line):
                raise ValueError(f"{self.name}: cannot read the times in {line!r}")
        ends = [index for index, _ in timings] + [len(lines)]
        cues, before = [], lines[: ends[0]]
        numbered = "".join(before).strip().isdecimal()
        for (index, match), end in zip(timings, ends[1:], strict=True):
            body = lines[index + 1 : end]
            if self.format == "vtt":
                cut = _webvtt_text_end(body)
            else:
                # Empty lines stray into a cue's text, so only the next number ends it.
                parted = len(body) > 1 and not body[-2].strip() and body[-1].strip()
                body = [line for line in body if line.strip()]
                has_number = end < len(lines) and body and body[-1].strip().isdecimal()
                cut = len(body) - bool(has_number and (numbered or parted))
            times = _seconds(match[1]), _seconds(match[2])
            cues.append(_Cue(before, *times, match[3] or "", body[:cut]))
            before = body[cut:]
        return cues, before

    def _placed(self, spoken: list[Span | None], limits: CueLimits) -> list[Span]:
        """A cue that was heard starts with its speech, and stays to be read if there is room."""
        spans = self._with_unheard(spoken)
        following = math.inf
        for index in reversed(range(len(spans))):
            cue, (start, end) = self._cues[index], spans[index]
            if not spoken[index] and self._overlaps(index):
                continue
            start = max(min(start, following - _LEAST), 0)
            shown = end
            if spoken[index]:
                characters = len(_MARKUP.sub("", " ".join(cue.lines)))
                shown = max(end + _LINGER, start + limits.time_to_read(characters))
            spans[index] = start, max(min(shown, following - limits.gap), start + _LEAST)
            following = start
        return spans

    def _with_unheard(self, spoken: list[Span | None]) -> list[Span]:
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
            shift = anchor[0] - self._cues[guide].start if anchor else 0
            low, high = earlier[1] if earlier else 0, later[0] if later else math.inf
            low += min(_LINGER, max(high - low, 0) / 3) if earlier else 0
            lengths = [
                max(self._cues[index].end - self._cues[index].start, _LEAST) for index in run
            ]
            scale = min(1, max(high - low, 0) / sum(lengths))
            needed = sum(lengths) * scale
            for index, length in zip(run, lengths, strict=True):
                start = max(self._cues[index].start + shift, 0)
                if self._overlaps(index):
                    start = max(min(start, high), spans[-1][0] if spans else 0)
                    spans.append((start, start + length))
                else:
                    start = max(min(start, high - needed), low)
                    spans.append((start, low := start + length * scale))
                needed -= length * scale
        return spans

    def _overlaps(self, index: int) -> bool:
        """Whether its author had it share the screen, as a sign or a sound may."""
        cue, nearby = self._cues[index], self._cues[max(index - 1, 0) : index + 2]
        return any(
            other is not cue and other.start < cue.end and cue.start < other.end for other in nearby
        )

    def _srt_blocks(self, spans: list[Span]) -> Iterator[str]:
        for number, (cue, span) in enumerate(zip(self._cues, spans, strict=True), 1):
            if self.format == "srt":
                named = [line for line in cue.before if line.strip()] or [str(number)]
                block = [*named, _interval(span, ",") + cue.settings, *cue.lines]
            else:
                lines = (html.unescape(_shared_markup(line)) for line in cue.lines)
                block = [str(number), _interval(span, ","), *filter(str.strip, lines)]
            yield "\n".join(block) + "\n\n"

    def _webvtt_lines(self, spans: list[Span], words: list[list[Word]]) -> Iterator[str]:
        if self.format == "srt":
            yield "WEBVTT"
        for cue, span, said in zip(self._cues, spans, words, strict=True):
            if self.format == "srt":
                yield from ("", *cue.before[-1:], _interval(span, "."))
                yield from filter(str.strip, (_escaped(_shared_markup(x)) for x in cue.lines))
                continue
            yield from cue.before if "" in cue.before[-2:] else [*cue.before, ""]
            yield _interval(span, ".") + cue.settings
            if cue.lines:
                yield self._with_inner_times("\n".join(cue.lines), said, span)
        yield from self._after

    def _with_inner_times(self, text: str, words: list[Word], span: Span) -> str:
        """WebVTT may time a cue's words one by one."""

        def mended(match: re.Match[str]) -> str:
            later = words[len(_spoken(text[: match.start()])) :]
            start = next((word.start for word in later if word.start is not None), span[1])
            return f"<{_clock(min(start, span[1]), '.')}>"

        return _INNER_TIME.sub(mended, text)


def _webvtt_text_end(body: list[str]) -> int:
    """At an empty line. One of spaces counts after some text, as editors leave those."""
    ends = (at for at, line in enumerate(body) if not line or (at and not line.strip()))
    cut = next(ends, len(body))
    body[cut:] = [line if line.strip() else "" for line in body[cut:]]
    return cut


def _spoken(text: str) -> list[str]:
    shown = html.unescape(_MARKUP.sub("", _LINE_BREAK.sub("\n", text)))
    return _UNSPOKEN.sub(" ", shown).split()


def _span(words: list[Word]) -> Span | None:
    times = [(w.start, w.end) for w in words if w.start is not None and w.end is not None]
    return (times[0][0], times[-1][1]) if times else None


def _shared_markup(line: str) -> str:
    """Without the markup that only one of the formats has."""
    return _MARKUP.sub(lambda tag: tag[0].lower() if _SHARED_TAG.fullmatch(tag[0]) else "", line)


def _escaped(line: str) -> str:
    parts = _SHARED_TAG.split(line)
    parts[::2] = [html.escape(html.unescape(part), quote=False) for part in parts[::2]]
    return "".join(parts)


def _seconds(clock: str) -> float:
    parts = re.split(r"[:.,]", clock.lstrip("-"))
    fraction = parts.pop() if len(parts) == 4 or re.search(r"[.,]", clock) else "0"
    whole = sum(int(part) * 60**place for place, part in enumerate(reversed(parts)))
    return float((whole + float(f"0.{fraction}")) * (-1 if clock.startswith("-") else 1))


def _interval(span: Span, decimal_mark: str) -> str:
    return f"{_clock(span[0], decimal_mark)} --> {_clock(span[1], decimal_mark)}"


def _clock(seconds: float, decimal_mark: str) -> str:
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    hours, minutes = divmod(whole // 60, 60)
    return f"{hours:02}:{minutes:02}:{whole % 60:02}{decimal_mark}{thousandths:03}"
