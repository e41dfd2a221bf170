"""Audio in, text out."""

import io
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from verbeam.audio.acoustic_model import (
    DEFAULT_MODEL,
    WINDOW_SECONDS,
    AcousticModel,
    Progress,
    no_emissions,
    writes_english,
)
from verbeam.audio.channels import Channel
from verbeam.audio.recording import Recording, SampleArray, Sound
from verbeam.decoding.decoder import BoostSource
from verbeam.decoding.emission_files import EMISSION_SUFFIXES, EmissionHeader, MatrixReader, Survey
from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.settings import checked
from verbeam.decoding.transcript import Transcript
from verbeam.embedded import LARGE_TAGGER, has_models
from verbeam.files import StrPath, plain_suffix
from verbeam.formatting.base_models import base_folder
from verbeam.formatting.formatter import Formatter
from verbeam.formatting.model_folder import read_model
from verbeam.formatting.subtitle_files import Subtitles
from verbeam.manuscripts import as_script, spoken_text
from verbeam.pipeline import Heard, Pipeline, left_to_model, make_decoder, stored, suited_style

Written = bool | Mapping[str, Any] | Formatter


class Recognizer:
    """A Hugging Face model with a decoder and a formatter that suit it. Threads may share it.

    `written=True` writes numbers, marks and capitals for an English model that does not do so
    itself. A mapping of `Formatter`'s keywords does that for any model, and a `Formatter` is used
    as it is. `settings` are `Decoder`'s keywords. docs/recognizer.md describes the rest.
    """

    def __init__(
        self,
        model: StrPath = DEFAULT_MODEL,
        lm: StrPath | LanguageModel | None = "auto",
        written: Written = True,
        device: str | None = None,
        threads: int | None = None,
        *,
        model_language: str | None = None,
        window_seconds: float = WINDOW_SECONDS,
        default_tagger: str | None = None,
        **settings: Any,
    ) -> None:
        checked({"threads": threads}, {"threads": int})
        self._model = AcousticModel(
            os.fspath(model), device, window_seconds, model_language, threads
        )
        self.sample_rate = self._model.sample_rate
        self._tokens = self._model.header.tokens or ()
        lm = self._default_lm() if lm == "auto" else lm
        self.decoder = make_decoder(settings | {"lm": lm}, self._model.header, threads)
        self.formatter = self._formatter(written, default_tagger, threads)
        self._pipeline = Pipeline(self.decoder, self.formatter, self._model.transducer)

    def transcribe(
        self,
        audio: Any,
        boost: BoostSource = None,
        *,
        nbest: int = 1,
        channel: Channel = "auto",
        sample_rate: int | None = None,
        progress: Progress | None = None,
    ) -> Transcript:
        """The text of a file or its bytes, or of samples at `sample_rate`, by default the model's.

        `progress` is told each share of the audio that has been heard.
        """
        heard = self._hear(audio, channel, sample_rate, progress)
        return self._pipeline.transcribe(heard, boost, nbest)

    def align(
        self,
        audio: Any,
        text: str | os.PathLike[str] | Subtitles,
        *,
        channel: Channel = "auto",
        sample_rate: int | None = None,
        progress: Progress | None = None,
    ) -> Transcript:
        """A `Word` for each word of a script or of subtitles, with no times if it was not said.

        A str is the text itself, and a `Path` names its file.
        """
        if self._model.transducer:
            raise no_emissions(self._model.name, "alignment")
        script = spoken_text(as_script(text))
        return self._pipeline.align(self._hear(audio, channel, sample_rate, progress), script)

    def retime(self, audio: Any, subtitles: str | os.PathLike[str], **options: Any) -> str:
        """The same SRT or WebVTT with the times of the audio. The `options` are `align`'s."""
        script = as_script(subtitles)
        if not isinstance(script, Subtitles):
            raise ValueError("expected the text of SRT or WebVTT subtitles, or a Path to them")
        return script.retimed(self.align(audio, script, **options))

    def _hear(
        self, audio: Any, channel: Channel, sample_rate: int | None, progress: Progress | None
    ) -> Heard:
        if not isinstance(audio, str | os.PathLike) or plain_suffix(audio) not in EMISSION_SUFFIXES:
            return self._model.hear(self._sound(audio, sample_rate), channel, progress)
        survey, path = Survey(), os.fspath(audio)
        found = list(survey.utterances(path))
        if len(found) != 1:
            raise ValueError(f"{path} holds {len(found)} utterances, not one")
        if self._model.transducer or survey.header not in (self._model.header, EmissionHeader()):
            raise ValueError(f"{path} holds the emissions of another model than {self._model.name}")
        return stored(MatrixReader().read(path, found[0].member, found[0].row), channel)

    def _sound(self, audio: Any, sample_rate: int | None) -> Sound:
        if isinstance(audio, bytes):
            audio = io.BytesIO(audio)
        if not (isinstance(audio, str | os.PathLike | Recording) or hasattr(audio, "read")):
            return SampleArray(audio, self.sample_rate if sample_rate is None else sample_rate)
        if sample_rate is not None:
            raise ValueError("sample_rate is for samples; a file states its own")
        if isinstance(audio, Recording):
            return audio
        return Recording(os.fspath(audio) if isinstance(audio, os.PathLike) else audio)

    def _default_lm(self) -> str | None:
        """The English LM is of spoken words, and has been seen to help CTC models of those."""
        if self._model.transducer or left_to_model(self._tokens):
            return None
        if not has_models():
            cause = "this build has no embedded models"
        elif not writes_english(self._model.name, self._tokens):
            cause = f"{self._model.name} is not marked as English only"
        else:
            return "en"
        warnings.warn(
            f"using no language model, because {cause}; name one with --lm or lm=", stacklevel=3
        )
        return None

    def _formatter(
        self, written: Written, default_tagger: str | None, threads: int | None
    ) -> Formatter | None:
        if isinstance(written, Formatter):
            return written
        style = _style(written, self._model.name, self._tokens)
        if style is None:
            return None
        tagger = default_tagger or choose_tagger(style, self._model.name, self._tokens)
        keywords = suited_style({"threads": threads, **style}, self._tokens, tagger)
        if keywords["model"] == LARGE_TAGGER and self._model.device.startswith("cuda"):
            keywords.setdefault("device", self._model.device)
        return Formatter(**keywords)


def choose_tagger(written: bool | Mapping[str, Any], model: str, tokens: Iterable[str]) -> str:
    """The large one, if marks or capitals are wanted of it and its base can be had."""
    style = _style(written, model, tokens)
    if style is None or style.get("model") or style.get("punctuation_lm") or not has_models():
        return "en"
    suited = suited_style(style, tokens, LARGE_TAGGER)
    if not (suited.get("punctuation", True) or suited.get("casing", True)):
        return "en"
    try:
        base_folder(read_model(LARGE_TAGGER).encoder["base"])
    except FileNotFoundError as error:
        warnings.warn(f"using the compact tagger, as --tagger en does: {error}", stacklevel=1)
        return "en"
    return LARGE_TAGGER


def _style(
    written: bool | Mapping[str, Any], model: str, tokens: Iterable[str]
) -> Mapping[str, Any] | None:
    """The formatter's keywords, or None for no formatter."""
    if isinstance(written, Mapping):
        return written
    if not isinstance(written, bool):
        raise TypeError(f"written must be a bool, a mapping or a Formatter, not {written!r}")
    return {} if written and has_models() and writes_english(model, tokens) else None
