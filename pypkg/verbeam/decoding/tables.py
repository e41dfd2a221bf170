"""Builds the tables that a search reads, from tokens, a language model and a lexicon."""

from functools import cached_property

from verbeam import _core
from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.lexicon import Spellings
from verbeam.decoding.spelling import Case, Spelling, case_of, marks_in
from verbeam.decoding.token_lm import token_lm_words
from verbeam.decoding.tokens import TokenSet

_SAMPLE = 500
# In a model of punctuated text, more than this share of the common words hold a mark.
_PUNCTUATED = 0.03
# In one of cased text, more than this share have a capital. Others may still have "I".
_CASED = 0.03
_LEAST_SPELLABLE = 0.2


class Tables:
    """Immutable, and shared by decoders that differ only in their settings."""

    def __init__(
        self,
        token_set: TokenSet,
        lm: LanguageModel | None,
        lexicon: Spellings | None,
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
        self.spelling, fold_lm = Spelling(), None
        if lexicon:
            used = "".join(token_set.pieces[token].text for token in lexicon.native.used_tokens())
            self.spelling = Spelling(case_of(used), frozenset(marks_in(used)))
        elif word_lm:
            self.spelling, fold_lm = _from_lm(token_set, word_lm)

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
        spec = _core.LexiconSpec(
            tokens,
            token_set.blank,
            lm.native if lm else None,
            self.token_lm,
            words_end_anywhere,
            self.spaced,
        )
        if lexicon:
            words = lexicon.native.words()
            spec.use(lexicon.native, words.lower(), words.upper())
        elif word_lm and fold_lm:
            spec.respell_lm([_encode(fold_lm(word)) for word in word_lm.words()])
        self.native = spec.build()
        self.lexicon = lexicon
        self._token_keys = [b" " * starts_word + key for _, key, _, starts_word, _ in tokens]
        self._irregular: dict[str, list[str]] = {}

    def irregular_keys(self, word: str) -> list[str]:
        """How the lexicon spells a word, where that is not by the word's own letters."""
        word = word.lower()
        if word not in self._irregular and self.lexicon and word in self._rows:
            keys = (self._key_of(self.lexicon.native.tokens(row)) for row in self._rows[word])
            self._irregular[word] = [key for key in dict.fromkeys(keys) if key.lower() != word]
        return self._irregular.get(word, [])

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        words = self.lexicon.native.words() if self.lexicon else ""
        rows: dict[str, list[int]] = {}
        for row, word in enumerate(words.lower().split("\n")[:-1]):
            rows.setdefault(word, []).append(row)
        return rows

    def _key_of(self, tokens: list[int]) -> str:
        spelled = b"".join([self._token_keys[token] for token in tokens])
        return " ".join(spelled.decode(errors="replace").split())


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _is_phonetic(token_set: TokenSet, lexicon: Spellings) -> bool:
    """Whether words are spelled in sounds, with a separator that is only an optional silence."""
    pieces = token_set.pieces
    if any(pieces[token].starts_word for token in lexicon.native.used_tokens()):
        return False
    sample = lexicon.listed(_SAMPLE)
    own = sum("".join(pieces[t].text for t in ids).lower() == w.lower() for w, ids in sample)
    return own < len(sample) / 2


def _from_lm(token_set: TokenSet, lm: LanguageModel) -> tuple[Spelling, Case | None]:
    """The spelling, and the case that the LM's words must first be put in, if any."""
    sample = [word for word in lm.commonest(_SAMPLE) if not word.startswith(("<", "["))]
    marks = marks_in("".join(sample))
    if sum(not marks.isdisjoint(word) for word in sample) <= _PUNCTUATED * len(sample):
        marks = set()
    texts = [piece.text for piece in token_set.pieces]
    lm_case, token_case = case_of(sample), case_of(texts)
    if not token_case and sum(word != word.lower() for word in sample) <= _CASED * len(sample):
        token_case = str.lower
    spelling = Spelling(lm_case or token_case, frozenset(marks))

    alphabet = set(_encode(spelling.key("".join(texts))))
    spellable = sum(alphabet.issuperset(_encode(spelling.key(word))) for word in sample)
    if spellable < _LEAST_SPELLABLE * len(sample) and spellable < len(alphabet) / 2:
        raise ValueError(
            f"the tokens can spell only {spellable} of the {len(sample)} commonest words of"
            f" {lm.path}, which start with {sample[:5]}; is it for another language or model?"
        )
    # The LM's own trie keeps "Paris" from tokens that can only write "paris".
    return spelling, None if lm_case else token_case
