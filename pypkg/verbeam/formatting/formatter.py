"""Spoken words to written text: numbers, punctuation and capitals."""

import os
import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from verbeam import _core
from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.transcript import Transcript, Word
from verbeam.embedded import LARGE_TAGGER, tagger_folder
from verbeam.files import StrPath

if TYPE_CHECKING:
    from verbeam.formatting.model_folder import TaggerModel

Formattable = TypeVar("Formattable", str, Transcript)

MARK_BONUSES = _core.MARK_BONUSES
BEAM = _core.BEAM


class Columns(NamedTuple):
    """Thutmose's five columns. All but the first have an entry for each spoken word."""

    output: str
    words: list[str]
    tags: list[str]
    swapped_tags: list[str]
    classes: list[str]


class Formatter:
    """Turns "on may third we paid five dollars" into "On May 3, we paid $5."

    `model` is "en", "en-large" or a tagger's folder. With `punctuation_lm`, marks and capitals come
    from a search under that model, which `mark_bonuses` and `beam` tune. `check=False` takes the
    best tags without checking that they keep each value. Threads may share a formatter.

    The house style: `dictation` obeys "comma", "new line" and the like, `fillers=False` drops "um"
    and stutters, `replacements` maps spoken phrases to spellings or names a file that does, and
    `locale` is "en-US" or "en-GB".
    """

    def __init__(
        self,
        model: "StrPath | TaggerModel" = "en",
        itn: bool = True,
        punctuation: bool = True,
        casing: bool = True,
        punctuation_lm: StrPath | LanguageModel | None = None,
        device: str | None = None,
        threads: int | None = None,
        *,
        check: bool = True,
        mark_bonuses: Mapping[str, float] | None = None,
        beam: float = BEAM,
        dictation: bool = False,
        fillers: bool = True,
        replacements: Mapping[str, str] | StrPath | None = None,
        locale: str = "en-US",
    ) -> None:
        self._arguments = (model, itn, punctuation, casing, punctuation_lm, device, threads)
        spellings = read_replacements(replacements)
        self._options = {
            "check": check,
            "mark_bonuses": mark_bonuses,
            "beam": beam,
            "dictation": dictation,
            "fillers": fillers,
            "replacements": spellings,
            "locale": locale,
        }
        options = _core.FormatterOptions()
        if not isinstance(locale, str):
            raise TypeError(f"locale must be a str such as 'en-GB', not {type(locale).__name__}")
        style = options.style
        style.dictation, style.fillers, style.locale = dictation, fillers, locale
        style.replacements = list(spellings.items())
        style.words_lm = lambda: LanguageModel("en").native
        options.model = partial(_open_tagger, model, device, threads)
        if model == LARGE_TAGGER:
            options.numbers_model = partial(_open_tagger, "en", device, threads)
        options.itn, options.punctuation, options.casing = itn, punctuation, casing
        options.check, options.threads = check, threads
        options.mark_bonuses, options.beam = dict(mark_bonuses or {}), beam
        if punctuation_lm is not None:
            if not isinstance(punctuation_lm, LanguageModel):
                punctuation_lm = LanguageModel(punctuation_lm)
            options.set_punctuation_lm(punctuation_lm.native)
        self._native = _core.Formatter(options, Word)
        if self._native.warning:
            warnings.warn(self._native.warning, stacklevel=2)

    def format(self, text: Formattable) -> Formattable:
        """The written form of a text or a transcript. Written words keep their spoken times."""
        if isinstance(text, str):
            written: Formattable = self._native.format((text,))[0]
            return written
        return self.format_batch([text])[0]

    def format_batch(self, texts: Iterable[Formattable]) -> list[Formattable]:
        """`format` for each, on all of the formatter's threads or as batches on its GPU."""
        plain: list[str] = []
        spoken: list[Transcript] = []
        given = _batch(texts)
        for text in given:
            if isinstance(text, str):
                plain.append(text)
            elif isinstance(text, Transcript):
                spoken += text.alternatives
            else:
                raise TypeError(f"expected a str or a Transcript, not {type(text).__name__}")
        written_texts = iter(self._native.format(tuple(plain)))
        written_words = iter(self._native.format_words(tuple(spoken)))

        def written(source: Transcript, runners_up: Iterable[Transcript] = ()) -> Transcript:
            found = next(written_words)
            fields = source.score, source.tokens, source.timesteps
            return Transcript(found.text, *fields, found.words, runners_up)

        # The runners-up are lazy, so each takes its words after the best has taken its own.
        return [
            next(written_texts)
            if isinstance(text, str)
            else written(text, map(written, text.alternatives[1:]))
            for text in given
        ]

    def explain(self, texts: Iterable[str]) -> list[Columns]:
        """Each text's written form, with the tags that made it."""
        return self._native.explain(_batch(texts), Columns)

    def stream(self) -> _core.FormatterStream:
        """Start formatting a live text."""
        return self._native.stream()

    def __getstate__(self) -> tuple[Any, Any]:
        return self._arguments, self._options

    def __setstate__(self, state: tuple[Any, Any]) -> None:
        Formatter.__init__(self, *state[0], **state[1])


def read_replacements(source: Mapping[str, str] | StrPath | None) -> dict[str, str]:
    """A copy of the mapping, or the rows of the file."""
    if isinstance(source, str | os.PathLike):
        return _core.read_replacements(os.fsencode(source))
    if source is not None and not isinstance(source, Mapping):
        raise TypeError(f"replacements must be a mapping or a path, not {type(source).__name__}")
    spellings = dict(source or {})
    for spoken, written in spellings.items():
        if not (isinstance(spoken, str) and isinstance(written, str)):
            raise TypeError(f"a replacement maps a str to a str, unlike {spoken!r}: {written!r}")
    return spellings


def _batch(texts: Iterable[Formattable]) -> tuple[Formattable, ...]:
    if isinstance(texts, str):
        raise TypeError("a batch is a list of texts, not one str")
    return tuple(texts)


def _open_tagger(
    model: "StrPath | TaggerModel", device: str | None, threads: int | None
) -> _core.Tagger:
    if isinstance(model, str | os.PathLike) and str(device or "cpu") == "cpu":
        folder = tagger_folder(model)
        if (folder / "tagger.json").is_file() and (
            tagger := _core.Tagger.read_compact(os.fsencode(folder))
        ):
            return tagger
    # These need numpy, which the core's own network does not.
    from verbeam.formatting import runtime
    from verbeam.formatting.model_folder import TaggerModel, read_model

    opened = model if isinstance(model, TaggerModel) else read_model(model)

    def load_network(wanted: Mapping[str, list[str]]) -> _core.Network:
        return runtime.load_network(opened, wanted, device, threads)

    return _core.Tagger(opened.language, opened.heads, opened.mixed_case, load_network)
