"""Emissions on disk: .npz files with an array for each utterance id, and .npy files.

Our own .npz files hold one more member, a JSON header that says what the columns and frames mean.
From its version 2, an array of three axes is one recording's channels. Elsewhere it is a batch.
"""

import dataclasses
import functools
import io
import itertools
import json
import math
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from verbeam.files import StrPath, replacing, utterance_id

Matrix = NDArray[np.floating[Any]]

EMISSION_SUFFIXES = (".npz", ".npy")
HEADER_MEMBER = "verbeam.json"
VERSION = 2

# A larger .npy file is mapped. A map keeps its file open, so small ones are read.
_MAPPED_BYTES = 4 << 20
# The most that deflate can shrink anything.
_BEST_RATIO = 1032
_MAX_HEADER_BYTES = 64 << 20
_MAX_EMPTY_ITEMS = 1 << 16
# A reader keeps archives open, so that a manifest may hop between them, up to these totals.
_OPEN_ARCHIVES = 128
_OPEN_MEMBERS = 200_000


@dataclasses.dataclass(frozen=True)
class EmissionHeader:
    """What is known about an acoustic model's output. The names are `Decoder`'s keywords."""

    tokens: tuple[str, ...] | None = None
    blank: int | None = None
    separator: int | None = None
    frame_seconds: float | None = None


class Channels(NamedTuple):
    """A recording whose channels were heard apart. Each comes as [T, V] chunks."""

    chunks: Sequence[Iterable[Matrix]]


class Member(NamedTuple):
    """An array in an .npz file."""

    name: str
    checksum: int


class Utterance(NamedTuple):
    """Where a matrix is stored. `member` is None in a .npy file; `row` is its place in a batch."""

    id: str
    path: str
    member: Member | None = None
    row: int | None = None
    size: int = 0
    fault: str | None = None
    # With any, the matrix is [channels, T, V].
    channels: int = 0


class EmissionFiles:
    """The utterances of some files, in order. Iterating reads one `(id, [T, V])` at a time.

    Channels that were heard apart are `id-1` onwards.
    """

    def __init__(self, paths: Sequence[StrPath]) -> None:
        survey = Survey()
        self._utterances: dict[str, Utterance] = {}
        for path in map(str, paths):
            for found in itertools.chain.from_iterable(map(_by_channel, survey.utterances(path))):
                if found.fault:
                    raise ValueError(found.fault)
                first = self._utterances.setdefault(found.id, found)
                if first is not found:
                    raise ValueError(f"the id {found.id} is in {first.path} and again in {path}")
        self.header = survey.header

    @property
    def ids(self) -> list[str]:
        return list(self._utterances)

    def __len__(self) -> int:
        return len(self._utterances)

    def __iter__(self) -> Iterator[tuple[str, Matrix]]:
        reader = MatrixReader()
        for key, found in self._utterances.items():
            yield key, reader.read(found.path, found.member, found.row)


class Survey:
    """Lists files' utterances from their headers alone, and sees that they are of one model."""

    def __init__(self) -> None:
        self.header = EmissionHeader()
        self._described_by: str | None = None

    def utterances(self, path: str) -> Iterator[Utterance]:
        """A .npy file takes its id from its name. A [B, T, V] array is `id-0` onwards.

        A bad array is an utterance with a `fault`. A bad file raises an error.
        """
        with Path(path).open("rb") as file:
            if file.read(len(npy.MAGIC_PREFIX)) == npy.MAGIC_PREFIX:
                yield from _utterances(path, None, None)
                return
        with _open_archive(path) as archive:
            members = [Member(entry.filename, entry.CRC) for entry in archive.infolist()]
            version = 0
            for member in members:
                if member.name == HEADER_MEMBER:
                    with _naming(path, member), archive.open(member.name) as source:
                        version, header = _parse_header(source.read(_MAX_HEADER_BYTES))
                    self._agree(header, path)
            for member in members:
                if member.name != HEADER_MEMBER:
                    yield from _utterances(path, archive, member, has_channels=version >= 2)

    def _agree(self, header: EmissionHeader, path: str) -> None:
        if self._described_by is None:
            self.header, self._described_by = header, path
        elif header != self.header:
            raise ValueError(f"{self._described_by} and {path} come from different acoustic models")


class MatrixReader:
    """Keeps the last array, since the utterances of a batch share one."""

    def __init__(self) -> None:
        self._archives: dict[str, zipfile.ZipFile] = {}
        self._last: tuple[tuple[str, Member | None], NDArray[Any]] | None = None

    def read(self, path: str, member: Member | None, row: int | None) -> Matrix:
        if self._last is None or self._last[0] != (path, member):
            archive = self._archive(path) if member else None
            self._last = (path, member), _read_array(path, archive, member)
        matrix = self._last[1] if row is None else self._last[1][row]
        return matrix if matrix.dtype in (np.float16, np.float32) else matrix.astype(np.float32)

    def _archive(self, path: str) -> zipfile.ZipFile:
        kept = self._archives
        if path not in kept:
            members = sum(len(archive.infolist()) for archive in kept.values())
            while len(kept) >= _OPEN_ARCHIVES or members > _OPEN_MEMBERS:
                # The newest goes: a manifest that takes them in turn would never find the oldest.
                with kept.popitem()[1] as dropped:
                    members -= len(dropped.infolist())
            kept[path] = _open_archive(path)
        return kept[path]


def write_emissions(
    path: StrPath,
    header: EmissionHeader,
    utterances: Iterable[tuple[str, Iterable[Matrix] | Channels]],
    dtype: str = "float16",
) -> None:
    """Write an .npz file. Each utterance comes as [T, V] chunks, and is never in memory whole."""
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        description = {"version": VERSION, **dataclasses.asdict(header)}
        archive.writestr(zipfile.ZipInfo(HEADER_MEMBER), json.dumps(description))
        for key, chunks in utterances:
            # The array's header holds its length, so the frames wait in a file until that is known.
            with tempfile.SpooledTemporaryFile(16 << 20) as spool:
                frames, columns = 0, len(header.tokens or ())
                channels = chunks.chunks if isinstance(chunks, Channels) else [chunks]
                for chunk in itertools.chain.from_iterable(channels):
                    spool.write(chunk.astype(dtype).tobytes())
                    frames, columns = frames + len(chunk), chunk.shape[1]
                spool.seek(0)
                shape: tuple[int, ...] = frames, columns
                if isinstance(chunks, Channels):
                    shape = len(channels), frames // len(channels), columns
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    layout = {"descr": np.dtype(dtype).str, "fortran_order": False}
                    npy.write_array_header_1_0(member, {**layout, "shape": shape})
                    shutil.copyfileobj(spool, member)


@contextmanager
def _naming(path: str, member: Member | None = None) -> Iterator[None]:
    place = f"{path}: {member.name.removesuffix('.npy')}" if member else path
    try:
        yield
    except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{place}: {str(error) or 'cut short'}") from None
    except KeyError:
        raise ValueError(f"{place}: the file has changed") from None
    except (SyntaxError, TypeError, TokenError):
        # NumPy reads the header as Python source.
        raise ValueError(f"{place}: the array's header is damaged") from None


def _open_archive(path: str) -> zipfile.ZipFile:
    length = Path(path).stat().st_size
    with _naming(path):
        if not zipfile.is_zipfile(path):
            raise ValueError("not an .npz or .npy file, or cut short")
        archive = zipfile.ZipFile(path)
        for entry in archive.infolist():
            if entry.compress_size > length or entry.file_size > _BEST_RATIO * entry.compress_size:
                archive.close()
                raise ValueError(f"damaged: {entry.filename} cannot be as large as it claims")
        return archive


def _by_channel(found: Utterance) -> list[Utterance]:
    rows = range(found.channels)
    return [found._replace(id=f"{found.id}-{row + 1}", row=row) for row in rows] or [found]


def _utterances(
    path: str, archive: zipfile.ZipFile | None, member: Member | None, has_channels: bool = False
) -> list[Utterance]:
    key = utterance_id(member.name.removesuffix(".npy") if member else Path(path).stem)
    try:
        with _naming(path, member):
            if member and not member.name.endswith(".npy"):
                raise ValueError("not a NumPy array; save emissions with numpy.savez")
            source, size = _open_array(path, archive, member)
            with source:
                layout = _read_layout(source, size)
    except ValueError as error:
        return [Utterance(key, path, member, fault=str(error))]
    if len(layout.shape) == 2:
        return [Utterance(key, path, member, None, layout.size)]
    count = layout.shape[0]
    if has_channels and count:
        return [Utterance(key, path, member, None, layout.size, channels=count)]
    return [
        Utterance(key if count == 1 else f"{key}-{row}", path, member, row, layout.size // count)
        for row in range(count)
    ]


class _Layout(NamedTuple):
    shape: tuple[int, ...]
    order: Any
    dtype: np.dtype[Any]
    size: int


def _open_array(
    path: str, archive: zipfile.ZipFile | None, member: Member | None
) -> tuple[IO[bytes], int]:
    """An array's file and its size."""
    if archive is None or member is None:
        return Path(path).open("rb"), Path(path).stat().st_size
    entry = archive.getinfo(member.name)
    if member.checksum != entry.CRC:
        raise ValueError("the file has changed")
    return archive.open(entry), entry.file_size


def _read_layout(source: IO[bytes], size: int) -> _Layout:
    """Refuses a shape that the file cannot fill, for which `numpy.load` would allocate."""
    first_version = npy.read_magic(source) == (1, 0)
    length = source.read(2 if first_version else 4)
    header = length + source.read(min(int.from_bytes(length, "little"), 1 << 16))
    layout = _layout(header, first_version)
    if layout.size > size - npy.MAGIC_LEN - len(header):
        raise ValueError(f"cut short: too small for {layout.dtype} {list(layout.shape)}")
    return layout


# Parsing a header takes as long as decoding a short utterance, and shapes repeat.
@functools.lru_cache(4096)
def _layout(header: bytes, first_version: bool) -> _Layout:
    read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, by_column, dtype = read_header(io.BytesIO(header))
    if dtype.kind != "f" or len(shape) not in (2, 3) or min(shape) < 0:
        raise ValueError(
            f"expected floating-point [frames, tokens] or [batch, frames, tokens], "
            f"got {dtype} {list(shape)}"
        )
    if len(shape) == 3 and 0 in shape and shape[0] > _MAX_EMPTY_ITEMS:
        raise ValueError(f"a batch of shape {list(shape)} holds nothing")
    return _Layout(shape, "F" if by_column else "C", dtype, math.prod(shape) * dtype.itemsize)


def _read_array(path: str, archive: zipfile.ZipFile | None, member: Member | None) -> NDArray[Any]:
    with _naming(path, member):
        source, length = _open_array(path, archive, member)
        with source:
            shape, order, dtype, size = _read_layout(source, length)
            if member is None and size > _MAPPED_BYTES:
                return np.memmap(source, dtype, "r", source.tell(), shape, order)
            return np.frombuffer(source.read(size), dtype).reshape(shape, order=order)


@functools.lru_cache(1)
def _parse_header(text: bytes) -> tuple[int, EmissionHeader]:
    match json.loads(text):
        case {"version": int(version)} if version > VERSION:
            raise ValueError(f"format {version} needs a later release of verbeam")
        case {
            "version": 1 | 2 as version,
            "tokens": list() | None as tokens,
            "blank": int() | None as blank,
            "separator": int() | None as separator,
            "frame_seconds": float() | int() | None as frame_seconds,
        } if all(isinstance(token, str) for token in tokens or ()):
            return version, EmissionHeader(
                tuple(tokens) if tokens else None, blank, separator, frame_seconds
            )
    raise ValueError("not a header that verbeam wrote")
