"""The items and the task of `verbeam format`."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from verbeam.files import utterance_id
from verbeam.formatting.formatter import Columns, Formatter
from verbeam.jobs.listed_words import ListedWords, has_listed_speakers
from verbeam.jobs.manifest import Line, json_line, kaldi_line, read_manifest, text_field
from verbeam.jobs.task import ITEM_ERRORS, Advance, Entry, Item, Work, model_files, reason
from verbeam.jobs.transcript_formats import TranscriptFormat
from verbeam.normalization.kaldi import split_key
from verbeam.normalization.layouts import SAMPLE_LINES, have_ids
from verbeam.normalization.records import id_of
from verbeam.speakers import LABEL, LABEL_START

# Plain lines cannot fail one by one, and keeping track of each would slow them.
BLOCK_LINES = 512
WORDS_FIELD = "words"


@dataclass(frozen=True)
class FormatTask:
    """`formatter` is `Formatter`'s keywords. With no `output`, items keep the form they had."""

    formatter: dict[str, Any]
    columns: bool = False
    output: TranscriptFormat | None = None

    batch_items: ClassVar[int] = 1 << 12
    batch_cost: ClassVar[float] = 1 << 20

    def files(self) -> list[str]:
        return model_files(*map(self.formatter.get, ("model", "punctuation_lm")))

    def wants_gpu(self) -> bool:
        return str(self.formatter.get("device")).startswith("cuda")

    def worker_threads(self) -> int:
        return 1

    def load(self, threads: int | None) -> Work:
        formatter = Formatter(**self.formatter, threads=threads)

        def written(texts: list[str]) -> list[str]:
            if self.columns:
                return [_row(columns) for columns in formatter.explain(texts)]
            return _formatted_turns(formatter, texts)

        # Tried on nothing, so that no item is blamed for a fault of the request.
        written([])

        def work(batch: Sequence[Entry], advance: Advance) -> Iterator[str]:
            texts = iter(written([text for entry in batch for text in entry.data["texts"]]))
            listed = [ListedWords(data["words"]) for _, _, data in batch if "words" in data]
            transcripts = formatter.format_batch([words.spoken for words in listed])
            pairs = zip(listed, transcripts, strict=True)
            for _, key, data in batch:
                if "words" in data:
                    words, transcript = next(pairs)
                    if self.output:
                        yield self.output.render(key, transcript, {})
                    else:
                        yield json_line(words.rewritten(transcript))
                elif "fields" in data:
                    yield json_line({**data["fields"], data["field"]: next(texts)})
                elif key:
                    yield kaldi_line(key, next(texts))
                else:
                    yield "".join(f"{next(texts)}\n" for _ in data["texts"])

        return work


def _formatted_turns(formatter: Formatter, texts: list[str]) -> list[str]:
    """A speaker's label stays as it is, and each turn is a text of its own."""
    if not any(LABEL_START in text for text in texts):
        return formatter.format_batch(texts)
    parted = list(map(LABEL.split, texts))
    written = iter(
        formatter.format_batch([turn.strip() for parts in parted for turn in parts[::2]])
    )
    for parts in parted:
        parts[::2] = [next(written) for _ in parts[::2]]
    return [" ".join(filter(None, parts)) for parts in parted]


def block_item(lines: list[str], place: str = "") -> Item:
    """The cost is in characters."""
    return Item("", {"texts": lines}, sum(map(len, lines)), place=place)


def line_items(path: str, lines: Iterator[str]) -> Iterator[Item]:
    first = 1
    while block := list(itertools.islice(lines, BLOCK_LINES)):
        yield block_item(block, f"{path}, lines {first} to {first + len(block) - 1}")
        first += len(block)


def manifest_items(manifests: Iterable[str], field: str | None, ids: bool) -> Iterator[Item]:
    """Kaldi text, or JSON lines whose text is under `field`. `ids` vouches for Kaldi text's.

    A line's listed words stand for its text if they have speakers, or if `field` is "words".
    """
    for manifest in manifests:
        chosen = field
        lines = read_manifest(manifest)
        sample = list(itertools.islice(lines, SAMPLE_LINES))
        if sample and not sample[0].is_json:
            if field == WORDS_FIELD:
                raise ValueError(f"{manifest} lists no words with times: it is not JSON lines")
            if not ids:
                _require_ids(sample)
        for line in itertools.chain(sample, lines):
            if not line.is_json:
                key, text = split_key(line.text)
                yield Item(key, {"texts": [text]}, len(text), place=line.place)
                continue
            key = ""
            try:
                fields = line.fields()
                key = id_of(fields) or ""
                if field == WORDS_FIELD or (not field and has_listed_speakers(fields)):
                    yield _words_item(line, key, fields)
                    continue
                # Once for the file: a line that lacks its prediction must not yield its reference.
                chosen = chosen or ("pred_text" if "pred_text" in fields else "text")
                data = {"texts": [_spoken(fields, chosen, guessed=not field)], "fields": fields}
            except ITEM_ERRORS as error:
                yield Item(key, place=line.place, error=reason(error))
            else:
                yield Item(key, {**data, "field": chosen}, len(line.text), place=line.place)


def _words_item(line: Line, key: str, fields: dict[str, Any]) -> Item:
    """Subtitles and CTM need an id, so a line with none is named after its file."""
    name = utterance_id(Path(line.manifest).stem)
    spares = () if key else (f"{name}-{line.number}",)
    data = {"texts": [], "words": fields}
    return Item(key or name, data, len(line.text), place=line.place, spare_ids=spares)


def _require_ids(sample: list[Line]) -> None:
    if not have_ids([line.text for line in sample]):
        first = next(line for line in sample if not have_ids([line.text]))
        raise ValueError(
            f"{first.place}: {split_key(first.text)[0]!r} would be taken for an id: "
            "pass plain text without --manifest, or add --ids if it is one"
        )


def _spoken(fields: dict[str, Any], name: str, guessed: bool) -> str:
    if guessed and name == "text" and "pred_text" in fields:
        raise ValueError('it has "pred_text", unlike the first line: choose with --field')
    text = text_field(fields, name)
    # JSON can spell half a character, which the formatter cannot take.
    text.encode()
    if "\0" in text:
        raise ValueError(f'"{name}" holds NUL')
    return text


def _row(columns: Columns) -> str:
    return "\t".join(" ".join(cells) for cells in (columns.output.split(), *columns[1:]))
