"""Builds the tables that a search reads, from tokens, a language model and a lexicon."""

from verbeam import _core
from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.lexicon import Spelled
from verbeam.decoding.spelling import Spelling, case_of, marks_in
from verbeam.decoding.token_lm import token_lm_words
from verbeam.decoding.tokens import TokenSet

_SAMPLE = 500
# In a model of punctuated text, more than this share of the common words hold a mark.
_PUNCTUATED = 0.03
_LEAST_SPELLABLE = 0.2

# A word as it is written, as the tokens spell it, and as the LM has it.
_Row = tuple[str, str, str]


class Tables:
    """Immutable, and shared by decoders that differ only in their settings."""

    def __init__(
        self,
        token_set: TokenSet,
        lm: LanguageModel | None,
        lexicon: list[Spelled] | None,
        unmarked_words: bool,
    ) -> None:
        """`unmarked_words` confirms that tokens which mark no words are meant for a word LM."""
        lm_words = token_lm_words(token_set, lm) if lm else None
        self.token_lm = lm_words is not None
        word_lm = None if self.token_lm else lm
        if word_lm and not (token_set.marks_words or lexicon or unmarked_words):
            raise ValueError(
                "no token parts the words, which a word language model needs; name it with"
                ' `separator=`, or pass separator="" if the script has none'
            )
        self.spelling, rows = Spelling(), None
        if lexicon:
            self.spelling, rows = _from_lexicon(token_set, lexicon, word_lm)
        elif word_lm:
            self.spelling, rows = _from_lm(token_set, word_lm)

        if token_set.marks_words:
            words_end_anywhere = bool(lexicon and _is_phonetic(token_set, lexicon))
        else:
            words_end_anywhere = bool(word_lm or lexicon)
        # With nothing to tell words by, each token is one, and the text has no spaces.
        self.spaced = token_set.marks_words or words_end_anywhere
        tokens = [
            (
                _encode(piece.text),
                _encode(self.spelling.key(piece.text)),
                _encode(lm_word),
                piece.starts_word or not self.spaced,
                piece.separates,
            )
            for piece, lm_word in zip(
                token_set.pieces, lm_words or [""] * len(token_set), strict=True
            )
        ]
        words = [(_encode(text), _encode(key), _encode(word)) for text, key, word in rows or []]
        self.native = _core.Lexicon(
            tokens,
            token_set.blank,
            words or None,
            lm.native if lm else None,
            self.token_lm,
            words_end_anywhere,
            self.spaced,
        )


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _is_phonetic(token_set: TokenSet, lexicon: list[Spelled]) -> bool:
    """Whether words are spelled in sounds, with a separator that is only an optional silence."""
    pieces = token_set.pieces
    if any(pieces[token].starts_word for _, ids in lexicon for token in ids):
        return False
    own = sum("".join(pieces[t].text for t in ids).lower() == w.lower() for w, ids in lexicon)
    return own < len(lexicon) / 2


def _from_lexicon(
    token_set: TokenSet, lexicon: list[Spelled], lm: LanguageModel | None
) -> tuple[Spelling, list[_Row]]:
    texts = [" " * piece.starts_word + piece.text for piece in token_set.pieces]
    spelled = [" ".join("".join([texts[token] for token in ids]).split()) for _, ids in lexicon]
    spelling = Spelling(case_of(spelled), frozenset(marks_in("".join(spelled))))
    words = lm_words = [word for word, _ in lexicon]
    if lm:
        lm_words = lm_forms(words, lm)
    return spelling, list(zip(words, spelled, lm_words, strict=True))


def lm_forms(words: list[str], lm: LanguageModel) -> list[str]:
    """A lexicon's words in the letter case that the LM has them in."""
    known = set(lm.words())
    forms = [
        word if word in known else word.lower() if word.lower() in known else word.upper()
        for word in words
    ]
    if known.isdisjoint(forms):
        raise ValueError(f"{lm.path} has none of the lexicon's words, such as {words[:5]}")
    return forms


def _from_lm(token_set: TokenSet, lm: LanguageModel) -> tuple[Spelling, list[_Row] | None]:
    sample = [word for word in lm.commonest(_SAMPLE) if not word.startswith(("<", "["))]
    marks = marks_in("".join(sample))
    if sum(not marks.isdisjoint(word) for word in sample) <= _PUNCTUATED * len(sample):
        marks = set()
    texts = [piece.text for piece in token_set.pieces]
    lm_case, token_case = case_of(sample), case_of(texts)
    spelling = Spelling(lm_case or token_case, frozenset(marks))

    alphabet = set(_encode(spelling.key("".join(texts))))
    spellable = sum(alphabet.issuperset(_encode(spelling.key(word))) for word in sample)
    if spellable < _LEAST_SPELLABLE * len(sample) and spellable < len(alphabet) / 2:
        raise ValueError(
            f"the tokens can spell only {spellable} of the {len(sample)} commonest words of"
            f" {lm.path}, which start with {sample[:5]}; is it for another language or model?"
        )
    if lm_case or not token_case:
        return spelling, None
    # The LM's own trie keeps "Paris" from tokens that can only write "paris".
    return spelling, [(token_case(word), token_case(word), word) for word in lm.words()]
