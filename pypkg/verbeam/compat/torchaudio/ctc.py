"""torchaudio's `ctc_decoder`."""

import math
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from verbeam.compat.flashlight_style import as_tensor, build_decoder, words_of
from verbeam.compat.torchaudio.dictionary import Dictionary
from verbeam.decoding.custom_lm import FlashlightLM
from verbeam.decoding.decoder import Decoder
from verbeam.decoding.flashlight import flashlight_module
from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.token_lm import token_lm_words
from verbeam.decoding.tokens import TokenSet
from verbeam.decoding.transcript import Transcript
from verbeam.extras import require
from verbeam.files import BYTE_ORDER_MARK, StrPath

if TYPE_CHECKING:
    import torch

# The original tries every token. Only a flat frame has more than this within our margins, and
# trying them all would take milliseconds.
_MOST_TOKENS = 256


class CTCHypothesis(NamedTuple):
    """`words` is empty without a lexicon. `timesteps` holds each token's first frame."""

    tokens: "torch.Tensor"
    words: list[str]
    score: float
    timesteps: "torch.Tensor"


class CTCDecoder:
    """`ctc_decoder` makes it. Threads may share calls, but not begin, step and end."""

    def __init__(
        self,
        decoder: Decoder,
        nbest: int,
        tokens_dict: Dictionary,
        word_dict: Dictionary | None,
        has_lexicon: bool,
    ) -> None:
        self.nbest = nbest
        self.tokens_dict = tokens_dict
        self.word_dict = word_dict
        self.blank = decoder.token_set.blank
        self._decoder = decoder
        self._has_lexicon = has_lexicon
        self._chunks: list[Any] = []
        self._accepts_chunks = False

    def __call__(self, emissions: Any, lengths: Any = None) -> list[list[CTCHypothesis]]:
        """Each item's `nbest` hypotheses, for [batch, frames, tokens] emissions."""
        found = self._decoder.decode_batch(emissions, lengths, nbest=self.nbest)
        return [self._hypotheses(best) for best in found]

    def decode_begin(self) -> None:
        self._chunks = [np.empty((0, len(self._decoder.token_set)), np.float32)]
        self._accepts_chunks = True

    def decode_step(self, emissions: Any) -> None:
        """Take the next [frames, tokens] emissions.

        They are kept until a result is asked for, since a stream has neither n-best lists nor
        tokens for a partial result.
        """
        if not self._accepts_chunks:
            raise RuntimeError("call decode_begin() before decode_step()")
        chunk = require("torch", "audio").as_tensor(emissions).detach().float().cpu().numpy()
        columns = self._chunks[0].shape[1]
        if chunk.shape[1:] != (columns,):
            raise ValueError(f"a step takes [frames, {columns}] emissions, not {[*chunk.shape]}")
        self._chunks.append(chunk.copy())

    def decode_end(self) -> None:
        self._accepts_chunks = False

    def get_final_hypothesis(self) -> list[CTCHypothesis]:
        """The `nbest` hypotheses for all the steps since `decode_begin`."""
        if not self._chunks:
            raise RuntimeError("call decode_begin() before get_final_hypothesis()")
        self._chunks = [np.concatenate(self._chunks)]
        return self._hypotheses(self._decoder.decode(self._chunks[0], nbest=self.nbest))

    def idxs_to_tokens(self, idxs: Any) -> list[str]:
        listed = idxs.tolist() if hasattr(idxs, "tolist") else idxs
        return [self.tokens_dict.get_entry(index) for index in listed]

    def _hypotheses(self, best: Transcript) -> list[CTCHypothesis]:
        return [
            CTCHypothesis(
                as_tensor(transcript.tokens, np.int64),
                words_of(transcript) if self._has_lexicon else [],
                transcript.score,
                as_tensor(transcript.timesteps, np.int32),
            )
            for transcript in best.alternatives
        ]


def ctc_decoder(
    lexicon: StrPath | None,
    tokens: StrPath | Iterable[str],
    lm: Any = None,
    lm_dict: StrPath | None = None,
    nbest: int = 1,
    beam_size: int = 50,
    beam_size_token: int | None = None,
    beam_threshold: float = 50,
    lm_weight: float = 2,
    word_score: float = 0,
    unk_score: float = -math.inf,
    sil_score: float = 0,
    log_add: bool = False,
    blank_token: str = "-",
    sil_token: str = "|",
    unk_word: str = "<unk>",
) -> CTCDecoder:
    """`lm` is a file, a `verbeam.LanguageModel`, or a `CTCDecoderLM`, which flashlight runs."""
    tokens_dict = Dictionary(tokens)
    token_set = _token_set(tokens_dict, blank_token, sil_token, sil_score)
    word_dict = None if lm_dict is None else Dictionary(lm_dict)
    settings: dict[str, Any] = {
        "beam_size": beam_size,
        "beam_size_token": beam_size_token or _MOST_TOKENS,
        "beam_threshold": beam_threshold,
        "lm_weight": lm_weight,
        "word_score": word_score,
        "unk_score": unk_score,
        "sil_score": sil_score,
        "log_add": log_add,
    }
    if isinstance(lm, str | os.PathLike):
        lm = LanguageModel(lm)
    if isinstance(lm, LanguageModel) and word_dict and not lexicon:
        _check_token_words(word_dict.names, token_set, lm)
    if not isinstance(lm, LanguageModel | None):
        words = None
        if lexicon:
            word_dict = word_dict or _in_flashlights_order(lexicon)
            words = ["<unk>" if word == unk_word else word for word in word_dict.names]
        lm = FlashlightLM(lm, words)
    decoder = build_decoder(token_set, lm, lexicon or None, **settings)
    return CTCDecoder(decoder, nbest, tokens_dict, word_dict, bool(lexicon))


def _token_set(tokens: Dictionary, blank_token: str, sil_token: str, sil_score: float) -> TokenSet:
    for argument, name in (("blank_token", blank_token), ("sil_token", sil_token)):
        if not tokens.contains(name):
            raise ValueError(f"{argument}={name!r} is not among the tokens")
    blank, silence = tokens.get_index(blank_token), tokens.get_index(sil_token)
    # Models of pieces have no silence, so their users name the blank.
    if silence == blank and sil_score:
        raise ValueError("sil_score must be 0 when sil_token is the blank")
    token_set = TokenSet(tokens.names, blank, None if silence == blank else silence)
    token_set.aliases = tokens.indexes
    return token_set


def _in_flashlights_order(lexicon: StrPath) -> Dictionary:
    """The word indexes that the original would pass to a custom LM."""
    flashlight = flashlight_module("dictionary")
    # load_words reads bytes as they are, so it would take a byte order mark for a letter.
    words = flashlight.create_word_dict(flashlight.load_words(os.fspath(lexicon)))
    entries = (words.get_entry(index) for index in range(words.index_size()))
    return Dictionary(word.removeprefix(BYTE_ORDER_MARK) for word in entries)


def _check_token_words(listed: list[str], token_set: TokenSet, lm: LanguageModel) -> None:
    """Without a lexicon, line n of lm_dict is the LM's word for token n."""
    found = token_lm_words(token_set, lm)
    for index, (word, ours) in enumerate(zip(listed, found or [], strict=False)):
        if index != token_set.blank and word != ours and word in lm:
            raise ValueError(
                f"lm_dict gives the token {token_set.names[index]!r} the word {word!r}, but a"
                " token language model must use the tokens' names or NeMo's encoding"
            )
