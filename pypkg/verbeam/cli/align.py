"""`verbeam align`: a time for each word of a script."""

import argparse
import dataclasses

from verbeam.audio.recording import AUDIO_SUFFIXES
from verbeam.cli.audio_options import add_model_arguments, audio_options
from verbeam.cli.decoder_options import add_token_arguments, decoder_keywords
from verbeam.cli.job_options import add_job_arguments, check_job_flags, run_as_job
from verbeam.cli.output_options import (
    add_output_argument,
    add_subtitle_arguments,
    chosen_output,
    named_format,
    transcript_format,
)
from verbeam.cli.transcript_options import refuse_input_name
from verbeam.decoding.emission_files import EMISSION_SUFFIXES
from verbeam.files import plain_suffix, refuse_overwriting
from verbeam.formatting.subtitles import LINE_LENGTH
from verbeam.jobs.aligning import TEXT_PATH_FIELD, Alignments, AlignTask
from verbeam.jobs.transcript_formats import TIMED
from verbeam.manuscripts import OTHER_FORMATS

FORMATS = ("json", "jsonl", *TIMED)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "audio", nargs="?", metavar="AUDIO", help="a recording, stored emissions, or a folder"
    )
    parser.add_argument(
        "text",
        nargs="?",
        metavar="TEXT",
        help="a file of plain text, SRT or WebVTT; for several recordings, Kaldi text",
    )
    add_output_argument(parser)
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="default: as the output's suffix says, otherwise that of the subtitles, or json",
    )
    parser.add_argument("--threads", type=int, metavar="N", help="default: all cores")
    add_subtitle_arguments(parser)
    add_model_arguments(parser)
    add_token_arguments(parser)
    add_job_arguments(
        parser,
        f"in place of AUDIO, JSON lines with audio_filepath or emissions_filepath, and text or "
        f"{TEXT_PATH_FIELD}; or an scp file for TEXT",
    )


def run(arguments: argparse.Namespace) -> int:
    audio, text = arguments.audio, arguments.text
    if arguments.manifest and not text:
        audio, text = None, audio
    elif arguments.manifest or not text:
        raise ValueError("name AUDIO and TEXT, or a --manifest in place of AUDIO")
    if audio == text == "-":
        raise ValueError("AUDIO and TEXT cannot both be standard input")
    if plain_suffix(text or "") in (*AUDIO_SUFFIXES, *EMISSION_SUFFIXES):
        raise ValueError(f"{text} is a recording, not a script: name AUDIO first, and then TEXT")
    refuse_input_name(arguments.output)
    refuse_overwriting([text], arguments.output)
    check_job_flags(arguments, arguments.output)
    found = Alignments(audio, arguments.manifest, text)
    name = named_format(arguments.format, arguments.output, FORMATS)
    if not name and (suffix := plain_suffix(arguments.output)) in OTHER_FORMATS:
        raise ValueError(f"cannot write {suffix}; the formats are {', '.join(FORMATS)}")
    name = name or found.subtitle_format
    chosen = transcript_format(arguments, name or "json", channel=arguments.channel)
    if found.subtitle_format and chosen.cue_limits.line_length != LINE_LENGTH:
        raise ValueError("--line-length is for a script of plain text; subtitles keep their lines")
    keywords = decoder_keywords(arguments)
    if keywords and not found.stored:
        raise ValueError(f"--{next(iter(keywords)).replace('_', '-')} is for stored emissions")
    model = audio_options(arguments, needs_ctc="alignment") if found.stored is False else None
    task = AlignTask(chosen, model, found.header, keywords, arguments.channel)
    files = [audio] if audio else []
    output = chosen_output(arguments, arguments.output, chosen.name, files, len(found.plan))
    output = dataclasses.replace(output, inputs=(*output.inputs, *found.script_paths))
    return run_as_job(arguments, task, found.plan, output)
