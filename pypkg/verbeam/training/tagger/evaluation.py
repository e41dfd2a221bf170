"""The `evaluate` step: a formatter's output against corpora and punctuated text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from verbeam.files import StrPath, read_lines
from verbeam.formatting.formatter import Columns, Formatter
from verbeam.formatting.model_folder import MARKS, read_model
from verbeam.formatting.rendering import render
from verbeam.training.tagger.google_format import PLAIN, Token, read_sentences
from verbeam.training.tagger.written_text import cleaned, mark_of, split_token

Figures = dict[str, Any]


def evaluate(
    model: StrPath, corpora: Sequence[StrPath], texts: Sequence[StrPath], device: str | None = None
) -> Figures:
    """Percentages, and counts under "spans", "sentences" and "words"."""
    tagger = read_model(model)
    figures: Figures = {}
    if corpora:
        formatter = Formatter(tagger, punctuation=False, casing=False, device=device)
        said = ([t for t in s if any(map(str.isalnum, t.spoken))] for s in read_sentences(corpora))
        sentences = [sentence for sentence in said if sentence]
        spoken = [" ".join(token.spoken for token in sentence) for sentence in sentences]
        figures |= score_spans(sentences, formatter.explain(spoken))
    if texts:
        if "marks" not in tagger.heads:
            raise ValueError(f"{model} has no punctuation head to measure")
        paragraphs = [
            words for path in texts for line in read_lines(path) if (words := _marked(line))
        ]
        bare = [" ".join(word.lower() for word, _ in paragraph) for paragraph in paragraphs]
        outputs = Formatter(tagger, itn=False, device=device).format_batch(bare)
        figures |= score_styles(paragraphs, outputs)
    return figures


def _marked(line: str) -> list[tuple[str, str]]:
    """Each word as it is written, with the mark after it."""
    words: list[str] = []
    marks: list[int] = []
    for token in cleaned(line).split():
        _, word, after = split_token(token)
        if word:
            words.append(word)
            marks.append(mark_of(after))
        elif marks:
            marks[-1] = max(marks[-1], mark_of(after))
    return [(word, MARKS[mark]) for word, mark in zip(words, marks, strict=True)]


def _squeezed(text: str) -> str:
    """Case does not count, nor do spaces, unless they part two digits."""
    return re.sub(r"(?<=\D) | (?=\D)", "", text.lower())


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def score_spans(sentences: Sequence[list[Token]], results: Sequence[Columns]) -> Figures:
    """A span is right in any form that the corpus gives its words, but a number needs digits."""
    forms: dict[str, set[str]] = defaultdict(set)
    for sentence in sentences:
        for token in sentence:
            forms[token.spoken].add(_squeezed(token.written))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    right_sentences = wrong_digits = 0
    for sentence, result in zip(sentences, results, strict=True):
        start, all_right, digits_right = 0, True, True
        for token in sentence:
            own = slice(start, start := start + len(token.spoken.split()))
            output = _squeezed(render(result.words[own], result.tags[own], result.classes[own]))
            accepted, in_words = forms[token.spoken], _squeezed(token.spoken)
            must_convert = token.changes and _digits(token.written)
            right = not must_convert if output == in_words else output in accepted
            all_right &= right
            digits_right &= _digits(output) in {"", *map(_digits, accepted)}
            kind = token.kind if token.changes else PLAIN
            for tally in counts[kind], counts["all"]:
                tally.update(spans=1, right=right, classed=set(result.classes[own]) == {kind})
                if own.stop - own.start > 1:
                    tally.update(long_spans=1, long_right=right)
        right_sentences += all_right
        wrong_digits += not digits_right
    return {
        "sentences": len(sentences),
        "sentence_accuracy": _percent(right_sentences, len(sentences)),
        "wrong_digits": _percent(wrong_digits, len(sentences)),
        "classes": {
            kind: {
                "spans": tally["spans"],
                "accuracy": _percent(tally["right"], tally["spans"]),
                "multi_word_spans": tally["long_spans"],
                "multi_word_accuracy": _percent(tally["long_right"], tally["long_spans"]),
                "class_accuracy": _percent(tally["classed"], tally["spans"]),
            }
            for kind, tally in sorted(counts.items())
        },
    }


def _f1(pairs: Iterable[tuple[str, str]]) -> float | None:
    """Over the references and outputs that are not empty."""
    tally = Counter(pairs)
    claimed = sum(times * (bool(want) + bool(got)) for (want, got), times in tally.items())
    return _percent(
        2 * sum(times for (want, got), times in tally.items() if want == got != ""), claimed
    )


def score_styles(paragraphs: Sequence[list[tuple[str, str]]], outputs: Sequence[str]) -> Figures:
    """Paragraphs are written words with the mark after each."""
    marks, cases = [], []
    for paragraph, output in zip(paragraphs, outputs, strict=True):
        for (word, mark), token in zip(paragraph, output.split(), strict=True):
            _, got, after = split_token(token)
            marks.append((mark, after[-1:]))
            cases.append((word * (word != word.lower()), got * (got != got.lower())))
    return {
        "words": len(marks),
        "punctuation_f1": _f1(marks),
        "marks": {m: _f1((a * (a == m), b * (b == m)) for a, b in marks) for m in MARKS[1:]},
        "case_f1": _f1(cases),
    }


def report(figures: Figures) -> str:
    def cell(value: float | None) -> str:
        return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.2f}"

    lines = []
    if "classes" in figures:
        table = [["", "spans", "right %", "multi-word", "right %", "class %"]]
        table += [[kind, *map(cell, row.values())] for kind, row in figures["classes"].items()]
        lines += [f"{name:<12}" + "".join(f"{c:>12}" for c in cells) for name, *cells in table]
        lines.append(
            f"{figures['sentences']:,} sentences: {cell(figures['sentence_accuracy'])}% right, "
            f"{cell(figures['wrong_digits'])}% with wrong digits"
        )
    if "marks" in figures:
        each = ", ".join(f"'{mark}' {cell(value)}" for mark, value in figures["marks"].items())
        lines.append(
            f"{figures['words']:,} words: punctuation F1 {cell(figures['punctuation_f1'])} "
            f"({each}), case F1 {cell(figures['case_f1'])}"
        )
    return "\n".join(lines)
