"""The flags that describe a formatter, shared by the commands that make one."""

import argparse
from typing import Any

from verbeam.files import refuse_overwriting
from verbeam.formatting.formatter import read_replacements

FLAGS = (
    *("tagger", "punctuation_lm", "no_itn", "no_punctuation", "no_casing"),
    *("dictation", "no_fillers", "replacements", "locale"),
)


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
    group.add_argument(
        "--dictation", action="store_true", help='obey "comma", "new paragraph" and the like'
    )
    group.add_argument("--no-fillers", action="store_true", help='drop "um", "uh" and stutters')
    group.add_argument(
        "--replacements",
        metavar="FILE",
        help="fixed spellings: on each line a spoken phrase, a tab or comma, and its spelling",
    )
    group.add_argument(
        "--locale",
        metavar="NAME",
        help="en-US (the default) or en-GB, for dates, times and telephone numbers",
    )
    return group


def formatter_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    for name in ("output", "out"):
        refuse_overwriting([arguments.replacements], getattr(arguments, name, None))
    return {
        "model": arguments.tagger or "en",
        "itn": not arguments.no_itn,
        "punctuation": not arguments.no_punctuation,
        "casing": not arguments.no_casing,
        "punctuation_lm": arguments.punctuation_lm,
        "dictation": arguments.dictation,
        "fillers": not arguments.no_fillers,
        # Read here, so that a job's workers all have one list, and a changed one is another job.
        "replacements": read_replacements(arguments.replacements),
        "locale": "en-US" if arguments.locale is None else arguments.locale,
    }
