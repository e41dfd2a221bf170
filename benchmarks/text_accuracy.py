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


_CHOICES = re.compile(r"\{([^}]*)\}")


def spoken_side(row):
    """Of a row such as "medical<TAB>take {two|two|2} {ten milligram|10 mg} tablets"."""
    return _CHOICES.sub(lambda span: span[1].partition("|")[0], row.partition("\t")[2])


def _bare(text):
    """Without case, marks, thousands commas, and hyphens or spaces other than between digits."""
    text = re.sub(r"(?<=\b[ap])\.(?=m\b)|[()]", "", text.casefold().replace("–", "-"))
    text = re.sub(r"(?<=\d),(?=\d\d\d(?!\d))|[,.?!:;]+(?!\S)", "", text)
    return _compact(re.sub(r"(?<=[^\W\d])-|(?<=\d)-(?=[^\W\d])", " ", text))


def _spellings(form):
    """A "~" stands for a space, a hyphen or nothing."""
    head, mark, rest = form.partition("~")
    if not mark:
        return {head}
    return {head + joint + tail for joint in ("", " ", "-") for tail in _spellings(rest)}


def _says(text, spans):
    """Whether the text is one form of each span in turn, with no two numbers run together."""
    ends = {0}
    for forms in spans:
        merged = {at for at in ends if at and re.fullmatch(r"\d\d", text[at - 1 : at + 1])}
        starts = (ends - merged) | {at + 1 for at in ends if text[at : at + 1] == " "}
        ends = {at + len(form) for at in starts for form in forms if text.startswith(form, at)}
    return len(text) in ends


def value_accuracy(rows, outputs):
    """The share of sentences that are right, that have a span left in words, and that are wrong."""

    def verdict(row, output):
        parts = _CHOICES.split(row.partition("\t")[2])
        for name, skipped in ("right", 1), ("in_words", 0):
            spans = (p.split("|")[skipped:] if at % 2 else [p] for at, p in enumerate(parts))
            forms = [{_bare(s) for form in span for s in _spellings(form)} for span in spans]
            if _says(_bare(output), forms):
                return name
        return "wrong"

    verdicts = [verdict(row, output) for row, output in zip(rows, outputs, strict=True)]
    return {name: _percent(v == name for v in verdicts) for name in ("right", "in_words", "wrong")}
