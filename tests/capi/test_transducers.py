import ctypes as c

import c_library
import numpy as np
import pytest
import verbeam
from c_library import Emissions, Handle, array_of, emissions_of
from synthetic import PIECES
from toy_transducers import RandomTransducer

FLOATS = c.POINTER(c.c_float)
Predict = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_size_t, c.POINTER(c.c_uint32), FLOATS, FLOATS)
Join = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_size_t, FLOATS, FLOATS, FLOATS)
BOOST = [verbeam.Phrase("no day", 3), verbeam.Phrase("Sunny", 2)]


class Transducer(c.Structure):
    _fields_ = (
        ("context", c.c_void_p),
        ("predict", Predict),
        ("join", Join),
        *((name, c.c_size_t) for name in ("frame_width", "state_size", "logit_count")),
        ("durations", c.POINTER(c.c_uint32)),
        ("duration_count", c.c_size_t),
        ("blank", c.c_uint32),
        ("max_symbols", c.c_uint32),
    )


def served(model):
    view, sizes = np.ctypeslib.as_array, (model.width, model.state_size, model.head.shape[1])

    def predict(_, rows, tokens, states, out):
        shape = rows, model.state_size
        view(out, shape)[:] = model.predict(view(tokens, [rows]), view(states, shape))
        return 0

    def join(_, rows, *pointers):
        frames, states, out = (view(p, (rows, n)) for p, n in zip(pointers, sizes, strict=True))
        out[:] = model.join(frames, states)
        return 0

    durations = array_of(c.c_uint32, model.durations), len(model.durations)
    functions = Predict(predict), Join(join)
    return Transducer(None, *functions, *sizes, *durations, model.blank, model.max_symbols)


def decode(decoder, model, frames, boost=None, nbest=1):
    arguments = decoder, c.byref(model), c.byref(emissions_of(frames)), boost, nbest
    return c_library._results(c_library._transcript, "decode_transducer", *arguments)[0]


@pytest.mark.parametrize("durations", [(), (0, 1, 3)], ids=["rnnt", "tdt"])
def test_results_equal_pythons(word_lm, durations):
    model = RandomTransducer(1, PIECES, durations)
    python, library = (
        kind(PIECES, word_lm, frame_seconds=0.08) for kind in (verbeam.Decoder, c_library.Decoder)
    )
    calls, boost = served(model), library.compile_boost(BOOST)
    batch = [model.frames(seed, 15) for seed in range(2)]
    expected = python.decode_transducer_batch(model, batch, boost=[BOOST, None], nbest=3)
    assert decode(library, calls, batch[0], boost, 3) == expected[0]
    items = array_of(Emissions, list(map(emissions_of, batch)))
    arguments = library, c.byref(calls), items, c_library._pointers([boost, None]), 2, 3
    read, results = c_library._transcript, c_library._results
    assert results(read, "decode_transducer_batch", *arguments, count=2) == expected

    own = python.transducer_stream(model, BOOST)
    arguments = library, c.byref(calls), boost, c.c_int(1)
    stream = Handle("transducer_stream", "transducer_stream_create", *arguments)
    for name, arguments, chunk in (
        ("feed", (stream, c.byref(items[0])), batch[0]),
        ("feed_batch", (c_library._pointers([stream]), c.byref(items[1]), 1), batch[1]),
        ("flush", (stream,), None),
    ):
        update = own.flush() if chunk is None else own.feed(chunk)
        (found,) = results(c_library._update, f"transducer_stream_{name}", *arguments)
        assert found == (update.final, update.tentative, update.trailing_silence)
    assert results(read, "transducer_stream_finish", stream) == [own.finish()]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("join", Join(lambda *_: 7), "join failed: it returned 7"),
        ("join", Join(lambda *_: 0), "join gave NaN"),
        ("predict", Predict(lambda *_: 0), "predict gave NaN"),
        ("predict", Predict(), "is NULL"),
        ("frame_width", 7, "frame_width is 7"),
        ("logit_count", 7, "logit_count is 7"),
        ("state_size", -1, "state_size must be"),
        ("blank", 1, "blank is token 1"),
    ],
)
def test_a_faulty_model(name, value, cause):
    model, library = RandomTransducer(1, PIECES), c_library.Decoder(PIECES)
    faulty, frames = served(model), model.frames(0, 9)
    setattr(faulty, name, value)
    with pytest.raises(c_library.Failure, match=cause) as caught:
        decode(library, faulty, frames)
    assert caught.value.status == c_library.INVALID
    expected = verbeam.Decoder(PIECES).decode_transducer(model, frames)
    assert decode(library, served(model), frames) == expected
