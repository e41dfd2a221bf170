"""The flags that describe a formatter, shared by the commands that make one."""

import argparse
from typing import Any

FLAGS = ("tagger", "punctuation_lm", "no_itn", "no_punctuation", "no_casing")


def add_formatter_arguments(
    parser: argparse.ArgumentParser, model_option: str, default: str = "en"
) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("written text")
    group.add_argument(
        model_option,
        dest="tagger",
        metavar="MODEL",
        help=f"en, en-large or a tagger's folder (default: {default})",
    )
    group.add_argument("--no-itn", action="store_true", help="leave numbers in words")
    group.add_argument("--no-punctuation", action="store_true", help="add no marks")
    group.add_argument("--no-casing", action="store_true", help="add no capitals")
    group.add_argument(
        "--punctuation-lm",
        metavar="FILE",
        help="take marks and capitals from this n-gram model of punctuated text",
    )
    return group


def formatter_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        "model": arguments.tagger or "en",
        "itn": not arguments.no_itn,
        "punctuation": not arguments.no_punctuation,
        "casing": not arguments.no_casing,
        "punctuation_lm": arguments.punctuation_lm,
    }
