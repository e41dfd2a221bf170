"""How right written text is: numbers, marks and capitals."""

import json
import re
from collections import Counter

from verbeam.files import read_lines


def score_file(data, name):
    return list(read_lines(data / "text" / "score" / name))


def _percent(flags):
    flags = list(flags)
    return round(100 * sum(flags) / max(len(flags), 1), 2)


def _compact(text):
    """In small letters, and with spaces only between digits."""
    words = text.casefold().split()
    spaced = (
        " " * (before[-1:].isdecimal() and word[0].isdecimal()) + word
        for before, word in zip(["", *words], words, strict=False)
    )
    return "".join(spaced)


def _digits(text):
    return "".join(filter(str.isdecimal, text))


def _fits(text, spans):
    """Whether the text is one form of each span in turn."""
    rests = {text}
    for forms in spans:
        rests |= {rest.removeprefix(" ") for rest in rests}
        rests = {rest[len(form) :] for rest in rests for form in forms if rest.startswith(form)}
    return "" in rests


def sentence_accuracy(references, outputs, punctuated=False):
    """On Thutmose's sets, where a span has several right forms. A number must be in digits.

    The references have no marks between spans, so for `punctuated` outputs no mark at a word's end
    counts, on either side.
    """

    def compact(text):
        return _compact(re.sub(r"[,.?]+(?= |$)", "", text) if punctuated else text)

    right, wrong_digits = [], []
    for reference, output in zip(references, outputs, strict=True):
        spans = []
        for _, spoken, written, accepted in json.loads(reference):
            forms = set(map(compact, accepted))
            if _digits(written):
                forms.discard(compact(spoken))
            spans.append(forms)
        right.append(_fits(compact(output), spans))
        numbers = [{"", *map(_digits, forms)} for forms in spans]
        wrong_digits.append(not _fits(_digits(output), numbers))
    return {"accuracy": _percent(right), "wrong_digits": _percent(wrong_digits)}


_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d\d\d)")
_PADDING_ZERO = re.compile(r"(\d\.\d)0\b")
_PIECE = re.compile(r"(?:(?<!\w)-)?\.?\d+(?:[-./:]\d+)*|[\w%$€£]")


def pair_accuracy(rows, outputs):
    """Exact matches but for case, marks and spaces outside numbers, and signs nobody said."""
    right = {True: [], False: []}
    for row, output in zip(rows, outputs, strict=True):
        spoken, written = row.split("\t")
        unsaid = "" if re.search(r"\b(?:dollar|euro|pound)s?\b", spoken) else "$€£"
        expected, found = (
            [
                piece
                for piece in _PIECE.findall(
                    _THOUSANDS_COMMA.sub("", _PADDING_ZERO.sub(r"\1", text))
                )
                if piece not in unsaid
            ]
            for text in (written.casefold(), output.casefold())
        )
        right[bool(_digits(written))].append(found == expected)
    return {"with_digits": _percent(right[True]), "left_alone": _percent(right[False])}


def _word_and_mark(token):
    word = token.rstrip(",:.!;?")
    after = set(token[len(word) :])
    kinds = ("?", "?"), (".", ".!;"), (",", ",:")
    return word, next((mark for mark, members in kinds if after & set(members)), "")


def style_f1(references, outputs):
    """F1 of commas, full stops and question marks together, and of words with capitals."""
    counts = Counter()
    for reference, output in zip(references, outputs, strict=True):
        for pair in zip(reference.split(), output.split(), strict=True):
            (word, mark), (found, found_mark) = map(_word_and_mark, pair)
            assert word.casefold() == found.casefold()
            counts["marks"] += bool(mark) + bool(found_mark)
            counts["right marks"] += bool(mark) and mark == found_mark
            counts["capitals"] += (word != word.lower()) + (found != found.lower())
            counts["right capitals"] += word != word.lower() and word == found
    return {
        "punctuation_f1": round(200 * counts["right marks"] / max(counts["marks"], 1), 2),
        "case_f1": round(200 * counts["right capitals"] / max(counts["capitals"], 1), 2),
    }
