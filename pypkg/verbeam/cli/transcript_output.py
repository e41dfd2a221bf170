"""What `decode` and `transcribe` are asked for, and how they write it."""

import argparse
import json
import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from verbeam.decoding.boost import Boost
from verbeam.decoding.decoder import Decoder
from verbeam.decoding.transcript import Transcript
from verbeam.files import writing_text

# A slip such as `-o *.wav` must not cost the user a recording.
INPUT_SUFFIXES = {".npz", ".npy", ".wav", ".flac", ".mp3", ".ogg", ".opus", ".aif", ".aiff"}


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", default="-", metavar="FILE", help="default: standard output"
    )
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="Kaldi text, or JSON lines with scores, times and confidence "
        "(default: jsonl for an output named .jsonl or .json, otherwise text)",
    )
    parser.add_argument(
        "--nbest", type=int, default=1, metavar="N", help="transcripts for each utterance"
    )
    parser.add_argument(
        "--boost", metavar="FILE", help="phrases to favour: one a line, or phrase, tab, weight"
    )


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
    suffix = Path(arguments.output).suffix.lower()
    lines = FORMATS[arguments.format or ("jsonl" if suffix in (".jsonl", ".json") else "text")]
    with writing_text(arguments.output) as file:
        # On a terminal the lines share the screen with the progress bar.
        write: Callable[..., None] = tqdm.write if file.isatty() else print
        for key, transcript in transcripts:
            for line in lines(key, transcript, arguments.nbest):
                write(line, file=file)


def _protect_inputs(arguments: argparse.Namespace) -> None:
    output = Path(arguments.output)
    if output.suffix.lower() in INPUT_SUFFIXES:
        raise ValueError(f"will not write text to {output}, which is named like an input")
    for flag in ("tokens", "lm", "lexicon", "settings", "boost"):
        path = getattr(arguments, flag, None)
        if path and output.is_file() and Path(path).is_file() and output.samefile(path):
            raise ValueError(f"the output {output} is also an input (--{flag})")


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


FORMATS = {"text": _kaldi_lines, "jsonl": _json_lines}
