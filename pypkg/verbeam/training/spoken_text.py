"""Written English as a speech recogniser writes it: lower-case words and nothing else."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator

from verbeam.decoding.unspaced import UNSPACED
from verbeam.normalization import normalize_batch

_BATCH_LINES = 2000
# Markup and transcribers' notes, such as <p> or <inaudible>, are not spoken.
_TAG = re.compile(r"</?[A-Za-z_]+/?>")
# After "U.S." or an initial, the sentence more often goes on.
_SENTENCE_END = re.compile(r"(?:[?!…]|\.(?<![ .][A-Za-z]\.)(?<!^[A-Za-z]\.))[\"'’”)\]]*\s")
_LOOSE_APOSTROPHE = re.compile(r"'(?:(?<!\w')|(?!\w))")
_MARKED_WORD = re.compile(r"\w[,.?!;:]+[\"'’”)]*$")
# Prose has a mark after one word in eight; spoken text has them in a few abbreviations.
_MOST_MARKED = 0.03
# Few words are longer, even in Thai.
_LONGEST_UNSPACED = 10


class _WordCharacters(dict[int, str]):
    """A table for str.translate that turns marks and symbols into spaces."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        category = unicodedata.category(char)
        self[code] = char if category[0] in "LMN" else "" if category == "Cf" else " "
        return self[code]


_WORD_CHARACTERS = _WordCharacters({ord("'"): "'", ord("’"): "'"})


def unless_written(lines: Iterable[str]) -> Iterator[str]:
    """The lines, unless the first of them are punctuated prose or have no spaces."""
    remaining = iter(lines)
    first = list(itertools.islice(remaining, _BATCH_LINES))
    words = " ".join(first).split()
    clauses = [word for word in words if len(UNSPACED.findall(word)) > _LONGEST_UNSPACED]
    if 2 * sum(map(len, clauses)) > sum(map(len, words)):
        raise ValueError(
            f"the text has no spaces between its words, so {clauses[0][:40]!r} would be one word;"
            " part them with a word segmenter, or pass --tokens for a model of the tokens"
        )
    marked = [word for word in words if _MARKED_WORD.search(word)]
    if len(marked) > _MOST_MARKED * len(words):
        raise ValueError(
            f"the text is punctuated, so {marked[0][:40]!r} would be a word of its own, which most"
            " acoustic models cannot write; pass --spoken to bring English to spoken form, or"
            " --as-is if your model writes marks and digits"
        )
    return itertools.chain(first, remaining)


def spoken_sentences(lines: Iterable[str]) -> Iterator[str]:
    """Each sentence of each line, read aloud, in lower case and without punctuation."""
    remaining = iter(lines)
    while batch := [_TAG.sub(" ", line) for line in itertools.islice(remaining, _BATCH_LINES)]:
        for line in normalize_batch(batch):
            for sentence in _SENTENCE_END.split(line):
                plain = sentence.lower().translate(_WORD_CHARACTERS)
                if words := _LOOSE_APOSTROPHE.sub(" ", plain).split():
                    yield " ".join(words)
