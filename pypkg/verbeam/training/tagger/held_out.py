"""Figures on the sentences that training holds out, and the biases that make the most of them."""

import torch
from torch import Tensor

from verbeam.training.tagger.batches import Batcher
from verbeam.training.tagger.learners import Learner

# By head, the logits and the labels of the words that have a label.
Predictions = dict[str, tuple[Tensor, Tensor]]


@torch.no_grad()
def predict(learner: Learner, batcher: Batcher) -> Predictions:
    learner.eval()
    found: dict[str, list[tuple[Tensor, Tensor]]] = {head: [] for head in learner.network.heads}
    for starts, length in batcher.one_pass(2048, [0]):
        batch = batcher.batch(starts, length)
        states = learner.states(batch)
        for head, labels in batch.labels.items():
            logits = learner.logits(head, states[labels >= 0])
            found[head].append((logits.cpu(), labels[labels >= 0].cpu()))
    learner.train()
    return {
        head: (torch.cat([logits for logits, _ in parts]), torch.cat([own for _, own in parts]))
        for head, parts in found.items()
        if any(labels.any() for _, labels in parts)
    }


def f1(logits: Tensor, labels: Tensor) -> float:
    """In percent, over all labels but the first, which leaves a word as it is."""
    best = logits.argmax(1)
    claimed = int((best > 0).sum() + (labels > 0).sum())
    return 200 * int(((best == labels) & (labels > 0)).sum()) / max(claimed, 1)


def best_biases(texts: list[Predictions]) -> dict[str, Tensor]:
    """What to add to the biases of the mark and case heads, judged on these texts."""
    biases = {}
    # A model gives too few marks where it is unsure, and users' speech is less familiar to it than
    # any training text. The hardest of them is the nearest stand-in.
    if marks := [text["marks"] for text in texts if "marks" in text]:
        biases["marks"] = _best_bias(*min(marks, key=lambda pair: f1(*pair)))
    if cases := [text["cases"] for text in texts if "cases" in text]:
        biases["cases"] = _best_bias(*(torch.cat(column) for column in zip(*cases, strict=True)))
    return biases


def _best_bias(logits: Tensor, labels: Tensor) -> Tensor:
    """The amount to take from the first label's logit that gives the best F1.

    The likeliest label is too seldom a mark when several marks share the probability.
    """
    biases = torch.zeros(11, logits.shape[1])
    biases[:, 0] = torch.linspace(0, -1, len(biases))
    return max(biases.unbind(), key=lambda bias: f1(logits + bias, labels))
