import numpy as np
import pytest
from synthetic import LETTERS, PIECES, details, frames_of, noisy_speech, spoken

BOOST = ["Nova Grid", "the cat", "cat sat on", ("Q", 1, "at noon"), ("salt", -1)]


def texts(words):
    return [word.text for word in words]


@pytest.mark.parametrize("gap", [("", " "), (" ", "")], ids=["before a separator", "after one"])
def test_a_flush_at_a_pause_changes_nothing_but_when_words_are_final(decoder, word_lm, gap):
    search = decoder(lm=word_lm, frame_seconds=0.02)
    parts = [spoken("the cat" + gap[0]), frames_of([None] * 9), spoken(gap[1] + "sat on the mat")]
    whole = search.decode(np.concatenate(parts))
    stream = search.stream()
    early = stream.feed(parts[0]).final
    waiting = stream.feed(parts[1])
    update = stream.flush()
    assert early + waiting.final + update.final == whole.words[:2]
    assert (update.tentative, update.trailing_silence) == ([], waiting.trailing_silence)
    assert stream.flush().final == []
    stream.feed(parts[2])
    assert details(stream.finish()) == details(whole)


def test_a_flush_does_not_repeat_a_held_letter(decoder):
    stream = decoder().stream()
    stream.feed(frames_of(["g", "o"]))
    assert texts(stream.flush().final) == ["go"]
    stream.feed(frames_of(["o", "o", "|", "o", "n"]))
    assert stream.finish().text == "go on"


@pytest.mark.parametrize("text", ["we met nova", "we met nova "])
def test_a_flush_does_not_wait_for_the_rest_of_a_phrase(decoder, text):
    stream = decoder().stream(["Nova Grid"])
    assert texts(stream.feed(spoken(text)).tentative) == ["nova"]
    assert texts(stream.flush().final) == ["nova"]
    stream.feed(spoken(" grid nova grid"))
    assert stream.finish().text == "we met nova grid Nova Grid"


@pytest.mark.parametrize("tokens", [LETTERS, PIECES], ids=["characters", "pieces"])
@pytest.mark.parametrize("settings", [{}, {"open_vocabulary": False}, {"log_add": True}])
@pytest.mark.parametrize("boost", [None, BOOST])
def test_flushes_anywhere_give_each_word_once(decoder, word_lm, tokens, settings, boost):
    search, chance = decoder(tokens, word_lm, **settings), np.random.default_rng(0)
    frames = noisy_speech(3, words=60, tokens=tokens, noise=3)
    stream, final = search.stream(boost), []
    for chunk in np.split(frames, np.sort(chance.integers(0, len(frames), 60))):
        final += stream.feed(chunk).final
        if chance.random() < 0.5:
            update = stream.flush()
            assert update.tentative == []
            final += update.final
    final += stream.flush().final
    transcript = stream.finish()
    assert final == transcript.words != []
    assert transcript.timesteps == sorted(set(transcript.timesteps))
    with pytest.raises(ValueError, match="finished"):
        stream.flush()


def test_a_chunk_may_be_named(decoder):
    stream = decoder().stream()
    assert texts(stream.feed(chunk=spoken("we go")).tentative) == ["go"]
    for call in stream.feed, lambda: stream.feed(frames=spoken("on")):
        with pytest.raises(TypeError, match="one argument, `chunk`"):
            call()
