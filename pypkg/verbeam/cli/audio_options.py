"""The recordings and the acoustic model that `transcribe` and `emit` work on."""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from verbeam.audio.acoustic_model import WINDOW_SECONDS, AcousticModel
from verbeam.audio.recording import Recording, Samples
from verbeam.audio.windows import Frames
from verbeam.decoding.emission_files import utterance_id

DEFAULT_MODEL = "facebook/wav2vec2-base-960h"


def add_audio_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "audio", nargs="+", help="WAV, FLAC, MP3, Ogg or AIFF files; - is WAV on standard input"
    )
    group = parser.add_argument_group("acoustic model")
    group.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help="a Hugging Face CTC model's name or folder (default: %(default)s)",
    )
    group.add_argument("--device", help="a torch device (default: cuda if there is one, else cpu)")
    group.add_argument(
        "--channel", type=int, metavar="N", help="one channel, counted from 1 (default: their mean)"
    )
    group.add_argument(
        "--window-seconds",
        type=float,
        default=WINDOW_SECONDS,
        metavar="X",
        help="the most audio that the model hears at once (default: %(default)g)",
    )


def open_recordings(arguments: argparse.Namespace) -> dict[str, Recording]:
    """By id: the file's name without its suffix, or its whole path where names clash."""
    stems = {path: "stdin" if path == "-" else Path(path).stem for path in arguments.audio}
    uses = Counter(utterance_id(stem) for stem in stems.values())
    recordings: dict[str, Recording] = {}
    for path in arguments.audio:
        key = utterance_id(stems[path])
        if uses[key] > 1:
            key = utterance_id(path)
        if key in recordings:
            raise ValueError(f"{recordings[key].path} and {path} would both have the id {key}")
        recordings[key] = Recording(path, arguments.channel)
    return recordings


def load_model(arguments: argparse.Namespace) -> AcousticModel:
    return AcousticModel(arguments.model, arguments.device, arguments.window_seconds)


def emissions_by_id(
    model: AcousticModel, recordings: dict[str, Recording]
) -> Iterator[tuple[str, Iterator[Frames]]]:
    """Each recording's chunks, under one progress bar in seconds of audio."""
    lengths = [recording.seconds for recording in recordings.values()]
    total = None if None in lengths else sum(filter(None, lengths))

    def counted(recording: Recording) -> Iterator[Samples]:
        for block in recording.blocks(model.sample_rate):
            yield block
            progress.update(len(block) / model.sample_rate)

    with tqdm(
        total=total, unit="s", unit_scale=True, delay=1, disable=None, leave=False, smoothing=0
    ) as progress:
        for key, recording in recordings.items():
            yield key, model.emissions(counted(recording))
