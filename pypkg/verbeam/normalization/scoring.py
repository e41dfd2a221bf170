"""Word and character error rates."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import starmap
from operator import itemgetter

from rapidfuzz.distance import Editops, Levenshtein, MatchingBlock

from verbeam._core import IDEOGRAPHS, UNSPACED
from verbeam.normalization.readings import normalizer_or_literal

_FINAL_SIGMA = re.compile(r"Σ(?<=[Ά-ώ]Σ)\b")
# Han and kana, each of which counts as a word.
_IDEOGRAPH = re.compile(f"([{IDEOGRAPHS}])")
_IDLE_SPACE = re.compile(f" (?:(?=[{UNSPACED}])|(?<=[{UNSPACED}] ))")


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
) -> Score:
    """Word and character errors. Unless `as_is`, any valid reading of a written span is right.

    In a `language` that has no readings, numbers and symbols are compared as they are written.
    """
    compare = _respaced if as_is else partial(reconcile, language=language)
    return Score(list(starmap(compare, _pairs(references, hypotheses))), as_is=as_is)


def word_error_rate(references: Sequence[str], hypotheses: Sequence[str]) -> float:
    """The word error rate in percent, of the text as it is."""
    errors = length = 0
    for reference, hypothesis in _pairs(references, hypotheses):
        words = reference.split()
        length += len(words)
        errors += Levenshtein.distance(words, hypothesis.split())
    return Errors(errors, 0, 0, length).rate


def reconcile(reference: str, hypothesis: str, language: str = "en") -> tuple[str, str]:
    """Both texts in lower-case words, each read aloud in the way that brings them closest."""
    normalizer = normalizer_or_literal(language)
    return normalizer.reconcile(_prepared(reference), _prepared(hypothesis), _equal_runs)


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
