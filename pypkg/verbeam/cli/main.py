"""Finds the command's module and turns bad input into one line on standard error."""

import argparse
import gc
import importlib
import os
import sys
import warnings
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import verbeam
from verbeam.jobs.task import ITEM_ERRORS, reason

# Each has a module of its name with `add_arguments(parser)` and `run(arguments)`. `run` may give an
# exit status. Only the chosen module is imported, to keep start-up short.
COMMANDS = {
    "transcribe": "turn audio files into text",
    "emit": "store an acoustic model's emissions for audio files",
    "decode": "turn stored emissions into text",
    "align": "time each word of a script, or mend the times of subtitles",
    "tune": "find the best weights for a language model",
    "lm": "build, mix or compile a language model",
    "lexicon": "write a flashlight lexicon for a token set",
    "format": "turn spoken text into written text: numbers, marks and capitals",
    "normalize": "turn written text into spoken text",
    "score": "measure word and character error rates",
    "tagger": "train, measure or import a model for `format`",
}


class _StoreOnce(argparse.Action):
    """Where a flag is repeated, argparse's own action drops all values but the last."""

    given = False

    def __call__(
        self, parser: argparse.ArgumentParser, found: argparse.Namespace, value: Any, *_: Any
    ) -> None:
        if self.given and (earlier := getattr(found, self.dest)) != value:
            raise argparse.ArgumentError(self, f"may be given once, but got {earlier} and {value}")
        self.given = True
        setattr(found, self.dest, value)


class _Parser(argparse.ArgumentParser):
    """The commands' parsers are of this class too."""

    has_steps = False

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.register("action", None, _StoreOnce)

    def add_subparsers(self, **keywords: Any) -> Any:
        self.has_steps = True
        return super().add_subparsers(**keywords)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    name = " ".join(["verbeam", *words[:1]])
    warnings.formatwarning = lambda message, *_: f"{name}: {message}\n"
    try:
        try:
            return _run(words, owns_process=argv is None)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wanted; without this, Python complains again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (*ITEM_ERRORS, ImportError) as error:
        print(f"{name}: {reason(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _run(words: list[str], owns_process: bool) -> int:
    parser = _Parser(prog="verbeam", description=verbeam.__doc__)
    parser.add_argument("--version", action="version", version=f"verbeam {verbeam.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary)
    if not words or words[0] not in COMMANDS:
        parser.parse_args(words)
        parser.error("the command must come first")
    command = commands.choices[words[0]]
    module = _import(f"verbeam.cli.{words[0]}", owns_process)
    module.add_arguments(command)
    command.set_defaults(command=words[0])
    # So that flags may stand between files. argparse cannot do that with steps, nor after "--".
    in_order = command.has_steps or "--" in words
    parse = command.parse_args if in_order else command.parse_intermixed_args
    return module.run(parse(words[1:])) or 0


def _import(name: str, owns_process: bool) -> ModuleType:
    if not owns_process:
        return importlib.import_module(name)
    # NumPy starts OpenBLAS's threads, each of which would spin for a while before it sleeps.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Modules leave no garbage, and searching them for it, now and at exit, slows a short command.
    gc.disable()
    module = importlib.import_module(name)
    gc.freeze()
    gc.enable()
    return module
