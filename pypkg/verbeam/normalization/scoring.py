"""Word and character error rates."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from operator import itemgetter

from rapidfuzz.distance import Editops, Levenshtein, MatchingBlock

from verbeam.normalization.readings import english

_FINAL_SIGMA = re.compile(r"Σ(?<=[Ά-ώ]Σ)\b")


@dataclass(frozen=True)
class Errors:
    """The edits that turn a reference of `length` words or characters into its hypothesis."""

    substitutions: int
    insertions: int
    deletions: int
    length: int

    @property
    def rate(self) -> float:
        """In percent."""
        if not self.length:
            raise ValueError("the references have no words")
        return 100 * (self.substitutions + self.insertions + self.deletions) / self.length


class Score:
    """Errors over all utterances. Characters, which take longest, are aligned on first use."""

    def __init__(self, compared: list[tuple[str, str]]) -> None:
        # Each reference and hypothesis as they were compared: words and single spaces.
        self.compared = compared
        self.words = _count_errors((said.split(), heard.split()) for said, heard in compared)

    @cached_property
    def characters(self) -> Errors:
        return _count_errors(self.compared)

    @property
    def wer(self) -> float:
        return self.words.rate

    @property
    def cer(self) -> float:
        return self.characters.rate


def score(references: Sequence[str], hypotheses: Sequence[str], *, as_is: bool = False) -> Score:
    """Word and character errors. Unless `as_is`, any valid reading of a written span is right."""
    return Score(list(starmap(_respaced if as_is else reconcile, _pairs(references, hypotheses))))


def word_error_rate(references: Sequence[str], hypotheses: Sequence[str]) -> float:
    """The word error rate in percent, of the text as it is."""
    errors = length = 0
    for reference, hypothesis in _pairs(references, hypotheses):
        words = reference.split()
        length += len(words)
        errors += Levenshtein.distance(words, hypothesis.split())
    return Errors(errors, 0, 0, length).rate


def reconcile(reference: str, hypothesis: str) -> tuple[str, str]:
    """Both texts in lower-case words, each read aloud in the way that brings them closest."""
    return english().reconcile(_composed(reference), _composed(hypothesis), _equal_runs)


def _composed(text: str) -> str:
    # The core lowers one letter at a time, and so cannot tell which sigma ends a word.
    return _FINAL_SIGMA.sub("ς", unicodedata.normalize("NFC", text))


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
