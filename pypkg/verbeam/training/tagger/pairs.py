"""The `pairs` step: written English and a sampled reading of it, in Google's format."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from random import Random

from verbeam.files import StrPath, plain_suffix, read_lines
from verbeam.normalization import Span, read_spans
from verbeam.training.tagger import house_style, values
from verbeam.training.tagger.contexts import Variation, given_sentences
from verbeam.training.tagger.google_format import PLAIN, PUNCT, Token, read_sentences
from verbeam.training.tagger.regrouping import regrouped
from verbeam.training.tagger.written_text import cleaned

# How readily a reading departs from the usual one.
_VARIETY = {True: 0.2, False: 0.03}
_MAX_WORDS = 36
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\b[MDS][rts]\.)(?<!Mrs\.)\s+(?=[A-Z])")
_HESITATION = re.compile(r"(\.\.\.|…| --)(?= +[a-z0-9$])")
_SMALL = r"\b(?:two|three|four|five|six|seven|eight|nine|third|fourth|fifth|sixth|seventh)\b"
_WORTH_READING = re.compile(rf"[\d&@]|\w\.[a-z]{{2}}|[a-z] [IVX]{{2}}|{_SMALL}")
_SMALL_IN_WORDS = re.compile(_SMALL)
_SPELLED_OUT = re.compile(rf"\b(?:{house_style.FROM_TEN})\b")
_AMOUNT_IN_WORDS = re.compile(
    r"(?:hundred|one|two|three|four|five|six|seven|eight|nine) (?:.illion|percent)"
)
_JOINTS = {"and", "in", "for", "on", "to", "that", "which", "but", "with", "when", "so", "as"}


@dataclass(frozen=True)
class Sampling:
    conversational: bool = True
    # How many times each sentence with a value is read, on average. Later copies get new values.
    copies: float = 1
    # The share of the sentences without a value that are kept in each copy.
    plain: float = 0.02
    # How many more sentences to make around invented values.
    invented: int = 0
    seed: int = 0


def written_sentences(path: StrPath) -> Iterator[str]:
    """From text, from a Google file (.tsv) or from JSON lines with a "written" list or string."""
    suffix = plain_suffix(path)
    if suffix == ".tsv":
        yield from (_joined([t.written for t in sentence]) for sentence in read_sentences([path]))
        return
    for number, line in enumerate(read_lines(path), 1):
        if suffix == ".jsonl" and line.strip():
            try:
                written = json.loads(line)["written"]
                yield written if isinstance(written, str) else _joined(written)
            except (ValueError, KeyError, TypeError):
                raise ValueError(f'{path}, line {number}: expected JSON with "written"') from None
        elif line.strip():
            for sentence in _SENTENCE_END.split(_HESITATION.sub(",", cleaned(line))):
                yield from _clauses(sentence.split())


def _joined(tokens: Sequence[str]) -> str:
    return re.sub(r" (?=[,.;:?!)](?: |$))|(?<=\() ", "", " ".join(tokens))


def _clauses(words: list[str]) -> Iterator[str]:
    """A long sentence in parts, so that the words to learn from are mostly near a value."""
    start = 0
    for end, word in enumerate(words, 1):
        size, left = end - start, len(words) - end
        at_comma = word.endswith(",") and size > _MAX_WORDS / 2 and size + left > _MAX_WORDS
        if not left or (at_comma and left > 4) or size > 3 * _MAX_WORDS:
            yield " ".join(words[start:end]).removesuffix(",")
            start = end


def given_pairs(paths: Sequence[StrPath], sampling: Sampling) -> Iterator[list[Token]]:
    """From sentences that have their spoken side. Copies after the first get new values."""
    chance = Random(sampling.seed)
    given = chain.from_iterable(map(given_sentences, paths))
    # What is given for conversation is taken as it is: "half past ten" stays in words.
    chosen = map(regrouped, given) if sampling.conversational else _in_style(given, sampling)
    sentences = list(filter(None, chosen))
    # Rows run on into each other in training, and the last ones are held out.
    chance.shuffle(sentences)
    variation = Variation(sentences, chance)
    for sentence in sentences:
        for copy in range(int(sampling.copies + chance.random())):
            yield variation.varied(sentence) if copy else sentence


def sample_pairs(paths: Sequence[StrPath], sampling: Sampling) -> Iterator[list[Token]]:
    """With the spans, shapes and style of the grammar."""
    return _in_style(_read_aloud(paths, sampling), sampling)


def _in_style(sentences: Iterable[list[Token]], sampling: Sampling) -> Iterator[list[Token]]:
    kept = (sentence for sentence in sentences if _is_in_style(sentence, sampling.conversational))
    return filter(None, map(regrouped, kept))


def _is_in_style(sentence: list[Token], conversational: bool) -> bool:
    """A text's own "twenty-five" is no reason to leave such a number in words."""
    kept = " ".join("|" if token.changes else token.spoken for token in sentence)
    if not conversational and _SMALL_IN_WORDS.search(kept):
        return False
    return not (_SPELLED_OUT.search(kept) or _AMOUNT_IN_WORDS.search(kept))


def _read_aloud(paths: Sequence[StrPath], sampling: Sampling) -> Iterator[list[Token]]:
    chance = Random(sampling.seed)
    reader = _Reader(sampling.conversational, chance)
    carriers: list[str] = []
    sentences = (sentence for path in paths for sentence in written_sentences(path))
    for seen, sentence in enumerate(sentences):
        # An even sample of a text of any size.
        if len(carriers) < 50_000:
            carriers.append(sentence)
        elif (place := chance.randrange(seen)) < len(carriers):
            carriers[place] = sentence
        share = 1 if _WORTH_READING.search(sentence) else sampling.plain
        for copy in range(int(sampling.copies * share + chance.random())):
            text = house_style.restyled(sentence, sampling.conversational)
            if tokens := reader.read(_with_fresh_values(text, chance) if copy else text):
                yield tokens
    for _ in range(sampling.invented):
        if tokens := reader.invent(carriers or [""]):
            yield tokens


def _with_fresh_values(text: str, chance: Random) -> str:
    for span in reversed(read_spans(text)):
        around = text[span.start - 1 : span.start] + text[span.end : span.end + 1]
        in_a_name = any(symbol.isalpha() or symbol == "-" for symbol in around)
        if span.kind not in (PLAIN, PUNCT, "ELECTRONIC") and not in_a_name:
            fresh = values.varied(span.kind, span.written, chance)
            replaceable = span.kind in ("MONEY", "MEASURE", "FRACTION") and "%" not in span.written
            if replaceable and chance.random() < 0.15:
                fresh = values.invented(chance, span.kind)[1]
            text = text[: span.start] + fresh + text[span.end :]
    return text


class _Reader:
    def __init__(self, conversational: bool, chance: Random) -> None:
        self._conversational = conversational
        self._chance = chance

    def read(self, text: str) -> list[Token]:
        """Nothing, if no faithful reading turns up."""
        for variety in *[_VARIETY[self._conversational]] * 3, 0:
            spans = read_spans(text, variety, self._chance.getrandbits(63))
            if all(house_style.is_faithful(span, self._conversational) for span in spans):
                return [
                    self._token(group)
                    for group in _touching(spans)
                    if group[0].written != "-" or group[0].spoken
                ]
        return []

    def _token(self, group: list[Span]) -> Token:
        chance, conversational = self._chance, self._conversational
        kinds = [span.kind for span in group if span.kind not in (PLAIN, PUNCT, "LETTERS")]
        kind = kinds[0] if kinds else group[0].kind
        written = "".join(map(house_style.written_form, group))
        # Recognisers of conversation mostly give an acronym as one word.
        if kind == "LETTERS" and conversational and chance.random() < 0.6:
            return Token(PLAIN, written, written.lower())
        spoken = " ".join(house_style.spoken_form(span, conversational, chance) for span in group)
        if kind == PLAIN and spoken.replace(" ", "") == written.lower():
            spoken = written.lower()
        return Token(kind, written, " ".join(spoken.split()))

    def invent(self, carriers: Sequence[str]) -> list[Token]:
        """A value, alone or between the start of one sentence and the end of another."""
        chance = self._chance
        kind, value, lead = values.invented(chance)
        if kind == "DIGIT":
            zero = chance.choice(["zero", "zero", "oh", "o"])
            names = (read_spans(digit)[0].spoken.replace("zero", zero) for digit in value)
            middle = [Token(kind, value, " ".join(names))]
        elif kind == "ROOM":
            spoken = " ".join(
                span.spoken for span in read_spans(f"{value[0]}, {value[1:]}") if span.spoken
            )
            middle = [
                Token(
                    "CARDINAL", value, spoken.replace("zero zero", "hundred").replace("zero", "oh")
                )
            ]
        else:
            middle = self.read(value)
        # British speakers, and most number spellers, say every "and".
        if middle and kind in ("CARDINAL", "MONEY", "ORDINAL", "DECIMAL") and chance.random() < 0.4:
            middle[0] = middle[0]._replace(spoken=house_style.with_ands(middle[0].spoken))
        if not middle or (chance.random() < 0.2 and kind != "ROOM"):
            return middle
        opening = self._plain_words(carriers)[: chance.choice([0, 1, 2, 2, 3, 4, 6])]
        before = self.read(" ".join([*opening, lead]))
        closing = self._plain_words(carriers)[-chance.randint(2, 9) :]
        joint = next((at for at, word in enumerate(closing[:-1]) if word in _JOINTS), None)
        if joint is None and chance.random() < 0.25:
            joint = max(0, len(closing) - chance.randint(1, 3))
        return before + middle + ([] if joint is None else self.read(" ".join(closing[joint:])))

    def _plain_words(self, carriers: Sequence[str]) -> list[str]:
        words = self._chance.choice(carriers).split()
        return [word for word in words if house_style.is_ordinary(word)]


def _touching(spans: list[Span]) -> Iterator[list[Span]]:
    """Spans, grouped where they make one written word, as in "Q3", "COVID-19" and "R&D"."""
    run: list[Span] = []
    for span, following in zip_longest(spans, spans[1:]):
        goes_on = following is not None and following.start == span.end
        links = span.written == "-" and not span.spoken and bool(run) and goes_on
        said_otherwise = span.kind == PLAIN and span.spoken != span.written.lower()
        joins = links or (bool(span.spoken) and not said_otherwise)
        if joins:
            run.append(span)
        if not joins or not goes_on:
            hanging = run[-1:] if run and not run[-1].spoken else []
            del run[len(run) - len(hanging) :]
            if any(part.kind not in (PLAIN, PUNCT, "LETTERS") for part in run):
                yield run
            else:
                yield from ([part] for part in run)
            run = []
        if not joins:
            yield [span]
