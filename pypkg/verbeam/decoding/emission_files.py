"""Emissions on disk: .npz files with an array for each utterance id, and .npy files.

Our own .npz files hold one more member, a JSON header that says what the columns and frames mean.
"""

import dataclasses
import functools
import io
import json
import math
import shutil
import struct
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
VERSION = 1

# A larger .npy file is mapped. A map keeps its file open, so small ones are read.
_MAPPED_BYTES = 4 << 20
# The most that deflate can shrink anything.
_BEST_RATIO = 1032
_MAX_HEADER_BYTES = 64 << 20
_MAX_EMPTY_ITEMS = 1 << 16
# What precedes a member of a zip file: a signature, and the lengths of its name and extra field.
_MEMBER_START = struct.Struct("<4s22xHH")


@dataclasses.dataclass(frozen=True)
class EmissionHeader:
    """What is known about an acoustic model's output. The names are `Decoder`'s keywords."""

    tokens: tuple[str, ...] | None = None
    blank: int | None = None
    separator: int | None = None
    frame_seconds: float | None = None


class Member(NamedTuple):
    """An entry of an .npz file's directory, with which the array is read without the rest."""

    name: str
    offset: int
    method: int
    packed_size: int
    size: int
    checksum: int


class Utterance(NamedTuple):
    """Where a matrix is stored. `member` is None in a .npy file; `row` is its place in a batch."""

    id: str
    path: str
    member: Member | None = None
    row: int | None = None
    size: int = 0
    fault: str | None = None


class EmissionFiles:
    """The utterances of some files, in order. Iterating reads one `(id, [T, V])` at a time."""

    def __init__(self, paths: Sequence[StrPath]) -> None:
        survey = Survey()
        self._utterances: dict[str, Utterance] = {}
        for path in map(str, paths):
            for found in survey.utterances(path):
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
                file.seek(0)
                yield from _utterances(path, None, file)
                return
            with _naming(path):
                members = _members(file)
            for member in members:
                if member.name == HEADER_MEMBER:
                    with _naming(path, member):
                        header = _parse_header(_open_member(file, member).read(_MAX_HEADER_BYTES))
                    self._agree(header, path)
            for member in members:
                if member.name != HEADER_MEMBER:
                    yield from _utterances(path, member, file)

    def _agree(self, header: EmissionHeader, path: str) -> None:
        if self._described_by is None:
            self.header, self._described_by = header, path
        elif header != self.header:
            raise ValueError(f"{self._described_by} and {path} come from different acoustic models")


class MatrixReader:
    """Keeps the last array, since the utterances of a batch share one."""

    def __init__(self) -> None:
        self._array = functools.lru_cache(1)(_read_array)

    def read(self, path: str, member: Member | None, row: int | None) -> Matrix:
        array = self._array(path, member)
        matrix = array if row is None else array[row]
        return matrix if matrix.dtype in (np.float16, np.float32) else matrix.astype(np.float32)


def write_emissions(
    path: StrPath,
    header: EmissionHeader,
    utterances: Iterable[tuple[str, Iterable[Matrix]]],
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
                for chunk in chunks:
                    spool.write(chunk.astype(dtype).tobytes())
                    frames, columns = frames + len(chunk), chunk.shape[1]
                spool.seek(0)
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    layout = {"descr": np.dtype(dtype).str, "fortran_order": False}
                    npy.write_array_header_1_0(member, {**layout, "shape": (frames, columns)})
                    shutil.copyfileobj(spool, member)


@contextmanager
def _naming(path: str, member: Member | None = None) -> Iterator[None]:
    place = f"{path}: {member.name.removesuffix('.npy')}" if member else path
    try:
        yield
    except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{place}: {str(error) or 'cut short'}") from None
    except (SyntaxError, TypeError, TokenError):
        # NumPy reads the header as Python source.
        raise ValueError(f"{place}: the array's header is damaged") from None


def _members(file: IO[bytes]) -> list[Member]:
    if not zipfile.is_zipfile(file):
        raise ValueError("not an .npz or .npy file, or cut short")
    length = file.seek(0, io.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            if entry.compress_size > length or entry.file_size > _BEST_RATIO * entry.compress_size:
                raise ValueError(f"damaged: {entry.filename} cannot be as large as it claims")
        return [
            Member(
                e.filename, e.header_offset, e.compress_type, e.compress_size, e.file_size, e.CRC
            )
            for e in archive.infolist()
        ]


def _open_member(file: IO[bytes], member: Member) -> IO[bytes]:
    """`ZipFile.open` would read the whole directory first, and a manifest may hop between files."""
    file.seek(max(member.offset, 0))
    start = file.read(_MEMBER_START.size).ljust(_MEMBER_START.size)
    signature, name_length, extra_length = _MEMBER_START.unpack(start)
    if signature != b"PK\x03\x04":
        raise ValueError("the file is damaged, or has changed")
    file.seek(name_length + extra_length, io.SEEK_CUR)
    entry = zipfile.ZipInfo(member.name)
    entry.compress_type, entry.compress_size, entry.file_size, entry.CRC = member[2:]
    return zipfile.ZipExtFile(file, "r", entry)  # type: ignore[return-value]


def _utterances(path: str, member: Member | None, file: IO[bytes]) -> list[Utterance]:
    key = utterance_id(member.name.removesuffix(".npy") if member else Path(path).stem)
    try:
        with _naming(path, member):
            if member and not member.name.endswith(".npy"):
                raise ValueError("not a NumPy array; save emissions with numpy.savez")
            _, layout = _open_array(path, member, file)
    except ValueError as error:
        return [Utterance(key, path, member, fault=str(error))]
    if len(layout.shape) == 2:
        return [Utterance(key, path, member, None, layout.size)]
    count = layout.shape[0]
    return [
        Utterance(key if count == 1 else f"{key}-{row}", path, member, row, layout.size // count)
        for row in range(count)
    ]


class _Layout(NamedTuple):
    shape: tuple[int, ...]
    order: Any
    dtype: np.dtype[Any]
    size: int


def _open_array(path: str, member: Member | None, file: IO[bytes]) -> tuple[IO[bytes], _Layout]:
    """The array's file, at its first value."""
    source = _open_member(file, member) if member else file
    first_version = npy.read_magic(source) == (1, 0)
    length = source.read(2 if first_version else 4)
    header = length + source.read(min(int.from_bytes(length, "little"), 1 << 16))
    layout = _layout(header, first_version)
    size = member.size if member else Path(path).stat().st_size
    if layout.size > size - npy.MAGIC_LEN - len(header):
        raise ValueError(f"cut short: too small for {layout.dtype} {list(layout.shape)}")
    return source, layout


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


def _read_array(path: str, member: Member | None) -> NDArray[Any]:
    with _naming(path, member), Path(path).open("rb") as file:
        source, (shape, order, dtype, size) = _open_array(path, member, file)
        if member is None and size > _MAPPED_BYTES:
            return np.memmap(file, dtype, "r", file.tell(), shape, order)
        return np.frombuffer(source.read(size), dtype).reshape(shape, order=order)


@functools.lru_cache(1)
def _parse_header(text: bytes) -> EmissionHeader:
    match json.loads(text):
        case {"version": int(version)} if version > VERSION:
            raise ValueError(f"format {version} needs a later release of verbeam")
        case {
            "version": 1,
            "tokens": list() | None as tokens,
            "blank": int() | None as blank,
            "separator": int() | None as separator,
            "frame_seconds": float() | int() | None as frame_seconds,
        } if all(isinstance(token, str) for token in tokens or ()):
            return EmissionHeader(
                tuple(tokens) if tokens else None, blank, separator, frame_seconds
            )
    raise ValueError("not a header that verbeam wrote")
