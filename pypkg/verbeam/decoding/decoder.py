"""The decoder's public face. The search itself is in csrc/search."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

from verbeam import _core
from verbeam.decoding.boost import Boost
from verbeam.decoding.custom_lm import FlashlightLM
from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.lexicon import LexiconSource, read_lexicon
from verbeam.decoding.phrases import Phrase, PhraseSource, is_phrase
from verbeam.decoding.search import Search
from verbeam.decoding.settings import KINDS, SEARCH_KINDS, checked, read_settings, with_defaults
from verbeam.decoding.tokens import TokenSet, TokenSource
from verbeam.decoding.transcript import Transcript, Update
from verbeam.files import StrPath

# Imported on first use, because they need NumPy.
if TYPE_CHECKING:
    from verbeam.decoding.transducer_search import TransducerSearch, TransducerStream
    from verbeam.transducers.model import Transducer

Backend = Literal["auto", "cpu", "cuda", "flashlight"]
BoostSource = Boost | PhraseSource | None

_BACKENDS = get_args(Backend)
# For tests alone: this variable puts an emulator in the GPU's place. See csrc/cuda/platform.h.
_EMULATOR_VARIABLE = "_VERBEAM_TEST_GPU"
_PLATFORMS = ("", "emulator", "cramped")


class Decoder:
    """A beam search for CTC models and transducers. Immutable, so threads may share it.

    A setting left at None comes from the `settings` file, or else suits the tokens and the
    language model. docs/decoding.md describes each.
    """

    def __init__(
        self,
        tokens: TokenSource | TokenSet,
        lm: StrPath | LanguageModel | FlashlightLM | None = None,
        lexicon: LexiconSource | None = None,
        *,
        blank: int | str | None = None,
        separator: int | str | None = None,
        open_vocabulary: bool | None = None,
        beam_size: int | None = None,
        beam_size_token: int | None = None,
        beam_threshold: float | None = None,
        token_threshold: float | None = None,
        lm_weight: float | None = None,
        word_score: float | None = None,
        unk_score: float | None = None,
        sil_score: float | None = None,
        log_add: bool | None = None,
        settings: StrPath | None = None,
        frame_seconds: float | None = None,
        threads: int | None = None,
        backend: Backend = "auto",
    ) -> None:
        keywords = locals()
        search_settings = {name: keywords[name] for name in SEARCH_KINDS}
        if backend not in _BACKENDS:
            raise ValueError(f"backend must be one of {_BACKENDS}, not {backend!r}")
        others = checked({"frame_seconds": frame_seconds, "threads": threads}, KINDS)
        stored = read_settings(settings) if settings else {}
        self.given_settings = stored | checked(search_settings)
        self.backend = backend
        self.frame_seconds: float | None = others.get("frame_seconds")
        self.threads: int = others.get("threads") or _core.available_cores()
        self.token_set = (
            tokens if isinstance(tokens, TokenSet) else TokenSet(tokens, blank, separator)
        )
        self._custom_lm = None
        if isinstance(lm, FlashlightLM):
            if backend != "flashlight":
                raise ValueError('a language model in Python needs backend="flashlight"')
            self._custom_lm, lm = lm, None
        self.lm = lm if lm is None or isinstance(lm, LanguageModel) else LanguageModel(lm)
        self._lexicon = None if lexicon is None else read_lexicon(lexicon, self.token_set)
        self._unmarked_words = separator == ""
        self._build_tables()
        self._configure()

    def decode(self, emissions: Any, boost: BoostSource = None, nbest: int = 1) -> Transcript:
        """Decode a [frames, tokens] array or tensor of log-probabilities or logits."""
        return self._search.decode(
            emissions, None if boost is None else self._compiled(boost), nbest
        )

    def decode_batch(
        self,
        batch: Any,
        lengths: Any = None,
        boost: BoostSource | Sequence[BoostSource] = None,
        nbest: int = 1,
    ) -> list[Transcript]:
        """Decode a padded [batch, frames, tokens] array, or a list of matrices.

        `boost` is one list of phrases for all the items, or a list with one (or None) for each.
        """
        return self._search.decode_batch(batch, lengths, self._compiled_lists(boost), nbest)

    def decode_transducer(
        self, model: "Transducer", encoded: Any, boost: BoostSource = None, nbest: int = 1
    ) -> Transcript:
        """Decode an RNN-T's or a TDT's encoder output, a [frames, width] array or tensor."""
        return self._transducers(model).decode(encoded, self._compiled(boost), nbest)

    def decode_transducer_batch(
        self,
        model: "Transducer",
        batch: Any,
        lengths: Any = None,
        boost: BoostSource | Sequence[BoostSource] = None,
        nbest: int = 1,
    ) -> list[Transcript]:
        """As `decode_batch`. The items share each call of the model."""
        lists = self._compiled_lists(boost)
        return self._transducers(model).decode_batch(batch, lengths, lists, nbest)

    def transducer_stream(
        self, model: "Transducer", boost: BoostSource = None, keep_history: bool = True
    ) -> "TransducerStream":
        """Start an utterance whose encoder output arrives in chunks."""
        return self._transducers(model).stream(self._compiled(boost), keep_history)

    def feed_transducer_batch(
        self, streams: "Sequence[TransducerStream]", chunks: Any, lengths: Any = None
    ) -> list[Update]:
        """As `feed_batch`, for streams of one model."""
        from verbeam.decoding.transducer_search import feed_batch

        return feed_batch(streams, chunks, lengths)

    def align(self, emissions: Any, text: str) -> Transcript:
        """Time each word of a written text. One that was not spoken has None for its times.

        Raises ScriptMismatchError if next to nothing of the text is said.
        """
        return self._native.align(emissions, text)

    def align_batch(
        self, batch: Any, texts: Iterable[str], lengths: Any = None
    ) -> list[Transcript | _core.ScriptMismatchError]:
        """Align each item with its text. One that does not match has the error in its place."""
        if isinstance(texts, str):
            raise TypeError("texts must be a list with a text for each item, not one str")
        return self._native.align_batch(batch, tuple(texts), lengths)

    def warm_up(self, batch: Any, lengths: Any = None, nbest: int = 1) -> None:
        """Pay now for a GPU's set-up, for batches of this size and on this device.

        It uploads the tables, reserves the work space and lets backend="auto" make its choice.
        """
        for _ in range(_core.AUTO_TRIALS):
            self.decode_batch(batch, lengths, nbest=nbest)

    def compile_boost(self, phrases: Boost | PhraseSource) -> Boost:
        """Compile a list of phrases, a map from phrase to weight, or a file, for repeated use."""
        if isinstance(phrases, Boost):
            if phrases.decoder is self._search:
                return phrases
            phrases = phrases.phrases
        return Boost(phrases, self._search)

    def stream(self, boost: BoostSource = None, keep_history: bool = True) -> _core.Stream:
        """Start an utterance that arrives in chunks."""
        return self._search.stream(self._compiled(boost), keep_history)

    def feed_batch(
        self, streams: Sequence[_core.Stream], chunks: Any, lengths: Any = None
    ) -> list[Update]:
        """Feed each stream its chunk. If any chunk is refused, no stream advances."""
        return self._search.feed_batch(tuple(streams), chunks, lengths)

    def replace(self, **settings: Any) -> "Decoder":
        """A decoder with some settings changed, which shares this one's tables."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), given_settings=checked(self.given_settings | settings))
        other._configure()
        return other

    def __getstate__(self) -> dict[str, Any]:
        rebuilt = "_native", "_search", "_tables", "_flashlight_tables"
        return {name: value for name, value in vars(self).items() if name not in rebuilt}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._build_tables()
        self._configure()

    def _build_tables(self) -> None:
        self._tables = _core.SearchTables(
            self.token_set.native,
            self.lm.native if self.lm else None,
            os.fsencode(self.lm.path if self.lm else ""),
            self._lexicon.native if self._lexicon else None,
            self._unmarked_words,
        )
        if self.backend == "flashlight":
            # Imported late, because it needs NumPy.
            from verbeam.decoding.flashlight import FlashlightTables

            listed = self._lexicon.native.listed() if self._lexicon else None
            self._flashlight_tables = FlashlightTables(
                self.token_set, self._custom_lm or self.lm, listed, self._tables.style()
            )

    def _configure(self) -> None:
        has_lm = self.lm is not None or self._custom_lm is not None
        self.settings = with_defaults(self.given_settings, self._tables, has_lm)
        self._native = _core.Decoder(
            self._tables,
            self.given_settings | {"threads": self.threads},
            "cpu" if self.backend == "flashlight" else self.backend,
            _PLATFORMS.index(os.environ.get(_EMULATOR_VARIABLE, "")),
            Transcript,
            Update,
            self.frame_seconds,
        )
        self._search: Search = self._native
        if self.backend == "flashlight":
            from verbeam.decoding.flashlight import FlashlightSearch

            self._search = FlashlightSearch(
                self._flashlight_tables, self.settings, self.given_settings, self.frame_seconds
            )

    def _compiled(self, boost: BoostSource) -> _core.Boost | None:
        return None if boost is None else self.compile_boost(boost).native

    def _compiled_lists(
        self, boost: BoostSource | Sequence[BoostSource]
    ) -> _core.Boost | list[_core.Boost | None] | None:
        lists: Any = list(boost) if isinstance(boost, Iterator) else boost
        if isinstance(lists, Phrase):
            lists = [lists]
        if isinstance(lists, list | tuple) and not all(map(is_phrase, lists)):
            return [self._compiled(phrases) for phrases in lists]
        return self._compiled(lists)

    def _transducers(self, model: "Transducer") -> "TransducerSearch":
        from verbeam.decoding.transducer_search import TransducerSearch

        if self.backend == "flashlight":
            raise ValueError('backend="flashlight" decodes only CTC models')
        return TransducerSearch(self._native.for_transducers(), model)
