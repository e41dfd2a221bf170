"""What the search asks of a model."""

import operator
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from verbeam import _core
from verbeam.transducers.arrays import Floats, on_host
from verbeam.transducers.parakeet import ParakeetTransducer


class Transducer(Protocol):
    """A predictor and a joint. Each call is a batch, and may return an array or a tensor.

    It may also have `max_symbols`, the most tokens in one frame, which is otherwise 10.
    """

    @property
    def blank(self) -> int: ...

    @property
    def state_size(self) -> int:
        """The floats that hold all that the predictor remembers and all that the joint needs."""

    @property
    def durations(self) -> Sequence[int]:
        """The frames that each of a TDT's last logits stands for. Empty for RNN-T."""

    def predict(self, tokens: NDArray[np.int64], states: Floats, /) -> Any:
        """The [rows, state_size] states after the tokens. A text starts with a blank and zeros."""

    def join(self, frames: Floats, states: Floats, /) -> Any:
        """The [rows, tokens + durations] logits. The blank is among the tokens."""


def native_model(model: Transducer) -> _core.Transducer:
    # A subclass may have methods of its own.
    if type(model) is ParakeetTransducer:
        return model.native
    needed = "blank", "state_size", "durations", "predict", "join"
    if missing := [name for name in needed if not hasattr(model, name)]:
        raise TypeError(
            f"{type(model).__name__} is not a verbeam.transducers.Transducer: it lacks "
            f"{', '.join(missing)}; wrap a Parakeet model of transformers in ParakeetTransducer"
        )
    calls = Calls(model)
    return _core.PythonTransducer(
        calls,
        operator.index(model.blank),
        calls.state_size,
        list(map(operator.index, model.durations)),
        operator.index(getattr(model, "max_symbols", _core.USUAL_MAX_SYMBOLS)),
    )


class Calls:
    """Turns the core's bytes into a model's arguments, and checks what it returns."""

    def __init__(self, model: Transducer) -> None:
        self.model = model
        self.state_size = operator.index(model.state_size)

    def predict(self, tokens: bytearray, states: bytearray) -> NDArray[Any]:
        ids = np.frombuffer(tokens, np.uint32).astype(np.int64)
        result = self.model.predict(ids, _rows(states, len(ids)))
        return _checked("predict", result, (len(ids), self.state_size), "[rows, state_size]")

    def join(self, frames: bytearray, states: bytearray, rows: int, width: int) -> NDArray[Any]:
        result = self.model.join(_rows(frames, rows), _rows(states, rows))
        return _checked("join", result, (rows, width), "[rows, the decoder's tokens + durations]")


def _rows(values: bytearray, count: int) -> Floats:
    return np.frombuffer(values, np.float32).reshape(count, -1)


def _checked(method: str, result: Any, shape: tuple[int, int], meaning: str) -> NDArray[Any]:
    try:
        values = on_host(result)
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"the model's {method} must return one array of numbers, not this "
            f"{type(result).__name__}"
        ) from error
    if values.shape != shape:
        raise ValueError(
            f"the model's {method} gave the shape {list(values.shape)}, but must give "
            f"{list(shape)}: {meaning}"
        )
    return values
