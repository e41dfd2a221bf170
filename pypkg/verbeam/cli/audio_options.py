"""The flags that name recordings and an acoustic model, for the commands that hear audio."""

import argparse

from verbeam.audio.acoustic_model import DEFAULT_MODEL, WINDOW_SECONDS, check_model, hub_revision
from verbeam.audio.channels import MODES
from verbeam.jobs.recordings import PATH_FIELD, AudioOptions

MANIFEST_FORMS = f"JSON lines with {PATH_FIELD}, a wav.scp, or a list of paths"


def add_audio_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "audio",
        nargs="*",
        help="audio or video files, or their folders; - is standard input",
    )
    add_model_arguments(parser)


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("acoustic model")
    group.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help="the name or folder of a Hugging Face CTC model or, to transcribe, a Parakeet "
        "transducer (default: %(default)s)",
    )
    group.add_argument(
        "--model-language", metavar="CODE", help="for a model with an adapter for each, as MMS"
    )
    group.add_argument("--device", help="a torch device (default: cuda if there is one, else cpu)")
    group.add_argument(
        "--channel",
        type=_channel,
        default="auto",
        metavar="N",
        help="one channel, counted from 1; each, as speakers; mix, their mean; or auto (the "
        "default), which is each if they hold different speech",
    )
    group.add_argument(
        "--window-seconds",
        type=float,
        default=WINDOW_SECONDS,
        metavar="X",
        help="the most audio that the model hears at once (default: %(default)g)",
    )


def audio_options(arguments: argparse.Namespace, needs_ctc: str | None = None) -> AudioOptions:
    """Refuses a model that cannot do the work, before any weights are fetched."""
    check_model(arguments.model, needs_ctc)
    revision = hub_revision(arguments.model)
    return AudioOptions(
        arguments.model,
        revision,
        arguments.device,
        arguments.window_seconds,
        arguments.channel,
        arguments.model_language,
    )


def _channel(text: str) -> int | str:
    if text in MODES:
        return text
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a number from 1, {', '.join(MODES)}: {text!r}")
    return int(text)
