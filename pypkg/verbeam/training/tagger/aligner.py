"""A monotonic aligner: each spoken word stands for the next few written units, or for none.

Expectation maximisation learns how well a word and a fragment go together, judged in both
directions. Unlike the IBM models it scores whole fragments, so a word is cut the same way wherever
it occurs, which keeps the tag set small.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from verbeam.training.tagger.fragments import Order, Unit, orders, tags_of, units_of

# Longer pairs are left unaligned.
MAX_WORDS, MAX_UNITS = 40, 60
_MAX_FRAGMENT_UNITS = 12
_ROUNDS = 8
# The weight of P(word | fragment) beside P(fragment | word).
_REVERSE = 0.3
# A fragment that has both a lower share of its word's uses and fewer uses is an accident.
_LEAST_SHARE, _LEAST_USES = 2e-3, 1.3
_UNSEEN, _BACK_OFF = 1e-9, 1e-3
_NOTHING, _ITSELF = 0, 1

# Spoken words and the written form, in lower case.
Pair = tuple[Sequence[str], str]
Floats = NDArray[np.float64]


@dataclass
class _Lattices:
    """Every way to cut some orders that all have the same numbers of words and of units."""

    pairs: NDArray[np.int64]
    orders: list[Order]
    # [orders, words, end, size]: the word together with the `size` units before `end`.
    keys: NDArray[np.int64]
    # [orders, 1, end, size]
    priors: NDArray[np.float32]


class Aligner:
    def __init__(self, sample: Sequence[Pair], weights: Sequence[float]) -> None:
        self._words: dict[str, int] = defaultdict(count().__next__)
        self._fragments: dict[str, int] = defaultdict(count(2).__next__, {"": _NOTHING})
        groups = list(self._lattices(sample))
        self._keys = np.unique(np.concatenate([[0], *(np.unique(g.keys) for g in groups)]))
        edges = [np.searchsorted(self._keys, group.keys).astype(np.int32) for group in groups]
        words, fragments = self._keys >> 32, self._keys & 0xFFFFFFFF
        self._scores = np.where(fragments == _ITSELF, 1, 0.1)
        for _ in range(_ROUNDS):
            counts = self._expected_counts(groups, edges, np.array(weights)) + 1e-12
            shares = counts / np.bincount(words, counts)[words]
            reverse = counts / np.bincount(fragments, counts)[fragments]
            reverse[fragments <= _ITSELF] = 1
            self._scores = np.maximum(shares * reverse**_REVERSE, _UNSEEN)
        believable = (shares > _LEAST_SHARE) | (counts > _LEAST_USES)
        # Nearly all keys have died out, and a short list is quicker to search.
        alive = (counts > 0.01) | (self._keys == 0)
        self._keys, self._scores = self._keys[alive], self._scores[alive]
        self._believable = believable[alive]

    def align(self, pairs: Sequence[Pair]) -> list[list[str] | None]:
        """Each pair's tags, or None where its best alignment is not believable."""
        found = self._best_tags(pairs, lenient=False)
        failed = [index for index, tags in enumerate(found) if tags is None]
        retried = self._best_tags([pairs[index] for index in failed], lenient=True)
        for index, tags in zip(failed, retried, strict=True):
            found[index] = tags
        return found

    def _best_tags(self, pairs: Sequence[Pair], lenient: bool) -> list[list[str] | None]:
        """If lenient, a word that may stand for "13" may also stand for ".13" or "13,"."""
        best = np.zeros(len(pairs))
        found: list[list[str] | None] = [None] * len(pairs)
        bare = np.array([_NOTHING, _ITSELF])
        for group in self._lattices(pairs):
            weights, trusted = self._look_up(group.keys)
            if lenient:
                bare = self._without_symbols(bare)
                keys = group.keys >> 32 << 32 | bare[group.keys & 0xFFFFFFFF]
                bare_weights, bare_trusted = self._look_up(keys)
                weights = np.maximum(weights, _BACK_OFF * bare_weights)
                trusted |= bare_trusted
            scores, sizes = _best_paths(weights * group.priors)
            ends = sizes.cumsum(1)
            path = np.arange(len(ends))[:, None], np.arange(ends.shape[1]), ends, sizes
            believable = trusted[path].all(1) | (ends.shape[1] == 1)
            rows = zip(group.pairs, group.orders, scores, ends, believable, strict=True)
            for pair, order, score, cuts, keep in rows:
                if score * order.prior > best[pair]:
                    best[pair] = score * order.prior
                    found[pair] = tags_of(pairs[pair][0], order.units, cuts) if keep else None
        return found

    def _look_up(self, keys: NDArray[np.int64]) -> tuple[Floats, NDArray[np.bool_]]:
        """Each key's score, and whether it is believable."""
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        seen, itself = self._keys[places] == keys, keys & 0xFFFFFFFF == _ITSELF
        scores = np.where(seen, self._scores[places], np.where(itself, 1, _UNSEEN))
        return scores, (seen & self._believable[places]) | itself

    def _without_symbols(self, known: NDArray[np.int64]) -> NDArray[np.int64]:
        """By fragment, the id of its letters and digits alone. Extends an earlier result."""
        added = [
            self._fragments.get("".join(filter(str.isalnum, text)), index) or index
            for text, index in islice(self._fragments.items(), len(known) - 1, None)
        ]
        return np.concatenate([known, np.array(added, np.int64)])

    def _expected_counts(
        self, groups: list[_Lattices], edges: list[NDArray[np.int32]], weights: Floats
    ) -> Floats:
        totals, passes = np.full(len(weights), 1e-300), []
        for group, ids in zip(groups, edges, strict=True):
            forward = _forward(self._scores[ids] * group.priors, [o.prior for o in group.orders])
            np.add.at(totals, group.pairs, forward[:, -1, -1])
            passes.append(forward)
        counts = np.zeros(len(self._keys))
        for group, ids, forward in zip(groups, edges, passes, strict=True):
            uses = _edge_uses(
                self._scores[ids] * group.priors, forward, (weights / totals)[group.pairs]
            )
            likely = uses > 1e-7
            np.add.at(counts, ids[likely], uses[likely])
        return counts

    def _lattices(self, pairs: Sequence[Pair]) -> Iterator[_Lattices]:
        shapes: dict[tuple[int, int], list[tuple[int, Order]]] = defaultdict(list)
        for index, (words, written) in enumerate(pairs):
            if len(words) <= MAX_WORDS and len(units := units_of(written, words)) <= MAX_UNITS:
                for order in orders(units):
                    shapes[len(words), len(order.units)].append((index, order))
        for (_, unit_count), members in shapes.items():
            shape = len(members), 1, unit_count + 1, min(unit_count, _MAX_FRAGMENT_UNITS) + 1
            cuts = [self._cuts(order, shape[3]) for _, order in members]
            fragments = np.array([ids for ids, _ in cuts]).reshape(shape)
            priors = np.array([priors for _, priors in cuts], np.float32).reshape(shape)
            spoken = [pairs[index][0] for index, _ in members]
            word_ids = np.array([[self._words[word] for word in words] for words in spoken])
            own = np.array([[self._fragments[word] for word in words] for words in spoken])
            fragments = np.where(fragments == own[..., None, None], _ITSELF, fragments)
            keys = word_ids[..., None, None] << 32 | fragments
            indexes, group_orders = zip(*members, strict=True)
            yield _Lattices(np.array(indexes), list(group_orders), keys, priors)

    def _cuts(self, order: Order, sizes: int) -> tuple[list[int], list[float]]:
        """The id and the prior of the fragment with each end and size."""
        units = order.units
        ids, priors = [_NOTHING] * (sizes * (len(units) + 1)), [0.0] * (sizes * (len(units) + 1))
        priors[::sizes] = [1.0] * (len(units) + 1)
        for end, last in enumerate(units, 1):
            text, prior = "", 1.0
            # A separator goes with the digits after it: "10" ":30", not "10:" "30".
            dangling = not (last.closes_token or last.text.isalnum())
            for size in range(1, min(sizes, end + 1)):
                unit = units[end - size]
                if size > 1:
                    if unit.move or last.move:
                        break
                    prior *= _joining_prior(unit, text)
                text = unit.text + text
                ids[end * sizes + size] = self._fragments[text]
                priors[end * sizes + size] = prior * (0.01 if dangling and text[0].isdigit() else 1)
        return ids, priors


def _joining_prior(unit: Unit, rest: str) -> float:
    """Without a cost for size, a rare word would soak up its neighbours' digits."""
    if unit.closes_token:
        return 0.01
    if unit.text == "0":
        # A zero goes with the digit before it: "20" "15", not "2" "015".
        return 0.5 if rest[0] == "0" else 0.01
    return 0.2 if unit.text.isdigit() else 0.5


def _starts(weights: Floats) -> NDArray[np.int64]:
    """[end, size]: where a fragment starts. Those that would start before zero weigh nothing."""
    return (np.arange(weights.shape[2])[:, None] - np.arange(weights.shape[3])).clip(0)


def _forward(weights: Floats, priors: Sequence[float]) -> Floats:
    """[orders, words + 1, end]: the weight of all ways for so many words to reach `end`."""
    total, words, ends, _ = weights.shape
    reach, starts = np.zeros((total, words + 1, ends)), _starts(weights)
    reach[:, 0, 0] = priors
    for word in range(words):
        reach[:, word + 1] = (reach[:, word][:, starts] * weights[:, word]).sum(-1)
    return reach


def _edge_uses(weights: Floats, forward: Floats, scale: Floats) -> Floats:
    total, words, ends, sizes = weights.shape
    uses, starts = np.empty_like(weights), _starts(weights)
    onward = np.zeros((total, ends))
    onward[:, -1] = scale
    for word in reversed(range(words)):
        through = weights[:, word] * onward[..., None]
        uses[:, word] = forward[:, word][:, starts] * through
        onward = np.zeros((total, ends))
        for size in range(sizes):
            onward[:, : ends - size] += through[:, size:, size]
    return uses


def _best_paths(weights: Floats) -> tuple[Floats, NDArray[np.int64]]:
    """Each order's best weight, and on that path each word's number of units."""
    total, words, ends, _ = weights.shape
    reach, starts, choices = np.zeros((total, ends)), _starts(weights), []
    reach[:, 0] = 1
    for word in range(words):
        options = reach[:, starts] * weights[:, word]
        choices.append(options.argmax(-1))
        reach = options.max(-1)
    sizes, end = np.zeros((total, words), np.int64), np.full(total, ends - 1)
    for word in reversed(range(words)):
        sizes[:, word] = choices[word][np.arange(total), end]
        end -= sizes[:, word]
    return reach[:, -1], sizes
