"""Google's text normalization files: class, written and spoken form a line, then <eos>."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verbeam.files import StrPath, read_lines, writing_text

PLAIN, PUNCT = "PLAIN", "PUNCT"
CLASSES = [
    PLAIN,
    *("ADDRESS", "CARDINAL", "DATE", "DECIMAL", "DIGIT", "ELECTRONIC", "FRACTION", "LETTERS"),
    *("MEASURE", "MONEY", "ORDINAL", PUNCT, "TELEPHONE", "TIME", "VERBATIM"),
]
_END, _SELF, _SILENCE, _LETTER = "<eos>", "<self>", "sil", "_letter"


class Token(NamedTuple):
    kind: str
    written: str
    # Lower-cased words, or nothing for a silent token.
    spoken: str

    @property
    def changes(self) -> bool:
        return bool(self.spoken) and self.spoken != self.written.lower()


def read_sentences(paths: Iterable[StrPath]) -> Iterator[list[Token]]:
    known: dict[str, Token] = {}
    for path in paths:
        sentence: list[Token] = []
        for number, line in enumerate(read_lines(path), 1):
            if line.startswith(_END):
                if sentence:
                    yield sentence
                sentence = []
            elif line.strip():
                token = known.get(line) or _token(line, f"{path}, line {number}")
                if len(known) < 500_000:
                    known[line] = token
                sentence.append(token)
        if sentence:
            yield sentence


def _token(line: str, place: str) -> Token:
    fields = [field.strip() for field in line.rstrip("\t ").split("\t")]
    if len(fields) != 3 or not all(fields) or not fields[0].isidentifier():
        raise ValueError(
            f"{place}: expected a class, a written and a spoken form between tabs, "
            f"not {line[:80]!r}"
        )
    kind, written, spoken = fields[0].upper(), " ".join(fields[1].split()), fields[2].lower()
    if spoken == _SELF:
        return Token(kind, written, written.lower())
    if _LETTER in spoken:
        spoken = _without_letter_marks(spoken, joined=kind == "ELECTRONIC")
    # Nobody says "sil", and the Russian corpus marks transliterated letters with "_trans".
    words = (word.removesuffix("_trans") for word in spoken.split() if word != _SILENCE)
    return Token(kind, written, " ".join(words))


def _without_letter_marks(spoken: str, joined: bool) -> str:
    """In addresses the corpus spells every word out, with a bare "_letter" for a space."""
    return "".join(
        word.removesuffix(_LETTER) or " "
        if joined and word.endswith(_LETTER)
        else f" {word.removesuffix(_LETTER)} "
        for word in spoken.split()
    )


def write_sentences(sentences: Iterable[list[Token]], path: StrPath) -> int:
    """Returns how many there were."""
    total = 0
    with writing_text(path) as file:
        for sentence in sentences:
            for token in sentence:
                spoken = token.spoken if token.changes else _SELF if token.spoken else _SILENCE
                file.write(f"{token.kind}\t{token.written}\t{spoken}\n")
            file.write(f"{_END}\t{_END}\n")
            total += 1
    return total
