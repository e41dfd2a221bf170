import threading

import numpy as np
import pytest
from synthetic import LETTERS, PIECES, details, frames_of, noisy_speech, spoken

BOOST = ["Nova Grid", "the cat", "cat sat on", ("Q", 1, "at noon"), ("salt", -1)]
VARIANTS = {
    "plain": ({}, None),
    "boosted": ({}, BOOST),
    "closed": ({"open_vocabulary": False}, BOOST),
    "summed": ({"log_add": True, "sil_score": -0.2}, None),
}


@pytest.mark.parametrize("tokens", [LETTERS, PIECES], ids=["characters", "pieces"])
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("size", [1, 7, 33])
def test_any_chunking_equals_decode(decoder, word_lm, tokens, variant, size):
    settings, boost = VARIANTS[variant]
    search = decoder(tokens, word_lm, frame_seconds=0.02, **settings)
    frames = noisy_speech(size, words=40, tokens=tokens, noise=3)
    whole = search.decode(frames, boost=boost)
    kept, forgetful = search.stream(boost), search.stream(boost, keep_history=False)
    final = []
    for start in range(0, len(frames), size):
        chunk = frames[start : start + size]
        update, same = search.feed_batch([kept, forgetful], [chunk, chunk])
        assert (update.final, update.tentative) == (same.final, same.tentative)
        final += update.final
    assert details(kept.finish()) == details(whole)
    assert len(final) > len(whole.words) / 2
    rest = forgetful.finish()
    assert final + rest.words == whole.words
    assert rest.score == whole.score


def test_final_tentative_and_silence(decoder):
    stream = decoder(frame_seconds=0.5).stream()
    update = stream.feed(frames_of([None] * 3))
    assert (update.final, update.tentative, update.trailing_silence) == ([], [], 3)
    update = stream.feed(spoken("we me"))
    assert [[w.text for w in words] for words in (update.final, update.tentative)] == [
        ["we"],
        ["me"],
    ]
    assert update.trailing_silence == 1
    assert [w.text for w in stream.feed(spoken("t ")).final] == ["met"]
    update = stream.feed(frames_of([None] * 7))
    assert (update.final, update.trailing_silence, update.trailing_silence_seconds) == ([], 10, 5)
    assert stream.feed(spoken("")).trailing_silence == 10


def test_streams_follow_their_own_lists(decoder, word_lm):
    search = decoder(lm=word_lm)
    streams = [search.stream(["Nova Grid"]), search.stream(["Nova Grim"])]
    for frame in spoken("nova griX", X={"t": -1.0, "d": -1.2, "m": -1.2}):
        search.feed_batch(streams, np.stack([frame[None]] * 2))
    assert [stream.finish().text for stream in streams] == ["Nova Grid", "Nova Grim"]


def test_refused_chunk_changes_no_stream(decoder):
    search = decoder()
    first, second = search.stream(), search.stream()
    bad = spoken("xx")
    bad[3, 0] = np.nan
    with pytest.raises(ValueError, match="item 1: frame 3"):
        search.feed_batch([first, second], [spoken("no"), bad])
    with pytest.raises(ValueError, match="in use"):
        search.feed_batch([first, first], [spoken("no")] * 2)
    with pytest.raises(ValueError, match="2 streams but 1 chunks"):
        search.feed_batch([first, second], [spoken("no")])
    with pytest.raises(TypeError, match="stream"):
        search.feed_batch([None], [spoken("no")])
    search.feed_batch([first, second], [spoken("go")] * 2)
    assert first.finish() == second.finish() == search.decode(spoken("go"))


def test_finished_stream_is_refused(decoder):
    stream = decoder().stream()
    stream.finish()
    for call in (stream.finish, lambda: stream.feed(spoken("a"))):
        with pytest.raises(ValueError, match="finished"):
            call()


def test_two_threads_on_one_stream_corrupt_nothing(decoder, word_lm):
    search = decoder(lm=word_lm)
    stream, chunk = search.stream(), noisy_speech(0, words=50)
    outcomes = []

    def feed():
        for _ in range(10):
            try:
                stream.feed(chunk)
                outcomes.append("fed")
            except ValueError as error:
                outcomes.append(str(error))

    threads = [threading.Thread(target=feed) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all(outcome == "fed" or "in use" in outcome for outcome in outcomes)
    assert stream.finish() == search.decode(np.concatenate([chunk] * outcomes.count("fed")))


@pytest.mark.parametrize("boost", [None, ["cat"]])
def test_speech_without_spaces_becomes_final(decoder, word_lm, boost):
    """The first word is in doubt, and no later word ends to make the LM forget it."""
    letters = "quillofarcat" * 200
    frames = spoken(f"the Xat {letters} on", X={"c": -0.7, "s": -0.7})
    search = decoder(lm=word_lm)
    whole = search.decode(frames, boost=boost)
    assert whole.text.endswith(f"at {letters} on")
    assert "".join(word.text for word in whole.words) == whole.text.replace(" ", "")
    kept, forgetful = search.stream(boost), search.stream(boost, keep_history=False)
    final = []
    for start in range(0, len(frames), 300):
        update, _ = search.feed_batch([kept, forgetful], [frames[start : start + 300]] * 2)
        final += update.final
        assert start < 2400 or sum(len(word.text) for word in update.tentative) < 300
    assert details(kept.finish()) == details(whole)
    assert final + forgetful.finish().words == whole.words


def test_a_long_word_is_cut_between_characters(decoder):
    tokens = ["<blank>", "▁", *(f"<0x{byte:02X}>" for byte in "한".encode())]
    frames = np.where(np.eye(5), 0, -30).astype(np.float32)[[1, *[2, 3, 4] * 100]]
    transcript = decoder(tokens).decode(frames)
    assert transcript.text == "한" * 100
    assert [word.text for word in transcript.words] == ["한" * 43, "한" * 43, "한" * 14]
