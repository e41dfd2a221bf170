"""`verbeam emit`: audio to stored emissions."""

import argparse
from pathlib import Path

from verbeam.cli.audio_options import (
    add_audio_arguments,
    emissions_by_id,
    load_model,
    open_recordings,
)
from verbeam.decoding.emission_files import write_emissions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_audio_arguments(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE.npz")
    parser.add_argument(
        "--dtype", choices=["float16", "float32"], default="float16", help="default: %(default)s"
    )


def run(arguments: argparse.Namespace) -> None:
    # This also keeps `-o *.wav` from overwriting the first recording.
    if Path(arguments.output).suffix.lower() != ".npz":
        raise ValueError(f"the output's name must end in .npz, unlike {arguments.output}")
    recordings = open_recordings(arguments)
    model = load_model(arguments)
    utterances = emissions_by_id(model, recordings)
    write_emissions(arguments.output, model.header, utterances, arguments.dtype)
