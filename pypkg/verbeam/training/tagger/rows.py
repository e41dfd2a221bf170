"""Labelled rows as a corpus for all four heads."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count, zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from verbeam.files import StrPath, read_lines
from verbeam.formatting.model_folder import MARKS
from verbeam.training.tagger.corpus import LOWER, UNLABELLED, Corpus, case_of
from verbeam.training.tagger.fragments import DELETE, SELF
from verbeam.training.tagger.google_format import PLAIN
from verbeam.training.tagger.labelling import (
    CLASS_LIST,
    LABEL_MAP,
    ROWS,
    STYLES,
    label_name,
)
from verbeam.training.tagger.written_text import STOP, own_cases

# How often a row runs on into the next, so that values are also met in the middle of a text.
_RUN_ON = 0.3


def read_heads(folders: Sequence[StrPath], with_spans: bool) -> dict[str, list[str]]:
    """The labels of these folders together. The first of each head leaves a word alone.

    A label of the spans head is a class, with "_" before it on the first word of a span.
    """
    heads = {"tags": [label_name(SELF), label_name(DELETE)], "classes": [PLAIN]}
    for folder in folders:
        for head, name in ("tags", LABEL_MAP), ("classes", CLASS_LIST):
            lines = (line.strip() for line in read_lines(Path(folder) / name))
            heads[head] = list(dict.fromkeys([*heads[head], *filter(None, lines)]))
    if with_spans:
        heads["spans"] = [*heads["classes"], *(f"_{name}" for name in heads["classes"][1:])]
    return heads


def read_rows(folder: StrPath, heads: dict[str, list[str]]) -> Corpus:
    """Without a styles file, as from NeMo's own scripts, the rows train only tags and classes."""
    path, styles_path = Path(folder) / ROWS, Path(folder) / STYLES
    tag_ids = {name: index for index, name in enumerate(heads["tags"])}
    tag_ids |= {name.removeprefix("DELETE|"): index for name, index in tag_ids.items()}
    tag_ids |= {tag: tag_ids[label_name(tag)] for tag in (SELF, DELETE)}
    class_ids = {name: index for index, name in enumerate(heads["classes"])}
    words: dict[str, int] = defaultdict(count().__next__)
    styles: dict[str, int] = defaultdict(count().__next__)
    text, styled, tags, classes, ends = array("i"), array("i"), array("h"), array("h"), []
    openings: list[int] = []
    has_styles = styles_path.exists()
    lines = zip_longest(
        read_lines(path), read_lines(styles_path) if has_styles else [], fillvalue=""
    )
    for number, (row, style) in enumerate(lines, 1):
        if not row.strip() and not style.strip():
            continue
        try:
            own_words, own_tags, own_classes, starts = _parse(row, tag_ids, class_ids)
            if has_styles and len(style.split()) != len(own_words):
                raise ValueError(f"the same line of {STYLES} has another number of words")
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
        openings += [len(text) + start for start in starts]
        text.extend(map(words.__getitem__, own_words))
        styled.extend(map(styles.__getitem__, style.split()))
        tags.extend(own_tags)
        classes.extend(own_classes)
        ends.append(len(text))
    if not ends:
        raise ValueError(f"{path} has no rows")
    labels = {"tags": np.array(tags, np.int16), "classes": np.array(classes, np.int16)}
    if "spans" in heads:
        inside, opening = (
            np.array([_index(heads["spans"], edge + name) for name in heads["classes"]], np.int16)
            for edge in ("", "_")
        )
        labels["spans"] = inside[labels["classes"]]
        labels["spans"][openings] = opening[labels["classes"][openings]]
    apart = np.random.default_rng(0).random(len(ends)) > _RUN_ON * has_styles
    corpus = Corpus(
        str(folder),
        list(words),
        np.array(text, np.int32),
        labels,
        np.array(ends),
        apart,
        natural=False,
    )
    if has_styles:
        _add_styles(corpus, list(styles), np.array(styled))
    return corpus


def _index(labels: list[str], label: str) -> int:
    return labels.index(label) if label in labels else 0


def _parse(
    row: str, tag_ids: dict[str, int], class_ids: dict[str, int]
) -> tuple[list[str], list[int], list[int], list[int]]:
    spoken, tagged, spans = [*row.split("\t"), "", ""][:3]
    words, tags = spoken.lower().split(), tagged.split()
    if not words or len(words) != len(tags):
        raise ValueError(f"{len(words)} words have {len(tags)} tags")
    if unknown := [tag for tag in tags if tag not in tag_ids]:
        raise ValueError(f"the tag {unknown[0]!r} is not in {LABEL_MAP}")
    classes, starts = [0] * len(words), []
    for span in filter(str.strip, spans.split(";")):
        kind, start, end = [*span.split(), "", ""][:3]
        if not (start.isdecimal() and end.isdecimal() and int(start) < int(end) <= len(words)):
            raise ValueError(f"{span!r} is not a class and a span of the row's words")
        if kind not in class_ids:
            raise ValueError(f"the class {kind!r} is not in {CLASS_LIST}")
        classes[int(start) : int(end)] = [class_ids[kind]] * (int(end) - int(start))
        starts.append(int(start))
    return words, [tag_ids[tag] for tag in tags], classes, starts


def _add_styles(corpus: Corpus, styles: list[str], styled: np.ndarray) -> None:
    own_marks = [MARKS.index(style[-1]) if style[-1] in MARKS else 0 for style in styles]
    spellings = [
        style[:-1] if mark else style for style, mark in zip(styles, own_marks, strict=True)
    ]
    marks = np.array(own_marks, np.int16)[styled]
    last_words = corpus.sentence_ends - 1
    marks[last_words] = np.maximum(marks[last_words], STOP)
    # Words that became digits count as lower case, which is right when the check leaves them.
    cases = np.array([case_of(spelling) for spelling in spellings], np.int16)[styled]
    opens = np.roll(marks >= STOP, 1)
    kept = corpus.labels["tags"] == 0
    own_cases(corpus.text, cases, opens & kept)
    cases[kept & _in_titles(corpus, kept & ~opens, cases != LOWER)] = UNLABELLED
    corpus.labels |= {"marks": marks, "cases": cases}
    corpus.spellings = Counter()
    for spelling, times in zip(spellings, np.bincount(styled).tolist(), strict=True):
        corpus.spellings[spelling] += times


def _in_titles(
    corpus: Corpus, counted: NDArray[np.bool_], capital: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """The words of rows that are mostly capitalised, which would teach "Turn off the Lights"."""
    sizes = np.diff(corpus.sentence_ends, prepend=0)
    balance = np.add.reduceat(counted * np.where(capital, 1, -1), corpus.sentence_ends - sizes)
    return np.repeat(balance > 0, sizes)


def settle_kept_words(corpora: Sequence[Corpus]) -> None:
    """Decide which kept words the heads for numbers learn from.

    Text without tags is taken to keep every word, except those that the rows nearly always
    rewrite even when alone: "twenty" spelled out in a transcript is no reason to leave it so, but
    "three" is. Of the words that are never rewritten a sample is enough, which spares most of the
    largest head's work.
    """
    kept: Counter[str] = Counter()
    rewritten: Counter[str] = Counter()
    rewritten_alone: Counter[str] = Counter()
    spanned: Counter[str] = Counter()
    for corpus in corpora:
        if "tags" in corpus.labels:
            changed, in_span = corpus.labels["tags"] > 0, corpus.labels["classes"] > 0
            alone = changed & ~_beside(in_span)
            for tally, chosen in (
                (kept, ~changed),
                (rewritten, changed),
                (rewritten_alone, alone),
                (spanned, in_span),
            ):
                times = np.bincount(corpus.text[chosen], minlength=len(corpus.words))
                tally.update(dict(zip(corpus.words, times.tolist(), strict=True)))

    def shares(tally: Counter[str], corpus: Corpus) -> NDArray[np.float32]:
        by_word = [tally[word] / (tally[word] + kept[word] + 5) for word in corpus.words]
        return np.array(by_word, np.float32)[corpus.text]

    heads = [h for h in ("tags", "spans", "classes") if any(h in c.labels for c in corpora)]
    chance = np.random.default_rng(0)
    for corpus in corpora:
        size = len(corpus.text)
        labels = [corpus.labels.setdefault(head, np.zeros(size, np.int16)) for head in heads]
        share, usually = shares(rewritten, corpus), shares(rewritten_alone, corpus) > 0.8
        often = share > 0.5
        # "two" beside "million" or "percent"
        in_amount = (share > 0.1) & _beside(shares(spanned, corpus) > 0.45)
        doubtful = corpus.natural & (usually | often | in_amount)
        in_use = (share > 0.002) | _beside(often)
        spared = ~in_use & (chance.random(size, np.float32) > 0.1)
        plain = corpus.labels["classes"] == 0
        for head, own in zip(heads, labels, strict=True):
            own[plain & (doubtful if head == "spans" else doubtful | spared)] = UNLABELLED


def _beside(chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.roll(chosen, 1) | np.roll(chosen, -1)
