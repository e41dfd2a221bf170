"""Tells a language model over tokens from one over words."""

from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.tokens import SEPARATORS, TokenSet

NEMO_OFFSET = 100

_SAMPLE = 1000
_GOOD_FIT = 0.9
# Fewer one-letter words than this may be just that: words.
_ALPHABET_SIZE = 20


def token_lm_words(token_set: TokenSet, lm: LanguageModel) -> list[str] | None:
    """The LM's word for each token ("" if it goes unscored), or None for a word LM."""
    sample = lm.commonest(_SAMPLE)
    single = bool(sample) and all(len(word) == 1 for word in sample)
    known = {form for name in token_set.names for form in (name, name.lower(), name.upper())}
    strangers = [word for word in sample if word not in known and word not in SEPARATORS]
    fits = len(strangers) <= (1 - _GOOD_FIT) * len(sample)
    marked = sum(len(word) > 1 and word.startswith(("▁", "Ġ", "##")) for word in sample)
    if token_set.scheme == "characters":
        parted = not token_set.marks_words or any(word in SEPARATORS for word in sample)
        if fits and (parted or (single and len(sample) >= _ALPHABET_SIZE)):
            return _by_name(token_set, lm)
    elif fits and (marked or (single and ord(max(sample)) - NEMO_OFFSET >= len(token_set))):
        # A model of Chinese with some English pieces has an LM of single characters.
        return _by_name(token_set, lm)
    elif single and min(sample) >= chr(NEMO_OFFSET):
        return _by_number(token_set, lm)
    if marked > (1 - _GOOD_FIT) * len(sample) or (single and len(sample) >= _ALPHABET_SIZE):
        raise ValueError(
            f"{lm.path} is a language model over other tokens: {len(strangers)} of its"
            f" {len(sample)} commonest are not in this token set, such as {strangers[:5]}"
        )
    return None


def lm_form(word: str, lm: LanguageModel) -> str | None:
    """The word in the letter case that the LM has it in."""
    return next((form for form in (word, word.lower(), word.upper()) if form in lm), None)


def _by_name(token_set: TokenSet, lm: LanguageModel) -> list[str]:
    words = [lm_form(name, lm) or "<unk>" for name in token_set.names]
    if token_set.separator is not None and words[token_set.separator] == "<unk>":
        words[token_set.separator] = next((name for name in SEPARATORS if name in lm), "")
    return words


def _by_number(token_set: TokenSet, lm: LanguageModel) -> list[str]:
    needed = ord(max(lm.words())) - NEMO_OFFSET + 1
    # Only the ids are stored, so their range is all that can be checked.
    if not (len(token_set) - _ALPHABET_SIZE) / 2 < needed <= len(token_set):
        raise ValueError(
            f"{lm.path} is a token language model in NeMo's encoding for about {needed} tokens,"
            f" but there are {len(token_set)}"
        )
    return [chr(index + NEMO_OFFSET) for index in range(len(token_set))]
