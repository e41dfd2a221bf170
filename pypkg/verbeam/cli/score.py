"""Measures word and character error rates."""

import argparse
import json
import re
import sys
from dataclasses import asdict
from pathlib import Path

from verbeam.files import read_lines, refuse_overwriting, writing_text
from verbeam.normalization.pairing import Utterances, name_ids, read_utterances
from verbeam.normalization.readings import has_readings
from verbeam.normalization.scoring import Errors, Score, score, usual_fillers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reference", metavar="REF", help="Kaldi text, plain lines, JSON lines or sclite's .trn"
    )
    parser.add_argument("hypothesis", metavar="HYP", help="the same, or - for standard input")
    parser.add_argument(
        "--format",
        choices=("kaldi", "lines", "jsonl", "trn"),
        help="the format of both files (default: as the lines of each show)",
    )
    parser.add_argument(
        "--lang",
        default="en",
        help="the language; outside English, numbers are compared as written (default: en)",
    )
    parser.add_argument(
        "--as-is", action="store_true", help="count case, punctuation and formatting as errors"
    )
    parser.add_argument(
        "--ignore-fillers", action="store_true", help='drop "um", "uh" and their like on both sides'
    )
    parser.add_argument(
        "--fillers", metavar="FILE", help="ignore these words, parted by commas or lines"
    )
    parser.add_argument(
        "--equivalents",
        metavar="FILE",
        action="append",
        default=[],
        help='forms that count as the same, in lines such as "colour, color", or en for the usual '
        "English ones; may be repeated",
    )
    parser.add_argument(
        "--allow-missing",
        action="store_true",
        help="score a missing hypothesis as empty, and skip one that has no reference",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument("--html", metavar="FILE", help="write a report of the errors")


def run(arguments: argparse.Namespace) -> None:
    inputs = (arguments.reference, arguments.hypothesis)
    files = [*inputs, arguments.fillers, *(name for name in arguments.equivalents if name != "en")]
    if "-" in files[2:] and files.count("-") > 1:
        raise ValueError("only one file can be standard input")
    refuse_overwriting(files, arguments.html)
    fillers = _read_fillers(arguments.fillers) if arguments.fillers else set()
    if fillers and arguments.ignore_fillers:
        fillers |= usual_fillers(arguments.lang)
    utterances = read_utterances(*inputs, arguments.format, allow_missing=arguments.allow_missing)
    for keys, lack in ((utterances.missing, "hypothesis"), (utterances.extra, "reference")):
        if keys:
            print(f"verbeam score: no {lack} for {name_ids(keys)}", file=sys.stderr)
    result = score(
        utterances.references,
        utterances.hypotheses,
        as_is=arguments.as_is,
        language=arguments.lang,
        ignore_fillers=fillers or arguments.ignore_fillers,
        equivalents=arguments.equivalents,
    )
    if result.words.insertions and not result.words.length:
        raise ValueError(f"{arguments.reference} has no words")
    count = len(utterances.ids)
    method = (
        f"{count:,} utterance{'s' * (count != 1)}, "
        f"paired by {'id' if utterances.by_id else 'line'}; " + _leniency(arguments)
    )
    if arguments.html:
        from verbeam.normalization.report import html_report

        title = f"{Path(arguments.hypothesis).name} against {Path(arguments.reference).name}"
        with writing_text(arguments.html) as page:
            page.write(html_report(utterances, result, title, method))
    if arguments.json:
        lines = [json.dumps(_figures(utterances, result))]
    else:
        lines = [
            _summary("WER", "words", result.words),
            _summary("CER", "characters", result.characters),
            method,
        ]
    print(*lines, sep="\n", file=sys.stderr if arguments.html == "-" else sys.stdout)


def _read_fillers(path: str) -> set[str]:
    """A space parts nothing, so that "you know" cannot hide every "you"."""
    lines = (line for line in read_lines(path) if not line.lstrip().startswith("#"))
    fillers = {cell.strip(' "') for line in lines for cell in re.split("[,;\t]", line)} - {""}
    if not fillers:
        raise ValueError(f"{path} has no words")
    return fillers


def _leniency(arguments: argparse.Namespace) -> str:
    if arguments.as_is:
        return "text scored as it is."
    rules = ["any valid reading counts as right"]
    if not has_readings(arguments.lang):
        rules = ["numbers scored as they are written"]
    if arguments.ignore_fillers or arguments.fillers:
        rules.append("fillers ignored")
    if arguments.equivalents:
        rules.append(f"equivalents from {', '.join(arguments.equivalents)}")
    return "; ".join(rules) + "."


def _summary(name: str, unit: str, errors: Errors) -> str:
    return (
        f"{name} {errors.rate:.2f}%  {errors.substitutions:,} substituted, "
        f"{errors.insertions:,} inserted, {errors.deletions:,} deleted, of {errors.length:,} {unit}"
    )


def _figures(utterances: Utterances, result: Score) -> dict[str, object]:
    words, characters = asdict(result.words), asdict(result.characters)
    return {
        "wer": result.wer,
        "cer": result.cer,
        "words": words.pop("length"),
        **words,
        "characters": characters.pop("length"),
        **{f"character_{name}": count for name, count in characters.items()},
        "utterances": len(utterances.ids),
        "format": utterances.layout,
        "missing_ids": utterances.missing,
        "extra_ids": utterances.extra,
    }
