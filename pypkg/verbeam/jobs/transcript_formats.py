"""One utterance's transcript as its part of an output file."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from verbeam.decoding.transcript import Transcript
from verbeam.formatting.subtitles import LINE_LENGTH, to_ctm, to_srt, to_webvtt
from verbeam.jobs.manifest import given_id, json_line, kaldi_line

Fields = dict[str, Any]

SUBTITLES: dict[str, Callable[[Transcript, int], str]] = {"srt": to_srt, "vtt": to_webvtt}
TIMED = (*SUBTITLES, "ctm")
FORMATS = ("text", "jsonl", "json", "nemo", *TIMED)


@dataclass(frozen=True)
class Layout:
    format: str = "text"
    nbest: int = 1
    line_length: int = LINE_LENGTH
    channel: int = 1

    def __post_init__(self) -> None:
        if self.format in (*TIMED, "nemo") and self.nbest > 1:
            raise ValueError(
                f"{self.format} holds one transcript of an utterance, so it has no --nbest"
            )
        if self.line_length < 1:
            raise ValueError(f"--line-length must be 1 or more, not {self.line_length}")

    def render(self, key: str, transcript: Transcript, fields: Fields) -> str:
        """`fields` is the utterance's line of the manifest."""
        if self.format == "text":
            if self.nbest == 1:
                return kaldi_line(key, transcript.text)
            ranked = enumerate(transcript.alternatives, 1)
            return "".join(kaldi_line(f"{key}-{rank}", other.text) for rank, other in ranked)
        if self.format == "nemo":
            line = {"id": key, **fields, "pred_text": transcript.text}
            return json_line(line if given_id(fields) else line | {"id": key})
        if self.format == "ctm":
            return to_ctm(transcript, key, self.channel)
        if self.format in SUBTITLES:
            return SUBTITLES[self.format](transcript, self.line_length)
        record = {"id": key, **_record(transcript)}
        if self.nbest > 1:
            record["alternatives"] = [_record(other) for other in transcript.alternatives]
        return json_line(record)


def _record(transcript: Transcript) -> Fields:
    return {
        "text": transcript.text,
        "score": _rounded(transcript.score),
        "words": [
            {
                "text": word.text,
                "start": _rounded(word.start),
                "end": _rounded(word.end),
                "start_frame": word.start_frame,
                "end_frame": word.end_frame,
                "confidence": _rounded(word.confidence),
                **({} if word.kind is None else {"kind": word.kind}),
            }
            for word in transcript.words
        ],
    }


def _rounded(number: float | None) -> float | None:
    """JSON has no infinity."""
    return round(number, 4) if number is not None and math.isfinite(number) else None
