"""Scripts that depart from their speech, at lengths that no exact search takes whole."""

import itertools

import numpy as np
import pytest
import verbeam
from synthetic import LETTERS

DECODER = verbeam.Decoder(LETTERS)
_letters = np.random.default_rng(0).choice(LETTERS[2:-1], (1000, 7))
VOCABULARY = ["".join(letters[: 2 + rank % 6]) for rank, letters in enumerate(_letters)]


def words(count, seed):
    """From one vocabulary, by Zipf's law, so that phrases match by chance."""
    ranks = 1000 ** np.random.default_rng(seed).random(count)
    return [VOCABULARY[int(rank) - 1] for rank in ranks]


def speech_of(said, misheard=0.02):
    """Logits with two frames for each letter, and the frame at which each word starts."""
    random = np.random.default_rng(1)
    tokens = np.array([LETTERS.index(letter) for letter in "|".join(said)])
    frames = np.full((2 * len(tokens), len(LETTERS)), -12, np.float32)
    frames[1::2, 0] = 0
    wrong = random.random(len(tokens)) < misheard
    frames[np.arange(0, len(frames), 2), tokens] = -2.0 * wrong
    frames[2 * np.flatnonzero(wrong), random.integers(2, 28, wrong.sum())] = 0
    return frames, 2 * np.cumsum([0, *(len(word) + 1 for word in said[:-1])])


def check(parts, misheard=0.02):
    """Each part is ("both", "said" or "written", its words)."""
    said = [word for kind, part in parts if kind != "written" for word in part]
    frames, starts = speech_of(said, misheard)
    script, expected, starts = [], [], iter(starts)
    for kind, part in parts:
        times = [None if kind == "written" else next(starts) for _ in part]
        if kind != "said":
            script += part
            expected += times
    found = DECODER.align(frames, " ".join(script))
    errors = [
        word.text
        for word, start in zip(found.words, expected, strict=True)
        if (word.start_frame is None) != (start is None)
        or (start is not None and abs(word.start_frame - start) > 3)
    ]
    # A word beside a departure may be the same as one in it, and noise hides which of two is meant.
    assert len(errors) <= len(parts) + (3 if misheard > 0.1 else 0), errors
    timed = [word for word in found.words if word.start_frame is not None]
    assert all(a.end_frame <= b.start_frame for a, b in itertools.pairwise(timed))
    assert found.timesteps == sorted(found.timesteps)


@pytest.mark.parametrize("misheard", [0.02, 0.3])
@pytest.mark.parametrize("length", [3, 40, 1500])
@pytest.mark.parametrize("kinds", [["said"], ["written"], ["said", "written"]])
def test_it_finds_its_way_again(kinds, length, misheard):
    parts = []
    for seed in 10, 20:
        parts += [(kind, words(length, seed + at)) for at, kind in enumerate(kinds)]
        parts.append(("both", words(300, seed + 5)))
    check([*parts, (kinds[0], words(length, 30))], misheard)


def test_a_sentence_amid_other_speech_and_other_text():
    others = [("said", words(2000, 1)), ("written", words(2000, 2))]
    check([("both", words(400, 3)), *others, ("both", words(12, 4)), *others])


@pytest.mark.parametrize("kind", ["said", "written"])
def test_an_excerpt(kind):
    check([(kind, words(5000, 1)), ("both", words(8, 2)), (kind, words(5000, 3))])


def test_a_refrain_that_is_left_out_once_and_added_once():
    refrain, parts = words(30, 0), []
    for verse in range(1, 60):
        kind = {20: "said", 40: "written"}.get(verse, "both")
        parts += [("both", words(10, verse)), (kind, refrain)]
    check(parts)


def test_a_passage_that_repeats_hundreds_of_times():
    passage = words(20, 1) * 200
    check([("said", words(900, 2)), ("both", passage), ("written", words(900, 3))])


def test_a_sentence_that_is_said_again():
    retake = words(15, 2)
    check([("both", words(50, 1)), ("said", retake[:9]), ("both", retake + words(50, 3))])


def test_speech_too_noisy_for_any_anchor():
    check([("both", words(1500, 1))], misheard=0.8)


def test_a_long_silence_inside_a_stretch():
    frames, starts = speech_of(["turn", "lift", "und", "stop"], 0)
    silence = np.repeat(frames[1:2], 200_000, axis=0)
    found = DECODER.align(np.insert(frames, starts[2], silence, axis=0), "turn left and stop")
    assert found.words[1].end_frame < 30
    assert found.words[2].start_frame > 200_000


def test_a_long_script_for_another_recording():
    with pytest.raises(verbeam.ScriptMismatchError):
        DECODER.align(speech_of(words(3000, 1))[0], " ".join(words(3000, 2)))


def test_stock_phrases_in_common_do_not_make_a_script_fit():
    phrases = [words(7, seed) for seed in range(100, 130)]
    said, written = (
        [word for at, phrase in enumerate(phrases) for word in words(100, seed + at) + phrase]
        for seed in (200, 300)
    )
    with pytest.raises(verbeam.ScriptMismatchError):
        DECODER.align(speech_of(said)[0], " ".join(written))


def test_words_that_lie_scattered_do_not_make_a_script_fit():
    long = words(400, 1)
    for said, written in (long, long[40::80]), (long[40::80], long):
        with pytest.raises(verbeam.ScriptMismatchError):
            DECODER.align(speech_of(said)[0], " ".join(written))
