"""One utterance's transcript as its part of an output file."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from verbeam.decoding.transcript import Transcript, Word
from verbeam.files import utterance_id
from verbeam.formatting.subtitles import CueLimits, to_ctm, to_srt, to_webvtt
from verbeam.jobs.manifest import given_id, json_line, kaldi_line
from verbeam.speakers import has_speakers, labelled, turns

Fields = dict[str, Any]

SUBTITLES: dict[str, Callable[..., str]] = {"srt": to_srt, "vtt": to_webvtt}
TIMED = (*SUBTITLES, "ctm")
FORMATS = ("text", "jsonl", "json", "nemo", *TIMED)


@dataclass(frozen=True)
class TranscriptFormat:
    name: str = "text"
    nbest: int = 1
    cue_limits: CueLimits = field(default_factory=CueLimits)
    channel: int = 1

    def __post_init__(self) -> None:
        if self.name in (*TIMED, "nemo") and self.nbest > 1:
            raise ValueError(
                f"{self.name} holds one transcript of an utterance, so it has no --nbest"
            )

    def require_seconds(self, frame_seconds: float | None) -> None:
        if self.name in TIMED and frame_seconds is None:
            raise ValueError(f"{self.name} needs times in seconds: give --frame-seconds")

    def render(self, key: str, transcript: Transcript, fields: Fields) -> str:
        """`fields` is the utterance's line of the manifest."""
        if self.name == "text":
            if self.nbest == 1:
                return kaldi_line(key, _line(transcript))
            ranked = enumerate(transcript.alternatives, 1)
            return "".join(kaldi_line(f"{key}-{rank}", _line(other)) for rank, other in ranked)
        if self.name == "nemo":
            line = {"id": key, **fields, "pred_text": transcript.text}
            if has_speakers(transcript):
                line |= {"words": _words(transcript), "turns": turn_records(transcript)}
            return json_line(line if given_id(fields) else line | {"id": key})
        if self.name == "ctm":
            return self._ctm(key, transcript)
        if self.name in SUBTITLES:
            return SUBTITLES[self.name](transcript, **vars(self.cue_limits))
        record = {"id": key, **_record(transcript)}
        if self.nbest > 1:
            record["alternatives"] = [_record(other) for other in transcript.alternatives]
        return json_line(record)

    def _ctm(self, key: str, transcript: Transcript) -> str:
        """A speaker is a channel, and scorers want each channel's rows together."""
        if not has_speakers(transcript):
            return to_ctm(transcript, key, self.channel)
        said: dict[str, list[Word]] = {}
        for word in transcript.words:
            said.setdefault(utterance_id(word.speaker or str(self.channel)), []).append(word)
        return "".join(
            to_ctm(Transcript.from_words(said[speaker]), key, speaker) for speaker in sorted(said)
        )


def turn_records(transcript: Transcript) -> list[Fields]:
    return [
        turn._replace(start=_rounded(turn.start), end=_rounded(turn.end))._asdict()
        for turn in turns(transcript)
    ]


def _line(transcript: Transcript) -> str:
    return labelled(transcript) if has_speakers(transcript) else transcript.text


def _record(transcript: Transcript) -> Fields:
    score, words = _rounded(transcript.score), _words(transcript)
    record = {"text": transcript.text, "score": score, "words": words}
    return record | {"turns": turn_records(transcript)} if has_speakers(transcript) else record


def _words(transcript: Transcript) -> list[Fields]:
    return [
        {
            "text": word.text,
            "start": _rounded(word.start),
            "end": _rounded(word.end),
            "start_frame": word.start_frame,
            "end_frame": word.end_frame,
            "confidence": _rounded(word.confidence),
            **({} if word.kind is None else {"kind": word.kind}),
            **({} if word.speaker is None else {"speaker": word.speaker}),
        }
        for word in transcript.words
    ]


def _rounded(number: float | None) -> float | None:
    """JSON has no infinity."""
    return round(number, 4) if number is not None and math.isfinite(number) else None
