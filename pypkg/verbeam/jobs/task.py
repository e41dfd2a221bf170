"""What a job is made of: items, and a task that turns each into text. Both runners use `Worker`."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from verbeam.embedded import TAGGERS

# What bad input or a failing machine raises. Anything else is a bug, and stops the job.
ITEM_ERRORS = (ValueError, OSError, RuntimeError, MemoryError)


class Item(NamedTuple):
    """A piece of work as it is listed. One with an `error` is reported and not worked on."""

    id: str
    # As JSON, all that the task needs, and the stamps of the files that it will read.
    data: Any = None
    # In the units of the task's `batch_cost`.
    cost: float = 0
    path: str | None = None
    # Its line, if it comes from a manifest.
    place: str = ""
    error: str | None = None
    # Ids to move on to while another item has the same.
    spare_ids: tuple[str, ...] = ()


class Entry(NamedTuple):
    """An item as a worker gets it."""

    position: int
    id: str
    data: Any


class Result(NamedTuple):
    position: int
    text: str = ""
    error: str | None = None


# Told the share of the current item that has just been done.
Advance = Callable[[float], None]
# Gives each entry's part of the output, in order.
Work = Callable[[Sequence[Entry], Advance], Iterable[str]]


class Task(Protocol):
    """A dataclass of plain values, which with `files` decides every result."""

    batch_items: ClassVar[int]
    batch_cost: ClassVar[float]

    def files(self) -> list[str]:
        """The files and folders that `load` reads."""

    def wants_gpu(self) -> bool | None:
        """None if it uses one where there is one."""

    def worker_threads(self) -> int:
        """How many threads a cluster's worker gets by default."""

    def load(self, threads: int | None) -> Work:
        """Loads the models."""


class Worker:
    """Loads a task once, when work first comes, and keeps one bad item from failing the others."""

    def __init__(self, task: Task, threads: int | None) -> None:
        self._task = task
        self._threads = threads
        self._work: Work | None = None

    @property
    def is_loaded(self) -> bool:
        return self._work is not None

    def results(
        self, batch: Sequence[Entry], advance: Advance = lambda _: None
    ) -> Iterator[Result]:
        self._work = self._work or self._task.load(self._threads)
        if not batch:
            return
        done = 0
        try:
            for entry, text in zip(batch, self._work(batch, advance), strict=True):
                # JSON can spell half a character, which no output can hold.
                text.encode()
                yield Result(entry.position, text)
                done += 1
            return
        except ITEM_ERRORS as error:
            cause = reason(error)
        if len(batch) == 1:
            yield Result(batch[0].position, error=cause)
            return
        rest = batch[done:]
        middle = (len(rest) + 1) // 2
        for half in filter(None, (rest[:middle], rest[middle:])):
            yield from self.results(half, advance)


def reason(error: BaseException) -> str:
    return "out of memory" if isinstance(error, MemoryError) else str(error)


def stamp(path: str) -> Any:
    """Changes whenever a file, or a file of a folder, may have. A pipe's is never the same."""
    status = None if path == "-" else Path(path).stat()
    if status and stat.S_ISREG(status.st_mode):
        # Unpacking and `cp -p` set the first time, but nothing sets the second.
        return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    if status and stat.S_ISDIR(status.st_mode):
        return {
            file.name: stamp(str(file)) for file in sorted(Path(path).iterdir()) if file.is_file()
        }
    return os.urandom(16).hex()


def model_files(*names: str | None) -> list[str]:
    """Leaves out the embedded models, which change only with the release."""
    return [name for name in names if name and name not in TAGGERS]
