"""Emissions on disk: .npz files with an array for each utterance id, and .npy files.

Our own .npz files hold one more member, a JSON header that says what the columns and frames mean.
"""

import dataclasses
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
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from verbeam.files import StrPath, replacing

Matrix = NDArray[np.floating[Any]]

HEADER_MEMBER = "verbeam.json"
VERSION = 1


@dataclasses.dataclass(frozen=True)
class EmissionHeader:
    """What is known about an acoustic model's output. The names are `Decoder`'s keywords."""

    tokens: tuple[str, ...] | None = None
    blank: int | None = None
    separator: int | None = None
    frame_seconds: float | None = None


class EmissionFiles:
    """The utterances of some files, in order. Iterating reads one `(id, [T, V])` at a time.

    A .npy file takes its id from its name. A [B, T, V] array is B utterances, `id-0` onwards.
    """

    def __init__(self, paths: Sequence[StrPath]) -> None:
        self.header = EmissionHeader()
        self._files: list[tuple[Path, dict[str | None, list[str]]]] = []
        self._sources: dict[str, Path] = {}
        described_by = None
        for path in map(Path, paths):
            with _naming(path):
                header, members = _survey(path)
            if header and described_by and header != self.header:
                raise ValueError(f"{described_by} and {path} come from different acoustic models")
            if header:
                self.header, described_by = header, path
            self._files.append((path, members))
            for key in (key for keys in members.values() for key in keys):
                if key in self._sources:
                    raise ValueError(f"the id {key} is in {self._sources[key]} and again in {path}")
                self._sources[key] = path

    @property
    def ids(self) -> list[str]:
        return list(self._sources)

    def __len__(self) -> int:
        return len(self._sources)

    def __iter__(self) -> Iterator[tuple[str, Matrix]]:
        for path, members in self._files:
            with _naming(path):
                if None in members:
                    yield from _utterances(members[None], npy.open_memmap(path, mode="r"))
                    continue
                with zipfile.ZipFile(path) as archive:
                    for name, keys in members.items():
                        with _naming(keys[0] if keys else name), archive.open(str(name)) as member:
                            array = npy.read_array(member, allow_pickle=False)
                        yield from _utterances(keys, array)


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


def utterance_id(name: str) -> str:
    """A name as one field of a Kaldi line."""
    return "_".join(name.split()) or "_"


@contextmanager
def _naming(place: object) -> Iterator[None]:
    try:
        yield
    except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{place}: {error}") from None
    except (SyntaxError, TypeError, TokenError):
        # NumPy reads the header as Python source.
        raise ValueError(f"{place}: the array's header is damaged") from None


def _survey(path: Path) -> tuple[EmissionHeader | None, dict[str | None, list[str]]]:
    """A file's header, and the ids in each member. A .npy file is the one member `None`."""
    with path.open("rb") as file:
        if file.read(len(npy.MAGIC_PREFIX)) == npy.MAGIC_PREFIX:
            file.seek(0)
            return None, {None: _ids(path.stem, file, path.stat().st_size)}
    if not zipfile.is_zipfile(path):
        raise ValueError("not an .npz or .npy file, or cut short")
    header = None
    members: dict[str | None, list[str]] = {}
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            name = entry.filename.removesuffix(".npy")
            with _naming(name), archive.open(entry) as member:
                if entry.filename == HEADER_MEMBER:
                    header = _parse_header(member.read())
                elif entry.filename.endswith(".npy"):
                    members[entry.filename] = _ids(name, member, entry.file_size)
                else:
                    raise ValueError("not a NumPy array; save emissions with numpy.savez")
    return header, members


def _ids(name: str, array_file: IO[bytes], size: int) -> list[str]:
    """Checks an array from its header alone, so that a bad file fails before any work is done."""
    first_version = npy.read_magic(array_file) == (1, 0)
    read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(array_file)
    if dtype.kind != "f" or len(shape) not in (2, 3):
        raise ValueError(
            f"expected floating-point [frames, tokens] or [batch, frames, tokens], "
            f"got {dtype} {list(shape)}"
        )
    if math.prod(shape) * dtype.itemsize > size - array_file.tell():
        raise ValueError(f"cut short: too small for {dtype} {list(shape)}")
    key = utterance_id(name)
    if len(shape) == 2 or shape[0] == 1:
        return [key]
    return [f"{key}-{item}" for item in range(shape[0])]


def _utterances(keys: list[str], array: NDArray[Any]) -> Iterator[tuple[str, Matrix]]:
    for key, matrix in zip(keys, [array] if array.ndim == 2 else array, strict=True):
        native = matrix.dtype in (np.float16, np.float32)
        yield key, matrix if native else matrix.astype(np.float32)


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
