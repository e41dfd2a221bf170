"""What `decode` and `transcribe` are asked for, and how they write it."""

import argparse
import json
import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from verbeam.cli.format import add_formatter_arguments, formatter_from
from verbeam.decoding.boost import Boost
from verbeam.decoding.decoder import Decoder
from verbeam.decoding.transcript import Transcript
from verbeam.files import refuse_overwriting, writing_text
from verbeam.formatting.formatter import Formatter
from verbeam.formatting.subtitles import LINE_LENGTH, to_ctm, to_srt, to_webvtt

# A slip such as `-o *.wav` must not cost the user a recording.
INPUT_SUFFIXES = {".npz", ".npy", ".wav", ".flac", ".mp3", ".ogg", ".opus", ".aif", ".aiff"}


def add_output_arguments(parser: argparse.ArgumentParser, written_default: str) -> None:
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="FILE",
        help="a folder for several recordings' subtitles (default: standard output)",
    )
    parser.add_argument(
        "--format",
        choices=[*FORMATS, *SUBTITLES],
        help="Kaldi text, JSON lines with scores, times and confidence, subtitles or CTM "
        "(default: the output's suffix if it is one of these, otherwise text)",
    )
    parser.add_argument(
        "--nbest", type=int, default=1, metavar="N", help="transcripts for each utterance"
    )
    parser.add_argument(
        "--boost", metavar="FILE", help="phrases to favour: one a line, or phrase, tab, weight"
    )
    group = add_formatter_arguments(parser, "--tagger")
    group.add_argument(
        "--written",
        action=argparse.BooleanOptionalAction,
        help=f"write numbers, marks and capitals (default: {written_default}; "
        "the other flags here imply it)",
    )
    group.add_argument(
        "--line-length",
        type=int,
        default=LINE_LENGTH,
        metavar="N",
        help="characters in a line of subtitles (default: %(default)s)",
    )


def chosen_formatter(arguments: argparse.Namespace, english: bool = False) -> Formatter | None:
    """What makes the text written, if that is wanted. `english` makes it the default."""
    flags = ("tagger", "punctuation_lm", "no_itn", "no_punctuation", "no_casing")
    given = [flag for flag in flags if getattr(arguments, flag)]
    if arguments.written is False:
        if given:
            raise ValueError(f"--no-written contradicts --{given[0].replace('_', '-')}")
        return None
    if not (english or arguments.written or given):
        return None
    return formatter_from(arguments, threads=arguments.threads)


def check_request(arguments: argparse.Namespace, decoder: Decoder, count: int) -> None:
    """Refuses an output that cannot hold `count` utterances, before any is decoded."""
    name = _format_name(arguments)
    if name in ("srt", "vtt", "ctm"):
        if decoder.frame_seconds is None:
            raise ValueError(f"{name} needs times in seconds: give --frame-seconds")
        if arguments.nbest > 1:
            raise ValueError(f"{name} holds one transcript of an utterance, so it has no --nbest")
    if name in SUBTITLES and count > 1 and not Path(arguments.output).is_dir():
        raise ValueError(
            f"a subtitle file holds one recording, but there are {count}: "
            "name an existing folder with -o"
        )
    if arguments.line_length < 1:
        raise ValueError(f"--line-length must be 1 or more, not {arguments.line_length}")


def checked_boost(arguments: argparse.Namespace, decoder: Decoder) -> Boost | None:
    """Also tries the request on no frames, so that no utterance is blamed for its faults."""
    boost = None if arguments.boost is None else decoder.compile_boost(arguments.boost)
    decoder.decode(np.empty((0, len(decoder.token_set)), np.float32), boost, arguments.nbest)
    return boost


def write_transcripts(
    arguments: argparse.Namespace, transcripts: Iterable[tuple[str, Transcript]]
) -> None:
    """Opens the output before it asks for a transcript, so a bad path wastes no work."""
    _protect_inputs(arguments)
    name = _format_name(arguments)
    if name in SUBTITLES:
        _write_subtitles(arguments, transcripts, name)
        return
    lines = FORMATS[name]
    with writing_text(arguments.output) as file:
        # On a terminal the lines share the screen with the progress bar.
        write: Callable[..., None] = tqdm.write if file.isatty() else print
        for key, transcript in transcripts:
            for line in lines(key, transcript, arguments.nbest):
                write(line, file=file)


def _format_name(arguments: argparse.Namespace) -> str:
    suffix = Path(arguments.output).suffix.lower().removeprefix(".")
    return str(arguments.format or (suffix if suffix in FORMATS or suffix in SUBTITLES else "text"))


def _write_subtitles(
    arguments: argparse.Namespace, transcripts: Iterable[tuple[str, Transcript]], name: str
) -> None:
    if arguments.output == "-" or not Path(arguments.output).is_dir():
        with writing_text(arguments.output) as file:
            for _, transcript in transcripts:
                file.write(SUBTITLES[name](transcript, arguments.line_length))
        return
    for key, transcript in transcripts:
        # An id may be a path, and must neither leave the folder nor clash with another.
        file_name = key.translate({ord(char): f"%{ord(char):02X}" for char in "%/\\"})
        with writing_text(Path(arguments.output, f"{file_name}.{name}")) as file:
            file.write(SUBTITLES[name](transcript, arguments.line_length))


def _protect_inputs(arguments: argparse.Namespace) -> None:
    output = Path(arguments.output)
    if output.suffix.lower() in INPUT_SUFFIXES:
        raise ValueError(f"will not write text to {output}, which is named like an input")
    flags = ("tokens", "lm", "lexicon", "settings", "boost", "punctuation_lm")
    sources = [*getattr(arguments, "audio", ()), *getattr(arguments, "emissions", ())]
    named = [getattr(arguments, flag, None) for flag in flags]
    refuse_overwriting([*sources, *named], arguments.output)


def _kaldi_lines(key: str, transcript: Transcript, nbest: int) -> Iterator[str]:
    if nbest == 1:
        yield f"{key} {transcript.text}".rstrip()
        return
    for rank, candidate in enumerate(transcript.alternatives, 1):
        yield f"{key}-{rank} {candidate.text}".rstrip()


def _json_lines(key: str, transcript: Transcript, nbest: int) -> Iterator[str]:
    record = {"id": key, **_record(transcript)}
    if nbest > 1:
        record["alternatives"] = [_record(other) for other in transcript.alternatives]
    yield json.dumps(record, ensure_ascii=False)


def _ctm_lines(key: str, transcript: Transcript, nbest: int) -> Iterator[str]:
    yield from to_ctm(transcript, key).splitlines()


def _record(transcript: Transcript) -> dict[str, Any]:
    return {
        "text": transcript.text,
        "score": _rounded(transcript.score),
        "words": [
            {
                "text": word.text,
                "start": _rounded(word.start),
                "end": _rounded(word.end),
                "start_frame": word.start_frame,
                "end_frame": word.end_frame,
                "confidence": _rounded(word.confidence),
            }
            for word in transcript.words
        ],
    }


def _rounded(number: float | None) -> float | None:
    """JSON has no infinity."""
    return round(number, 4) if number is not None and math.isfinite(number) else None


FORMATS = {"text": _kaldi_lines, "jsonl": _json_lines, "json": _json_lines, "ctm": _ctm_lines}
SUBTITLES = {"srt": to_srt, "vtt": to_webvtt}
