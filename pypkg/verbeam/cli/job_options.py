"""The flags of the commands that run as jobs, and running one as they say."""

import argparse
import itertools
from contextlib import closing
from importlib.util import find_spec

from verbeam.extras import require
from verbeam.files import is_stream, refuse_overwriting
from verbeam.jobs.job import LocalRunner, Runner, run_job
from verbeam.jobs.outputs import Output
from verbeam.jobs.plan import Plan
from verbeam.jobs.task import Task


def add_manifest_argument(parser: argparse._ActionsContainer, forms: str) -> None:
    parser.add_argument(
        "--manifest", action="append", default=[], metavar="FILE", help=f"{forms}; may be repeated"
    )


def add_job_arguments(parser: argparse.ArgumentParser, forms: str) -> None:
    group = parser.add_argument_group(
        "long jobs", "A job that writes to a file resumes when it is run again."
    )
    add_manifest_argument(group, forms)
    group.add_argument(
        "--ray",
        nargs="?",
        const="local",
        metavar="ADDRESS",
        help="run on Ray: local (the default), auto, or the head's HOST:PORT",
    )
    group.add_argument(
        "--workers", type=int, metavar="N", help="with --ray (default: all that the cluster holds)"
    )


def require_input(files: list[str], manifests: list[str]) -> None:
    if not files and not manifests:
        raise ValueError("there is nothing to do: name some files, or a --manifest")


def check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise ValueError(f"{name} must be 1 or more, not {count}")


def check_job_flags(arguments: argparse.Namespace, output: str) -> None:
    """Before the items are listed, which may take a while."""
    refuse_overwriting(arguments.manifest, output)
    check_counts(workers=arguments.workers, threads=arguments.threads)
    if arguments.ray is None:
        if arguments.workers is not None:
            raise ValueError("--workers needs --ray; on one machine, see --threads")
        return
    from verbeam.jobs.ray_cluster import check_address

    check_address(arguments.ray)
    # It must not be imported before the cluster is set up.
    if find_spec("ray") is None:
        require("ray", "ray")


def run_as_job(arguments: argparse.Namespace, task: Task, plan: Plan, output: Output) -> int:
    """Gives the exit status."""
    with closing(plan):
        runner: Runner = LocalRunner(arguments.threads)
        if arguments.ray is not None:
            from verbeam.jobs.ray_runner import RayRunner

            for path in filter(is_stream, itertools.chain(task.files(), plan.paths())):
                raise ValueError(f"Ray's workers cannot read {path}, which is not a file")
            runner = RayRunner(arguments.ray, arguments.workers, arguments.threads)
        return 1 if run_job(task, plan, output, runner, f"verbeam {arguments.command}") else 0
