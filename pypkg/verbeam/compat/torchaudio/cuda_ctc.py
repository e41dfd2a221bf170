"""torchaudio's `cuda_ctc_decoder`: a prefix beam search without a language model."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any, NamedTuple

from verbeam.compat.torchaudio.dictionary import Dictionary
from verbeam.decoding.decoder import Decoder
from verbeam.extras import require
from verbeam.files import StrPath


class CUCTCHypothesis(NamedTuple):
    """`words` holds the names of the tokens, not whole words."""

    tokens: list[int]
    words: list[str]
    score: float


class CUCTCDecoder:
    """Takes tensors on either device. Pruning by token does the work of `blank_skip_threshold`."""

    def __init__(
        self,
        vocab_list: list[str],
        blank_id: int = 0,
        beam_size: int = 10,
        nbest: int = 1,
        blank_skip_threshold: float = 0.95,
        cuda_stream: Any = None,
    ) -> None:
        if not 0 <= blank_skip_threshold <= 1:
            raise ValueError(f"blank_skip_threshold must be 0 to 1, not {blank_skip_threshold!r}")
        self.vocab_list = list(vocab_list)
        self.blank_id = blank_id
        self.beam_size = beam_size
        self.nbest = nbest
        self._cuda_stream = cuda_stream
        # The result is tokens, so a doubt about which one parts the words need not stop it.
        separator = next((name for name in (" ", "|") if name in self.vocab_list[1:]), "")
        self._decoder = Decoder(
            self.vocab_list, blank=blank_id, separator=separator, beam_size=beam_size, log_add=True
        )

    def __call__(self, log_prob: Any, encoder_out_lens: Any) -> list[list[CUCTCHypothesis]]:
        """Each item's `nbest` hypotheses, for [batch, frames, tokens] log-probabilities."""
        stream = self._cuda_stream
        with nullcontext() if stream is None else require("torch", "audio").cuda.stream(stream):
            found = self._decoder.decode_batch(log_prob, encoder_out_lens, nbest=self.nbest)
        names = self.vocab_list
        return [
            [
                CUCTCHypothesis(each.tokens, [names[token] for token in each.tokens], each.score)
                for each in best.alternatives
            ]
            for best in found
        ]


def cuda_ctc_decoder(
    tokens: StrPath | Iterable[str],
    nbest: int = 1,
    beam_size: int = 10,
    blank_skip_threshold: float = 0.95,
) -> CUCTCDecoder:
    """The first token is the blank. In a file, each line starts with a token."""
    return CUCTCDecoder(Dictionary(tokens).names, 0, beam_size, nbest, blank_skip_threshold)
