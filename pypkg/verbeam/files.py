"""Reading users' text files, and writing files whole or not at all.

"-" is a standard stream, and a name that ends in .gz or .xz is compressed.
"""

import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

StrPath = str | os.PathLike[str]

BYTE_ORDER_MARK = "\ufeff"
UNPACKING_ERRORS = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error)
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}


def read_lines(path: StrPath, verbatim: bool = False) -> Iterator[str]:
    """The lines of a UTF-8 file, without their ends.

    Files that were joined with `cat` have byte order marks inside. Those that start a line are
    dropped unless `verbatim`, which is for tokens, since a token may be any character.
    """
    mark = "" if verbatim else BYTE_ORDER_MARK
    with _open_text(path) as file:
        try:
            for line in file:
                if "\0" in line:
                    raise _not_utf8(path, "it holds NUL, as UTF-16 does")
                yield line.removesuffix("\n").removeprefix(mark)
        except UnicodeDecodeError as error:
            raise _not_utf8(path, error.reason) from None
        except UNPACKING_ERRORS as error:
            raise ValueError(f"{path} is cut short or corrupt: {error}") from None


def plain_suffix(path: StrPath) -> str:
    """The suffix in lower case, or the one before it if it only names a compression."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in _OPENERS else name.suffix


def utterance_id(name: str) -> str:
    """A name as one field of a Kaldi line. A file's name may hold bytes that are not UTF-8."""
    return "_".join(name.encode(errors="backslashreplace").decode().split()) or "_"


def is_stream(path: StrPath) -> bool:
    """Whether it is a standard stream, a pipe or a device, which can be read or written once."""
    file = Path(path)
    return path == "-" or (file.exists() and not file.is_file() and not file.is_dir())


def names_folder(path: StrPath) -> bool:
    """Whether it is a folder, or ends in a slash as the name of a new one does."""
    return path != "-" and (os.fspath(path).endswith("/") or Path(path).is_dir())


def expand_folders(paths: Iterable[str], suffixes: Collection[str]) -> Iterator[str]:
    """Each folder gives way to the files in and below it that have one of the `suffixes`."""
    for path in paths:
        if path == "-" or not Path(path).is_dir():
            yield path
            continue
        below = _files_below(Path(path), set())
        found = [str(file) for file in below if file.suffix.lower() in suffixes]
        if not found:
            raise ValueError(f"the folder {path} has no file ending in {', '.join(suffixes)}")
        yield from found


def refuse_overwriting(inputs: Iterable[StrPath | None], output: StrPath | None) -> None:
    """A standard stream counts as the file that the shell has tied it to."""
    if output is None:
        return
    target = Path("/dev/stdout" if output == "-" else output)
    if not target.is_file():
        return
    for path in filter(None, inputs):
        source = Path("/dev/stdin" if path == "-" else path)
        if source.exists() and source.samefile(target):
            raise ValueError(f"the output would overwrite the input {path}")


def has_content(path: StrPath) -> bool:
    """Whether it is a file with something to lose."""
    if path == "-" or not Path(path).is_file():
        return False
    try:
        with _opener(path)(path, "rb") as file:
            return bool(file.read(1))
    except (*UNPACKING_ERRORS, PermissionError):
        return True


def check_writable(path: StrPath) -> None:
    """Fails now, where writing would fail after the work."""
    if is_stream(path):
        return
    if names_folder(path):
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    folder = Path(path).resolve().parent
    if not folder.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {folder}")


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():
        # A pipe or a device must not be replaced.
        yield Path(path)
        return
    target = Path(path).resolve()
    partial = target.with_name(f".{os.urandom(4).hex()}.{target.name}")
    try:
        partial.touch()
        if target.exists():
            partial.chmod(target.stat().st_mode)
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing_bytes(path: StrPath) -> Iterator[BinaryIO]:
    if path == "-":
        yield sys.stdout.buffer
        return
    suffix = Path(path).suffix.lower()
    with replacing(path) as partial, partial.open("wb") as file:
        # The default levels would take many times longer than making the content.
        if suffix == ".gz":
            with gzip.GzipFile("", "wb", 4, file, mtime=0) as gzipped:
                yield cast(BinaryIO, gzipped)
        elif suffix == ".xz":
            with lzma.open(file, "wb", preset=1) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield file


@contextmanager
def writing_text(path: StrPath) -> Iterator[TextIO]:
    if path == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        return
    with writing_bytes(path) as file, io.TextIOWrapper(file, "utf-8", newline="\n") as text:
        yield text


@contextmanager
def writing_results(path: StrPath) -> Iterator[TextIO]:
    """For a command's output. An empty input, as a failed step leaves, must not wipe a good one."""
    with writing_text(path) as text:
        yield text
        if has_content(path):
            text.flush()
            if not text.buffer.tell():
                raise ValueError(
                    f"there is nothing to write, so {path} stays as it was; "
                    "remove it first if it should be empty"
                )


def _files_below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """In the order of their names, without the hidden ones. Links may lead in a circle."""
    seen.add(folder.resolve())
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith("."):
            continue
        if not entry.is_dir():
            yield entry
        elif entry.resolve() not in seen:
            yield from _files_below(entry, seen)


def _not_utf8(path: StrPath, cause: str) -> ValueError:
    return ValueError(f"{path} is not UTF-8 text ({cause}); save it as UTF-8")


def _opener(path: StrPath) -> Callable[..., Any]:
    opener: Callable[..., Any] = _OPENERS.get(Path(path).suffix.lower(), open)
    return opener


def _open_text(path: StrPath) -> TextIO:
    if path == "-":
        return open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False)
    return cast(TextIO, _opener(path)(path, "rt", encoding="utf-8-sig"))
