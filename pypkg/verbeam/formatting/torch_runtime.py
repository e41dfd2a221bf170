"""Runs a tagger in torch: on a GPU, or on the CPU for a Hugging Face encoder."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from verbeam import _core
from verbeam.formatting.model_folder import TaggerModel
from verbeam.formatting.network import TaggerNetwork
from verbeam.formatting.voting import OVERLAP, VotingTagger
from verbeam.formatting.windows import Integers, batches, over_sentences
from verbeam.formatting.word_pieces import CompactPieces, TransformerPieces
from verbeam.kernels.checked import Decider, Windows
from verbeam.kernels.decisions import DECISION_SIZE

# How many padded positions go through the encoder at once.
_COMPACT_POSITIONS = 1 << 18
_TRANSFORMER_POSITIONS = 1 << 14
# Runs vote within a window, so the longer it is, the fewer words are read again as margins.
_VOTING_REACH = _core.Reach(core=960, margin=OVERLAP // 2)
_PRECISION_LOCK = threading.RLock()

# Some windows' indices, each head's logits, and the position of each word's.
Batch = tuple[Integers, dict[str, Tensor], Tensor]


class TorchTagger:
    """`fused` picks the Triton kernel, which is the default on a GPU."""

    def __init__(
        self,
        model: TaggerModel,
        heads: list[str],
        device: str,
        fused: bool | None = None,
        threads: int | None = None,
    ) -> None:
        self._device = _device(device)
        self._model = model
        self._threads = threads
        with _torch_threads(threads):
            if model.encoder["type"] == "adapter":
                self._voters = VotingTagger(model, heads, self._device)
            else:
                self._module = TaggerNetwork(model)
                self._module.keep_heads(heads)
                self._module.to(self._device)
        fused = self._device.type == "cuda" if fused is None else fused
        self._decider = Decider(model.heads.get("tags", []), self._device, fused)

    def network(self) -> _core.Network:
        vocabulary = self._model.vocabulary
        if self._model.encoder["type"] == "compact":
            return _core.Network.hosted(
                self._decide_compact, CompactPieces(vocabulary).native, None
            )
        if self._model.encoder["type"] == "adapter":
            return over_sentences(self._decide_by_vote, _VOTING_REACH)
        self._pieces = TransformerPieces(vocabulary)
        return over_sentences(self._decide_sentences)

    def _decide_compact(self, lengths: bytearray, word_ids: bytearray) -> NDArray[np.int16]:
        counts = np.frombuffer(lengths, np.int64)
        ids = self._tensor(np.frombuffer(word_ids, np.int32).reshape(-1, 2)).long()
        starts = counts.cumsum() - counts

        def batch(windows: Integers) -> Batch:
            rows, positions = self._padded(starts[windows], counts[windows], len(ids))
            return windows, self._module(ids[rows], torch.from_numpy(counts[windows])), positions

        with _lstm_in_float32():
            return self._decide(counts, map(batch, batches(counts, _COMPACT_POSITIONS)))

    def _decide_sentences(self, sentences: list[list[str]]) -> NDArray[np.int16]:
        counts = np.array([len(words) for words in sentences], np.int64)

        def batch(windows: Integers) -> Batch:
            ids, lengths, first_pieces = self._pieces.encode([sentences[i] for i in windows])
            logits = self._module(self._tensor(ids), torch.from_numpy(lengths))
            return windows, logits, self._tensor(first_pieces)

        return self._decide(counts, map(batch, batches(counts, _TRANSFORMER_POSITIONS)))

    def _decide_by_vote(self, texts: list[list[str]]) -> NDArray[np.int16]:
        counts = np.array([len(words) for words in texts], np.int64)

        def batch(windows: Integers) -> Batch:
            voted, own = self._voters.logits([texts[i] for i in windows]), counts[windows]
            rows, positions = self._padded(own.cumsum() - own, own, int(own.sum()))
            return windows, {head: values[rows] for head, values in voted.items()}, positions

        return self._decide(counts, map(batch, batches(counts, _TRANSFORMER_POSITIONS)))

    def _padded(self, starts: Integers, counts: Integers, total: int) -> tuple[Tensor, Tensor]:
        """[windows, words]: each word's row among `total`, and its position in its window."""
        positions = torch.arange(int(counts.max()), device=self._device)
        # Padding repeats the following words, which are passed over.
        rows = (self._tensor(starts)[:, None] + positions).clamp(max=total - 1)
        return rows, positions.expand(len(starts), -1)

    def _decide(self, counts: Integers, parts: Iterable[Batch]) -> NDArray[np.int16]:
        starts = counts.cumsum() - counts
        on_gpu = self._device.type == "cuda"
        # Triton launches on the current device.
        current = torch.cuda.device(self._device) if on_gpu else nullcontext()
        with torch.inference_mode(), current, _torch_threads(self._threads):
            size = int(counts.sum()), DECISION_SIZE
            out = torch.empty(size, dtype=torch.int16, device=self._device)
            for windows, logits, first_pieces in parts:
                own = self._tensor(counts[windows]), self._tensor(starts[windows])
                self._decider(Windows(logits, first_pieces, *own), out)
            return out.cpu().numpy()

    def _tensor(self, array: NDArray[np.integer]) -> Tensor:
        return torch.from_numpy(array).to(self._device)


@contextmanager
def _torch_threads(count: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    # Any change empties oneDNN's cache of compiled code.
    if count is None or count == before:
        yield
        return
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _lstm_in_float32() -> Iterator[None]:
    """By default cuDNN rounds to TF32, whose 10 bits would tip close calls."""
    cudnn = torch.backends.cudnn
    # Since torch 2.9 there are two settings, and reading the old one fails if the new one is used.
    owner, name, value = (
        (cudnn.rnn, "fp32_precision", "ieee")
        if hasattr(cudnn, "conv")
        else (cudnn, "allow_tf32", False)
    )
    # The setting is the process's, so one thread must not put it back under another.
    with _PRECISION_LOCK:
        before = getattr(owner, name)
        setattr(owner, name, value)
        try:
            yield
        finally:
            setattr(owner, name, before)


def _device(name: str) -> torch.device:
    kind, _, index = str(name).partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal():
        raise ValueError(f"the device must be cpu, cuda or cuda:N, not {name!r}")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise ValueError(f"there is no device {name}: torch sees {torch.cuda.device_count()} GPUs")
    return torch.device(name)
