"""Sound from a file or an array, a block at a time."""

import itertools
import math
import operator
import shutil
import sys
import tempfile
import warnings
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from verbeam.extras import require
from verbeam.files import is_stream

Samples = NDArray[np.float32]

AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".au", ".caf", ".sph"),
    *(".m4a", ".m4b", ".aac", ".ac3", ".amr", ".gsm", ".mka", ".mp2", ".w64", ".weba", ".wma"),
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".3gp", ".mpg", ".mpeg", ".wmv"),
)
BLOCK_SAMPLES = 1 << 16
MAX_CHANNELS = 64
LOWEST_RATE, HIGHEST_RATE = 1_000, 1_000_000

# A jump in a track's clock is silence if it lasts this many seconds. A shorter one is rounding,
# and a longer one is a splice.
_SHORTEST_GAP, _LONGEST_GAP = 0.1, 600.0
# A codec needs some earlier packets to give the right samples.
_RUN_UP_SECONDS = 1.0
# These state their length. That of others, such as MP3, may be a guess from the file's size.
_EXACT_FORMATS, _LENGTH_TOLERANCE = ("flac", "mov", "matroska"), 2.0


class Sound(Protocol):
    """`seconds` is None where a file does not say. `surround` is for a mix such as 5.1."""

    name: str
    rate: int
    channels: int
    seconds: float | None
    surround: bool

    def blocks(self) -> Iterator[Samples]:
        """[samples, channels], from the start at each call."""


class SampleArray:
    """An array or tensor of one or two axes, of which the shorter is the channels."""

    name = "the array"
    surround = False

    def __init__(self, samples: Any, rate: int) -> None:
        expected = "audio must be a file, or samples of floating point, int16 or int32"
        try:
            array = np.asarray(samples.detach().cpu() if hasattr(samples, "detach") else samples)
        except ValueError:
            raise TypeError(f"{expected}, not an uneven {type(samples).__name__}") from None
        if array.dtype.kind != "f" and array.dtype not in (np.int16, np.int32):
            kind = f" of {array.dtype}" * hasattr(samples, "dtype")
            raise TypeError(f"{expected}, not this {type(samples).__name__}{kind}")
        if array.ndim not in (1, 2) or (array.ndim == 2 and min(array.shape) > MAX_CHANNELS):
            raise ValueError(
                f"expected samples in up to {MAX_CHANNELS} channels, not {list(array.shape)}"
            )
        if array.ndim == 1 or not array.size:
            array = array.reshape(-1, 1)
        self._array = array.T if len(array) < array.shape[1] else array
        self.rate = _checked_rate(operator.index(rate), self.name)
        self.channels: int = self._array.shape[1]
        self.seconds: float | None = len(self._array) / self.rate

    def blocks(self) -> Iterator[Samples]:
        kind = self._array.dtype
        scale = 1.0 if kind.kind == "f" else 2.0 ** (1 - 8 * kind.itemsize)
        for start in range(0, len(self._array), BLOCK_SAMPLES):
            block = self._array[start : start + BLOCK_SAMPLES].astype(np.float32) * scale
            yield _finite(block, self.name)


class Recording:
    """The main audio track of a file that FFmpeg reads: a path, "-", or an open binary file.

    `offset` and `duration`, in seconds, choose a part of it.
    """

    def __init__(
        self, source: str | IO[bytes], offset: float = 0, duration: float | None = None
    ) -> None:
        self.name = source if isinstance(source, str) else "the file"
        self._av = require("av", "audio")
        self._offset = offset
        self._duration = math.inf if duration is None else duration
        # A pipe can be read only once and in order, which suits neither MP4 nor channels.
        self._copy = (
            None if isinstance(source, str) and not is_stream(source) else self._copied(source)
        )
        with self._open() as (container, track):
            # The header may not say what the packets hold, as in AAC.
            first = next(self._decoded(container, track, []), None)
            described = first or track.codec_context
            self._layout = described.layout
            self.rate = _checked_rate(described.sample_rate, self.name)
            self.channels: int = self._layout.nb_channels
            self.surround = any(channel.name == "LFE" for channel in self._layout.channels)
            self._whole = container.duration and container.duration / self._av.time_base
            # A video's sound may start after its picture, and subtitles count from the picture.
            self._zero = (container.start_time or 0) / self._av.time_base
            if first and abs((first.time or 0) - self._zero) < _SHORTEST_GAP:
                self._zero = first.time or 0
            self._track_count = len(container.streams.audio)
        self.seconds = min(max(self._whole - offset, 0), self._duration) if self._whole else None

    def blocks(self) -> Iterator[Samples]:
        if self._track_count > 1:
            warnings.warn(
                f"{self.name} has {self._track_count} audio tracks; only the main one is heard",
                stacklevel=1,
            )
        return (_finite(block, self.name) for block in _gathered(self._chosen_part()))

    def _chosen_part(self) -> Iterator[Samples]:
        first = round(self._offset * self.rate)
        last = first + round(min(self._duration * self.rate, sys.maxsize))
        end = 0
        for start, piece in self._pieces():
            end = start + len(piece)
            if end > first:
                yield piece[max(first - start, 0) : max(last - start, 0)]
            if end >= last:
                return
        if end < first:
            raise ValueError(
                f"{self.name} ends at {end / self.rate:g} seconds, "
                f"before the offset {self._offset:g}"
            )

    def _pieces(self) -> Iterator[tuple[int, Samples]]:
        """Samples and their place, with silence where the track's clock jumps."""
        damaged: list[Any] = []
        with self._open() as (container, track):
            zero, place = self._zero, 0
            if (earlier := min(self._offset, self._whole or 0) - _RUN_UP_SECONDS) > 0:
                container.seek(int((zero + earlier) / track.time_base), stream=track)
            for frame in self._converted(self._decoded(container, track, damaged)):
                jump = 0 if frame.time is None else round((frame.time - zero) * self.rate) - place
                if earlier > 0:
                    place, earlier = jump, 0
                elif _SHORTEST_GAP <= jump / self.rate <= _LONGEST_GAP:
                    for left in range(jump, 0, -BLOCK_SAMPLES):
                        count = min(left, BLOCK_SAMPLES)
                        yield place, np.zeros((count, self.channels), np.float32)
                        place += count
                elif abs(jump) / self.rate >= _SHORTEST_GAP:
                    zero += jump / self.rate
                yield place, frame.to_ndarray().reshape(-1, self.channels)
                place += frame.samples
            self._check_length(container, track, place / self.rate + zero - self._zero)
        if damaged:
            warnings.warn(f"passed over {len(damaged):,} bad packets of {self.name}", stacklevel=1)

    def _check_length(self, container: Any, track: Any, heard: float) -> None:
        stated = self._whole if len(container.streams) == 1 else None
        if track.duration:
            stated = float(track.duration * track.time_base)
        if stated and heard < stated - _LENGTH_TOLERANCE:
            fault = f"{self.name} is cut short: it has {heard:.0f} of its {stated:.0f} seconds"
            if container.format.name.startswith(_EXACT_FORMATS):
                raise ValueError(fault)
            warnings.warn(f"{fault}, unless it misstates them", stacklevel=1)

    def _decoded(self, container: Any, track: Any, damaged: list[Any]) -> Iterator[Any]:
        """Goes on past bad packets, as a player does: joined MP3 files have tags inside."""
        heard = False
        for packet in container.demux(track):
            try:
                frames = packet.decode()
            except self._av.InvalidDataError:
                damaged.append(packet.pts)
                continue
            heard = heard or bool(frames)
            yield from frames
        if not heard and (damaged or track.duration):
            raise ValueError(f"cannot read {self.name} as audio: it is damaged or cut short")

    def _converted(self, frames: Iterable[Any]) -> Iterator[Any]:
        """A broadcast or a joined file may change its format on the way."""
        forms = operator.attrgetter("format.name", "layout.name", "sample_rate")
        for _, alike in itertools.groupby(frames, forms):
            converter = self._av.AudioResampler("flt", self._layout, self.rate)
            for frame in itertools.chain(alike, [None]):
                yield from converter.resample(frame)

    def _copied(self, source: str | IO[bytes]) -> IO[bytes]:
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.close)
        if not isinstance(source, str):
            shutil.copyfileobj(source, copy)
            return copy
        piped = source == "-"
        with open(sys.stdin.fileno() if piped else source, "rb", closefd=not piped) as file:
            shutil.copyfileobj(file, copy)
        return copy

    @contextmanager
    def _open(self) -> Iterator[tuple[Any, Any]]:
        with ExitStack() as stack:
            # Python opens the file, since FFmpeg would take some names for addresses.
            file = self._copy or stack.enter_context(Path(self.name).open("rb"))
            if not file.seek(0, 2):
                raise ValueError(f"cannot read {self.name} as audio: it is empty")
            file.seek(0)
            try:
                # A playlist must not make it open other files or addresses.
                options = {"protocol_whitelist": "none"}
                # Before its release 19, PyAV refuses tags that are not UTF-8 unless told otherwise.
                is_strict = int(self._av.__version__.split(".")[0]) < 19
                leniency = {"metadata_errors": "ignore"} if is_strict else {}
                container = stack.enter_context(
                    self._av.open(file, "r", container_options=options, **leniency)
                )
                track = container.streams.best("audio") if container.streams.audio else None
                if track is None or track.codec_context is None:
                    raise ValueError(f"cannot read {self.name} as audio: it has no known sound")
                yield container, track
            except self._av.FFmpegError as error:
                raise ValueError(f"cannot read {self.name} as audio: {error.strerror}") from None


def resampled(blocks: Iterable[Samples], rate: int, wanted: int) -> Iterator[Samples]:
    """For one channel."""
    if rate == wanted:
        yield from blocks
        return
    resampler = require("soxr", "audio").ResampleStream(rate, wanted, 1)
    for block in blocks:
        yield resampler.resample_chunk(np.ascontiguousarray(block))
    yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


def _gathered(pieces: Iterable[Samples]) -> Iterator[Samples]:
    held: list[Samples] = []
    count = 0
    for piece in pieces:
        held.append(piece)
        count += len(piece)
        if count >= BLOCK_SAMPLES:
            yield np.concatenate(held)
            held, count = [], 0
    if count:
        yield np.concatenate(held)


def _finite(block: Samples, name: str) -> Samples:
    if not np.isfinite(block).all():
        raise ValueError(f"{name} holds samples that are not finite")
    return block


def _checked_rate(rate: int, name: str) -> int:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise ValueError(
            f"{name} has {rate:,} samples a second, outside {LOWEST_RATE:,} to {HIGHEST_RATE:,}"
        )
    return rate
