"""Cuts corpora into runs of whole sentences, and batches runs of equal length: no padding."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from verbeam.formatting.model_folder import TaggerModel
from verbeam.formatting.word_pieces import CompactPieces, word_pieces
from verbeam.training.tagger.corpus import UNLABELLED, Corpus

MAX_RUN_WORDS = 120
_RUN_WORDS = (30, 90)
_LONE_SENTENCES = 0.35


class Batch(NamedTuple):
    ids: Tensor
    # Both None when a word is one position.
    lengths: Tensor | None
    first_pieces: Tensor | None
    # By head, [runs, words].
    labels: dict[str, Tensor]
    # For the heads that have a teacher, [runs, words, labels].
    advice: dict[str, Tensor]


class Batcher:
    def __init__(self, corpora: Sequence[Corpus], model: TaggerModel, device: str) -> None:
        self._corpora = corpora
        self._device = device
        self._pieces = word_pieces(model)
        self._offsets = np.cumsum([0, *(len(corpus.text) for corpus in corpora)])
        self._words = [word for corpus in corpora for word in corpus.words]
        firsts = np.cumsum([0, *(len(corpus.words) for corpus in corpora)], dtype=np.int32)
        self._text = np.concatenate([c.text + at for c, at in zip(corpora, firsts, strict=False)])
        self._labels = {
            head: np.concatenate(
                [c.labels.get(head, np.full(len(c.text), UNLABELLED, np.int16)) for c in corpora]
            )
            for head in model.heads
        }
        # Zeros that are never written take no memory.
        self._advice = {
            head: np.zeros((len(self._text), len(labels)), np.float16)
            for head, labels in model.heads.items()
            if any(head in corpus.advice for corpus in corpora)
        }
        for corpus, offset in zip(corpora, self._offsets, strict=False):
            for head, shares in corpus.advice.items():
                self._advice[head][offset : offset + len(shares)] = shares
        if isinstance(self._pieces, CompactPieces):
            self._word_ids = np.zeros((len(self._words), 2), np.int64)
            used = np.flatnonzero(np.bincount(self._text))
            self._word_ids[used] = [self._pieces.word_ids(self._words[at]) for at in used]

    def one_pass(
        self, batch_words: int, seed: Sequence[int]
    ) -> list[tuple[NDArray[np.int64], int]]:
        """The starts and the length of each batch's runs, in a random order."""
        chance = np.random.default_rng(seed)
        runs = []
        for corpus, offset in zip(self._corpora, self._offsets, strict=False):
            for done in range(math.ceil(corpus.repeats)):
                cut = _runs(corpus, chance) + np.array([offset, 0])
                runs.append(cut[chance.random(len(cut)) < corpus.repeats - done])
        starts, lengths = chance.permutation(np.concatenate(runs)).T
        plan = []
        for length in np.unique(lengths).tolist():
            alike, size = starts[lengths == length], max(1, round(batch_words / length))
            plan += [(alike[at : at + size], length) for at in range(0, len(alike), size)]
        return [plan[at] for at in chance.permutation(len(plan))]

    def endless(self, batch_words: int, seed: int, skip: int) -> Iterator[Batch]:
        """Pass after pass. The order depends only on the seed, so `skip` batches resumes a run."""
        for number in count():
            plan = self.one_pass(batch_words, [seed, number])
            for starts, length in plan[skip:]:
                yield self.batch(starts, length)
            skip = max(0, skip - len(plan))

    def batch(self, starts: NDArray[np.int64], length: int) -> Batch:
        positions = starts[:, None] + np.arange(length)
        text = self._text[positions]
        labels = {head: self._tensor(values[positions]) for head, values in self._labels.items()}
        advice = {
            head: torch.from_numpy(shares[positions]).to(self._device, torch.float32)
            for head, shares in self._advice.items()
        }
        if isinstance(self._pieces, CompactPieces):
            return Batch(self._tensor(self._word_ids[text]), None, None, labels, advice)
        encoded = self._pieces.encode([[self._words[at] for at in run] for run in text.tolist()])
        ids, lengths, first_pieces = map(self._tensor, encoded)
        return Batch(ids, lengths, first_pieces, labels, advice)

    def _tensor(self, values: NDArray[np.integer]) -> Tensor:
        return torch.from_numpy(values).to(self._device, torch.int64)


def _runs(corpus: Corpus, chance: np.random.Generator) -> NDArray[np.int64]:
    """[runs, 2]: start and length."""
    total = len(corpus.sentence_ends)
    targets = chance.integers(*_RUN_WORDS, total) * (chance.random(total) > _LONE_SENTENCES)
    wanted = iter(targets.tolist())
    ends = corpus.sentence_ends.tolist()
    runs, start, target = [], 0, next(wanted, 0)
    following = [*ends[1:], math.inf]
    for end, next_end, closes in zip(ends, following, corpus.document_ends.tolist(), strict=False):
        if closes or end - start >= target or next_end - start > MAX_RUN_WORDS:
            runs += [(at, min(end - at, MAX_RUN_WORDS)) for at in range(start, end, MAX_RUN_WORDS)]
            start, target = end, next(wanted, 0)
    return np.array(runs, np.int64).reshape(-1, 2)
