"""`verbeam emit`: audio to stored emissions."""

import argparse
from contextlib import closing
from pathlib import Path

from verbeam.cli.audio_options import MANIFEST_FORMS, add_audio_arguments, audio_options
from verbeam.cli.job_options import add_manifest_argument, check_counts, require_input
from verbeam.files import check_writable, refuse_overwriting
from verbeam.jobs.emitting import emit
from verbeam.jobs.recordings import plan_recordings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_audio_arguments(parser)
    add_manifest_argument(parser, MANIFEST_FORMS)
    parser.add_argument("-o", "--output", required=True, metavar="FILE.npz")
    parser.add_argument(
        "--dtype", choices=["float16", "float32"], default="float16", help="default: %(default)s"
    )
    parser.add_argument("--threads", type=int, metavar="N", help="default: all cores")


def run(arguments: argparse.Namespace) -> None:
    require_input(arguments.audio, arguments.manifest)
    # This also keeps `-o *.wav` from overwriting the first recording.
    if Path(arguments.output).suffix.lower() != ".npz":
        raise ValueError(f"the output's name must end in .npz, unlike {arguments.output}")
    check_counts(threads=arguments.threads)
    refuse_overwriting([*arguments.audio, *arguments.manifest], arguments.output)
    check_writable(arguments.output)
    with closing(plan_recordings(arguments.audio, arguments.manifest)) as plan:
        audio = audio_options(arguments, needs_ctc="emit")
        emit(audio, plan, arguments.output, arguments.dtype, arguments.threads)
