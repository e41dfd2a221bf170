"""A user's SRT or WebVTT file: what its cues say, and the same cues with other times."""

import html
import re
import warnings
from collections.abc import Iterator
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from verbeam import _core
from verbeam.decoding.transcript import Transcript, Word
from verbeam.files import BYTE_ORDER_MARK
from verbeam.formatting.cue_times import CLOCK, clock_of, interval, seconds_of
from verbeam.formatting.retiming import Caption, Span, is_sure, shown_spans, spoken_spans
from verbeam.formatting.subtitles import CueLimits

# Editors differ on the arrow.
_TIMING = re.compile(rf"({CLOCK})\s*-{{1,3}}\s?>\s*({CLOCK})(\s.*)?")
_INNER_TIME = re.compile(rf"<{CLOCK}>")
_TAG = r"</?(?i:[bcisuv]|br|em|strong|font|span|lang|ruby|rt)(?:[ ./][^<>\n]*)?>"
_MARKUP = re.compile(rf"<rt>[^<]*</rt>|{_TAG}|<{CLOCK}>|\{{(?:\\|[a-zA-Z]:)[^{{}}\n]*\}}")
_VOICE = re.compile(r"<v(?:\.[^ <>]*)? +([^<>\n]+)>")
_SHARED_TAG = re.compile(r"(</?[biu]>)", re.IGNORECASE)
_LINE_BREAK = re.compile(r"\\[Nn]|<br ?/?>")
# A roll-up cue repeats no more lines than this.
_MOST_ROLLED = 4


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
        self._order = _spoken_order(self._cues)
        shown = [_plain_lines("\n".join(self._cues[index].lines)) for index in self._order]
        said = ["\n".join(lines) for lines in _without_rolled(shown)]
        self._counts = [len(text.split()) for text in said]
        self._sizes = [len(" ".join(lines)) for lines in shown]
        self.script = "\n".join(said)

    def retimed(
        self, aligned: Transcript, format: str | None = None, limits: CueLimits | None = None
    ) -> str:
        """The file with the times of the aligned `script`."""
        if len(aligned.words) != sum(self._counts):
            raise ValueError(f"the transcript is not an alignment of the script of {self.name}")
        rest = zip(aligned.words, _core.notes_in(self.script), strict=True)
        noted = [list(islice(rest, count)) for count in self._counts]
        captions = [
            Caption(self._cues[index].start, self._cues[index].end, _speech_in(pairs), size)
            for index, pairs, size in zip(self._order, noted, self._sizes, strict=True)
        ]
        spoken = spoken_spans(captions)
        self._warn_of(
            [
                i
                for i, c, span in zip(self._order, captions, spoken, strict=True)
                if c.words and not span
            ]
        )
        shown = shown_spans(captions, spoken, limits or CueLimits())
        in_file = sorted(range(len(shown)), key=self._order.__getitem__)
        spans = [shown[at] for at in in_file]
        if (format or self.format) == "srt":
            return "".join(self._srt_blocks(spans))
        words = [[word for word, _ in noted[at]] for at in in_file]
        return "\n".join(self._webvtt_lines(spans, words)) + "\n"

    def _warn_of(self, unheard: list[int]) -> None:
        """Names each run of cues by their numbers, or else by their places in the file."""

        def number(index: int) -> str:
            given = "".join(self._cues[index].before[-1:]).strip()
            return given if given.isdecimal() else str(index + 1)

        runs = (
            [i for _, i in run]
            for _, run in groupby(enumerate(sorted(unheard)), lambda pair: pair[1] - pair[0])
        )
        names = ["-".join(map(number, sorted({run[0], run[-1]}))) for run in runs]
        if names:
            warnings.warn(
                f"{self.name}: {len(unheard):,} of {len(self._cues):,} cues were not heard, "
                f"and move with their neighbours: {', '.join(names)}",
                stacklevel=3,
            )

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
            times = seconds_of(match[1]), seconds_of(match[2])
            cues.append(_Cue(before, *times, match[3] or "", body[:cut]))
            before = body[cut:]
        return cues, before

    def _srt_blocks(self, spans: list[Span]) -> Iterator[str]:
        for number, (cue, span) in enumerate(zip(self._cues, spans, strict=True), 1):
            if self.format == "srt":
                named = [line for line in cue.before if line.strip()] or [str(number)]
                block = [*named, interval(*span, ",") + cue.settings, *cue.lines]
            else:
                voiced = (_VOICE.sub(r"[\1] ", line) for line in cue.lines)
                lines = (html.unescape(_shared_markup(line)) for line in voiced)
                block = [str(number), interval(*span, ","), *filter(str.strip, lines)]
            yield "\n".join(block) + "\n\n"

    def _webvtt_lines(self, spans: list[Span], words: list[list[Word]]) -> Iterator[str]:
        if self.format == "srt":
            yield "WEBVTT"
        for cue, span, said in zip(self._cues, spans, words, strict=True):
            if self.format == "srt":
                yield from ("", *cue.before[-1:], interval(*span, "."))
                yield from filter(str.strip, (_escaped(_shared_markup(x)) for x in cue.lines))
                continue
            yield from cue.before if "" in cue.before[-2:] else [*cue.before, ""]
            yield interval(*span, ".") + cue.settings
            if cue.lines:
                yield _with_inner_times("\n".join(cue.lines), said, span[1])
        yield from self._after


def _with_inner_times(text: str, words: list[Word], end: float) -> str:
    """WebVTT may time a cue's words one by one."""
    first, *parts = _INNER_TIME.split(text)
    earlier, start, following = list(words), end, ""
    timed = []
    for part in reversed(parts):
        # A time may stand inside a word, which then counts once.
        shown = _shown(part) + following
        for _ in range(min(len(shown.split()) - len(following.split()), len(earlier))):
            if (heard := earlier.pop().start) is not None:
                start = min(heard, end)
        following = shown[:1]
        timed.append(f"<{clock_of(start, '.')}>{part}")
    return first + "".join(reversed(timed))


def _webvtt_text_end(body: list[str]) -> int:
    """At an empty line. One of spaces counts after some text, as editors leave those."""
    ends = (at for at, line in enumerate(body) if not line or (at and not line.strip()))
    cut = next(ends, len(body))
    body[cut:] = [line if line.strip() else "" for line in body[cut:]]
    return cut


def _spoken_order(cues: list[_Cue]) -> list[int]:
    """That of their times, unless those start again, as where the parts of a film were joined."""
    order = sorted(range(len(cues)), key=lambda index: cues[index].start)
    clashes = sum(
        cues[later].start < cues[earlier].end and abs(later - earlier) > 1
        for earlier, later in pairwise(order)
    )
    return order if clashes <= len(cues) // 10 + 1 else sorted(order)


def _shown(text: str) -> str:
    return html.unescape(_MARKUP.sub("", _LINE_BREAK.sub("\n", text)))


def _plain_lines(text: str) -> list[str]:
    return [" ".join(words) for words in map(str.split, _shown(text).splitlines()) if words]


def _without_rolled(cues: list[list[str]]) -> list[list[str]]:
    """In roll-up captions, a cue starts with the last lines of the cue before it."""
    rolled = [
        max(
            n
            for n in range(min(len(lines), _MOST_ROLLED) + 1)
            if lines[:n] == last[len(last) - n :]
        )
        for last, lines in pairwise([[], *cues])
    ]
    pairs = list(zip(cues, rolled, strict=True))
    rolls = 3 * sum(0 < count < len(lines) for lines, count in pairs) > len(cues) + 1
    return [lines[count:] for lines, count in pairs] if rolls else cues


def _speech_in(noted: list[tuple[Word, str | None]]) -> list[Word]:
    """Without lone marks, and without labels and sounds unless some are clearly read out."""
    is_read = any(note and is_sure(word) for word, note in noted)
    return [
        word
        for word, note in noted
        if (is_read and word.start is not None if note else any(map(str.isalnum, word.text)))
    ]


def _shared_markup(line: str) -> str:
    """Without the markup that only one of the formats has."""
    return _MARKUP.sub(lambda tag: tag[0].lower() if _SHARED_TAG.fullmatch(tag[0]) else "", line)


def _escaped(line: str) -> str:
    parts = _SHARED_TAG.split(line)
    parts[::2] = [html.escape(html.unescape(part), quote=False) for part in parts[::2]]
    return "".join(parts)
