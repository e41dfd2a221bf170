"""`verbeam format`."""

import argparse

from verbeam.cli.formatter_options import add_formatter_arguments, formatter_keywords
from verbeam.cli.job_options import add_job_arguments, check_job_flags, run_as_job
from verbeam.cli.output_options import (
    add_subtitle_arguments,
    chosen_output,
    named_format,
    transcript_format,
)
from verbeam.files import is_stream, read_lines, refuse_overwriting
from verbeam.formatting.formatter import BEAM
from verbeam.jobs.formatting import WORDS_FIELD, FormatTask, line_items, manifest_items
from verbeam.jobs.live_lines import format_live
from verbeam.jobs.outputs import Output
from verbeam.jobs.plan import Plan
from verbeam.jobs.transcript_formats import TIMED
from verbeam.normalization.layouts import plain_lines, refuse_records

_AS_MANIFEST = "put --manifest before it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", metavar="IN", help="a text a line")
    parser.add_argument("out", nargs="?", metavar="OUT", help="default: standard output")
    parser.add_argument("-o", "--output", metavar="OUT", help="the same as OUT")
    parser.add_argument(
        "--columns",
        action="store_true",
        help="write Thutmose's columns: output, input, tags, tags after swaps, classes",
    )
    add_job_arguments(parser, "JSON lines or Kaldi text, in place of IN")
    parser.add_argument(
        "--field",
        metavar="NAME",
        help="the text of a JSON line, or words for its list of them (default: words if they have "
        "speakers, or else pred_text, or else text)",
    )
    parser.add_argument(
        "--format",
        choices=TIMED,
        help="write a manifest's timed words so (default: as the output's suffix says, otherwise "
        "as they came)",
    )
    add_subtitle_arguments(parser)
    parser.add_argument(
        "--ids",
        action=argparse.BooleanOptionalAction,
        help="a manifest's lines do start with ids, or IN's do not, whatever they look like",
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


def run(arguments: argparse.Namespace) -> int:
    source, target = _paths(arguments)
    check_job_flags(arguments, target)
    keywords = formatter_keywords(arguments) | {
        "device": arguments.device,
        "check": not arguments.no_check,
        "mark_bonuses": dict(arguments.bonus),
        "beam": arguments.beam,
    }
    timed = named_format(arguments.format, target if arguments.manifest else "", TIMED)
    chosen = transcript_format(arguments, timed) if timed else None
    task = FormatTask(keywords, arguments.columns, chosen)
    if arguments.manifest:
        if arguments.columns:
            raise ValueError("--columns takes plain lines, not a --manifest")
        if arguments.ids is False:
            raise ValueError("--no-ids takes plain lines, not a --manifest")
        if timed and arguments.field not in (None, WORDS_FIELD):
            raise ValueError(f"{timed} is made from timed words, not --field {arguments.field}")
        field = WORDS_FIELD if timed else arguments.field
        plan = Plan(manifest_items(arguments.manifest, field, bool(arguments.ids)))
        if timed:
            plan.require_unique_ids()
        output = chosen_output(arguments, target, timed or "", [], len(plan))
        return run_as_job(arguments, task, plan, output)
    for flag in "field", "ids", "format":
        if getattr(arguments, flag):
            raise ValueError(f"--{flag} needs --manifest")
    vouched = arguments.ids is False
    if arguments.ray is None and (is_stream(source) or is_stream(target)):
        refuse_overwriting([source, *task.files()], target)

        def check(lines: list[str]) -> None:
            if not vouched:
                refuse_records(lines, source, _AS_MANIFEST, spoken=True)

        format_live(task, source, target, arguments.threads, check)
        return 0
    lines = read_lines(source) if vouched else plain_lines(source, _AS_MANIFEST, spoken=True)
    # Lines pair with other files' by number, so none may be missing.
    output = Output(target, whole=True, inputs=(source,))
    return run_as_job(arguments, task, Plan(line_items(source, lines)), output)


def _paths(arguments: argparse.Namespace) -> tuple[str, str]:
    if arguments.manifest and arguments.input:
        # As an output, the second of `--manifest *.jsonl` would be overwritten.
        raise ValueError(f"put --manifest or -o before {arguments.input}")
    if arguments.out and arguments.output:
        raise ValueError(f"there is one output, so {arguments.output} is one too many")
    return arguments.input or "-", arguments.out or arguments.output or "-"


def _bonus(text: str) -> tuple[str, float]:
    mark, _, value = text.partition("=")
    try:
        return mark, float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected MARK=NUMBER, not {text!r}") from None
