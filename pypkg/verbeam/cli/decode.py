"""`verbeam decode`: stored emissions to text."""

import argparse
from collections.abc import Iterable, Iterator

from tqdm import tqdm

from verbeam.cli.decoder_options import add_search_arguments, add_token_arguments, make_decoder
from verbeam.cli.transcript_output import (
    add_output_arguments,
    check_request,
    checked_boost,
    chosen_formatter,
    write_transcripts,
)
from verbeam.decoding.emission_files import EmissionFiles, Matrix
from verbeam.decoding.transcript import Transcript

# A batch is large enough to keep every thread busy, and small enough to move the progress bar.
BATCH_BYTES = 32 << 20
BATCH_UTTERANCES = 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "emissions", nargs="+", help=".npz files with an array for each utterance, or .npy files"
    )
    add_output_arguments(parser, written_default="no")
    add_token_arguments(parser)
    add_search_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    write_transcripts(arguments, _transcripts(arguments))


def _transcripts(arguments: argparse.Namespace) -> Iterator[tuple[str, Transcript]]:
    files = EmissionFiles(arguments.emissions)
    decoder = make_decoder(arguments, files.header)
    boost = checked_boost(arguments, decoder)
    check_request(arguments, decoder, len(files))
    formatter = chosen_formatter(arguments)
    with tqdm(total=len(files), unit=" utterances", delay=1, disable=None, leave=False) as progress:
        for batch in _batches(files):
            try:
                found = decoder.decode_batch(
                    list(batch.values()), boost=boost, nbest=arguments.nbest
                )
            except ValueError:
                # The error names a place in the batch, but the user knows utterances by id.
                for key, matrix in batch.items():
                    try:
                        decoder.decode(matrix, boost=boost, nbest=arguments.nbest)
                    except ValueError as error:
                        raise ValueError(f"utterance {key}: {error}") from None
                raise
            if formatter:
                found = formatter.format_batch(found)
            yield from zip(batch, found, strict=True)
            progress.update(len(batch))


def _batches(utterances: Iterable[tuple[str, Matrix]]) -> Iterator[dict[str, Matrix]]:
    batch: dict[str, Matrix] = {}
    size = 0
    for key, matrix in utterances:
        batch[key] = matrix
        size += matrix.nbytes
        if size >= BATCH_BYTES or len(batch) >= BATCH_UTTERANCES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch
