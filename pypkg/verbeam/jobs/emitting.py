"""The work of `verbeam emit`, which stores all of a plan's recordings or none."""

from collections.abc import Iterator

from verbeam.audio.windows import Frames
from verbeam.decoding.emission_files import write_emissions
from verbeam.jobs.plan import Plan
from verbeam.jobs.recordings import Hearing
from verbeam.progress import Progress, progress_bar


def emit(hearing: Hearing, plan: Plan, path: str, dtype: str, threads: int | None) -> None:
    if not len(plan):
        raise ValueError("there are no recordings to store")
    # A bad recording should not wait for the model, or for the others.
    for state in plan.states():
        if state.failed:
            raise ValueError(plan.failure(state.position))
    for (entry,) in plan.batches(1, 0):
        hearing.open(entry)
    model = hearing.load(threads)

    def utterances(progress: Progress) -> Iterator[tuple[str, Iterator[Frames]]]:
        for (entry,) in plan.batches(1, 0):
            yield entry.id, hearing.emissions(model, entry, progress.advance)
            progress.finish()

    with progress_bar(len(plan)) as progress:
        write_emissions(path, model.header, utterances(progress), dtype)
