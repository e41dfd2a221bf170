"""Spoken words to written text: numbers, punctuation and capitals."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from verbeam import _core
from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.transcript import Transcript
from verbeam.files import StrPath
from verbeam.formatting.live import FormatterStream
from verbeam.formatting.timing import request_for, single_words, written_words

if TYPE_CHECKING:
    from verbeam.formatting.model_folder import TaggerModel

Formattable = TypeVar("Formattable", str, Transcript)

# In log10. A mark costs a path one more probability, so without these the search would use few.
MARK_BONUSES = {",": 0.6, ".": 0.9, "?": 0.3, ":": 0.0, ";": 0.0}
BEAM = 1.8


class Columns(NamedTuple):
    """Thutmose's five columns. All but the first have an entry for each spoken word."""

    output: str
    words: list[str]
    tags: list[str]
    swapped_tags: list[str]
    classes: list[str]


class Formatter:
    """Turns "on may third we paid five dollars" into "On May 3, we paid $5."

    `model` is "en" or a tagger's folder. With `punctuation_lm`, marks and capitals come from a
    search under that model, which `mark_bonuses` and `beam` tune. `check=False` takes the best
    tags without checking that they keep each value. Threads may share a formatter.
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
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be 1 or more, not {threads}")
        if mark_bonuses and punctuation_lm is None:
            raise ValueError("mark bonuses tune the search under a punctuation LM; name one")
        if not beam > 0:
            raise ValueError(f"beam must be more than 0, not {beam}")
        self._arguments = (model, itn, punctuation, casing, punctuation_lm, device, threads)
        self._options = {"check": check, "mark_bonuses": mark_bonuses, "beam": beam}
        self._threads = threads or _core.available_cores()
        self._itn = itn

        uses_heads = (punctuation or casing) and punctuation_lm is None
        if itn or uses_heads:
            # These need numpy, which the search alone does not.
            from verbeam.formatting.model_folder import is_english
            from verbeam.formatting.runtime import load_network, open_model

            tagger = open_model(model)
            in_english = is_english(tagger.language)
            # A model that was trained without some head does the rest.
            self._itn = itn and "tags" in tagger.heads
            if uses_heads:
                punctuation &= "marks" in tagger.heads
                casing &= "cases" in tagger.heads
                uses_heads = punctuation or casing
            self._native = _core.Formatter(punctuation, casing, in_english)
            self._native.use_network(load_network(tagger, self._itn, device))
            if self._itn:
                labels = (tagger.heads.get(head, []) for head in ("tags", "spans", "classes"))
                self._native.use_tags(*labels, check)
            if uses_heads:
                self._native.use_heads(tagger.mixed_case)
        else:
            self._native = _core.Formatter(punctuation, casing, True)
        if punctuation_lm is not None and (punctuation or casing):
            if not isinstance(punctuation_lm, LanguageModel):
                punctuation_lm = LanguageModel(punctuation_lm)
            self._native.use_lm(punctuation_lm.native, _bonuses(mark_bonuses or {}), beam)

    def format(self, text: Formattable) -> Formattable:
        """The written form of a text or a transcript. Written words keep their spoken times."""
        if isinstance(text, str):
            written: Formattable = self._native.format((text,), self._threads)[0]
            return written
        return self.format_batch([text])[0]

    def format_batch(self, texts: Iterable[Formattable]) -> list[Formattable]:
        """`format` for each, on all of the formatter's threads or as batches on its GPU."""
        given = _batch(texts)
        if all(isinstance(text, str) for text in given):
            return self._native.format(given, self._threads)
        for text in given:
            if not isinstance(text, str | Transcript):
                raise TypeError(f"expected a str or a Transcript, not {type(text).__name__}")
        each = [one for t in given for one in ([t] if isinstance(t, str) else t.alternatives)]
        spoken = [one if isinstance(one, str) else single_words(one.words) for one in each]
        requests = tuple(one if isinstance(one, str) else request_for(one) for one in spoken)
        results = zip(spoken, self._native.format(requests, self._threads), strict=True)

        def written(source: Any, runners_up: Iterable[Transcript] = ()) -> Any:
            words, result = next(results)
            if isinstance(words, str):
                return result
            new_words = written_words(words, result)
            fields = source.score, source.tokens, source.timesteps
            return Transcript(result[0], *fields, new_words, runners_up)

        # The runners-up are lazy, so each takes its result after the best has taken its own.
        return [
            written(text, () if isinstance(text, str) else map(written, text.alternatives[1:]))
            for text in given
        ]

    def explain(self, texts: Iterable[str]) -> list[Columns]:
        """Each text's written form, with the tags that made it."""
        if not self._itn:
            raise ValueError("there are no tags to show without inverse text normalization")
        given = _batch(texts)
        counts = (len(text.split()) for text in given)
        requests = tuple(
            (text, [0.0] * count, [False] * count, 0, False, True)
            for text, count in zip(given, counts, strict=True)
        )
        return [
            Columns(text, *([row[column] for row in rows] for column in range(4)))
            for text, _, rows in self._native.format(requests, self._threads)
        ]

    def stream(self) -> FormatterStream:
        """Start formatting a live text."""
        return FormatterStream(self._native)

    def __getstate__(self) -> tuple[Any, Any]:
        return self._arguments, self._options

    def __setstate__(self, state: tuple[Any, Any]) -> None:
        Formatter.__init__(self, *state[0], **state[1])


def _batch(texts: Iterable[Formattable]) -> tuple[Formattable, ...]:
    if isinstance(texts, str):
        raise TypeError("a batch is a list of texts, not one str")
    return tuple(texts)


def _bonuses(given: Mapping[str, float]) -> list[float]:
    for mark, bonus in given.items():
        if mark not in MARK_BONUSES:
            raise ValueError(f"{mark!r} takes no bonus: the marks are {' '.join(MARK_BONUSES)}")
        if math.isnan(bonus) or bonus > 100:
            raise ValueError(f"the bonus for {mark!r} must be at most 100, not {bonus}")
    return [max(bonus, -1e4) for bonus in {**MARK_BONUSES, **given}.values()]
