"""`verbeam tagger`: the steps from corpora to a trained and measured tagger."""

import argparse
import json
import math
import sys
from pathlib import Path

from verbeam.extras import require
from verbeam.files import check_writable, read_lines, refuse_overwriting, writing_results
from verbeam.formatting.model_folder import read_model, write_model
from verbeam.normalization.readings import has_readings
from verbeam.training.tagger import alignments
from verbeam.training.tagger.google_format import write_sentences
from verbeam.training.tagger.labelling import CLASS_LIST, LABEL_MAP, ROWS, STYLES, label
from verbeam.training.tagger.pairs import Sampling, given_pairs, sample_pairs
from verbeam.training.tagger.preparation import Preparation, prepare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True, metavar="STEP")

    def step(name: str, summary: str, output: str | None) -> argparse.ArgumentParser:
        command = steps.add_parser(name, help=summary, description=summary)
        if output:
            command.add_argument("-o", "--output", required=True, metavar=output)
        return command

    pairs = step("pairs", "read written English aloud, to make a normalization corpus", "FILE")
    pairs.add_argument("text", nargs="+", help="text, a Google file (.tsv) or JSON lines (.jsonl)")
    pairs.add_argument(
        "--given", action="store_true", help="keep the files' own spoken side: {spoken|written}"
    )
    _add_sampling(pairs)
    pairs.add_argument("--seed", type=_count, default=0)

    align = step("align", "give each spoken word of each distinct pair its fragment", "FILE")
    align.add_argument("corpus", nargs="+", help="in Google's text normalization format")
    _add_aligning(align)

    vocab = step("vocab", "choose the commonest fragments of each class", "FILE")
    vocab.add_argument("alignments", help="the output of `align`")
    _add_choosing(vocab)

    label = step("label", "write rows, label map and class list in NeMo's formats", "FOLDER")
    label.add_argument("corpus", nargs="+", help="in Google's text normalization format")
    label.add_argument("--alignments", required=True, metavar="FILE", help="the output of `align`")
    label.add_argument("--vocab", required=True, metavar="FILE", help="the output of `vocab`")

    teach = step("teach", "note a large tagger's marks and capitals for a text", "FILE")
    teach.add_argument("text", help="punctuated text, a paragraph a line")
    teach.add_argument("--teacher", default="en-large", metavar="FOLDER", help="default: en-large")
    teach.add_argument("--device", help="cpu or cuda")

    train = step("train", "train a tagger, or resume from the output's checkpoint", "FOLDER")
    _add_sources(train, "--rows", "FOLDER", "outputs of `label`")
    _add_sources(train, "--text", "FILE", "punctuated text, a paragraph a line")
    _add_sources(train, "--lessons", "FILE", "outputs of `teach`")
    _add_training(train)

    evaluate = step("evaluate", "measure a tagger", None)
    evaluate.add_argument("corpus", nargs="*", help="in Google's text normalization format")
    evaluate.add_argument("--text", nargs="+", default=[], metavar="FILE", help="punctuated text")
    evaluate.add_argument("--model", default="en", metavar="FOLDER", help="default: the embedded")
    evaluate.add_argument("--device", help="cpu or cuda")
    evaluate.add_argument("--json", action="store_true", help="print the figures as JSON")

    nemo = step("import-nemo", "convert a Thutmose .nemo file", "FOLDER")
    nemo.add_argument("archive")
    nemo.add_argument("--language", help="default: the archive's own")

    everything = step("all", "run pairs, align, vocab, label, train and evaluate", "FOLDER")
    everything.add_argument("corpus", nargs="*", help="in Google's text normalization format")
    _add_sources(everything, "--text", "FILE", "punctuated text; English also yields pairs")
    for add in _add_sampling, _add_aligning, _add_choosing, _add_training:
        add(everything)


def _add_sources(parser: argparse.ArgumentParser, flag: str, kind: str, summary: str) -> None:
    parser.add_argument(
        flag,
        nargs="+",
        action="extend",
        default=[],
        type=_source,
        metavar=f"{kind}[:REPEATS]",
        help=f"{summary}; each pass reads one REPEATS times (1)",
    )


def _add_sampling(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--style", choices=["conversational", "encyclopaedic"], default="conversational")
    add("--copies", type=_amount, default=3, help="readings of each sentence with a value (3)")
    add("--plain", type=_share, default=0.02, help="share of other sentences to keep (0.02)")
    add("--invented", type=_count, default=20_000, help="sentences with invented values (20000)")


def _add_aligning(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rewrite-plain", action="store_true", help='also learn PLAIN pairs: "doctor" to "dr"'
    )


def _add_choosing(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--per-class", type=_size, default=250, help="most fragments for a class (250)")
    add("--min-count", type=_count, default=3, help="fewest uses of a fragment (3)")


def _add_training(parser: argparse.ArgumentParser) -> None:
    add, start = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    start("--encoder", default="compact", help="compact, or a Hugging Face name or folder")
    start("--init", metavar="FOLDER", help='go on from this tagger, or from the embedded "en"')
    add(
        "--adapter",
        type=_size,
        default=0,
        metavar="RANK",
        help="train only an adapter on --encoder",
    )
    add("--embeddings-from", metavar="NAME", help="an encoder whose word vectors to build on")
    add(
        "--cased-tokenizers",
        nargs="+",
        default=[],
        metavar="NAME",
        help="tokenizers whose vocabularies show which words are names",
    )
    add("--no-numbers", action="store_true", help="train and keep only marks and case")
    add("--language", help="default: en, or that of --init")
    add("--words", type=_size, default=5_000_000, help="how many to train on (5000000)")
    add("--decay", type=_share, default=0.5, help="last share of the run with a falling rate (0.5)")
    add(
        "--rate",
        type=_amount,
        default=0,
        help="default: 4e-3 if compact, 6e-4 for an adapter, else 5e-5",
    )
    add("--step-words", type=_size, default=4096, help="words for each update (4096)")
    add("--seed", type=_count, default=0)
    add("--device", help="default: cuda if there is one, else cpu")
    add("--checkpoint-minutes", type=_amount, default=5, help="time between checkpoints (5)")
    add("--minutes", type=_amount, default=math.inf, help="stop after so long; run again to resume")


def _number(text: str, least: float, most: float, whole: bool = False) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not least <= value <= most or (whole and not value.is_integer()):
        kind = "whole number" if whole else "number"
        raise argparse.ArgumentTypeError(f"{text!r} is not a {kind} from {least:,} to {most:,}")
    return value


def _share(text: str) -> float:
    return _number(text, 0, 1)


def _amount(text: str) -> float:
    return _number(text, 0, 100_000)


def _count(text: str) -> int:
    return int(_number(text, 0, 10**9, whole=True))


def _size(text: str) -> int:
    return int(_number(text, 1, 10**13, whole=True))


def _source(text: str) -> tuple[str, float]:
    path, _, repeats = text.rpartition(":")
    if path and not Path(text).exists() and repeats.replace(".", "", 1).isdecimal():
        return path, _number(repeats, 0.001, 1000)
    return text, 1


def run(arguments: argparse.Namespace) -> None:
    steps = {
        "pairs": _pairs,
        "align": _align,
        "vocab": _vocab,
        "label": _label,
        "teach": _teach,
        "train": _train,
        "evaluate": _evaluate,
        "import-nemo": _import_nemo,
        "all": _all,
    }
    steps[arguments.step](arguments)


def _report(text: str) -> None:
    """On standard error, since a step's output may be "-"."""
    print(text, file=sys.stderr)


def _check_output(inputs: list[str], output: str) -> None:
    """Before the work, so that none of it is lost."""
    refuse_overwriting(inputs, output)
    check_writable(output)


def _sampling(arguments: argparse.Namespace) -> Sampling:
    conversational = arguments.style == "conversational"
    return Sampling(
        conversational, arguments.copies, arguments.plain, arguments.invented, arguments.seed
    )


def _pairs(arguments: argparse.Namespace) -> None:
    _check_output(arguments.text, arguments.output)
    pairs = given_pairs if arguments.given else sample_pairs
    total = write_sentences(pairs(arguments.text, _sampling(arguments)), arguments.output)
    _report(f"{total:,} sentences")


def _align(arguments: argparse.Namespace) -> None:
    _check_output(arguments.corpus, arguments.output)
    aligned = alignments.align(arguments.corpus, arguments.rewrite_plain)
    alignments.write_alignments(aligned, arguments.output)
    _report(alignments.coverage(aligned))


def _vocab(arguments: argparse.Namespace) -> None:
    _check_output([arguments.alignments], arguments.output)
    aligned = list(alignments.read_alignments(arguments.alignments))
    fragments = alignments.commonest_fragments(aligned, arguments.per_class, arguments.min_count)
    with writing_results(arguments.output) as file:
        file.writelines(f"{fragment}\n" for fragment in fragments)
    _report(f"{alignments.coverage(aligned, fragments)}\n{len(fragments):,} fragments")


def _label(arguments: argparse.Namespace) -> None:
    for name in ROWS, STYLES, LABEL_MAP, CLASS_LIST:
        inputs = [*arguments.corpus, arguments.alignments, arguments.vocab]
        refuse_overwriting(inputs, Path(arguments.output, name))
    fragments = [line.split()[0] for line in read_lines(arguments.vocab) if line.strip()]
    aligned = alignments.read_alignments(arguments.alignments)
    kept, dropped = label(arguments.corpus, aligned, fragments, Path(arguments.output))
    _report(f"{kept:,} rows; {dropped:,} sentences left out for want of a tag")


def _teach(arguments: argparse.Namespace) -> None:
    _check_output([arguments.text], arguments.output)
    require("torch", "train")
    from verbeam.training.tagger.lessons import teach

    words = teach(arguments.text, arguments.teacher, arguments.output, arguments.device)
    _report(f"{words:,} words")


def _train(arguments: argparse.Namespace) -> bool:
    if not (arguments.rows or arguments.text or arguments.lessons):
        raise ValueError("there is nothing to train on: give --rows, --text or --lessons")
    require("torch", "train")
    from verbeam.training.tagger.train import Start, train
    from verbeam.training.tagger.trainer import Schedule

    start = Start(
        arguments.encoder,
        arguments.init,
        arguments.embeddings_from,
        arguments.cased_tokenizers,
        arguments.language,
        arguments.adapter,
        not arguments.no_numbers,
    )
    schedule = Schedule(
        arguments.words,
        arguments.decay,
        arguments.rate,
        arguments.step_words,
        arguments.seed,
        arguments.checkpoint_minutes,
        arguments.minutes,
    )
    folder = Path(arguments.output)
    finished = train(
        folder, arguments.rows, arguments.text, start, schedule, arguments.device, arguments.lessons
    )
    _report(f"the model is in {folder}" + "; run this again to go on" * (not finished))
    return finished


def _evaluate(arguments: argparse.Namespace) -> None:
    from verbeam.training.tagger.evaluation import evaluate, report

    if not arguments.corpus and not arguments.text:
        raise ValueError("there is nothing to measure on: give a corpus, --text or both")
    figures = evaluate(arguments.model, arguments.corpus, arguments.text, arguments.device)
    print(json.dumps(figures) if arguments.json else report(figures))


def _import_nemo(arguments: argparse.Namespace) -> None:
    require("torch", "train")
    from verbeam.training.tagger.nemo_archive import read_nemo

    write_model(read_nemo(arguments.archive, arguments.language), arguments.output)


def _all(arguments: argparse.Namespace) -> None:
    if not arguments.corpus and not arguments.text:
        raise ValueError("there is nothing to train on: give a corpus, --text or both")
    require("torch", "train")

    language = arguments.language or (
        read_model(arguments.init).language if arguments.init else "en"
    )
    plan = Preparation(
        arguments.corpus,
        [path for path, _ in arguments.text],
        _sampling(arguments) if arguments.text and has_readings(language) else None,
        arguments.rewrite_plain,
        arguments.per_class,
        arguments.min_count,
    )
    prepared = prepare(plan, Path(arguments.output) / "data", _report)
    rows = [(str(path), 1) for path in prepared.rows]
    texts = [(str(path), n) for path, (_, n) in zip(prepared.texts, arguments.text, strict=True)]
    if _train(argparse.Namespace(**vars(arguments) | {"rows": rows, "text": texts, "lessons": []})):
        from verbeam.training.tagger.evaluation import evaluate, report

        held_out = prepared.held_out_corpora, prepared.held_out_texts
        print(report(evaluate(arguments.output, *held_out, arguments.device)))
