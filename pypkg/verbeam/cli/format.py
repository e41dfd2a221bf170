"""`verbeam format`."""

import argparse
import queue
import threading
from collections.abc import Iterator
from typing import Any

from verbeam.files import read_lines, writing_text
from verbeam.formatting.formatter import BEAM, Columns, Formatter

_LINES_AT_ONCE = 1 << 14


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", default="-", metavar="IN", help="a text a line")
    parser.add_argument("output", nargs="?", default="-", metavar="OUT", help="default: stdout")
    parser.add_argument(
        "--columns",
        action="store_true",
        help="write Thutmose's columns: output, input, tags, tags after swaps, classes",
    )
    add_formatter_arguments(parser, "--model")
    parser.add_argument("--device", help="cpu (the default), cuda or cuda:N")
    parser.add_argument("--threads", type=int, metavar="N", help="default: all cores")
    parser.add_argument(
        "--no-check", action="store_true", help="take the best tags even if they change a value"
    )
    parser.add_argument(
        "--bonus",
        action="append",
        default=[],
        type=_bonus,
        metavar="MARK=LOG10",
        help="with --punctuation-lm, how much to favour a mark, such as ',=0.3'",
    )
    parser.add_argument(
        "--beam", type=float, default=BEAM, metavar="LOG10", help="default: %(default)s"
    )


def add_formatter_arguments(parser: argparse.ArgumentParser, model_option: str) -> Any:
    """Adds the options that `formatter_from` reads, and gives their group."""
    group = parser.add_argument_group("written text")
    group.add_argument(
        model_option, dest="tagger", metavar="FOLDER", help="a tagger (default: the English one)"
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


def formatter_from(arguments: argparse.Namespace, **options: Any) -> Formatter:
    return Formatter(
        arguments.tagger or "en",
        itn=not arguments.no_itn,
        punctuation=not arguments.no_punctuation,
        casing=not arguments.no_casing,
        punctuation_lm=arguments.punctuation_lm,
        **options,
    )


def run(arguments: argparse.Namespace) -> None:
    formatter = formatter_from(
        arguments,
        device=arguments.device,
        threads=arguments.threads,
        check=not arguments.no_check,
        mark_bonuses=dict(arguments.bonus),
        beam=arguments.beam,
    )
    with writing_text(arguments.output) as output:
        for batch in _batches(arguments.input):
            if arguments.columns:
                rows = [_row(columns) for columns in formatter.explain(batch)]
            else:
                rows = formatter.format_batch(batch)
            output.write("".join(f"{row}\n" for row in rows))
            output.flush()


def _batches(path: str) -> Iterator[list[str]]:
    """The lines that have arrived so far: a typist or a live source gets each answer at once."""
    arrived: queue.Queue[str | Exception | None] = queue.Queue(_LINES_AT_ONCE)

    def read() -> None:
        try:
            for line in read_lines(path):
                arrived.put(line)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        items = [arrived.get() for _ in range(arrived.qsize() or 1)]
        if isinstance(items[-1], Exception):
            raise items[-1]
        yield [item for item in items if isinstance(item, str)]
        if items[-1] is None:
            return


def _row(columns: Columns) -> str:
    return "\t".join(" ".join(cells) for cells in (columns.output.split(), *columns[1:]))


def _bonus(text: str) -> tuple[str, float]:
    mark, _, value = text.partition("=")
    try:
        return mark, float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected MARK=NUMBER, not {text!r}") from None
