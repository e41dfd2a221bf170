"""The work of `verbeam emit`, which stores all of a plan's recordings or none."""

from collections.abc import Iterable, Iterator

from verbeam.audio.channels import check_channel
from verbeam.audio.windows import Frames
from verbeam.decoding.emission_files import Channels, write_emissions
from verbeam.files import is_stream
from verbeam.jobs.plan import Plan
from verbeam.jobs.recordings import AudioOptions, open_recording
from verbeam.progress import Progress, progress_bar


def emit(audio: AudioOptions, plan: Plan, path: str, dtype: str, threads: int | None) -> None:
    if not len(plan):
        raise ValueError("there are no recordings to store")
    # A bad recording should not wait for the model, or for the others.
    for state in plan.states():
        if state.failed:
            raise ValueError(plan.failure(state.position))
    for (entry,) in plan.batches(1, 0):
        if not is_stream(entry.data["path"]):
            recording = open_recording(entry)
            check_channel(audio.channel, recording.channels, recording.name)
    model = audio.acoustic_model(threads)

    def utterances(progress: Progress) -> Iterator[tuple[str, Iterable[Frames] | Channels]]:
        for (entry,) in plan.batches(1, 0):
            heard = model.hear(open_recording(entry), audio.channel, progress.advance)
            yield entry.id, heard[None] if None in heard else Channels(list(heard.values()))
            progress.finish()

    with progress_bar(len(plan)) as progress:
        write_emissions(path, model.header, utterances(progress), dtype)
