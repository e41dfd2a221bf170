"""The items and the task of `verbeam align`."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, ClassVar

from verbeam.audio.channels import Channel
from verbeam.audio.recording import AUDIO_SUFFIXES
from verbeam.decoding.emission_files import EMISSION_SUFFIXES, EmissionHeader, MatrixReader
from verbeam.decoding.transcript import Transcript, Word
from verbeam.files import expand_folders, plain_suffix
from verbeam.formatting.subtitle_files import Subtitles
from verbeam.jobs import decoding, recordings
from verbeam.jobs.manifest import Row, file_items, locate, text_field
from verbeam.jobs.plan import Plan
from verbeam.jobs.task import ITEM_ERRORS, Advance, Entry, Item, Work, reason
from verbeam.jobs.transcript_formats import SUBTITLES, TIMED, TranscriptFormat
from verbeam.manuscripts import read_script, shown_words, spoken_text
from verbeam.normalization.kaldi import parse_kaldi, split_key
from verbeam.normalization.layouts import SAMPLE_LINES, have_ids
from verbeam.pipeline import Keywords, Pipeline, make_decoder, stored

TEXT_PATH_FIELD = "text_filepath"
# A shorter run of words with no times was more likely mumbled or misheard than left out.
_LONGEST_MISSED_RUN = 3


@dataclass(frozen=True)
class AlignTask:
    """It hears `audio`, or else reads emissions that `header` and the keywords describe."""

    output: TranscriptFormat
    audio: recordings.AudioOptions | None
    header: EmissionHeader
    decoder: Keywords
    channel: Channel

    batch_items: ClassVar[int] = 8
    batch_cost: ClassVar[float] = 1 << 20

    def files(self) -> list[str]:
        named = self.audio.model if self.audio else self.decoder.get("tokens")
        return [named] if named else []

    def wants_gpu(self) -> bool | None:
        return self.audio.wants_gpu() if self.audio else False

    def worker_threads(self) -> int:
        return self.audio.worker_threads() if self.audio else 1

    def load(self, threads: int | None) -> Work:
        align = self._aligner(threads)

        def work(batch: Sequence[Entry], advance: Advance) -> Iterator[str]:
            for entry in batch:
                text, name = entry.data["script"], entry.data["subtitles"]
                script = Subtitles(text, name) if name else text
                yield self._render(entry, script, align(entry, script, advance))

        return work

    def _aligner(self, threads: int | None) -> Callable[[Entry, Any, Advance], Transcript]:
        if self.audio:
            recognizer = self.audio.recognizer(threads, lm=None, written=False)
            return lambda entry, script, advance: recognizer.align(
                recordings.open_recording(entry), script, channel=self.channel, progress=advance
            )
        decoder, reader = make_decoder(self.decoder, self.header, threads), MatrixReader()
        self.output.require_seconds(decoder.frame_seconds)

        def align(entry: Entry, script: str | Subtitles, _: Advance) -> Transcript:
            heard = stored(decoding.read_matrix(reader, entry), self.channel)
            return Pipeline(decoder).align(heard, spoken_text(script))

        return align

    def _render(self, entry: Entry, script: str | Subtitles, aligned: Transcript) -> str:
        name = self.output.name
        if name in SUBTITLES and isinstance(script, Subtitles):
            return script.retimed(aligned, name, self.output.cue_limits)
        if name in TIMED:
            words = shown_words(aligned) if name in SUBTITLES else aligned.words
            # One line of Kaldi text cannot be told from a script until its id goes unheard.
            if words and words[0].text == entry.id and words[0].start is None:
                words = words[1:]
            aligned = _spoken_only(words, entry.id, _LONGEST_MISSED_RUN * (name in SUBTITLES))
        return self.output.render(entry.id, aligned, entry.data["fields"])


def _spoken_only(given: list[Word], key: str, longest_kept: int) -> Transcript:
    runs = [list(run) for _, run in groupby(given, lambda word: word.start is None)]
    kept = [run for run in runs if run[0].start is not None or len(run) <= longest_kept]
    words = [word for run in kept for word in run]
    if left_out := len(given) - len(words):
        warnings.warn(
            f"{key}: left out {left_out:,} words that were not heard; json lists them", stacklevel=1
        )
    return Transcript(" ".join(word.text for word in words), words=words)


class Alignments:
    """Pairs recordings, or stored emissions, with their scripts.

    `text` is the file for those that a manifest gives none: one script, or Kaldi text.
    """

    def __init__(self, audio: str | None, manifests: Iterable[str], text: str | None) -> None:
        self._text = text
        self._script = None if text is None else read_script(text)
        self.script_paths = [text] if text else []
        self._by_id: dict[str, str] | None = None
        self.stored: bool | None = None
        self.subtitle_format: str | None = None
        paths = expand_folders([audio] if audio else [], (*AUDIO_SUFFIXES, *EMISSION_SUFFIXES))
        fields = recordings.PATH_FIELD, decoding.PATH_FIELD
        self._alone = bool(audio) and not Path(str(audio)).is_dir()
        with closing(decoding.Catalogue()) as self._catalogue:
            self.plan = Plan(file_items(paths, manifests, fields, self._items))
        self.plan.require_unique_ids()
        self.header = self._catalogue.survey.header

    def _items(self, row: Row) -> Iterator[Item]:
        is_stored = plain_suffix(row.path) in EMISSION_SUFFIXES
        if self.stored not in (None, is_stored):
            raise ValueError("audio and stored emissions cannot be aligned in one job")
        self.stored = is_stored
        items = list((self._catalogue.items if is_stored else recordings.recording_items)(row))
        for item in items:
            try:
                script = self._script_of(row, item.id, len(items) == 1)
            except ITEM_ERRORS as error:
                yield item._replace(error=reason(error))
                continue
            data: dict[str, Any] = {"script": script, "subtitles": None}
            if isinstance(script, Subtitles):
                self.subtitle_format = self.subtitle_format or script.format
                data = {"script": script.text, "subtitles": script.name}
            yield item._replace(data=item.data | data)

    def _script_of(self, row: Row, key: str, is_only: bool) -> str | Subtitles:
        if self._script is None:
            if not is_only:
                raise ValueError(f"{row.path} holds several utterances: choose one by its id")
            if TEXT_PATH_FIELD in row.fields:
                path = locate(text_field(row.fields, TEXT_PATH_FIELD), row.manifest)
                self.script_paths.append(path)
                return read_script(path)
            return text_field(row.fields, "text")
        if self._alone and is_only and not self._lists(key):
            return self._script
        if self._by_id is None:
            lines = self._script.splitlines() if isinstance(self._script, str) else []
            self._by_id = parse_kaldi(lines, str(self._text))
        if key not in self._by_id:
            raise ValueError(f"{self._text} has no line that starts with this id")
        return self._by_id[key]

    def _lists(self, key: str) -> bool:
        """Whether the text is Kaldi's, with a line for this id."""
        lines = self._script.splitlines() if isinstance(self._script, str) else []
        return have_ids(lines[:SAMPLE_LINES]) and any(split_key(x)[0] == key for x in lines)
