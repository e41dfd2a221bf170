"""What `decode` and `transcribe` are asked for."""

import dataclasses

from verbeam.jobs.task import model_files
from verbeam.jobs.transcript_formats import TranscriptFormat
from verbeam.pipeline import Keywords


@dataclasses.dataclass(frozen=True)
class TranscriptRequest:
    """`decoder` and `formatter` are keywords. `written` and the LM, if left out, suit the model."""

    decoder: Keywords
    formatter: Keywords
    written: bool | None = None
    boost: str | None = None
    output: TranscriptFormat = dataclasses.field(default_factory=TranscriptFormat)

    def files(self) -> list[str]:
        named = [self.decoder.get(name) for name in ("tokens", "lexicon", "settings")]
        models = self.decoder.get("lm"), *map(self.formatter.get, ("model", "punctuation_lm"))
        return [*filter(None, [*named, self.boost]), *model_files(*models)]

    def wants_gpu(self) -> bool:
        return self.decoder.get("backend") == "cuda"
