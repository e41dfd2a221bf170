"""`verbeam lm build`, `mix` and `compile`."""

import argparse
import itertools
import sys
from collections.abc import Iterable
from pathlib import Path

from verbeam.cli.token_options import add_token_set_arguments
from verbeam.decoding.language_model import LanguageModel
from verbeam.files import read_lines, refuse_overwriting

_OUTPUT_HELP = "ARPA if it is - or ends in .arpa, .arpa.gz or .arpa.xz; else a compiled file"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    summary = "estimate a Kneser-Ney model from text"
    build = actions.add_parser("build", help=summary, description=summary)
    build.set_defaults(act=_build)
    build.add_argument("texts", nargs="+", metavar="TEXT", help="a sentence a line; - is stdin")
    build.add_argument("-o", "--output", required=True, help=_OUTPUT_HELP)
    build.add_argument("--order", type=int, default=4, metavar="N", help="default: %(default)s")
    build.add_argument(
        "--prune",
        type=int,
        nargs="+",
        default=(),
        metavar="COUNT",
        help="drop n-grams seen this often or less, from the unigrams up, such as 0 0 1",
    )
    build.add_argument("--vocabulary", metavar="FILE", help="keep only the words in this file")
    build.add_argument(
        "--vocabulary-size", type=int, metavar="N", help="keep only the N commonest words"
    )
    _add_text_arguments(build)

    summary = "interpolate models into one"
    mix = actions.add_parser("mix", help=summary, description=summary)
    mix.set_defaults(act=_mix)
    mix.add_argument("models", nargs="+", metavar="MODEL", help="a model in any format, or en")
    mix.add_argument("-o", "--output", required=True, help=_OUTPUT_HELP)
    weighing = mix.add_mutually_exclusive_group()
    weighing.add_argument(
        "--weights", type=float, nargs="+", metavar="X", help="one for each model (default: equal)"
    )
    weighing.add_argument(
        "--fit",
        nargs="+",
        dest="texts",
        default=[],
        metavar="TEXT",
        help="choose the weights that suit this text, which no model should have been built from",
    )
    _add_text_arguments(mix)

    summary = "write a model as a file that opens at once"
    compile_ = actions.add_parser("compile", help=summary, description=summary)
    compile_.set_defaults(act=_compile)
    compile_.add_argument("model", metavar="MODEL", help="an ARPA file, a KenLM binary, or en")
    compile_.add_argument("-o", "--output", required=True, help="the compiled file, such as lm.vlm")


def _add_text_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags that `_sentences` reads."""
    parser.add_argument(
        "--no-ids",
        action="store_true",
        help="lines start with words, even if they look like ids",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--spoken",
        action="store_true",
        help="read written English aloud, and drop its punctuation and capitals",
    )
    form.add_argument(
        "--punctuated",
        action="store_true",
        help="for `verbeam format`: keep capitals, and make the marks , . ? : ; words",
    )
    form.add_argument(
        "--as-is",
        action="store_true",
        help="keep punctuated words as they are, for an acoustic model that writes marks",
    )
    tokens = parser.add_argument_group("token LM", "Model an acoustic model's tokens, not words.")
    add_token_set_arguments(tokens)
    tokens.add_argument(
        "--nemo-encoding", action="store_true", help="write token i as the character i + 100"
    )


def run(arguments: argparse.Namespace) -> None:
    arguments.act(arguments)


def _build(arguments: argparse.Namespace) -> None:
    from verbeam.training.ngram import build_lm

    refuse_overwriting([*arguments.texts, arguments.vocabulary, arguments.tokens], arguments.output)
    limits = arguments.vocabulary, arguments.vocabulary_size
    if arguments.tokens is not None and limits != (None, None):
        raise ValueError("a token LM's vocabulary is its tokens; it cannot be limited")
    vocabulary = None
    if arguments.vocabulary:
        vocabulary = [word for line in read_lines(arguments.vocabulary) for word in line.split()]
    counts = build_lm(
        _sentences(arguments),
        arguments.output,
        arguments.order,
        prune=arguments.prune,
        vocabulary=vocabulary,
        vocabulary_size=arguments.vocabulary_size,
        progress=True,
    )
    _report(arguments.output, counts)


def _mix(arguments: argparse.Namespace) -> None:
    from verbeam.training.mixing import mix_lms

    refuse_overwriting([*arguments.texts, arguments.tokens], arguments.output)
    mixed = mix_lms(
        arguments.models,
        arguments.output,
        arguments.weights,
        fit=_sentences(arguments) if arguments.texts else None,
        progress=True,
    )
    print("weights:", *(f"{weight:.3g}" for weight in mixed.weights), file=sys.stderr)
    _report(arguments.output, mixed.counts)


def _sentences(arguments: argparse.Namespace) -> Iterable[str]:
    from verbeam.decoding.splitting import Speller
    from verbeam.normalization.layouts import plain_lines
    from verbeam.training.spoken_text import spoken_sentences, unless_written
    from verbeam.training.tokenizing import token_sentences

    # A slip in the last name should not wait for the first files to be read.
    for path in arguments.texts:
        if path != "-":
            Path(path).stat()
    advice = "give the sentences alone, one on each line"
    files = (
        read_lines(path) if arguments.no_ids else plain_lines(path, advice)
        for path in arguments.texts
    )
    sentences: Iterable[str] = itertools.chain.from_iterable(files)
    if arguments.spoken:
        sentences = spoken_sentences(sentences)
    if arguments.punctuated:
        from verbeam.training.punctuated_text import punctuated_sentences

        if arguments.tokens is not None:
            raise ValueError("--punctuated models words, so it cannot go with --tokens")
        sentences = punctuated_sentences(sentences)
    if arguments.tokens is None:
        if arguments.nemo_encoding or (arguments.blank, arguments.separator) != (None, None):
            raise ValueError("--nemo-encoding, --blank and --separator need --tokens")
        form_chosen = arguments.spoken or arguments.punctuated or arguments.as_is
        return sentences if form_chosen else unless_written(sentences)
    speller = Speller(arguments.tokens, arguments.blank, arguments.separator)
    return token_sentences(sentences, speller, arguments.nemo_encoding)


def _compile(arguments: argparse.Namespace) -> None:
    refuse_overwriting([arguments.model], arguments.output)
    model = LanguageModel(arguments.model)
    model.save(arguments.output)
    _report(arguments.output, model.counts)


def _report(output: str, counts: list[int]) -> None:
    sizes = ", ".join(f"{count:,} {n}-grams" for n, count in enumerate(counts, 1))
    print(f"{output}: {sizes}", file=sys.stderr)
