"""Word and character error rates."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein


def word_error_rate(references: Sequence[str], hypotheses: Sequence[str]) -> float:
    """The word error rate in percent, of the text as it is."""
    if len(references) != len(hypotheses):
        raise ValueError(f"{len(references)} references but {len(hypotheses)} hypotheses")
    errors = total = 0
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        words = reference.split()
        total += len(words)
        errors += Levenshtein.distance(words, hypothesis.split())
    if not total:
        raise ValueError("the references have no words")
    return 100 * errors / total
