"""With nothing pruned, the search must agree with scoring every alignment in plain Python."""

import itertools
import math
from collections import defaultdict
from operator import itemgetter

import numpy as np
import pytest
from lm.arpa_reference import reference_score, write_table
from synthetic import frames_of, lm_table, log_softmax

CHARACTERS = ["<blank>", "|", "a", "b"]
PIECES = ["<blank>", "▁a", "▁ab", "b", "▁"]
WORDS = ["a ab b", "ab ab a", "b a abb", "a a b ab"]
EXHAUSTIVE = {
    "beam_size": 2000,
    "beam_threshold": math.inf,
    "token_threshold": math.inf,
}
WEIGHTS = {"lm_weight": 0.8, "word_score": 0.3, "unk_score": -1.0}


def alignments(frames, tokens):
    for path in itertools.product(range(len(tokens)), repeat=len(frames)):
        emitted = [tokens[token] for token, _ in itertools.groupby(path) if token]
        yield emitted, float(frames[range(len(frames)), path].sum()), path


def text_of(emitted):
    return " ".join("".join(emitted).replace("|", " ").replace("▁", " ").split())


def follows_best_tokens(frames, path, tokens):
    """For each word, whether its frames, up to the next word, all have their best token."""
    follows, between_words, previous = [], True, 0
    for frame, token in zip(frames, path, strict=True):
        if token and token != previous:
            between_words |= tokens[token][0] in "|▁"
            if between_words and tokens[token] not in "|▁":
                follows.append(True)
                between_words = False
        if follows and token != frame.argmax():
            follows[-1] = False
        previous = token
    return follows


def language_scores(table, text, closed, may_run):
    """One score for each choice of the words that are in runs."""
    vocabulary = {word for sentence in WORDS for word in sentence.split()}
    words, weight = text.split(), WEIGHTS["lm_weight"]
    if closed and not vocabulary.issuperset(words):
        return
    for in_run in itertools.product(*([False, True][: 1 + may] for may in may_run)):
        scored = ["?" if runs else word for word, runs in zip(words, in_run, strict=True)]
        if any(
            runs and (at == 0 or scored[at - 1] in vocabulary) for at, runs in enumerate(in_run)
        ):
            continue
        score = weight * reference_score(table, " ".join(scored))
        for word, runs in zip(words, in_run, strict=True):
            if runs:
                score -= weight * (table["<unk>",][0] + 0.8 * len(word))
            elif word in vocabulary:
                score += WEIGHTS["word_score"]
            else:
                known = max(
                    n for n in range(len(word) + 1) if any(w[:n] == word[:n] for w in vocabulary)
                )
                score += WEIGHTS["unk_score"] - 0.8 * weight * max(0, len(word) - known - 1)
        yield score


def ranking(scored, log_add):
    by_text = defaultdict(list)
    for text, score in scored:
        by_text[text].append(score)
    combine = np.logaddexp.reduce if log_add else max
    return {text: combine(scores) for text, scores in by_text.items()}


def random_frames(seed, tokens, count=5):
    return log_softmax(np.random.default_rng(seed).normal(0, 2, (count, len(tokens))))


def assert_ranks(transcript, expected, count):
    best = sorted((score for score in expected.values() if score > -math.inf), reverse=True)[:count]
    found = transcript.alternatives
    assert [t.score for t in found] == pytest.approx(best, abs=3e-4)
    assert [t.score for t in found] == pytest.approx([expected[t.text] for t in found], abs=3e-4)
    assert len({t.text for t in found}) == len(found)


@pytest.mark.parametrize("tokens", [CHARACTERS, PIECES], ids=["characters", "pieces"])
@pytest.mark.parametrize("log_add", [False, True])
@pytest.mark.parametrize("closed", [False, True])
def test_word_lm(decoder, tmp_path, tokens, log_add, closed):
    table = lm_table(WORDS)
    lm = write_table(table, tmp_path / "lm.arpa")
    search = decoder(
        tokens, lm, log_add=log_add, open_vocabulary=not closed, **WEIGHTS, **EXHAUSTIVE
    )
    # The last favours unknown words in a row, which may form a run.
    for seed in range(4):
        frames = random_frames(seed, tokens)
        if seed == 3:
            unknown = ["b", "a", "|", "b", "a"] if "|" in tokens else ["b", None, "b", "▁ab", "▁a"]
            frames = log_softmax(frames / 2 + frames_of(unknown, tokens, floor=-9.0))
        scored = (
            (text_of(emitted), heard + language)
            for emitted, heard, path in alignments(frames, tokens)
            for language in language_scores(
                table, text_of(emitted), closed, follows_best_tokens(frames, path, tokens)
            )
        )
        expected = ranking(scored, log_add)
        for nbest in (1, 10):
            assert_ranks(search.decode(frames, nbest=nbest), expected, nbest)


@pytest.mark.parametrize("seed", range(8))
def test_nbest_needs_no_settings(decoder, seed):
    frames = 3 * random_frames(seed, CHARACTERS)
    expected = ranking(((text_of(e), s) for e, s, _ in alignments(frames, CHARACTERS)), False)
    assert_ranks(decoder(CHARACTERS).decode(frames, nbest=10), expected, 10)


@pytest.mark.parametrize("tokens", [CHARACTERS, PIECES], ids=["characters", "pieces"])
@pytest.mark.parametrize("seed", range(4))
def test_each_alternative_has_the_times_of_its_own_best_path(decoder, tokens, seed):
    frames = random_frames(seed, tokens, count=6)
    paths = {
        text_of(e): path for e, _, path in sorted(alignments(frames, tokens), key=itemgetter(1))
    }
    for found in decoder(tokens, **EXHAUSTIVE).decode(frames, nbest=40).alternatives:
        runs = [list(run) for _, run in itertools.groupby(range(6), paths[found.text].__getitem__)]
        held = [(tokens[paths[found.text][run[0]]], run[0], run[-1] + 1) for run in runs]
        held = [one for one in held if one[0] != "<blank>"]
        assert found.timesteps == [start for _, start, _ in held]
        following = [token[0] for token, _, _ in held[1:]] + ["|"]
        ends = [
            end
            for (token, _, end), after in zip(held, following, strict=False)
            if token not in "|▁" and after in "|▁"
        ]
        assert [word.end_frame for word in found.words] == ends


@pytest.mark.parametrize("log_add", [False, True])
def test_token_lm(decoder, tmp_path, log_add):
    table = lm_table(["a | a b | b", "a b b | a", "b | b a"], order=4)
    lm = write_table(table, tmp_path / "lm.arpa")
    weights = {"lm_weight": 0.7, "word_score": 0.2, "sil_score": -0.3}
    search = decoder(CHARACTERS, lm, log_add=log_add, **weights, **EXHAUSTIVE)
    for seed in range(3):
        frames = random_frames(seed, CHARACTERS)
        scored = (
            (
                text_of(e),
                s + 0.7 * reference_score(table, " ".join(e)) + 0.2 * len(e) - 0.3 * path.count(1),
            )
            for e, s, path in alignments(frames, CHARACTERS)
        )
        assert_ranks(search.decode(frames, nbest=5), ranking(scored, log_add), 5)


@pytest.mark.parametrize("tokens", [CHARACTERS, PIECES], ids=["characters", "pieces"])
def test_each_finished_phrase_earns_its_bonus_and_no_partial_one_does(decoder, tokens):
    weights = {"a b": 1.5, "b": 2.0, "b a": 2.5, "ab": 1.25, "a a": 3.0}
    search = decoder(tokens, **EXHAUSTIVE)

    def earned(text):
        padded = f" {text} "
        starts = range(len(padded))
        # These phrases are too short or common to earn more than their weights' least.
        return sum(
            2 * (w - 1)
            for p, w in weights.items()
            for i in starts
            if padded.startswith(f" {p} ", i)
        )

    for seed in range(4):
        frames = random_frames(seed, tokens)
        heard = ranking(((text_of(e), s) for e, s, _ in alignments(frames, tokens)), False)
        expected = {text: score + earned(text) for text, score in heard.items()}
        for nbest in (1, 8):
            assert_ranks(search.decode(frames, boost=weights, nbest=nbest), expected, nbest)


@pytest.mark.parametrize("seed", range(5))
def test_without_an_lm_the_best_path_is_greedy(decoder, seed):
    frames = random_frames(seed, CHARACTERS, 300)
    path = frames.argmax(axis=1)
    starts = [t for t, token in enumerate(path) if token and (t == 0 or token != path[t - 1])]
    transcript = decoder(CHARACTERS).decode(frames)
    assert transcript.timesteps == starts
    assert transcript.tokens == path[starts].tolist()
    assert transcript.text == text_of(CHARACTERS[token] for token in path[starts])
    assert transcript.score == pytest.approx(frames.max(axis=1).sum(dtype=float), abs=1e-3)
