"""What `decode` and `transcribe` are asked for."""

import argparse
from pathlib import Path

from verbeam.audio.recording import AUDIO_SUFFIXES
from verbeam.cli.decoder_options import decoder_keywords
from verbeam.cli.formatter_options import FLAGS, add_formatter_arguments, formatter_keywords
from verbeam.cli.job_options import check_job_flags
from verbeam.cli.output_options import (
    add_output_argument,
    add_subtitle_arguments,
    named_format,
    transcript_format,
)
from verbeam.decoding.emission_files import EMISSION_SUFFIXES
from verbeam.jobs.transcript_formats import FORMATS
from verbeam.jobs.transcript_request import TranscriptRequest

# A slip such as `-o *.wav` must not cost the user a recording.
INPUT_SUFFIXES = {*EMISSION_SUFFIXES, *AUDIO_SUFFIXES}


def add_output_arguments(
    parser: argparse.ArgumentParser, written_default: str, tagger_default: str = "en"
) -> None:
    add_output_argument(parser)
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="Kaldi text, JSON lines with scores, times and confidence, the manifest with "
        "pred_text, subtitles or CTM (default: as the output's suffix says, otherwise text)",
    )
    parser.add_argument(
        "--nbest", type=int, default=1, metavar="N", help="transcripts for each utterance"
    )
    parser.add_argument(
        "--boost", metavar="FILE", help="phrases to favour: one a line, or phrase, tab, weight"
    )
    group = add_formatter_arguments(parser, "--tagger", tagger_default)
    group.add_argument(
        "--written",
        action=argparse.BooleanOptionalAction,
        help=f"write numbers, marks and capitals (default: {written_default}; "
        "the other flags here imply it)",
    )
    add_subtitle_arguments(parser)


def refuse_input_name(output: str) -> None:
    if Path(output).suffix.lower() in INPUT_SUFFIXES:
        raise ValueError(f"will not write text to {output}, which is named like an input")


def checked_request(arguments: argparse.Namespace, channel: int | str = 1) -> TranscriptRequest:
    refuse_input_name(arguments.output)
    check_job_flags(arguments, arguments.output)
    given = [flag for flag in FLAGS if getattr(arguments, flag)]
    if given and arguments.written is False:
        raise ValueError(f"--no-written contradicts --{given[0].replace('_', '-')}")
    name = named_format(arguments.format, arguments.output, FORMATS) or "text"
    return TranscriptRequest(
        decoder_keywords(arguments),
        formatter_keywords(arguments) | {"model": arguments.tagger},
        True if given else arguments.written,
        arguments.boost,
        transcript_format(arguments, name, arguments.nbest, channel),
    )
