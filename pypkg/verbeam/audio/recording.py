"""Reading audio a block at a time, as one channel at the rate that a model wants."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verbeam.extras import require
from verbeam.files import is_stream

Samples = NDArray[np.float32]

BLOCK_SAMPLES = 1 << 16
AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".au", ".caf", ".sph"),
    # libsndfile cannot read these, but a folder's recordings must not be passed over in silence.
    *(".m4a", ".mp4", ".aac", ".amr", ".wma", ".webm", ".mkv", ".mov"),
)


class Recording:
    """An audio file, or "-" for standard input. Channels are averaged unless one is chosen.

    `offset` and `duration`, in seconds, choose a part of it.
    """

    def __init__(
        self,
        path: str,
        channel: int | None = None,
        offset: float = 0,
        duration: float | None = None,
    ) -> None:
        self.path = path
        self.channel = channel
        self._offset = offset
        self._duration = math.inf if duration is None else duration
        self.seconds: float | None = None
        if not is_stream(path):
            # A pipe can be opened only once.
            with self._open() as sound:
                whole = sound.frames / sound.samplerate
            if offset > whole:
                raise ValueError(f"{path} ends at {whole:g} seconds, before the offset {offset:g}")
            self.seconds = min(whole - offset, self._duration)

    def blocks(self, sample_rate: int) -> Iterator[Samples]:
        soxr = require("soxr", "audio")
        with self._open() as sound:
            resampler = soxr.ResampleStream(sound.samplerate, sample_rate, 1)
            # A low rate multiplies the samples, so read fewer at once.
            count = max(1, BLOCK_SAMPLES * sound.samplerate // max(sample_rate, sound.samplerate))
            if self._offset:
                sound.seek(round(self._offset * sound.samplerate))
            left = self._duration * sound.samplerate
            while True:
                block = sound.read(round(min(count, left)), dtype="float32", always_2d=True)
                left = max(left - len(block), 0)
                mono = block.mean(axis=1) if self.channel is None else block[:, self.channel - 1]
                if not np.isfinite(mono).all():
                    raise ValueError(f"{self.path} holds samples that are not finite")
                if sound.samplerate != sample_rate:
                    mono = resampler.resample_chunk(mono.copy(), last=not len(block))
                yield mono
                if not len(block):
                    return

    @contextmanager
    def _open(self) -> Iterator[Any]:
        soundfile = require("soundfile", "audio")
        piped = self.path == "-"
        # Python opens the file, because libsndfile says only "System error" when it cannot.
        with open(sys.stdin.fileno() if piped else self.path, "rb", closefd=not piped) as file:
            try:
                with soundfile.SoundFile(file.fileno(), closefd=False) as sound:
                    if self.channel is not None and not 1 <= self.channel <= sound.channels:
                        raise ValueError(
                            f"{self.path} has no channel {self.channel}: it has {sound.channels}, "
                            "counted from 1"
                        )
                    yield sound
            except soundfile.LibsndfileError as error:
                raise ValueError(
                    f"cannot read {self.path} as WAV, FLAC, MP3, Ogg or AIFF: {error.error_string}"
                ) from None
