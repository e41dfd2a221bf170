import itertools
import random

import pytest
from verbeam import Transcript, Word
from verbeam.speakers import conversation, labelled, turns


def said(*phrases, score=0.0, runners_up=()):
    """Each phrase is its start and its text, at a word every 0.3 seconds."""
    words = [
        Word(text, start + 0.3 * index, start + 0.3 * index + 0.25)
        for start, phrase in phrases
        for index, text in enumerate(phrase.split())
    ]
    return Transcript(" ".join(w.text for w in words), score, words=words, runners_up=runners_up)


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        ([(0, "is it ready"), (1.6, "good")], [(1.1, "yes")], "1 is it ready 2 yes 1 good"),
        ([(0, "it is five five one two")], [(0.5, "uh huh")], "1 it is five five one two 2 uh huh"),
        ([(0, "Wait. Now go.")], [(0.1, "Sure.")], "1 Wait. 2 Sure. 1 Now go."),
        ([(0, "So I"), (1.4, "left.")], [(0.8, "Oh.")], "1 So I left. 2 Oh."),
        ([(0, "one"), (9, "two")], [], "1 one two"),
        ([], [], ""),
    ],
)
def test_turns_change_at_pauses_and_sentences(first, second, merged):
    line = labelled(conversation({"1": said(*first), "2": said(*second)}))
    assert line.replace("[speaker:", "").replace("]", "") == merged


@pytest.mark.parametrize("seed", range(20))
def test_every_word_comes_once_in_its_speakers_order_and_near_its_time(seed):
    chance = random.Random(seed)
    channels = {}
    for speaker in "abc"[: chance.randint(1, 3)]:
        starts = itertools.accumulate(chance.choice([0.3] * 30 + [4]) for _ in range(150))
        channels[speaker] = said(*((start, f"w{n}") for n, start in enumerate(starts)))
    merged = conversation(channels)
    for speaker, transcript in channels.items():
        own = [word._replace(speaker=None) for word in merged.words if word.speaker == speaker]
        assert own == transcript.words
    assert merged.text == " ".join(turn.text for turn in turns(merged))
    starts = [word.start for word in merged.words]
    assert all(a - b <= 10 for a, b in zip(itertools.accumulate(starts, max), starts, strict=True))


def test_the_n_best_are_the_best_pairs():
    def ranked(start, scores):
        best, *rest = scores
        others = [said((start, f"w{-score}"), score=score) for score in rest]
        return said((start, f"w{-best}"), score=best, runners_up=others)

    first, second = [-1, -3, -8], [-2, -5, -6]
    found = conversation({"1": ranked(0, first), "2": ranked(5, second)}, nbest=4).alternatives
    pairs = sorted(itertools.product(first, second), key=sum, reverse=True)[:4]
    assert [(t.text, t.score) for t in found] == [(f"w{-a} w{-b}", a + b) for a, b in pairs]
