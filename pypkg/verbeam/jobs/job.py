"""Runs a task over a plan: takes up saved results, saves new ones, and writes them in order."""

import dataclasses
import hashlib
import itertools
import json
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, cast

import verbeam
from verbeam.files import refuse_overwriting
from verbeam.jobs.journal import Journal
from verbeam.jobs.outputs import Output
from verbeam.jobs.plan import Plan, scratch_errors
from verbeam.jobs.task import Advance, Entry, Result, Task, Worker, stamp
from verbeam.progress import Progress, progress_bar

# Gives a result for each entry, in any order.
Runner = Callable[[Task, Iterable[list[Entry]], Advance], Generator[Result, None, None]]


@dataclasses.dataclass(frozen=True)
class LocalRunner:
    threads: int | None = None

    def __call__(
        self, task: Task, batches: Iterable[list[Entry]], advance: Advance
    ) -> Generator[Result, None, None]:
        worker = Worker(task, self.threads)
        for batch in batches:
            yield from worker.results(batch, advance)


@scratch_errors()
def run_job(task: Task, plan: Plan, output: Output, runner: Runner, name: str) -> int:
    """Gives how many items failed. It names them on standard error, after `name`."""
    for path in output.path, output.partial_path:
        refuse_overwriting(itertools.chain(output.inputs, task.files(), plan.paths()), path)
    output.prepare()
    settings = _fingerprint(task)
    journal = Journal(output.journal_path())
    complete = False
    try:
        used, unused = plan.resume(settings, journal.saved())
        with progress_bar(len(plan), used) as progress:
            job = _Job(plan, journal, progress, name)
            if used:
                job.say(f"resuming: {used:,} of {len(plan):,} items are done")
            if unused:
                job.say(f"not using {unused:,} saved results, made with other settings or inputs")
            job.run(task, output, runner)
        complete = not job.failed
        if complete and used:
            # An earlier run of this job may have left it.
            output.remove_partial()
        return job.failed
    finally:
        journal.close(keep=not complete)


def _fingerprint(task: Task) -> bytes:
    files = [[path, stamp(path)] for path in task.files() if path == "-" or Path(path).exists()]
    settings = dataclasses.asdict(cast(Any, task))
    described = [verbeam.__version__, type(task).__name__, settings, files]
    return hashlib.blake2b(json.dumps(described, sort_keys=True).encode()).digest()


class _Job:
    def __init__(self, plan: Plan, journal: Journal, progress: Progress, name: str) -> None:
        self._plan = plan
        self._journal = journal
        self._progress = progress
        self._name = name
        self.failed = 0

    def run(self, task: Task, output: Output, runner: Runner) -> None:
        for state in self._plan.states():
            if state.failed:
                self._report(state.position)
            elif state.is_open and (cause := output.objection(state.id)):
                self._record(Result(state.position, error=cause))
        batches = self._plan.batches(task.batch_items, task.batch_cost)
        with closing(runner(task, batches, self._progress.advance)) as results:
            if output.is_live:
                output.write(self._in_order(results), self._progress)
            else:
                for result in results:
                    self._record(result)
                if self.failed:
                    output = output.for_good_items()
                if not self.failed or self.failed < len(self._plan):
                    output.write(self._in_order(iter(())), self._progress)
        if self.failed and len(self._plan) > 1:
            summary = f"{self.failed:,} of {len(self._plan):,} items failed"
            if self.failed < len(self._plan) and self._journal.path:
                summary += f". The rest are in {output.path}, and will not be done again"
            self.say(summary)

    def say(self, line: str) -> None:
        self._progress.write(f"{self._name}: {line}\n", sys.stderr)

    def _in_order(self, results: Iterator[Result]) -> Iterator[tuple[str, str]]:
        """Takes from `results` until the next item in the plan is settled."""
        for position in range(1, len(self._plan) + 1):
            while (state := self._plan.state(position)).is_open:
                result = next(results, None)
                if result is None:
                    raise RuntimeError(f"no result came back for item {position}")
                if result.position == position and result.error is None and not self._journal.path:
                    # It need not wait, and nothing will resume from it.
                    self._progress.finish()
                    yield state.id, result.text
                    break
                self._record(result)
            if state.saved is not None:
                yield state.id, self._journal.text(state.saved)

    def _record(self, result: Result) -> None:
        if result.error is None:
            offset = self._journal.add(self._plan.key(result.position), result.text)
            self._plan.save(result.position, offset)
            self._progress.finish()
        else:
            self._plan.fail(result.position, result.error)
            self._report(result.position)

    def _report(self, position: int) -> None:
        self.failed += 1
        self._progress.finish()
        self.say(self._plan.failure(position))
