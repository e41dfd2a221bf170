"""Boosting for the `generate` of Whisper and models like it. csrc/search/logits has the rules."""

from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from verbeam import _core
from verbeam.decoding.boost import Boost
from verbeam.decoding.phrases import Phrase, PhraseSource, is_phrase, list_phrases
from verbeam.decoding.tokens import TokenSet
from verbeam.extras import require

if TYPE_CHECKING:
    from torch import Tensor
    from transformers import LogitsProcessor
else:
    LogitsProcessor = require("transformers", "audio").LogitsProcessor

# Only the model's likeliest tokens can gain. The rest are too far behind, and would cost time.
_CANDIDATES = 64

# Reading a tokenizer takes far longer than compiling a list, and a fresh list may come with each
# call. The size tells whether tokens were added since.
_vocabularies: WeakKeyDictionary[Any, tuple[int, _core.LogitsVocabulary]] = WeakKeyDictionary()


class BoostLogitsProcessor(LogitsProcessor):
    """Favours phrases in `generate(..., logits_processor=[processor])`, greedy or with beams.

    `phrases` is what `Decoder.decode` takes as `boost`. The processor keeps nothing between steps,
    so calls and threads may share it.
    """

    def __init__(self, tokenizer: Any, phrases: Boost | PhraseSource | None) -> None:
        self._tokenizer = getattr(tokenizer, "tokenizer", tokenizer)
        vocabulary = _vocabulary_of(self._tokenizer)
        self.phrases = tuple(_listed(phrases))
        self._gains = _core.TokenGains(vocabulary, self.phrases)

    def __call__(self, input_ids: "Tensor", scores: "Tensor") -> Any:
        values, tokens = scores.topk(min(_CANDIDATES, scores.shape[-1]))
        gains = scores.new_tensor(self._gains.after(input_ids.cpu().numpy(), tokens.cpu().numpy()))
        return (scores + gains[:, -1:]).scatter_(1, tokens, values + gains[:, :-1])

    def __reduce__(self) -> tuple[type["BoostLogitsProcessor"], tuple[Any, ...]]:
        return type(self), (self._tokenizer, self.phrases)


def _listed(phrases: Boost | PhraseSource | None) -> list[Phrase]:
    if phrases is None:
        return []
    if isinstance(phrases, list) and not all(map(is_phrase, phrases)):
        raise TypeError(f"one list serves the whole batch; expected phrases, not {phrases!r:.80}")
    return list_phrases(phrases.phrases if isinstance(phrases, Boost) else phrases)


def _vocabulary_of(tokenizer: Any) -> _core.LogitsVocabulary:
    if not hasattr(tokenizer, "get_vocab"):
        raise TypeError(f"expected a tokenizer or processor of transformers, not {tokenizer!r:.80}")
    size = len(tokenizer)
    known = _vocabularies.get(tokenizer)
    if known is None or known[0] != size:
        by_id = {token: name for name, token in tokenizer.get_vocab().items()}
        names = [by_id.get(token, "<unused>") for token in range(max(by_id) + 1)]
        added = tokenizer.added_tokens_decoder.items()
        special = [*tokenizer.all_special_ids, *(token for token, each in added if each.special)]
        vocabulary = _core.LogitsVocabulary(TokenSet(names, blank=len(names)).native, special)
        known = _vocabularies[tokenizer] = size, vocabulary
    return known[1]
