"""What `decode` and `transcribe` are asked for, and where it goes."""

import argparse
from pathlib import Path

from verbeam.audio.recording import AUDIO_SUFFIXES
from verbeam.cli.decoder_options import decoder_keywords
from verbeam.cli.formatter_options import FLAGS, add_formatter_arguments, formatter_keywords
from verbeam.cli.job_options import check_job_flags
from verbeam.decoding.emission_files import EMISSION_SUFFIXES
from verbeam.files import names_folder, plain_suffix
from verbeam.formatting.subtitles import LINE_LENGTH
from verbeam.jobs.outputs import Output
from verbeam.jobs.transcript_formats import FORMATS, SUBTITLES, Layout
from verbeam.jobs.transcripts import Request

# A slip such as `-o *.wav` must not cost the user a recording.
INPUT_SUFFIXES = {*EMISSION_SUFFIXES, *AUDIO_SUFFIXES}


def add_output_arguments(
    parser: argparse.ArgumentParser, written_default: str, tagger_default: str = "en"
) -> None:
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="FILE",
        help="or FOLDER/ for several recordings' subtitles (default: standard output)",
    )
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
    group.add_argument(
        "--line-length",
        type=int,
        default=LINE_LENGTH,
        metavar="N",
        help="characters in a line of subtitles (default: %(default)s)",
    )


def checked_request(arguments: argparse.Namespace, channel: int | None = None) -> Request:
    if Path(arguments.output).suffix.lower() in INPUT_SUFFIXES:
        raise ValueError(f"will not write text to {arguments.output}, which is named like an input")
    check_job_flags(arguments, arguments.output)
    given = [flag for flag in FLAGS if getattr(arguments, flag)]
    if given and arguments.written is False:
        raise ValueError(f"--no-written contradicts --{given[0].replace('_', '-')}")
    suffix = plain_suffix(arguments.output).removeprefix(".")
    name = arguments.format or (suffix if suffix in FORMATS else "text")
    return Request(
        decoder_keywords(arguments),
        formatter_keywords(arguments) | {"model": arguments.tagger},
        True if given else arguments.written,
        arguments.boost,
        Layout(name, arguments.nbest, arguments.line_length, channel or 1),
    )


def chosen_output(
    arguments: argparse.Namespace, layout: Layout, files: list[str], count: int
) -> Output:
    """An output that can hold the `count` utterances of the files and manifests."""
    inputs = (*files, *arguments.manifest)
    if layout.format in SUBTITLES:
        if names_folder(arguments.output):
            return Output(arguments.output, layout.format, inputs=inputs)
        if count > 1:
            raise ValueError(
                f"a subtitle file holds one recording, but there are {count}: "
                "name a folder, as in -o subtitles/"
            )
    return Output(arguments.output, whole=not arguments.manifest, inputs=inputs)
