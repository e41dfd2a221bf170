"""Where the script is true, the path is the best one that spells it."""

import itertools

import numpy as np
import pytest
import verbeam
from synthetic import LETTERS, PIECES, SENTENCES, frames_of

FEW_PIECES = ["<blank>", "▁a", "▁ab", "a", "b"]


def collapsed(path):
    return [token for token, _ in itertools.groupby(path) if token]


def viterbi(frames, targets):
    """The textbook's best score, with the blank at 0."""
    labels = np.zeros(2 * len(targets) + 1, int)
    labels[1::2] = targets
    may_leap = np.append([False, False], labels[2:] != labels[:-2])
    scores = np.append(0.0, np.full(len(labels) - 1, -np.inf))
    for frame in frames.astype(float):
        padded = np.append([-np.inf, -np.inf], scores)
        leaps = np.where(may_leap, padded[:-2], -np.inf)
        scores = np.max([scores, padded[1:-1], leaps], axis=0) + frame[labels]
    return scores[-2:].max()


def splits(text, tokens):
    if not text:
        yield []
    for index, token in enumerate(tokens):
        if text.startswith(token):
            yield from ([index, *rest] for rest in splits(text[len(token) :], tokens))


def said_unclearly(random, targets, tokens, mistakes):
    """Logits in which some tokens lose narrowly to another, or to the blank."""
    spec = []
    for token in targets:
        spec += [tokens[token]] * random.integers(1, 3) + [None] * random.integers(1, 3)
    frames = frames_of(spec, tokens, floor=-12.0)
    frames += random.normal(0, 1, frames.shape)
    for frame in random.choice(len(frames), mistakes):
        frames[frame, random.choice([0, *range(2, 28)])] = frames[frame].max() + 1
    return frames


@pytest.mark.parametrize("text", ["ab", "aab a", "abb", "a ab", "abab"])
def test_equal_to_brute_force(text):
    decoder = verbeam.Decoder(FEW_PIECES)
    wanted = "".join(f"▁{word}" for word in text.split())
    every_path = itertools.product(range(len(FEW_PIECES)), repeat=6)
    paths = np.array(
        [p for p in every_path if "".join(FEW_PIECES[at] for at in collapsed(p)) == wanted]
    )
    random = np.random.default_rng(len(paths))
    for _ in range(30):
        frames = random.uniform(-1, 0, (6, len(FEW_PIECES))).astype(np.float32)
        frames[0, 1] = 0.1  # so that something is heard
        scores = frames[np.arange(6), paths].sum(1)
        found = decoder.align(frames, text)
        assert found.score == pytest.approx(scores.max(), abs=1e-3)
        assert found.tokens == collapsed(paths[scores.argmax()])


@pytest.mark.parametrize("seed", range(10))
def test_characters_score_as_viterbi_does(seed):
    random = np.random.default_rng(seed)
    text = " ".join(random.choice(SENTENCES, 6))
    targets = [LETTERS.index(letter) for letter in text.replace(" ", "|")]
    frames = said_unclearly(random, targets, LETTERS, 15)
    found = verbeam.Decoder(LETTERS).align(frames, text)
    assert found.tokens == targets
    assert found.score == pytest.approx(viterbi(frames, targets), abs=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_pieces_score_as_the_best_split_does(seed):
    random = np.random.default_rng(seed)
    every_split = list(splits("▁the▁sunny▁cat", PIECES))
    frames = said_unclearly(random, every_split[random.integers(len(every_split))], PIECES, 3)
    found = verbeam.Decoder(PIECES).align(frames, "The sunny cat.")
    best = max(viterbi(frames, targets) for targets in every_split)
    assert found.score == pytest.approx(best, abs=0.01)
