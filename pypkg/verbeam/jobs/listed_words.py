"""Another recogniser's words in a JSON object: reading them, and putting written words back.

They are under "words", or in "segments" that each have words or only a text.
"""

import json
import statistics
from typing import Any

from verbeam.decoding.transcript import Transcript, Word
from verbeam.jobs.transcript_formats import Fields, turn_records

# What recognisers call a word's parts, most usual first.
_TEXT = ("text", "word", "punctuated_word")
_START = ("start", "start_time", "startTime")
_END = ("end", "end_time", "endTime")
_CONFIDENCE = ("confidence", "score", "probability")
_SPEAKER = ("speaker", "speaker_id", "speaker_label", "speakerLabel", "speakerTag")
# No word takes this many seconds as a rule, so such times are in milliseconds.
_LONGEST_USUAL_WORD = 20


def has_listed_speakers(fields: Fields) -> bool:
    segments = _objects(fields.get("segments"))
    listed = [word for holder in (fields, *segments) for word in _objects(holder.get("words"))]
    return any(entry.get(name) is not None for entry in (*segments, *listed) for name in _SPEAKER)


class ListedWords:
    """`spoken` is for the formatter. Its frames number the words, so that results trace back."""

    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        # The segments' own words win, as the list beside them is a copy.
        segments = fields.get("segments")
        self._segmented = segments is not None and (
            "words" not in fields or any("words" in each for each in _objects(segments))
        )
        self._holders = _listed(fields, "segments") if self._segmented else [fields]
        if not self._segmented and "words" not in fields:
            raise ValueError(f'there is no "words" or "segments", only {json.dumps(list(fields))}')
        self._sources = [
            (place, entry)
            for place, holder in enumerate(self._holders)
            for entry in _entries(holder)
        ]
        words = [self._word(index) for index in range(len(self._sources))]
        lengths = [w.end - w.start for w in words if w.start is not None and w.end is not None]
        self._unit = 1000 if lengths and statistics.median(lengths) > _LONGEST_USUAL_WORD else 1
        self.spoken = Transcript.from_words(
            word._replace(
                start=word.start and word.start / self._unit, end=word.end and word.end / self._unit
            )
            for word in words
        )

    def rewritten(self, written: Transcript) -> Fields:
        """The object with the written words in place of the spoken, and all else as it was."""
        held: list[list[tuple[Word, Fields]]] = [[] for _ in self._holders]
        for word in written.words:
            assert word.start_frame is not None
            assert word.end_frame is not None
            place, first = self._sources[word.start_frame]
            held[place].append((word, _entry(word, first, self._sources[word.end_frame - 1][1])))
        fields = self._fields | {_text_name(self._fields): written.text}
        if "turns" in fields:
            fields["turns"] = turn_records(written)
        for name in fields.keys() & {"words", "word_segments"}:
            fields[name] = [entry for pairs in held for _, entry in pairs]
        if self._segmented:
            fields["segments"] = list(map(_segment, self._holders, held))
        return fields

    def _word(self, index: int) -> Word:
        place, entry = self._sources[index]
        text = _first(entry, _TEXT)
        if not isinstance(text, str) or "\0" in text:
            raise ValueError(f'word {index + 1} has no usable "text" or "word"')
        # JSON can spell half a character, which the formatter cannot take.
        text.encode()
        try:
            start, end, confidence = (_number(entry, keys) for keys in (_START, _END, _CONFIDENCE))
        except ValueError:
            message = f"the times and confidence of word {index + 1} must be numbers"
            raise ValueError(message) from None
        speaker = _first(entry, _SPEAKER)
        if speaker is None:
            speaker = _first(self._holders[place], _SPEAKER)
        named = None if speaker is None else str(speaker)
        return Word(text, start, end, confidence, index, index + 1, speaker=named)


def _objects(value: Any) -> list[Fields]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _listed(holder: Fields, name: str) -> list[Fields]:
    entries = _objects(holder[name])
    if entries != holder[name]:
        raise ValueError(f'"{name}" must be a list of objects')
    return entries


def _entries(holder: Fields) -> list[Fields]:
    """A segment with no words stands for those of its text, which share its time evenly."""
    if holder.get("words") or not isinstance(holder.get("text"), str):
        return _listed(holder, "words") if "words" in holder else []
    texts, start, end = holder["text"].split(), _number(holder, _START), _number(holder, _END)
    if start is None or end is None or not texts:
        return [{"text": text} for text in texts]
    pace = (end - start) / len(texts)
    return [
        {"text": text, "start": start + pace * index, "end": start + pace * (index + 1)}
        for index, text in enumerate(texts)
    ]


def _first(entry: Fields, names: tuple[str, ...]) -> Any:
    return next((entry[name] for name in names if entry.get(name) is not None), None)


def _number(entry: Fields, names: tuple[str, ...]) -> float | None:
    """Some services write seconds as text: "4.87" or "4.87s"."""
    value = _first(entry, names)
    return None if value is None else float(str(value).removesuffix("s"))


def _text_name(fields: Fields) -> str:
    return "pred_text" if "pred_text" in fields else "text"


def _entry(word: Word, first: Fields, last: Fields) -> Fields:
    entry = first | {name: last[name] for name in (*_END, "end_frame") if name in last}
    entry |= {name: word.text for name in _TEXT if name in first}
    entry |= {name: word.confidence for name in _CONFIDENCE if name in first}
    return entry if word.kind is None else entry | {"kind": word.kind}


def _segment(segment: Fields, pairs: list[tuple[Word, Fields]]) -> Fields:
    text = Transcript.from_words(word for word, _ in pairs).text
    words = {"words": [entry for _, entry in pairs]} if "words" in segment else {}
    return segment | {"text": text} | words
