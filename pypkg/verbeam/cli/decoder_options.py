"""The flags that describe a decoder, shared by the commands that make one."""

import argparse
from typing import Any

from verbeam.cli.token_options import add_token_set_arguments

# `Decoder` keywords that are one number each. A flag that is left out leaves the decoder's default.
NUMBERS = {
    "beam_size": (int, "hypotheses kept at each frame"),
    "beam_size_token": (int, "tokens tried at each frame"),
    "beam_threshold": (float, "drop hypotheses this far below the best"),
    "token_threshold": (float, "drop tokens this far below a frame's best"),
    "lm_weight": (float, "multiplies the language model's log10 scores"),
    "word_score": (float, "added for each word"),
    "unk_score": (float, "added for each unknown word"),
    "sil_score": (float, "added for each frame of the separator"),
}
OTHERS = (
    *("tokens", "blank", "separator", "frame_seconds"),
    *("lm", "lexicon", "open_vocabulary", "settings", "log_add", "backend"),
)


def add_token_arguments(parser: argparse.ArgumentParser) -> None:
    """For commands that read stored emissions."""
    group = parser.add_argument_group("emissions", "Files from `verbeam emit` need none of these.")
    add_token_set_arguments(group)
    group.add_argument(
        "--frame-seconds", type=float, metavar="X", help="a frame's length, for times in seconds"
    )


def add_search_arguments(parser: argparse.ArgumentParser, default_lm: str = "none") -> None:
    """`default_lm` is for the help text: the command itself decides what no `--lm` means."""
    group = parser.add_argument_group("search")
    group.add_argument(
        "--lm",
        metavar="FILE",
        help=f"an ARPA, KenLM or compiled language model, en, or none (default: {default_lm})",
    )
    group.add_argument("--lexicon", metavar="FILE", help="a lexicon in flashlight's format")
    group.add_argument(
        "--open-vocabulary",
        action=argparse.BooleanOptionalAction,
        help="allow words outside the lexicon and language model (the default)",
    )
    group.add_argument(
        "--settings", metavar="FILE", help="settings from `verbeam tune`; flags override them"
    )
    for name, (kind, summary) in NUMBERS.items():
        flag = "--" + name.replace("_", "-")
        group.add_argument(flag, type=kind, metavar="N" if kind is int else "X", help=summary)
    group.add_argument(
        "--log-add",
        action=argparse.BooleanOptionalAction,
        help="sum over a text's alignments instead of taking the best",
    )
    group.add_argument("--threads", type=int, metavar="N", help="default: all cores")
    group.add_argument("--backend", choices=["auto", "cpu", "cuda", "flashlight"])


def decoder_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """`Decoder`'s keywords for the flags that were given, but for the threads."""
    flags = {name: getattr(arguments, name, None) for name in (*NUMBERS, *OTHERS)}
    keywords = {name: value for name, value in flags.items() if value is not None}
    return keywords | ({"lm": None} if flags["lm"] == "none" else {})
