"""Word and character error rates."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import starmap
from operator import itemgetter
from typing import NamedTuple

from rapidfuzz.distance import Editops, Levenshtein, MatchingBlock

from verbeam._core import IDEOGRAPHS, UNSPACED, InterjectionFilter
from verbeam.normalization.equivalents import Equivalents, EquivalentsSource
from verbeam.normalization.readings import normalizer_or_literal

_FINAL_SIGMA = re.compile(r"Σ(?<=[Ά-ώ]Σ)\b")
# Han and kana, each of which counts as a word.
_IDEOGRAPH = re.compile(f"([{IDEOGRAPHS}])")
_IDLE_SPACE = re.compile(f" (?:(?=[{UNSPACED}])|(?<=[{UNSPACED}] ))")

# Gives a reference and a hypothesis as they are to be aligned.
Compare = Callable[[str, str], tuple[str, str]]


@dataclass(frozen=True)
class Errors:
    """The edits that turn a reference of `length` words or characters into its hypothesis."""

    substitutions: int
    insertions: int
    deletions: int
    length: int

    @property
    def rate(self) -> float:
        """In percent. It is 0 if both sides are empty."""
        edits = self.substitutions + self.insertions + self.deletions
        if edits and not self.length:
            raise ValueError("the references have no words")
        return 100 * edits / max(self.length, 1)


class Score:
    """Errors over all utterances. Characters, which take longest, are aligned on first use."""

    def __init__(self, compared: list[tuple[str, str]], *, as_is: bool = False) -> None:
        # Each reference and hypothesis as they were compared: words and single spaces.
        self.compared = compared
        self._as_is = as_is
        self.words = _count_errors((said.split(), heard.split()) for said, heard in compared)

    @cached_property
    def characters(self) -> Errors:
        if self._as_is:
            return _count_errors(self.compared)
        return _count_errors((_closed_up(said), _closed_up(heard)) for said, heard in self.compared)

    @property
    def wer(self) -> float:
        return self.words.rate

    @property
    def cer(self) -> float:
        return self.characters.rate


def score(
    references: Sequence[str],
    hypotheses: Sequence[str],
    *,
    as_is: bool = False,
    language: str = "en",
    ignore_fillers: bool | Iterable[str] = False,
    equivalents: EquivalentsSource | None = None,
) -> Score:
    """Word and character errors. Unless `as_is`, any valid reading of a written span is right.

    In a `language` that has no readings, numbers and symbols are compared as they are written.
    `ignore_fillers` is True for the language's own, or the words to ignore. `equivalents` is "en",
    a file, or a list of those and of groups such as ("health care", "healthcare").
    """
    if as_is and (ignore_fillers or equivalents):
        raise ValueError("text that is scored as it is can have no fillers or equivalents")
    compare: Compare = _respaced if as_is else partial(reconcile, language=language)
    if equivalents:
        table = Equivalents(equivalents, lambda form: reconcile(form, form, language).reference)
        compare = partial(_with_equivalents, compare, table)
    if ignore_fillers:
        compare = _without_fillers(compare, ignore_fillers, language)
    return Score(list(starmap(compare, _pairs(references, hypotheses))), as_is=as_is)


def word_error_rate(references: Sequence[str], hypotheses: Sequence[str]) -> float:
    """The word error rate in percent, of the text as it is."""
    errors = length = 0
    for reference, hypothesis in _pairs(references, hypotheses):
        words = reference.split()
        length += len(words)
        errors += Levenshtein.distance(words, hypothesis.split())
    return Errors(errors, 0, 0, length).rate


class SpokenPair(NamedTuple):
    reference: str
    hypothesis: str


def reconcile(reference: str, hypothesis: str, language: str = "en") -> SpokenPair:
    """Both texts in lower-case words, each read aloud in the way that brings them closest."""
    normalizer = normalizer_or_literal(language)
    return normalizer.reconcile(
        _prepared(reference), _prepared(hypothesis), _equal_runs, SpokenPair
    )


def _with_equivalents(
    compare: Compare, table: Equivalents, reference: str, hypothesis: str
) -> tuple[str, str]:
    reference, hypothesis = compare(reference, hypothesis)
    if reference == hypothesis:
        return reference, hypothesis
    said, heard = reference.split(), hypothesis.split()
    return reference, " ".join(table.reworded(said, heard, align(said, heard).as_opcodes()))


def usual_fillers(language: str) -> set[str]:
    interjections = set(normalizer_or_literal(language).interjections())
    # The leaderboard's list for English lacks some spellings, and has a word.
    return interjections and interjections - {"hum"} | {"ahh", "erm", "uhm", "umm", "ummm"}


def _without_fillers(compare: Compare, listed: bool | Iterable[str], language: str) -> Compare:
    normalizer = normalizer_or_literal(language)
    if isinstance(listed, str):
        raise TypeError(f"ignore_fillers is True or a list of words, not {listed!r}")
    words = usual_fillers(language) if isinstance(listed, bool) else listed
    fillers = frozenset(_prepared(word).lower() for word in words)
    if not fillers:
        raise ValueError(f"no fillers are known for the language {language!r}; list them")
    for filler in fillers:
        if len(filler.split()) != 1:
            raise ValueError(f"a filler is one word, not {filler!r}")
    usual = InterjectionFilter(normalizer, fillers)

    def filtered(reference: str, hypothesis: str) -> tuple[str, str]:
        texts = _prepared(reference), _prepared(hypothesis)
        pair = compare(*map(usual.blanked, texts))
        kept = pair[0] != pair[1] and fillers.intersection(" ".join(pair).split())
        if not kept:
            return pair
        # "the ER" keeps a word that "the er" loses, so both may have to keep it.
        narrower = InterjectionFilter(normalizer, fillers - kept)
        return min(pair, compare(*map(narrower.blanked, texts)), key=_word_edits)

    return filtered


def _word_edits(pair: tuple[str, str]) -> int:
    return len(align(pair[0].split(), pair[1].split()))


def _prepared(text: str) -> str:
    if isinstance(text, str) and text.isascii():
        return text
    # The core lowers one letter at a time, and so cannot tell which sigma ends a word.
    return _IDEOGRAPH.sub(r" \1 ", _FINAL_SIGMA.sub("ς", unicodedata.normalize("NFC", text)))


def _closed_up(words: str) -> str:
    return words if words.isascii() else _IDLE_SPACE.sub("", words)


def _equal_runs(reference: list[int], hypothesis: list[int]) -> list[MatchingBlock]:
    return align(reference, hypothesis).as_matching_blocks()


def _pairs(references: Sequence[str], hypotheses: Sequence[str]) -> Iterator[tuple[str, str]]:
    if isinstance(references, str) or isinstance(hypotheses, str):
        raise TypeError("references and hypotheses are lists of texts, not one str")
    if len(references) != len(hypotheses):
        raise ValueError(f"{len(references)} references but {len(hypotheses)} hypotheses")
    return zip(references, hypotheses, strict=True)


def _respaced(reference: str, hypothesis: str) -> tuple[str, str]:
    return " ".join(reference.split()), " ".join(hypothesis.split())


def _count_errors(pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> Errors:
    edits: list[str] = []
    length = 0
    for reference, hypothesis in pairs:
        length += len(reference)
        if reference != hypothesis:
            edits += map(itemgetter(0), align(reference, hypothesis).as_list())
    return Errors(edits.count("replace"), edits.count("insert"), edits.count("delete"), length)


def align(reference: Sequence[Hashable], hypothesis: Sequence[Hashable]) -> Editops:
    """The fewest edits that turn one sequence into the other."""
    # With a guess at the distance, a long line is aligned only near its diagonal.
    return Levenshtein.editops(reference, hypothesis, score_hint=len(reference) // 8)
