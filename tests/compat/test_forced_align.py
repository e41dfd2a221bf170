import dataclasses
import inspect
import itertools

import numpy as np
import pytest
from compat import peers
from verbeam.compat.torchaudio import TokenSpan, forced_align, merge_tokens

torch = pytest.importorskip("torch")


def problem(seed, frames, targets, columns=4, blank=0, dtype=torch.float32):
    random = np.random.default_rng(seed)
    log_probs = torch.tensor(random.normal(0, 3, (1, frames, columns))).log_softmax(2).to(dtype)
    labels = [label for label in range(columns) if label != blank]
    return log_probs, torch.tensor(random.choice(labels, (1, targets)))


def collapsed(path, blank=0):
    return [label for label, _ in itertools.groupby(path) if label != blank]


def textbook_path(log_probs, targets, blank):
    labels = [blank, *(label for target in targets for label in (target, blank))]
    best = {0: (0.0, ())}
    for frame in log_probs:
        before, best = best, {}
        for state, label in enumerate(labels):
            steps = (0, 1, 2) if state > 1 and label != labels[state - 2] else (0, 1)
            if ways := [before[state - step] for step in steps if state - step in before]:
                score, path = max(ways)
                best[state] = score + frame[label], (*path, label)
    return list(max(best[end] for end in (len(labels) - 1, len(labels) - 2) if end in best)[1])


@pytest.mark.parametrize("seed", range(8))
def test_equal_to_brute_force(seed):
    log_probs, targets = problem(seed, 6, seed % 4)
    rows, wanted = log_probs[0].tolist(), targets[0].tolist()
    paths = [p for p in itertools.product(range(4), repeat=6) if collapsed(p) == wanted]
    best = max(paths, key=lambda path: sum(map(list.__getitem__, rows, path)))
    path, scores = forced_align(log_probs, targets)
    assert path.tolist() == [list(best)]
    assert scores.tolist() == [list(map(list.__getitem__, rows, best))]


@pytest.mark.parametrize(("frames", "count"), [(16, 5), (17, 9), (33, 1), (90, 55), (300, 40)])
def test_equal_to_the_textbook(frames, count):
    log_probs, targets = problem(frames, frames, count, 6, 5, torch.float64)
    expected = textbook_path(log_probs[0].tolist(), targets[0].tolist(), 5)
    assert forced_align(log_probs, targets, blank=5)[0].tolist() == [expected]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("index_type", [torch.int32, torch.int64])
def test_equal_to_the_original(dtype, index_type):
    original = peers.torchaudio_functional()
    for seed in range(40):
        log_probs, targets = problem(seed, 3 + 9 * seed, 1 + 4 * seed, 8, seed % 8, dtype)
        arguments = log_probs, targets.to(index_type), None, None, seed % 8
        ours, theirs = forced_align(*arguments), original.forced_align(*arguments)
        torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
        merged = (
            [dataclasses.astuple(span) for span in merge(ours[0][0], ours[1][0], seed % 8)]
            for merge in (merge_tokens, original.merge_tokens)
        )
        np.testing.assert_allclose(*merged, rtol=1e-6)
    for function in forced_align, merge_tokens:
        pair = function, getattr(original, function.__name__)
        ours, theirs = (inspect.signature(each).parameters.values() for each in pair)
        assert [(p.name, p.default) for p in ours] == [(p.name, p.default) for p in theirs]


def test_lengths_halves_and_gradients():
    log_probs, targets = problem(0, 30, 8, dtype=torch.float16)
    expected, _ = forced_align(log_probs[:, :20].float(), targets[:, :5])
    lengths = torch.tensor([20]), torch.tensor([5])
    path, scores = forced_align(log_probs.requires_grad_(), targets, *lengths)
    assert path.equal(expected)
    assert scores.dtype == torch.float16
    scores.sum().backward()
    assert log_probs.grad[0, :20].argmax(1).equal(path[0])


@pytest.mark.parametrize(
    ("targets", "error", "message"),
    [
        ([[1, 0]], ValueError, "is the blank"),
        ([[4]], ValueError, "4 columns"),
        ([[-1]], ValueError, "4 columns"),
        ([[1, 1, 2]], RuntimeError, "need 4 frames"),
        ([[1], [2]], RuntimeError, r"\[1, targets\]"),
        ([[1.0]], RuntimeError, "int32"),
    ],
)
def test_bad_targets(targets, error, message):
    with pytest.raises(error, match=message):
        forced_align(torch.zeros(1, 3, 4), torch.tensor(targets))


@pytest.mark.parametrize("value", [-torch.inf, torch.nan])
def test_no_path(value):
    with pytest.raises(ValueError, match="every path"):
        forced_align(torch.full((1, 3, 4), value), torch.tensor([[1]]))


def test_merge_tokens():
    path, scores = torch.tensor([1, 1, 0, 1, 2]), torch.tensor([1.0, 2, 9, 3, 4])
    spans = merge_tokens(path, scores)
    assert spans == [TokenSpan(1, 0, 2, 1.5), TokenSpan(1, 3, 4, 3), TokenSpan(2, 4, 5, 4)]
    assert list(map(len, spans)) == [2, 1, 1]
    assert merge_tokens(path[:0], scores[:0]) == []
    with pytest.raises(ValueError, match="same length"):
        merge_tokens(path, scores[1:])
