"""`forced_align` and `merge_tokens` of `torchaudio.functional`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from verbeam import _core

if TYPE_CHECKING:
    import torch


def forced_align(
    log_probs: torch.Tensor,
    targets: torch.Tensor,
    input_lengths: torch.Tensor | None = None,
    target_lengths: torch.Tensor | None = None,
    blank: int = 0,
) -> tuple[torch.Tensor, torch.Tensor]:
    """The [1, frames] labels of the best path that spells the targets, and their scores.

    `log_probs` is [1, frames, tokens] and `targets` is [1, targets].
    """
    import torch

    if log_probs.ndim != 3 or targets.ndim != 2 or log_probs.shape[0] != 1 or targets.shape[0] != 1:
        raise RuntimeError(
            "log_probs must be [1, frames, tokens] and targets [1, targets], "
            f"not {list(log_probs.shape)} and {list(targets.shape)}"
        )
    if not log_probs.is_floating_point() or targets.dtype not in (torch.int32, torch.int64):
        raise RuntimeError(
            "log_probs must be floating-point and targets int32 or int64, "
            f"not {log_probs.dtype} and {targets.dtype}"
        )
    log_probs = _cut(log_probs, input_lengths, "input_lengths")
    targets = _cut(targets, target_lengths, "target_lengths")
    as_given = log_probs.dtype in (torch.float32, torch.float64)
    values = (log_probs if as_given else log_probs.float()).numpy(force=True)
    found = _core.align_fixed_tokens(values, targets.numpy(force=True), blank)
    labels = found.labels
    if as_given and log_probs.is_cpu and not log_probs.requires_grad:
        narrowed = labels if targets.dtype is torch.int64 else labels.astype(np.int32)
        return torch.from_numpy(narrowed), torch.from_numpy(found.scores)
    path = torch.from_numpy(labels).to(log_probs.device)
    return path.to(targets.dtype), log_probs.gather(2, path.unsqueeze(2)).squeeze(2)


def _cut(padded: torch.Tensor, lengths: torch.Tensor | None, name: str) -> torch.Tensor:
    if lengths is None:
        return padded
    if lengths.shape != (1,) or not 0 <= int(lengths) <= padded.shape[1]:
        raise RuntimeError(f"{name} must hold one length up to {padded.shape[1]}, not {lengths}")
    return padded[:, : int(lengths)]


@dataclass
class TokenSpan:
    """A token, its frames from `start` up to `end`, and their mean score."""

    token: int
    start: int
    end: int
    score: float

    def __len__(self) -> int:
        return self.end - self.start


def merge_tokens(tokens: torch.Tensor, scores: torch.Tensor, blank: int = 0) -> list[TokenSpan]:
    """The runs of one path from `forced_align`, less those of the blank."""
    if tokens.ndim != 1 or tokens.shape != scores.shape:
        raise ValueError(
            "tokens and scores must have one axis and the same length, "
            f"not the shapes {list(tokens.shape)} and {list(scores.shape)}"
        )
    labels = tokens.numpy(force=True)
    starts = np.flatnonzero(np.diff(labels, prepend=labels[:1] - 1))
    ends = np.append(starts[1:], len(labels))[: len(starts)]
    sums = np.add.reduceat(scores.double().numpy(force=True), starts)
    means = scores.new_tensor(sums / (ends - starts))
    runs = zip(labels[starts].tolist(), starts.tolist(), ends.tolist(), means.tolist(), strict=True)
    return [TokenSpan(*run) for run in runs if run[0] != blank]
