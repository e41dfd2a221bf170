"""`verbeam tune`: the best weights for a language model, from emissions and references."""

import argparse
import sys
from pathlib import Path

from verbeam.cli.decoder_options import add_search_arguments, add_token_arguments, decoder_keywords
from verbeam.decoding.emission_files import EMISSION_SUFFIXES, EmissionFiles
from verbeam.files import check_writable, expand_folders, refuse_overwriting
from verbeam.normalization.kaldi import read_kaldi
from verbeam.pipeline import make_decoder
from verbeam.training.tuning import LADDERS, check_ids, tune
from verbeam.training.tuning_report import as_text, plot, plot_format


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A weight that is given as a flag stays fixed."
    parser.add_argument(
        "emissions",
        nargs="+",
        help=".npz files with an array for each utterance, .npy files, or folders of them",
    )
    parser.add_argument("references", help="Kaldi text: an utterance's id and text on each line")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="save the settings, for --settings; - prints them"
    )
    parser.add_argument("--plot", metavar="FILE", help="draw the error rates: .png, .svg or .pdf")
    parser.add_argument("--boost", metavar="FILE", help="phrases to boost while tuning")
    add_token_arguments(parser)
    add_search_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    arguments.emissions = list(expand_folders(arguments.emissions, EMISSION_SUFFIXES))
    _check_outputs(arguments)
    references = read_kaldi(arguments.references)
    files = EmissionFiles(arguments.emissions)
    check_ids(files.ids, references)
    tuning = tune(
        make_decoder(decoder_keywords(arguments), files.header, arguments.threads),
        dict(files),
        references,
        fixed=[name for name in LADDERS if getattr(arguments, name) is not None],
        boost=arguments.boost,
        progress=True,
    )
    print(as_text(tuning), file=sys.stderr if arguments.output == "-" else sys.stdout)
    if arguments.output:
        tuning.save(arguments.output)
    if arguments.plot:
        plot(tuning, arguments.plot)


def _check_outputs(arguments: argparse.Namespace) -> None:
    """Before the work, so that none of it is lost. The settings file may replace itself."""
    if arguments.plot:
        plot_format(arguments.plot)
    inputs = [
        getattr(arguments, name) for name in ("references", "tokens", "lm", "lexicon", "boost")
    ]
    targets = [path for path in (arguments.output, arguments.plot) if path not in (None, "-")]
    for path in targets:
        refuse_overwriting([*arguments.emissions, *inputs], path)
        check_writable(path)
    if len({Path(path).resolve() for path in targets}) < len(targets):
        raise ValueError(f"the settings and the plot cannot both go to {targets[-1]}")
