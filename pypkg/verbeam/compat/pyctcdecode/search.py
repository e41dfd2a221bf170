"""Turns pyctcdecode's arguments into a search, and its results into pyctcdecode's beams."""

from collections.abc import Iterable
from operator import sub
from typing import Any, NamedTuple

import numpy as np

from verbeam import _core
from verbeam._core import KeyStyle
from verbeam.compat.boost_scale import as_weight
from verbeam.compat.pyctcdecode.constants import DEFAULT_HOTWORD_WEIGHT
from verbeam.compat.pyctcdecode.language_model import LanguageModel
from verbeam.decoding.arrays import export
from verbeam.decoding.boost import Boost
from verbeam.decoding.decoder import Decoder
from verbeam.decoding.phrases import Phrase
from verbeam.decoding.spelling import case_of
from verbeam.decoding.splitting import WordSplitter
from verbeam.decoding.token_lm import token_lm_words
from verbeam.decoding.tokens import TokenSet
from verbeam.decoding.transcript import Transcript

WordFrames = tuple[str, tuple[int, int]]
# The text, its words, the acoustic score and the full score.
Beam = tuple[str, list[WordFrames], float, float]

_MOST_BEAMS = 10_000
_SAFE_EXPONENT = 70
_LEAST_PROBABILITY = 1e-15


class CallOptions(NamedTuple):
    beam_width: int
    beam_prune_logp: float
    token_min_logp: float
    hotwords: Iterable[str] | None
    hotword_weight: float


class Search:
    """Settings and hotwords come with each call, but seldom change, so the last of each is kept."""

    def __init__(self, token_set: TokenSet, lm: LanguageModel | None) -> None:
        self._lm = lm
        self._case = case_of(piece.text for piece in token_set.pieces) or str
        scores_words = bool(lm and token_lm_words(token_set, lm.model) is None)
        decoder = Decoder(
            token_set,
            lm.model if lm else None,
            _lexicon(token_set, lm.unigrams) if lm and lm.unigrams and scores_words else None,
            separator="",  # allows labels that mark no words
            log_add=True,
        )
        self._last_decoder: tuple[object, Decoder] = None, decoder
        self._last_boost: tuple[object, Boost | None] = None, None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last_boost": (None, None)}

    def texts(self, batch: Any, options: CallOptions) -> list[str]:
        decoder, boost = self._prepare(options)
        matrices = [_log_scale(matrix) for matrix in batch]
        return [best.text for best in decoder.decode_batch(matrices, boost=boost)]

    def beams(self, batch: Any, options: CallOptions, prune_history: bool) -> list[list[Beam]]:
        decoder, boost = self._prepare(options)
        matrices = [_log_scale(matrix) for matrix in batch]
        nbest = min(options.beam_width, _MOST_BEAMS)
        results: list[list[Beam]] = []
        found = decoder.decode_batch(matrices, boost=boost, nbest=nbest)
        for matrix, best in zip(matrices, found, strict=True):
            floor = best.score + options.beam_prune_logp
            kept = [transcript for transcript in best.alternatives if transcript.score >= floor]
            if prune_history:
                kept = self._distinct_endings(kept)
            shift = _log_normaliser(matrix)
            scores = [transcript.score - shift for transcript in kept]
            texts = [transcript.text for transcript in kept]
            added = decoder._native.language_scores(kept, boost.native if boost else None)
            columns = texts, _core.word_frames(kept), map(sub, scores, added), scores
            results.append(list(zip(*columns, strict=True)))
        return results

    def _prepare(self, options: CallOptions) -> tuple[Decoder, Boost | None]:
        key = *options[:3], self._lm and self._lm.serializable_attrs
        last_key, decoder = self._last_decoder
        if key != last_key:
            decoder = self._configure(decoder, options)
            self._last_decoder = key, decoder
        if options.hotwords is None:
            return decoder, None
        if isinstance(options.hotwords, str):
            raise TypeError(f"hotwords must be a list, such as [{options.hotwords!r}]")
        text = " ".join(options.hotwords)
        boost_key = decoder, text, options.hotword_weight
        last_key, boost = self._last_boost
        if boost_key != last_key:
            boost = self._compile(decoder, text, options.hotword_weight)
            self._last_boost = boost_key, boost
        return decoder, boost

    def _configure(self, decoder: Decoder, options: CallOptions) -> Decoder:
        weights = self._lm.settings() if self._lm else {}
        try:
            return decoder.replace(
                beam_size=options.beam_width,
                beam_threshold=-options.beam_prune_logp,
                token_threshold=-options.token_min_logp,
                **weights,
            )
        except (TypeError, ValueError):
            raise ValueError(
                "beam_width must be a whole number from 1 to 100000, and beam_prune_logp and"
                f" token_min_logp at most 0, not {', '.join(map(repr, options[:3]))}"
            ) from None

    def _compile(self, decoder: Decoder, hotwords: str, hotword_weight: float) -> Boost:
        # As in the original, each word of a phrase counts alone.
        words = list(dict.fromkeys(self._case(hotwords).split()))
        weight = as_weight(hotword_weight, DEFAULT_HOTWORD_WEIGHT)
        return decoder.compile_boost(words if weight == 1 else [Phrase(w, weight) for w in words])

    def _distinct_endings(self, transcripts: list[Transcript]) -> list[Transcript]:
        """The best of those that agree in the last word and in what the LM sees before it."""
        length = max(2, self._lm.order if self._lm else 0)
        best: dict[tuple[str, ...], Transcript] = {}
        for transcript in transcripts:
            best.setdefault(tuple(transcript.text.split()[-length:]), transcript)
        return list(best.values())


def _lexicon(token_set: TokenSet, unigrams: list[str]) -> dict[str, list[list[str]]]:
    """One spelling a word is enough: the search reaches it by any split."""
    texts = [piece.text for piece in token_set.pieces]
    splitter = WordSplitter(token_set, KeyStyle(texts))
    case = case_of(texts) or str
    return {
        case(word): [[token_set.names[token] for token in split] for split in splits[:1]]
        for word in unigrams
        if (splits := splitter.splits(word))
    }


def _log_scale(matrix: Any) -> Any:
    """Takes the logarithm of probabilities. Anything else is left for the search to check."""
    if hasattr(matrix, "detach"):
        matrix = matrix.detach().float().cpu()
    matrix = np.asarray(matrix)
    if matrix.dtype == np.float64:
        matrix = export(matrix)
    if matrix.ndim == 2 and _core.holds_probabilities(matrix):
        return np.log(np.maximum(matrix, _LEAST_PROBABILITY, dtype=np.float32))
    return matrix


def _log_normaliser(matrix: Any) -> float:
    """What log-softmax would take from every path's score."""
    values = matrix.astype(np.float32, copy=False)
    with np.errstate(over="ignore", divide="ignore"):
        logs = np.log(np.exp(values).sum(axis=1))
    # Only scores far from 0 need the slow way, which cannot overflow.
    extreme = np.abs(logs) > _SAFE_EXPONENT
    if extreme.any():
        logs[extreme] = np.logaddexp.reduce(values[extreme], axis=1)
    return float(logs.sum(dtype=np.float64))
