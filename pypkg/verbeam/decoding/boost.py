"""Boost lists, compiled for a decoder. csrc/biasing spells the phrases."""

import warnings
from collections.abc import Sequence

from verbeam.decoding.phrases import Phrase, PhraseSource, list_phrases
from verbeam.decoding.search import Search


class Boost:
    """A compiled, immutable boost list. `unspellable` names the phrases that were left out."""

    def __init__(self, source: PhraseSource, decoder: Search) -> None:
        self.decoder = decoder
        # A fresh list may come with each call, so plain strings go straight to the core.
        self.phrases: Sequence[str | Phrase] = (
            source.copy()
            if isinstance(source, list) and set(map(type, source)) == {str}
            else list_phrases(source)
        )
        compiled = decoder.compile_boost(tuple(self.phrases))
        self.native, self.unspellable = compiled.boost, compiled.unspellable
        if warning := compiled.warning:
            warnings.warn(warning, stacklevel=4)

    def __reduce__(self) -> tuple[type[list[object]], tuple[Sequence[str | Phrase]]]:
        """Arrives as its phrases, which any decoder takes."""
        return list, (self.phrases,)

    def __repr__(self) -> str:
        return f"<Boost of {len(self.phrases)} phrases>"
