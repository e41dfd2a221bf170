"""The flags that say in what format transcripts are written, and where."""

import argparse
from collections.abc import Sequence

from verbeam.files import names_folder, plain_suffix
from verbeam.formatting.subtitles import LINE_LENGTH
from verbeam.jobs.outputs import Output
from verbeam.jobs.transcript_formats import SUBTITLES, TranscriptFormat


def add_subtitle_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("subtitles")
    group.add_argument(
        "--line-length",
        type=int,
        default=LINE_LENGTH,
        metavar="N",
        help="characters in a line (default: %(default)s)",
    )


def named_format(flag: str | None, output: str, choices: Sequence[str]) -> str | None:
    """The one that --format names, or else the output's suffix."""
    suffix = plain_suffix(output).removeprefix(".")
    return flag or (suffix if suffix in choices else None)


def transcript_format(
    arguments: argparse.Namespace, name: str, nbest: int = 1, channel: int | str = 1
) -> TranscriptFormat:
    number = channel if isinstance(channel, int) else 1
    return TranscriptFormat(name, nbest, arguments.line_length, number)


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
