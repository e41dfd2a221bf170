"""Spells words in a model's tokens, without its tokenizer."""

from itertools import pairwise

from verbeam.decoding.spelling import Spelling
from verbeam.decoding.tokens import TokenSet


class WordSplitter:
    """A closed lexicon works only if it splits a word as the model does. That is not recorded in
    a token list, so a word gets the splits of both usual kinds of tokenizer."""

    def __init__(self, token_set: TokenSet, spelling: Spelling) -> None:
        self._spelling = spelling
        self._pieces = token_set.scheme != "characters"
        # In flashlight's lexicons a word of characters ends with the separator.
        self._ending = [] if self._pieces or token_set.separator is None else [token_set.separator]
        self._ids: dict[bytes, int] = {}
        # Of "The", "the," and "the", the last must stand for the word.
        for index, piece in sorted(
            enumerate(token_set.pieces), key=lambda pair: spelling.key(pair[1].text) != pair[1].text
        ):
            text = " " * piece.starts_word + spelling.key(piece.text)
            self._ids.setdefault(text.encode(errors="surrogateescape"), index)
        self._longest = max(map(len, self._ids))

    def splits(self, word: str) -> list[list[int]]:
        """The word's spellings as token ids; none if the tokens cannot write it."""
        key = self._spelling.key(word)
        letters = [char.encode(errors="surrogateescape") for char in " " * self._pieces + key]
        found = [self._longest_first(b"".join(letters))]
        if self._pieces:
            found.append(self._merged(letters))
        return [[*split, *self._ending] for split in dict.fromkeys(found) if split and key]

    def _longest_first(self, text: bytes) -> tuple[int, ...]:
        """WordPiece's rule, and close to a unigram model's choice."""
        split = []
        while text:
            size = min(len(text), self._longest)
            while size and text[:size] not in self._ids:
                size -= 1
            if not size:
                return ()
            split.append(self._ids[text[:size]])
            text = text[size:]
        return tuple(split)

    def _merged(self, parts: list[bytes]) -> tuple[int, ...]:
        """Byte-pair encoding, whose tokens are listed in the order of their merges."""
        ids = self._ids
        while merges := [
            (ids[a + b], at) for at, (a, b) in enumerate(pairwise(parts)) if a + b in ids
        ]:
            _, at = min(merges)
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return tuple(ids[part] for part in parts) if all(part in ids for part in parts) else ()
