"""The Parakeet transducers of transformers. The arithmetic is in csrc/search/transducer."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbeam import _core
from verbeam.transducers.arrays import Floats, on_host


class Linear(NamedTuple):
    """[outputs, inputs] and [1, outputs]."""

    weights: NDArray[Any]
    bias: NDArray[Any]


class LstmLayer(NamedTuple):
    input: Linear
    recurrent: Linear


class ParakeetTransducer:
    """A copy of the predictor and the joint of a `ParakeetForTDT` or a `ParakeetForRNNT`.

    It takes the encoder's `last_hidden_state`, and runs on the CPU in float32, without torch.
    Immutable, so threads may share it.
    """

    def __init__(self, model: Any) -> None:
        if not all(hasattr(model, part) for part in ("encoder_projector", "decoder", "joint")):
            raise TypeError(
                f"expected a ParakeetForTDT or a ParakeetForRNNT, not {type(model).__name__}"
            )
        config, predictor = model.config, model.decoder
        self.blank: int = config.blank_token_id
        self.durations: tuple[int, ...] = tuple(getattr(config, "durations", ()))
        self.max_symbols: int = config.max_symbols_per_step
        self.native = _core.LstmTransducer(
            on_host(predictor.embedding.weight),
            [
                LstmLayer(_linear(weight_ih, bias_ih), _linear(weight_hh, bias_hh))
                for weight_ih, weight_hh, bias_ih, bias_hh in predictor.lstm.all_weights
            ],
            _linear(predictor.decoder_projector.weight, predictor.decoder_projector.bias),
            _linear(model.encoder_projector.weight, model.encoder_projector.bias),
            _linear(model.joint.head.weight, model.joint.head.bias),
            config.hidden_act,
            self.blank,
            self.durations,
            self.max_symbols,
        )
        self.state_size = self.native.state_size()
        self._logit_count: int = config.vocab_size + len(self.durations)

    def predict(self, tokens: NDArray[np.int64], states: Floats) -> Floats:
        values = self.native.predict(np.asarray(tokens).tolist(), states)
        return np.frombuffer(values, np.float32).reshape(-1, self.state_size)

    def join(self, frames: Floats, states: Floats) -> Floats:
        values = self.native.join(frames, states)
        return np.frombuffer(values, np.float32).reshape(-1, self._logit_count)


def _linear(weight: Any, bias: Any) -> Linear:
    return Linear(on_host(weight), on_host(bias)[None])
