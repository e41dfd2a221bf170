"""Turns written text into spoken text, with the flags of the leaderboard's textnorm_en.py."""

import argparse
import sys
from functools import partial
from pathlib import Path

from verbeam import _core
from verbeam.files import read_lines, refuse_overwriting, writing_results
from verbeam.normalization import leaderboard, normalize
from verbeam.normalization.layouts import plain_lines

_ADVICE = "give a text on each line, or an id and a text with --has_key"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="IN", help="UTF-8 text, or - for standard input")
    parser.add_argument("output", metavar="OUT", help="where to write, or - for standard output")
    keys = parser.add_mutually_exclusive_group()
    keys.add_argument(
        "--has_key", "--has-key", action="store_true", help="each line starts with a Kaldi key"
    )
    keys.add_argument("--no-ids", action="store_true", help="none does, whatever it looks like")
    cases = parser.add_mutually_exclusive_group()
    for case, effect in (("upper", "before normalizing"), ("lower", "and keep it so")):
        cases.add_argument(
            f"--to_{case}",
            f"--to-{case}",
            dest="case",
            action="store_const",
            const=case,
            help=f"put the text in {case} case {effect}",
        )
    parser.add_argument(
        "--log_interval",
        "--log-interval",
        type=int,
        default=10000,
        metavar="N",
        help="report progress every N lines, or never for 0 (default: %(default)s)",
    )
    parser.add_argument(
        "--interjections", metavar="FILE", help="the words to remove, in place of the usual list"
    )
    parser.add_argument("--engine", choices=("verbeam", "nemo"), default="verbeam")
    parser.add_argument(
        "--lang", default="en", help="the language; all but en need --engine nemo (default: en)"
    )
    nemo = parser.add_argument_group("with --engine nemo")
    nemo.add_argument("--jobs", type=int, metavar="N", help="processes (default: one a core)")
    nemo.add_argument(
        "--cache_dir",
        "--cache-dir",
        type=Path,
        metavar="FOLDER",
        help="where to keep the grammars (default: ~/.cache/verbeam)",
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.log_interval < 0:
        raise ValueError(f"--log_interval must be 0 or more, not {arguments.log_interval}")
    refuse_overwriting([arguments.input, arguments.interjections], arguments.output)
    listed = arguments.interjections
    interjections = leaderboard.read_interjections(listed) if listed else None
    vouched = arguments.has_key or arguments.no_ids
    lines = leaderboard.normalize_lines(
        read_lines(arguments.input) if vouched else plain_lines(arguments.input, _ADVICE),
        _engine(arguments),
        has_key=arguments.has_key,
        case=arguments.case,
        language=arguments.lang,
        interjections=interjections,
    )
    with writing_results(arguments.output) as output:
        for count, line in enumerate(lines, 1):
            output.write(f"{line}\n")
            if arguments.log_interval and count % arguments.log_interval == 0:
                print(f"verbeam normalize: {count} lines done", file=sys.stderr)


def _engine(arguments: argparse.Namespace) -> leaderboard.Engine:
    if arguments.engine == "verbeam":
        if _core.Normalizer.of(arguments.lang) is None:
            raise ValueError(f"--lang {arguments.lang} needs --engine nemo")
        return partial(map, partial(normalize, language=arguments.lang))
    if arguments.jobs is not None and arguments.jobs < 1:
        raise ValueError(f"--jobs must be 1 or more, not {arguments.jobs}")
    if arguments.input != "-":
        # Building grammars takes minutes, so a wrong path should fail first.
        Path(arguments.input).stat()
    from verbeam.normalization.nemo import NemoEngine

    jobs = arguments.jobs or _core.available_cores()
    return NemoEngine(arguments.lang, jobs, arguments.cache_dir)
