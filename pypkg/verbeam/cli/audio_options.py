"""The flags that name recordings and an acoustic model, for `transcribe` and `emit`."""

import argparse

from verbeam.audio.acoustic_model import WINDOW_SECONDS, hub_revision
from verbeam.jobs.recordings import PATH_FIELD, Hearing

DEFAULT_MODEL = "facebook/wav2vec2-base-960h"
MANIFEST_FORMS = f"JSON lines with {PATH_FIELD}, a wav.scp, or a list of paths"


def add_audio_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "audio",
        nargs="*",
        help="WAV, FLAC, MP3, Ogg or AIFF files or their folders; - is WAV on standard input",
    )
    group = parser.add_argument_group("acoustic model")
    group.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help="a Hugging Face CTC model's name or folder (default: %(default)s)",
    )
    group.add_argument(
        "--model-language", metavar="CODE", help="for a model with an adapter for each, as MMS"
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


def chosen_hearing(arguments: argparse.Namespace) -> Hearing:
    revision = hub_revision(arguments.model)
    return Hearing(
        arguments.model,
        revision,
        arguments.device,
        arguments.window_seconds,
        arguments.channel,
        arguments.model_language,
    )
