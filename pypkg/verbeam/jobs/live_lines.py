"""`verbeam format` on a pipe, where each line is answered as it comes and nothing can resume."""

import queue
import threading
from collections.abc import Callable, Iterator

from verbeam.files import read_lines, writing_results
from verbeam.jobs.formatting import FormatTask, block_item
from verbeam.jobs.task import Entry

_LINES_AT_ONCE = 1 << 14


def format_live(
    task: FormatTask,
    source: str,
    target: str,
    threads: int | None,
    check: Callable[[list[str]], None],
) -> None:
    """`check` sees the first lines that hold text, since later ones cannot be waited for."""
    work = task.load(threads)
    checked = False
    with writing_results(target) as output:
        for lines in _batches(source):
            if not checked and any(map(str.strip, lines)):
                check(lines)
                checked = True
            output.writelines(work([Entry(0, "", block_item(lines).data)], lambda _: None))
            output.flush()


def _batches(path: str) -> Iterator[list[str]]:
    """The lines that have arrived so far: a typist or a live source gets each answer at once."""
    arrived: queue.Queue[str | Exception | None] = queue.Queue(_LINES_AT_ONCE)

    def read() -> None:
        try:
            for line in read_lines(path):
                arrived.put(line)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        items = [arrived.get() for _ in range(arrived.qsize() or 1)]
        if isinstance(items[-1], Exception):
            raise items[-1]
        yield [item for item in items if isinstance(item, str)]
        if items[-1] is None:
            return
