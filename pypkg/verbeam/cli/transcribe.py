"""`verbeam transcribe`: audio to text."""

import argparse

from verbeam.cli.audio_options import MANIFEST_FORMS, add_audio_arguments, audio_options
from verbeam.cli.decoder_options import add_search_arguments
from verbeam.cli.job_options import add_job_arguments, require_input, run_as_job
from verbeam.cli.output_options import chosen_output
from verbeam.cli.transcript_options import add_output_arguments, checked_request
from verbeam.jobs.recordings import plan_recordings
from verbeam.jobs.transcribing import TranscribeTask, default_tagger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_audio_arguments(parser)
    add_output_arguments(parser, written_default="with English models", tagger_default="en-large")
    add_job_arguments(parser, MANIFEST_FORMS)
    add_search_arguments(parser, default_lm="en with English CTC models, otherwise none")


def run(arguments: argparse.Namespace) -> int:
    request = checked_request(arguments, arguments.channel)
    require_input(arguments.audio, arguments.manifest)
    plan = plan_recordings(arguments.audio, arguments.manifest)
    output = chosen_output(
        arguments, arguments.output, request.output.name, arguments.audio, len(plan)
    )
    task = TranscribeTask(
        request, audio_options(arguments), default_tagger(request, arguments.model)
    )
    return run_as_job(arguments, task, plan, output)
