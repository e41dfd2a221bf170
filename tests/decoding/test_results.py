"""The core fills these objects in directly, and they must behave as Python's own do."""

import copy
import gc
import sys
import weakref

import pytest
from synthetic import LETTERS, noisy_speech, spoken
from verbeam import Decoder, Transcript, Word

FIELDS = ["text", "score", "words", "tokens", "timesteps"]


@pytest.mark.parametrize("field", FIELDS)
def test_a_field_is_built_once_and_may_be_replaced(field):
    found, other = Decoder(LETTERS).decode_batch([spoken("the cat")] * 2)
    assert getattr(found, field) is getattr(found, field)
    assert found == other == copy.deepcopy(found)
    setattr(found, field, [7])
    assert getattr(found, field) == [7]
    assert found != other
    with pytest.raises(AttributeError):
        getattr(Transcript.__new__(Transcript), field)


def test_a_word_hashes_as_an_equal_one_does():
    words = Decoder(LETTERS, frame_seconds=0.02).decode(spoken("the cat")).words
    assert {Word(*word) for word in words} == set(words)


def test_a_cycle_through_a_result_is_collected():
    references = []
    for tie in (lambda one: one.words.append(one), lambda one: setattr(one, "source", one)):
        found = Decoder(LETTERS).decode(spoken("the cat"))
        tie(found)
        references.append(weakref.ref(found))
    del found
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_a_result_outlives_its_batch_and_its_decoder():
    batch = [noisy_speech(seed, words=3) for seed in range(40)]

    def results():
        decoder = Decoder(LETTERS, threads=1)
        updates = decoder.feed_batch([decoder.stream() for _ in batch], batch)
        return updates, decoder.decode_batch(batch, nbest=3)

    updates, transcripts = results()
    update, runner_up = updates[-1], transcripts[0].alternatives[2]
    del updates, transcripts
    updates, transcripts = results()
    assert update.final + update.tentative == updates[-1].final + updates[-1].tentative != []
    assert runner_up == transcripts[0].alternatives[2]


def test_results_leave_no_objects_behind():
    decoder, frames = Decoder(LETTERS, frame_seconds=0.02), noisy_speech(0, words=3)

    def blocks_after(rounds):
        for _ in range(rounds):
            copy.copy(decoder.decode(frames, nbest=2))
            streams = [decoder.stream() for _ in range(16)]
            assert all(u.final + u.tentative for u in decoder.feed_batch(streams, [frames] * 16))
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(10)
    assert blocks_after(200) - before < 100
