"""Files in any container, and calls of a sound that rises and falls as speech does."""

import numpy as np
import pytest

av = pytest.importorskip("av")


def encode(path, samples, rate, codec, layout="mono", picture=False, starts=None):
    """`samples` is [count, channels]. `starts` maps a sample to the second at which it plays."""
    samples = np.asarray(samples, np.float32).reshape(len(samples), -1)
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", 5, width=16, height=16) if picture else None
        track = container.add_stream(codec, rate, layout=layout)
        if video:
            black = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
            container.mux([*video.encode(black), *video.encode()])
        starts = starts or {0: 0}
        for first, last in zip(starts, [*list(starts)[1:], len(samples)], strict=True):
            for at in range(first, last, 1000):
                piece = samples[at : min(at + 1000, last)].reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(piece), "flt", layout)
                frame.sample_rate, frame.pts = rate, round(starts[first] * rate) + at - first
                container.mux(track.encode(frame))
        container.mux(track.encode())
    return path


def talk(seed, spans, seconds=12, rate=16_000):
    """Syllables of random loudness within each (start, end), over a faint hiss."""
    chance = np.random.default_rng(seed)
    time = np.arange(seconds * rate) / rate
    decibels = np.interp(time, np.arange(seconds * 8) / 8, chance.uniform(-45, -12, seconds * 8))
    speaking = sum(((start <= time) & (time < end) for start, end in spans), np.zeros(len(time)))
    level = speaking * 10 ** (decibels / 20) + 1e-4
    return (level * chance.standard_normal(len(time))).astype(np.float32)
