"""`verbeam decode`: stored emissions to text."""

import argparse

from verbeam.cli.decoder_options import add_search_arguments, add_token_arguments
from verbeam.cli.job_options import add_job_arguments, require_input, run_as_job
from verbeam.cli.output_options import chosen_output
from verbeam.cli.transcript_options import add_output_arguments, checked_request
from verbeam.jobs.decoding import PATH_FIELD, DecodeTask, plan_emissions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "emissions",
        nargs="*",
        help=".npz files with an array for each utterance, .npy files, or folders of them",
    )
    add_output_arguments(parser, written_default="no")
    add_job_arguments(parser, f"JSON lines with {PATH_FIELD}, an scp file, or a list of paths")
    add_token_arguments(parser)
    add_search_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    request = checked_request(arguments)
    require_input(arguments.emissions, arguments.manifest)
    plan, header = plan_emissions(arguments.emissions, arguments.manifest)
    output = chosen_output(
        arguments, arguments.output, request.output.name, arguments.emissions, len(plan)
    )
    return run_as_job(arguments, DecodeTask(request, header), plan, output)
