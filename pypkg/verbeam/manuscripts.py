"""The text of a recording that is to be aligned."""

import os
import re
from itertools import islice, takewhile

from verbeam import _core
from verbeam.decoding.transcript import Transcript, Word
from verbeam.files import StrPath, plain_suffix, read_lines
from verbeam.formatting.subtitle_files import Subtitles, subtitle_format
from verbeam.speakers import LABEL, LABEL_START

# Their markup would be taken for speech.
OTHER_FORMATS = (
    *(".ass", ".ssa", ".sbv", ".scc", ".smi", ".stl", ".sub", ".ttml", ".dfxp", ".lrc", ".xml"),
    *(".json", ".jsonl", ".ctm", ".stm", ".textgrid", ".html", ".rtf", ".doc", ".docx", ".pdf"),
)
_TURN_START = re.compile(rf"[\r\n]|\s(?={re.escape(LABEL_START)})")


def read_script(path: StrPath) -> str | Subtitles:
    suffix = plain_suffix(path)
    if suffix in OTHER_FORMATS:
        raise ValueError(f"a script is plain text, SRT or WebVTT, unlike {path}")
    text = "\n".join(read_lines(path))
    if not text.strip():
        raise ValueError(f"{path} is empty, so there is nothing to align")
    is_subtitles = suffix in (".srt", ".vtt") or subtitle_format(text)
    return Subtitles(text, str(path)) if is_subtitles else text


def as_script(given: str | os.PathLike[str] | Subtitles) -> str | Subtitles:
    """A str is the text itself."""
    if isinstance(given, str):
        return Subtitles(given) if subtitle_format(given) else given
    return given if isinstance(given, Subtitles) else read_script(given)


def spoken_text(script: str | Subtitles) -> str:
    return script if isinstance(script, str) else script.script


def shown_words(aligned: Transcript) -> list[Word]:
    """The words for subtitles. A label that was not read out becomes the speaker of its turn."""
    lines = (text.split() for text in _TURN_START.split(aligned.text))
    rest = zip(aligned.words, _core.notes_in(aligned.text), strict=True)
    shown: list[Word] = []
    speakers: dict[str | None, str] = {}  # in a call, the channel of each name
    name = None
    for line in lines:
        noted = list(islice(rest, len(line)))
        label, count = _label_of(noted)
        words = [word for word, _ in noted[count:]]
        heard = [word for word in words if word.start is not None]
        # A heading such as "Date: 3 May" names no speaker.
        if label and (heard or not words or label in speakers):
            name = label
        if heard and (speaker := heard[0].speaker or name):
            speakers[name] = speaker
        speaker = speakers.get(name) if name or heard else None
        for word in words:
            shown.append(word._replace(speaker=(speaker := word.speaker or speaker)))
    return shown


def _label_of(line: list[tuple[Word, str | None]]) -> tuple[str | None, int]:
    """The name, and how many words it takes with any time stamp before it."""
    unsaid = list(takewhile(lambda pair: pair[0].start is None, line))
    if unsaid and LABEL.fullmatch(text := unsaid[0][0].text):
        return text[len(LABEL_START) : -1], 1
    places = [at for at, (_, note) in enumerate(unsaid) if note == "label"]
    name = " ".join(unsaid[at][0].text for at in places)
    return (name.strip("->–—:"), places[-1] + 1) if name.endswith(":") else (None, 0)
