"""Reading users' text files, and writing files whole or not at all. "-" is a standard stream."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

StrPath = str | os.PathLike[str]


def read_lines(path: StrPath) -> Iterator[str]:
    """The lines of a UTF-8 file, without their ends."""
    piped = path == "-"
    with open(
        sys.stdin.fileno() if piped else path, encoding="utf-8-sig", closefd=not piped
    ) as file:
        try:
            for line in file:
                yield line.removesuffix("\n")
        except UnicodeDecodeError as error:
            raise ValueError(f"{path} is not UTF-8 text ({error.reason})") from None


def refuse_overwriting(inputs: Iterable[StrPath | None], output: StrPath | None) -> None:
    if output is None or output == "-" or not Path(output).is_file():
        return
    for path in inputs:
        if path and path != "-" and Path(path).exists() and Path(path).samefile(output):
            raise ValueError(f"the output would overwrite the input {path}")


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    if Path(path).exists() and not Path(path).is_file():
        # A pipe or a device must not be replaced.
        yield Path(path)
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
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
def writing_text(path: StrPath) -> Iterator[TextIO]:
    if path == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        return
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        yield file
