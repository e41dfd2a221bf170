"""`verbeam lexicon`."""

import argparse

from verbeam.cli.token_options import add_token_set_arguments
from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.splitting import Speller
from verbeam.decoding.token_lm import token_lm_words
from verbeam.files import read_lines, refuse_overwriting, writing_results
from verbeam.training.tokenizing import lexicon_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--lm", metavar="FILE", help="spell the words of this model, or of en")
    source.add_argument("--words", metavar="FILE", help="spell the words of this text or list")
    parser.add_argument("-o", "--output", default="-", help="default: standard output")
    add_token_set_arguments(parser, required=True)


def run(arguments: argparse.Namespace) -> None:
    refuse_overwriting([arguments.tokens, arguments.lm, arguments.words], arguments.output)
    speller = Speller(arguments.tokens, arguments.blank, arguments.separator)
    if arguments.lm is None:
        words = (word for line in read_lines(arguments.words) for word in line.split())
        lines = list(lexicon_lines(words, speller))
    else:
        lm = LanguageModel(arguments.lm)
        if token_lm_words(speller.token_set, lm) is not None:
            raise ValueError(f"{arguments.lm} is a token language model, which needs no lexicon")
        lines = list(lexicon_lines(sorted(lm.words()), speller))
    with writing_results(arguments.output) as file:
        file.writelines(f"{line}\n" for line in lines)
