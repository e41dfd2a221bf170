"""The `label` step: rows, label map and class list in NeMo's formats, and the rows' styles.

A row is the words, their tags, and spans such as "DATE 6 9;CARDINAL 15 16", between tabs. The same
line of the styles file has, for each word, its letters as they are written ("_" if there are
none) and the mark after it.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from verbeam.files import StrPath, writing_text
from verbeam.formatting.model_folder import MARKS
from verbeam.training.tagger.alignments import Alignment, is_rewritten
from verbeam.training.tagger.fragments import DELETE, SELF
from verbeam.training.tagger.google_format import CLASSES, Token, read_sentences
from verbeam.training.tagger.written_text import mark_of

ROWS, STYLES = "rows.tsv", "styles.txt"
LABEL_MAP, CLASS_LIST = "label_map.txt", "semiotic_classes.txt"
NO_LETTERS = "_"

_LETTERS = re.compile(r"[^\W\d_]+")


class Labelled(NamedTuple):
    kept: int
    dropped: int


def label_name(tag: str) -> str:
    """A row's tag as a label map spells it."""
    return "KEEP" if tag == SELF else "DELETE" if tag == DELETE else f"DELETE|{tag}"


def label(
    corpora: Sequence[StrPath],
    alignments: Iterable[Alignment],
    fragments: Sequence[str],
    folder: Path,
) -> Labelled:
    """Write every sentence whose spans all have tags among these fragments."""
    tags = list(dict.fromkeys([SELF, DELETE, *fragments]))
    known, alignments = set(tags), list(alignments)
    usable = {
        (a.kind, a.spoken, a.written): a.tags
        for a in alignments
        if a.tags and known.issuperset(a.tags)
    }
    kinds = dict.fromkeys([*CLASSES, *(alignment.kind for alignment in alignments)])
    rewrite_plain = any(alignment.kind == CLASSES[0] for alignment in alignments)
    kept = dropped = 0
    folder.mkdir(parents=True, exist_ok=True)
    with writing_text(folder / ROWS) as rows, writing_text(folder / STYLES) as styles:
        for sentence in read_sentences(corpora):
            if lines := _lines(sentence, usable, rewrite_plain):
                rows.write(lines[0])
                styles.write(lines[1])
                kept += 1
            else:
                dropped += 1
        if not kept:
            raise ValueError("no sentence could be labelled with these alignments and fragments")
    for name, labels in (LABEL_MAP, map(label_name, tags)), (CLASS_LIST, kinds):
        with writing_text(folder / name) as file:
            file.writelines(f"{line}\n" for line in labels)
    return Labelled(kept, dropped)


def _lines(
    sentence: list[Token], usable: dict[tuple[str, str, str], list[str]], rewrite_plain: bool
) -> tuple[str, str] | None:
    words: list[str] = []
    tags: list[str] = []
    spans: list[str] = []
    styles: list[str] = []
    marks: list[int] = []
    for token in sentence:
        said = token.spoken.split()
        if not said or not any(symbol.isalnum() for symbol in token.spoken):
            if marks:
                marks[-1] = max(marks[-1], mark_of(token.written))
            continue
        if is_rewritten(token, rewrite_plain):
            own = usable.get((token.kind, token.spoken, token.written.lower()))
            if own is None:
                return None
            spans.append(f"{token.kind} {len(words)} {len(words) + len(said)}")
            styles += _written_letters(token.written, said, own)
        else:
            own = [SELF] * len(said)
            as_said = token.spoken.title() if token.written[0].isupper() else token.spoken
            styles += [
                word.rstrip(",.?") or NO_LETTERS
                for word in (as_said if token.changes else token.written).split()
            ]
        words += said
        tags += own
        marks += [0] * len(said)
    if not words:
        return None
    styled = " ".join(style + MARKS[mark] for style, mark in zip(styles, marks, strict=True))
    return f"{' '.join(words)}\t{' '.join(tags)}\t{';'.join(spans)}\n", styled + "\n"


def _written_letters(written: str, words: list[str], tags: list[str]) -> list[str]:
    """Each word's letters in the case that they have in the written form."""
    lower, start, found = written.lower(), 0, []
    for word, tag in zip(words, tags, strict=True):
        letters = "" if tag == DELETE else word if tag == SELF else "".join(_LETTERS.findall(tag))
        at = lower.find(letters, 0 if tag.endswith("<<") else start) if letters else -1
        found.append(
            written[at : at + len(letters)].rstrip(",.?") or NO_LETTERS if at >= 0 else NO_LETTERS
        )
        start = max(start, at + len(letters))
    return found
