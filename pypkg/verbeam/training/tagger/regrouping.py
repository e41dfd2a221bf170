"""A sentence's written forms as the grammar would give them, with their spans and shapes."""

import math
import re
from typing import NamedTuple

from verbeam import _core
from verbeam.training.tagger.google_format import PLAIN, Token

_NUMBER = re.compile(r"\.?\d+(?:[.:/-]\d+)*")
# Zeros before a number or after its point, and those that a word such as "million" may stand for.
_PADDING = re.compile(r"^0+|:00$|(?:\.0*|(?<=\.\d)0+|0{6}(?:000)*)$")
_TELEPHONE = re.compile(r"\+?(?:[ ()-]*\d){6,}")
_HALVES = {"½": ".5", "¼": ".25", "¾": ".75", " 1/2": ".5", " 1/4": ".25", " 3/4": ".75"}
_PART = re.compile(rf"(?<=\d)(?:{'|'.join(_HALVES)})(?!\d)")
# These signs are written wherever they are said, whatever a text's own habit.
_SIGNED = re.compile(r"[%$€]")


_STYLED = ("DATE", "TIME", "MONEY", "MEASURE")


class _Said(NamedTuple):
    word: str
    token: int
    # Whether its token is written otherwise than it is said.
    changes: bool


def _numbers(written: str, spoken: str = "") -> list[str]:
    """A written form's numbers, without the differences that are only of style."""
    if "to" in spoken.split():
        written = re.sub(r"[-–:]", " ", written) if ":" not in written[:3] else written
    written = _PART.sub(lambda part: _HALVES[part[0]], re.sub(r"(?<=\d),(?=\d{3})", "", written))
    written = _TELEPHONE.sub(lambda number: re.sub(r"\D", "", number[0]), written)
    return [_PADDING.sub("", number) for number in _NUMBER.findall(written)]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _words(text: str) -> str:
    return f" {' '.join(word.rstrip(',.') for word in re.split(r'[ -]', text.lower()))} "


class _Target:
    """What a path through the candidates must write, and how far each strays from its style."""

    def __init__(self, sentence: list[Token]) -> None:
        self.sentence = sentence
        self.said = [
            _Said(word, at, token.changes and token.kind != PLAIN)
            for at, token in enumerate(sentence)
            for word in token.spoken.split()
        ]
        self.numbers = [
            (number, at)
            for at, token in enumerate(sentence)
            if token.changes and token.kind != PLAIN
            for number in _numbers(token.written, token.spoken)
        ]

    def numbers_of(self, candidate: _core.Candidate) -> list[str]:
        """A token of the candidate's own class is the same value in any style: "2009-08-19"."""
        token = self.sentence[self.said[candidate.first].token]
        spoken = " ".join(said.word for said in self.said[candidate.first : candidate.last])
        same = (token.kind, token.spoken) == (candidate.shape, spoken) and token.kind in _STYLED
        return _numbers(token.written, spoken) if same else _numbers(candidate.text)

    def cost_of_keeping(self, at: int) -> float:
        word, token, changes = self.said[at]
        return 1.5 * (changes and word not in self.sentence[token].written.lower().split())

    def cost_of(self, candidate: _core.Candidate, numbers: list[str], done: int) -> float:
        """Infinite unless its numbers are the next ones, after `done` of them."""
        said = self.said[candidate.first : candidate.last]
        first, last = said[0].token, said[-1].token
        due = self.numbers[done : done + len(numbers)]
        if [number for number, at in due if first <= at <= last] != numbers:
            return math.inf
        tokens = self.sentence[first : last + 1]
        written = " ".join(token.written for token in tokens if token.spoken)
        if not numbers and not (
            all(word.changes for word in said) and _letters(candidate.text) in _letters(written)
        ):
            return math.inf
        in_style = _words(candidate.text) in _words(written)
        in_style |= bool(_SIGNED.search(candidate.text))
        in_style |= candidate.shape == "RANGE"
        cost = 0.2 * candidate.cost + (0.3 if in_style else 1.3)
        cost += 2 * (any(not token.spoken for token in tokens) and "," not in candidate.text)
        cost -= 0.3 * any(token.kind == candidate.shape for token in tokens)
        return cost - 0.7 * (
            candidate.shape == "RANGE" or (candidate.shape == "COMPOUND" and "£" not in written)
        )


def _best_path(target: _Target, lattice: _core.Lattice) -> list[_core.Candidate] | None:
    size, gaps = len(target.said), lattice.gaps
    starting: list[list[_core.Candidate]] = [[] for _ in range(size)]
    for candidate in lattice.candidates:
        if any(word.changes for word in target.said[candidate.first : candidate.last]):
            starting[candidate.first].append(candidate)
    # By word, by how many numbers are written and whether a candidate ends there: cost and path.
    Paths = dict[tuple[int, bool], tuple[float, tuple[_core.Candidate, ...]]]
    best: list[Paths] = [{} for _ in range(size + 1)]
    best[0][0, False] = 0, ()

    def reach(
        at: int, state: tuple[int, bool], cost: float, path: tuple[_core.Candidate, ...]
    ) -> None:
        if cost < best[at].get(state, (math.inf,))[0]:
            best[at][state] = cost, path

    for at in range(size):
        stated = [target.numbers_of(candidate) for candidate in starting[at]] if best[at] else []
        for (done, written), (cost, path) in best[at].items():
            parting = 0.2 * gaps[at - 1].cost if at and (written or stated) else 0
            reach(
                at + 1, (done, False), cost + written * parting + target.cost_of_keeping(at), path
            )
            if stated and at and gaps[at - 1].tied and not written:
                continue
            for candidate, numbers in zip(starting[at], stated, strict=True):
                total = cost + parting + target.cost_of(candidate, numbers, done)
                reach(candidate.last, (done + len(numbers), True), total, (*path, candidate))
    whole = [found for (done, _), found in best[size].items() if done == len(target.numbers)]
    return list(min(whole, key=lambda found: found[0])[1]) if whole else None


def written_token(candidate: _core.Candidate, spoken: str) -> Token:
    # In a tag, "_" is a token's edge, so no tag can write one.
    return Token(candidate.shape, candidate.text.replace("_", " underscore "), spoken)


def regrouped(sentence: list[Token]) -> list[Token] | None:
    """None if the grammar cannot write the sentence's numbers from its words."""
    target = _Target(sentence)
    if not any(word.changes for word in target.said):
        return [token._replace(kind=PLAIN) if token.spoken else token for token in sentence]
    path = _best_path(target, _core.Lattice("en", [said.word for said in target.said]))
    if path is None:
        return None
    chosen = {candidate.first: candidate for candidate in path}
    tokens: list[Token] = []
    at = next_token = 0
    while at < len(target.said):
        word, own, _ = target.said[at]
        tokens += sentence[next_token:own]
        if candidate := chosen.get(at):
            spoken = " ".join(said.word for said in target.said[at : candidate.last])
            tokens.append(written_token(candidate, spoken))
            at = candidate.last
        else:
            spellings = re.split(r"[\s,-]+", sentence[own].written)
            tokens.append(
                Token(PLAIN, next((s for s in spellings if s.lower() == word), word), word)
            )
            at += 1
        next_token = target.said[at - 1].token + 1
    return tokens + sentence[next_token:]
