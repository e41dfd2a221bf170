import numpy as np
import pytest
import verbeam
from synthetic import LETTERS, PIECES, details, spoken
from toy_transducers import RandomTransducer, ScriptedTransducer

BOOST = {"no day": 3, "sunny": 2, "we at": 2, "cat": -1}


@pytest.fixture(params=[(), (0, 1, 2, 4)], ids=["rnnt", "tdt"])
def model(request):
    return RandomTransducer(1, PIECES, request.param)


@pytest.fixture(params=[False, True], ids=["plain", "lm"])
def search(request, word_lm):
    return verbeam.Decoder(PIECES, word_lm if request.param else None, frame_seconds=0.08)


@pytest.mark.parametrize("nbest", [1, 3])
def test_a_batch_gives_each_items_own_result(search, model, nbest):
    lengths = [seed % 9 for seed in range(40)]
    padded = np.stack([model.frames(seed, 8) for seed in range(40)])
    items = [frames[:length] for frames, length in zip(padded, lengths, strict=True)]
    boosts = [BOOST, None] * 20
    alone = [
        search.decode_transducer(model, *pair, nbest) for pair in zip(items, boosts, strict=True)
    ]
    assert search.decode_transducer_batch(model, items, boost=boosts, nbest=nbest) == alone
    assert search.decode_transducer_batch(model, padded, lengths, boosts, nbest) == alone
    assert search.decode_transducer_batch(model, items[8:9], boost=BOOST, nbest=nbest) == [alone[8]]
    assert search.decode_transducer_batch(model, []) == []


def test_the_items_of_a_batch_share_calls():
    class Counting(ScriptedTransducer):
        def join(self, frames, states):
            rows.append(len(frames))
            return super().join(frames, states)

    rows = []
    verbeam.Decoder(LETTERS).decode_transducer_batch(Counting(LETTERS), [spoken("go")] * 5)
    assert rows == [5] * 4


@pytest.mark.parametrize("size", [1, 7, 500])
@pytest.mark.parametrize("boost", [None, BOOST])
def test_any_chunking_gives_the_whole_result(search, model, size, boost):
    frames = model.frames(0, 120)
    whole = search.decode_transducer(model, frames, boost)
    stream, brief = (search.transducer_stream(model, boost, history) for history in (True, False))
    final = []
    for first in range(0, len(frames), size):
        chunk = frames[first : first + size]
        update, twin = search.feed_transducer_batch([stream, brief], [chunk, chunk])
        assert (update.final, update.tentative) == (twin.final, twin.tentative)
        assert all(word.end_frame <= first + len(chunk) for word in update.final + update.tentative)
        assert update.trailing_silence <= first + len(chunk)
        final += update.final
    assert details(stream.finish()) == details(whole)
    assert final + brief.finish().words == whole.words
    assert final or search.lm
    with pytest.raises(ValueError, match="finished"):
        stream.feed(frames)


@pytest.mark.parametrize("boost", [None, BOOST])
def test_flushes_anywhere_give_each_word_once(search, model, boost):
    frames, stream, final = model.frames(0, 120), search.transducer_stream(model, boost), []
    for chunk in np.array_split(frames, 17):
        final += stream.feed(chunk).final
        update = stream.flush()
        assert update.tentative == []
        final += update.final
    transcript = stream.finish()
    assert final == transcript.words != []
    if boost is None and search.lm is None:
        assert transcript.tokens == search.decode_transducer(model, frames).tokens


def test_updates():
    stream = verbeam.Decoder(LETTERS).transducer_stream(ScriptedTransducer(LETTERS))
    update = stream.feed(spoken("go on"))
    assert [[word.text for word in words] for words in (update.final, update.tentative)] == [
        ["go"],
        ["on"],
    ]
    assert stream.feed(spoken("")).trailing_silence == update.trailing_silence == 1


def test_streams_of_a_batch_are_different_and_have_one_model(search, model):
    stream, frames = search.transducer_stream(model), model.frames(0, 3)
    other = search.transducer_stream(RandomTransducer(2, PIECES, model.durations))
    for pair, error, cause in (
        ([stream, stream], ValueError, "item 1: the stream is in use"),
        ([stream, other], ValueError, "item 1: .* one model"),
        ([stream], ValueError, "1 streams but 2 chunks"),
        ([stream, search.stream()], TypeError, "transducer_stream"),
    ):
        with pytest.raises(error, match=cause):
            search.feed_transducer_batch(pair, [frames, frames])
    assert stream.finish().tokens == []
