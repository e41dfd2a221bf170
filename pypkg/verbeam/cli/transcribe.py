"""`verbeam transcribe`: audio to text."""

import argparse
import sys
from collections.abc import Iterator

import numpy as np

from verbeam.cli.audio_options import (
    add_audio_arguments,
    emissions_by_id,
    load_model,
    open_recordings,
)
from verbeam.cli.decoder_options import add_search_arguments, make_decoder
from verbeam.cli.transcript_output import (
    add_output_arguments,
    check_request,
    checked_boost,
    chosen_formatter,
    write_transcripts,
)
from verbeam.decoding.transcript import Transcript


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_audio_arguments(parser)
    add_output_arguments(parser, written_default="with English models")
    add_search_arguments(parser, default_lm="en with English models, otherwise none")


def run(arguments: argparse.Namespace) -> None:
    write_transcripts(arguments, _transcripts(arguments))


def _transcripts(arguments: argparse.Namespace) -> Iterator[tuple[str, Transcript]]:
    recordings = open_recordings(arguments)
    model = load_model(arguments)
    english = None in (arguments.lm, arguments.written) and model.writes_english()
    if arguments.lm is None and not english:
        print(
            f"verbeam transcribe: using no language model, because {model.name} is not marked as "
            "English only; name one with --lm",
            file=sys.stderr,
        )
    decoder = make_decoder(arguments, model.header, default_lm="en" if english else None)
    boost = checked_boost(arguments, decoder)
    check_request(arguments, decoder, len(recordings))
    formatter = chosen_formatter(arguments, english)
    no_frames = np.empty((0, len(decoder.token_set)), np.float32)
    for key, chunks in emissions_by_id(model, recordings):
        if arguments.nbest == 1 and arguments.backend != "flashlight":
            stream = decoder.stream(boost=boost)
            for chunk in chunks:
                stream.feed(chunk)
            transcript = stream.finish()
        else:
            whole = np.concatenate([no_frames, *chunks])
            transcript = decoder.decode(whole, boost=boost, nbest=arguments.nbest)
        yield key, formatter.format(transcript) if formatter else transcript
