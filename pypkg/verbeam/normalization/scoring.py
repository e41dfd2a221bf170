"""Word and character error rates."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter

from rapidfuzz.distance import Levenshtein, MatchingBlock

from verbeam.normalization.readings import english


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


@dataclass(frozen=True)
class Score:
    """Errors over all utterances, and each reference and hypothesis as they were compared."""

    words: Errors
    characters: Errors
    compared: list[tuple[str, str]]

    @property
    def wer(self) -> float:
        return self.words.rate

    @property
    def cer(self) -> float:
        return self.characters.rate


def score(references: Sequence[str], hypotheses: Sequence[str], *, as_is: bool = False) -> Score:
    """Word and character errors. Unless `as_is`, any valid reading of a written span is right."""
    word_edits: Counter[str] = Counter()
    character_edits: Counter[str] = Counter()
    word_count = character_count = 0
    compared = []
    for reference, hypothesis in _pairs(references, hypotheses):
        if not as_is:
            reference, hypothesis = reconcile(reference, hypothesis)
        said, heard = reference.split(), hypothesis.split()
        if as_is:
            reference, hypothesis = " ".join(said), " ".join(heard)
        compared.append((reference, hypothesis))
        word_count += len(said)
        character_count += len(reference)
        if reference != hypothesis:
            edits = Levenshtein.editops(said, heard).as_list()
            word_edits.update(map(itemgetter(0), edits))
            # With a guess at the distance, a long line is aligned only near its diagonal.
            edits = Levenshtein.editops(reference, hypothesis, score_hint=6 * len(edits)).as_list()
            character_edits.update(map(itemgetter(0), edits))
    return Score(
        _errors(word_edits, word_count), _errors(character_edits, character_count), compared
    )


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
    return english().reconcile(
        unicodedata.normalize("NFC", reference),
        unicodedata.normalize("NFC", hypothesis),
        _equal_runs,
    )


def _equal_runs(reference: list[int], hypothesis: list[int]) -> list[MatchingBlock]:
    return Levenshtein.editops(reference, hypothesis).as_matching_blocks()


def _pairs(references: Sequence[str], hypotheses: Sequence[str]) -> Iterator[tuple[str, str]]:
    if isinstance(references, str) or isinstance(hypotheses, str):
        raise TypeError("references and hypotheses are lists of texts, not one str")
    if len(references) != len(hypotheses):
        raise ValueError(f"{len(references)} references but {len(hypotheses)} hypotheses")
    return zip(references, hypotheses, strict=True)


def _errors(edits: Counter[str], length: int) -> Errors:
    return Errors(edits["replace"], edits["insert"], edits["delete"], length)
