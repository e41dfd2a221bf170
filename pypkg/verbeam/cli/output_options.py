"""The flags that say in what format transcripts are written, and where."""

import argparse
from collections.abc import Sequence

from verbeam.files import names_folder, plain_suffix
from verbeam.formatting.subtitles import CueLimits
from verbeam.jobs.outputs import Output
from verbeam.jobs.transcript_formats import SUBTITLES, TranscriptFormat

_CUE_LIMITS = {
    "line_length": (int, "N", "characters in a line"),
    "min_duration": (float, "SECONDS", "the shortest cue, where the speech leaves room"),
    "max_duration": (float, "SECONDS", "the longest cue"),
    "reading_speed": (float, "X", "the most characters a second, where the speech leaves room"),
    "gap": (float, "SECONDS", "the least time between cues"),
}


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="FILE",
        help="or FOLDER/ for several recordings' subtitles (default: standard output)",
    )


def add_subtitle_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("subtitles")
    for name, (kind, metavar, summary) in _CUE_LIMITS.items():
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=kind,
            default=getattr(CueLimits, name),
            metavar=metavar,
            help=f"{summary} (default: %(default).3g)",
        )


def named_format(flag: str | None, output: str, choices: Sequence[str]) -> str | None:
    """The one that --format names, or else the output's suffix."""
    suffix = plain_suffix(output).removeprefix(".")
    return flag or (suffix if suffix in choices else None)


def transcript_format(
    arguments: argparse.Namespace, name: str, nbest: int = 1, channel: int | str = 1
) -> TranscriptFormat:
    number = channel if isinstance(channel, int) else 1
    limits = CueLimits(**{limit: getattr(arguments, limit) for limit in _CUE_LIMITS})
    return TranscriptFormat(name, nbest, limits, number)


def chosen_output(
    arguments: argparse.Namespace, path: str, name: str, files: list[str], count: int
) -> Output:
    """An output in the format `name` that can hold `count` items of the files and manifests."""
    inputs = (*files, *arguments.manifest)
    if name in SUBTITLES:
        if names_folder(path):
            return Output(path, name, inputs=inputs)
        if count > 1:
            raise ValueError(
                f"a subtitle file holds one recording, but there are {count}: "
                "name a folder, as in -o subtitles/"
            )
    return Output(path, whole=not arguments.manifest, inputs=inputs)
