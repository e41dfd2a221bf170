import itertools

import numpy as np
import pytest
from verbeam.audio.windows import windowed_frames

STRIDE, WINDOW, OVERLAP = 10, 100, 20


def emit(samples, model, block=137):
    blocks = (samples[start : start + block] for start in range(0, len(samples), block))
    chunks = windowed_frames(
        blocks, model, stride=STRIDE, window=WINDOW, overlap=OVERLAP, quietness=lambda f: f[:, 0]
    )
    return list(chunks)


@pytest.mark.parametrize("lost", [0, 1, -1], ids=["exact", "one-frame-short", "one-frame-long"])
@pytest.mark.parametrize("frames", [3, 99, 100, 101, 102, 180, 181, 1234])
def test_every_frame_comes_once_and_in_order(frames, lost):
    def numbering_model(samples):
        assert len(samples) <= WINDOW * STRIDE
        numbers = samples[0] / STRIDE + np.arange(len(samples) // STRIDE - lost)
        return np.stack([np.sin(numbers), numbers], axis=1)

    chunks = emit(np.arange(frames * STRIDE, dtype=np.float32), numbering_model)
    assert np.concatenate(chunks)[:, 1].tolist() == list(range(frames - lost))


def test_no_audio_gives_no_frames():
    assert emit(np.empty(0, np.float32), model=None) == []


@pytest.mark.parametrize("phase", range(7))
def test_windows_that_disagree_on_timing_neither_double_nor_drop_a_token(phase):
    truth = np.zeros(1000, int)
    spikes = truth[phase + 3 : -3 : 7]
    spikes[:] = 1 + np.arange(len(spikes)) % 4
    lags = itertools.cycle([-1, 1])

    def jittery_model(samples):
        labels = samples[::STRIDE].astype(int)
        labels = np.pad(labels, 1)[1 + next(lags) :][: len(labels)]
        return np.where(np.eye(5)[labels], 0.0, -10.0)

    path = np.concatenate(emit(truth.repeat(STRIDE).astype(np.float32), jittery_model)).argmax(1)
    assert [token for token, _ in itertools.groupby(path) if token] == spikes.tolist()
