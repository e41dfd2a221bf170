"""A fault gives a clear error, and leaves the decoder and its streams usable."""

import numpy as np
import pytest
import verbeam
from synthetic import PIECES, details
from toy_transducers import RandomTransducer


class Faulty(RandomTransducer):
    """Passes what one method returns through `fault`, from its third call on."""

    def __init__(self):
        super().__init__(0, PIECES, (0, 1, 2))
        self.method = self.fault = None
        self.calls = 0

    def predict(self, tokens, states):
        return self._spoiled("predict", super().predict(tokens, states))

    def join(self, frames, states):
        return self._spoiled("join", super().join(frames, states))

    def _spoiled(self, method, result):
        self.calls += method == self.method
        return self.fault(result) if method == self.method and self.calls > 2 else result


def raising(error):
    def fault(_):
        raise error("the model's own words")

    return fault


def with_last(value):
    return lambda result: np.c_[result[:, :-1], np.full(len(result), value)]


def probabilities(logits):
    return np.exp(logits) / np.exp(logits[:, : len(PIECES)]).sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("method", "fault", "error", "cause"),
    [
        ("predict", raising(KeyError), KeyError, "own words"),
        ("join", raising(KeyboardInterrupt), KeyboardInterrupt, "own words"),
        ("predict", with_last(np.nan), ValueError, "predict gave NaN"),
        ("join", with_last(np.nan), ValueError, r"join gave NaN at frame \d+"),
        ("join", lambda logits: logits * np.nan, ValueError, "join gave NaN"),
        ("join", with_last(np.inf), ValueError, "join gave a best logit of inf"),
        ("join", lambda logits: logits - np.inf, ValueError, "best logit of -inf"),
        ("join", probabilities, ValueError, "join gave probabilities"),
        ("join", lambda logits: logits[:, 1:], ValueError, r"join gave the shape \[\d+, 44\], but"),
        ("join", lambda logits: logits[None], ValueError, "join gave the shape"),
        ("predict", lambda states: states[1:], ValueError, "predict gave the shape"),
        ("predict", lambda states: (states, [states]), TypeError, "predict must return one array"),
        ("join", lambda _: None, TypeError, "join must return one array"),
    ],
)
def test_a_faulty_call(method, fault, error, cause):
    decoder, model = verbeam.Decoder(PIECES), Faulty()
    frames, boost = model.frames(0, 40), ["sunny day"]
    expected = decoder.decode_transducer(model, frames, boost)
    stream = decoder.transducer_stream(model, boost)
    stream.feed(frames[:10])
    for call in (
        lambda: decoder.decode_transducer(model, frames, boost),
        lambda: decoder.decode_transducer_batch(model, [frames, frames]),
        lambda: stream.feed(frames[10:]),
    ):
        model.method, model.fault, model.calls = method, fault, 0
        with pytest.raises(error, match=cause):
            call()
    model.method = None
    assert decoder.decode_transducer(model, frames, boost) == expected
    stream.feed(frames[10:])
    assert details(stream.finish()) == details(expected)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("blank", 3, "the model's blank is token 3, but the decoder's is 0"),
        ("state_size", 0, "state_size must be from 1"),
        ("durations", (1, -1), "durations must be from 0"),
        ("max_symbols", 0, "max_symbols must be from 1"),
    ],
)
def test_faulty_facts(name, value, cause):
    model = Faulty()
    setattr(model, name, value)
    with pytest.raises(ValueError, match=cause):
        verbeam.Decoder(PIECES).decode_transducer(model, model.frames(0, 3))


def test_faulty_arguments():
    decoder, model = verbeam.Decoder(PIECES), Faulty()
    frames = model.frames(0, 3)
    with pytest.raises(TypeError, match="lacks blank, state_size"):
        decoder.decode_transducer(frames, model)
    for call, cause in (
        (lambda: decoder.decode_transducer(model, frames[None]), "decode_transducer_batch"),
        (lambda: decoder.decode_transducer(model, frames[:, :0]), "width of 0"),
        (lambda: decoder.decode_transducer(model, frames, nbest=0), "nbest"),
        (lambda: decoder.decode_transducer_batch(model, frames), r"\[batch, frames, width\]"),
        (
            lambda: decoder.decode_transducer_batch(model, [frames, frames[:, 1:]]),
            "item 1: .*width",
        ),
        (
            lambda: decoder.decode_transducer_batch(model, [frames, frames * np.nan]),
            "item 1: .*NaN",
        ),
        (
            lambda: decoder.decode_transducer_batch(model, [frames], boost=[None] * 2),
            "2 boost lists",
        ),
        (lambda: decoder.replace(log_add=True).decode_transducer(model, frames), "log_add"),
    ):
        with pytest.raises(ValueError, match=cause):
            call()


def test_a_model_may_keep_its_arguments_and_call_the_decoder():
    class Nesting(RandomTransducer):
        def join(self, frames, states):
            kept.append((frames, frames.copy()))
            decoder.decode_transducer(plain, frames)
            return super().join(frames, states)

    kept, decoder, plain = [], verbeam.Decoder(PIECES), RandomTransducer(0, PIECES)
    frames = plain.frames(0, 10)
    found = decoder.decode_transducer(Nesting(0, PIECES), frames)
    assert found == decoder.decode_transducer(plain, frames)
    assert all(np.array_equal(*pair) for pair in kept)
