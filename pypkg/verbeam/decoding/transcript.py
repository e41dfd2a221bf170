"""Results. Those from a decoder build their fields on first use, from data that they own."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from verbeam import _core


class Word(NamedTuple):
    """`start` and `end` are in seconds, and `end_frame` is one past the word's last frame.

    A formatter sets `kind`, such as "money" or "telephone", on all but plain words.
    `speaker` is any name for who said it.
    """

    # csrc/python/results.cc and formatting.cc fill these in this order.
    text: str
    start: float | None = None
    end: float | None = None
    confidence: float | None = None
    start_frame: int | None = None
    end_frame: int | None = None
    boosted: bool = False
    kind: str | None = None
    speaker: str | None = None


class Transcript(_core.TranscriptFields):
    """The text of one utterance. `timesteps` holds the first frame of each of `tokens`."""

    _runners_up: Iterable["Transcript"]

    def __init__(
        self,
        text: str,
        score: float = 0.0,
        tokens: Iterable[int] = (),
        timesteps: Iterable[int] = (),
        words: Iterable[Word] | None = None,
        runners_up: Iterable["Transcript"] = (),
    ) -> None:
        self.text = text
        self.score = score
        self.tokens = list(tokens)
        self.timesteps = list(timesteps)
        self.words = list(map(Word, text.split()) if words is None else words)
        self._runners_up = list(runners_up)

    @classmethod
    def from_words(cls, words: Iterable[Word]) -> "Transcript":
        """Wrap another recogniser's output."""
        listed = list(words)
        return cls(_core.joined(word.text for word in listed), words=listed)

    @property
    def alternatives(self) -> list["Transcript"]:
        """The n best, best first: this transcript and then the others."""
        return [self, *self._runners_up]

    def __reduce__(self) -> tuple[type["Transcript"], tuple[Any, ...]]:
        fields = self.text, self.score, self.tokens, self.timesteps, self.words
        return type(self), (*fields, list(self._runners_up))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Transcript) and self.__reduce__() == other.__reduce__()

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Transcript({self.text!r}, score={self.score:.3f})"


class Update(_core.UpdateFields):
    """What one chunk did to a stream: its `final` and `tentative` words, and the silence since."""

    __slots__ = ()

    def __repr__(self) -> str:
        final, tentative = ([word.text for word in words] for words in (self.final, self.tentative))
        return f"Update({final=}, {tentative=}, trailing_silence={self.trailing_silence})"
