"""An adapted encoder reads a long text in overlapping runs, which vote on each word."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from verbeam.formatting.adapter import AdaptedEncoder
from verbeam.formatting.int8 import has_int8
from verbeam.formatting.model_folder import TaggerModel
from verbeam.formatting.network import TaggerNetwork
from verbeam.formatting.windows import Integers, batches
from verbeam.formatting.word_pieces import TransformerPieces, vocabulary_of

RUN_WORDS = 80
OVERLAP = 30
# Training has none longer.
_LONGEST_RUN = 120
# How many positions go through the encoder at once. On the CPU, they stay in its caches.
_CPU_POSITIONS = 512
_GPU_POSITIONS = 1 << 14


class Run(NamedTuple):
    words: Sequence[str]
    # Its first word's place among all the texts' words.
    place: int
    # Its share of the vote on each of its words.
    shares: Tensor


def overlapping_runs(count: int, run_words: int, overlap: int) -> list[tuple[int, Tensor]]:
    """The start of each of the fewest equal runs that cover a text, and its shares of the vote."""
    if count <= run_words:
        return [(0, torch.ones(count))]
    number = math.ceil((count - overlap) / (run_words - overlap))
    size = math.ceil((count - overlap) / number) + overlap
    starts = [round(at * (count - size) / (number - 1)) for at in range(number)]
    # The encoder takes a cut for the end of a sentence, so it counts for little near one.
    rising = torch.arange(1.0, size + 1).square()
    falling = rising.flip(0)
    weights = [falling, *[rising.minimum(falling)] * (number - 2), rising]
    totals = torch.zeros(count)
    for start, weight in zip(starts, weights, strict=True):
        totals[start : start + size] += weight
    return [(at, w / totals[at : at + size]) for at, w in zip(starts, weights, strict=True)]


class VotingTagger:
    """A model with an adapter, which is merged into its base. Threads may share it.

    It computes `heads`, or all. `int8` is the default on a CPU that has instructions for it.
    """

    def __init__(
        self,
        model: TaggerModel,
        heads: Sequence[str] | None = None,
        device: str | torch.device = "cpu",
        int8: bool | None = None,
    ) -> None:
        self._device = torch.device(device)
        self._on_cpu = self._device.type == "cpu"
        self._labels = model.heads
        self._module = TaggerNetwork(model)
        self._module.keep_heads(list(model.heads) if heads is None else heads)
        assert isinstance(self._module.encoder, AdaptedEncoder)
        self._module.encoder.merge(self._on_cpu and has_int8() if int8 is None else int8)
        self._module.to(self._device)
        self._pieces = TransformerPieces(vocabulary_of(model))

    @torch.inference_mode()
    def logits(
        self, texts: Sequence[Sequence[str]], overlap: int = OVERLAP, run_words: int = RUN_WORDS
    ) -> dict[str, Tensor]:
        """Each head's [words, labels] logits, for one list of lower-case words after another.

        Neighbouring runs share at least `overlap` words.
        """
        if not 0 <= overlap < run_words <= _LONGEST_RUN:
            raise ValueError(
                f"expected 0 <= overlap < run_words <= {_LONGEST_RUN}: {overlap}, {run_words}"
            )
        runs, total = [], 0
        for words in filter(len, texts):
            for start, shares in overlapping_runs(len(words), run_words, overlap):
                runs.append(Run(words[start : start + len(shares)], total + start, shares))
            total += len(words)
        voted = {
            name: torch.zeros(total, len(self._labels[name]), device=self._device)
            for name in self._module.heads
        }
        lengths = np.array([self._pieces.length(run.words) for run in runs], np.int64)
        for batch in self._batches(lengths):
            self._vote([runs[at] for at in batch], voted)
        return voted

    def _batches(self, lengths: Integers) -> Iterator[Integers]:
        if not self._on_cpu:
            yield from batches(lengths, _GPU_POSITIONS)
            return
        # Padding changes the last bits of a sum, which int8's rounding would magnify.
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            yield from (alike[batch] for batch in batches(lengths[alike], _CPU_POSITIONS))

    def _vote(self, runs: list[Run], voted: dict[str, Tensor]) -> None:
        encoded = self._pieces.encode([run.words for run in runs])
        states = self._module.encoder(*(torch.from_numpy(a).to(self._device) for a in encoded))
        shares = torch.nn.utils.rnn.pad_sequence([run.shares for run in runs], batch_first=True)
        shares = shares[..., None].to(self._device)
        for name, head in self._module.heads.items():
            for (words, place, _), vote in zip(runs, head(states) * shares, strict=True):
                voted[name][place : place + len(words)] += vote[: len(words)]
