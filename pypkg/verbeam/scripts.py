"""The text of a recording that is to be aligned."""

import os

from verbeam.files import StrPath, plain_suffix, read_lines
from verbeam.formatting.subtitle_files import Subtitles, subtitle_format

# Their markup would be taken for speech.
_OTHER_FORMATS = (
    *(".ass", ".ssa", ".sbv", ".scc", ".smi", ".stl", ".sub", ".ttml", ".dfxp", ".lrc", ".xml"),
    *(".json", ".jsonl", ".ctm", ".stm", ".textgrid", ".html", ".rtf", ".doc", ".docx", ".pdf"),
)


def read_script(path: StrPath) -> str | Subtitles:
    suffix = plain_suffix(path)
    if suffix in _OTHER_FORMATS:
        raise ValueError(f"a script is plain text, SRT or WebVTT, unlike {path}")
    text = "\n".join(read_lines(path))
    is_subtitles = suffix in (".srt", ".vtt") or subtitle_format(text)
    return Subtitles(text, str(path)) if is_subtitles else text


def as_script(given: str | os.PathLike[str] | Subtitles) -> str | Subtitles:
    """A str is the text itself."""
    if isinstance(given, str):
        return Subtitles(given) if subtitle_format(given) else given
    return given if isinstance(given, Subtitles) else read_script(given)


def spoken_text(script: str | Subtitles) -> str:
    return script if isinstance(script, str) else script.script
