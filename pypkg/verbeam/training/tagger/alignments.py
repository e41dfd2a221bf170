"""The `align` and `vocab` steps: tags for each distinct pair, and the commonest of those tags."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tqdm import tqdm

from verbeam.files import StrPath, read_lines, writing_text
from verbeam.formatting.rendering import render
from verbeam.training.tagger.aligner import Aligner
from verbeam.training.tagger.fragments import DELETE, SELF
from verbeam.training.tagger.google_format import PLAIN, Token, read_sentences

# The aligner learns from this many of a class's commonest pairs, and as many of its others.
_SAMPLE_A_CLASS = 1000
_CHUNK = 10_000


class Alignment(NamedTuple):
    kind: str
    times: int
    spoken: str
    # In lower case.
    written: str
    # One for each spoken word, or none if the pair could not be aligned.
    tags: list[str]


def is_rewritten(token: Token, rewrite_plain: bool) -> bool:
    """PLAIN pairs are mostly spellings ("centre", "dr"), which a transcript should not gain."""
    return token.changes and (rewrite_plain or token.kind != PLAIN)


def align(corpora: Sequence[StrPath], rewrite_plain: bool = False) -> list[Alignment]:
    counts = Counter(
        (token.kind, token.spoken, token.written.lower())
        for sentence in read_sentences(corpora)
        for token in sentence
        if is_rewritten(token, rewrite_plain)
    )
    if not counts:
        raise ValueError(f"no token of {', '.join(map(str, corpora))} differs from its spoken form")
    by_class = defaultdict(list)
    for pair, _ in counts.most_common():
        by_class[pair[0]].append(pair)
    chance, sample = random.Random(0), []
    for pairs in by_class.values():
        commonest, rest = pairs[:_SAMPLE_A_CLASS], pairs[_SAMPLE_A_CLASS:]
        sample += commonest + chance.sample(rest, min(len(rest), _SAMPLE_A_CLASS))
    weights = [counts[pair] ** 0.5 for pair in sample]
    aligner = Aligner([(spoken.split(), written) for _, spoken, written in sample], weights)

    # Pairs of one shape are aligned together, so each chunk should have few shapes.
    ranked = sorted(counts, key=lambda pair: (pair[1].count(" "), len(pair[2])))
    found = []
    for at in tqdm(range(0, len(ranked), _CHUNK), desc="aligning", disable=None):
        chunk = ranked[at : at + _CHUNK]
        aligned = aligner.align([(spoken.split(), written) for _, spoken, written in chunk])
        for (kind, spoken, written), tags in zip(chunk, aligned, strict=True):
            if not tags or render(spoken.split(), tags, [kind] * len(tags)) != written:
                tags = []
            found.append(Alignment(kind, counts[kind, spoken, written], spoken, written, tags))
    return sorted(found, key=lambda a: (a.kind, -a.times, a.spoken, a.written))


def write_alignments(alignments: Iterable[Alignment], path: StrPath) -> None:
    with writing_text(path) as file:
        for kind, times, spoken, written, tags in alignments:
            file.write(f"{kind}\t{times}\t{spoken}\t{written}\t{' '.join(tags)}\n")


def read_alignments(path: StrPath) -> Iterator[Alignment]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            # An editor may have trimmed the tab before an empty last column.
            kind, times, spoken, written, tags = [*line.split("\t"), "", "", "", ""][:5]
            counted = times.isdecimal() and written
            if not counted or len(tags.split()) not in (0, len(spoken.split())):
                raise ValueError(
                    f"{path}, line {number}: expected a class, a count, spoken words, a written "
                    f"form and a tag for each word, not {line[:80]!r}"
                )
            yield Alignment(kind, int(times), spoken, written, tags.split())


def commonest_fragments(
    alignments: Iterable[Alignment], per_class: int, min_count: int
) -> list[str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for alignment in alignments:
        for tag in alignment.tags:
            if tag not in (SELF, DELETE):
                counts[alignment.kind][tag] += alignment.times
    overall = sum(counts.values(), Counter[str]())
    chosen = {tag for own in counts.values() for tag, _ in own.most_common(per_class)}
    return [tag for tag, times in overall.most_common() if tag in chosen and times >= min_count]


def coverage(alignments: Sequence[Alignment], fragments: Iterable[str] | None = None) -> str:
    """A table of the share of each class's spans that are aligned, with only these fragments."""
    known = None if fragments is None else {SELF, DELETE, *fragments}
    totals: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for kind, times, _, _, tags in alignments:
        covered = bool(tags) and (known is None or known.issuperset(tags))
        for name in kind, "all":
            pairs, spans, good = totals[name]
            totals[name] = [pairs + 1, spans + times, good + times * covered]
    rows = [f"{'class':<12}{'pairs':>10}{'spans':>10}{'covered':>10}"]
    for name, (pairs, spans, good) in sorted(totals.items()):
        rows.append(f"{name:<12}{pairs:>10,}{spans:>10,}{good / max(spans, 1):>10.1%}")
    return "\n".join(rows)
