"""A house style on live text, fed as captions are."""

import re

import pytest
from verbeam import Formatter, Transcript, Word
from verbeam._core import MAX_LAG


@pytest.fixture(scope="module")
def formatter():
    replacements = {"nova grid cloud storage plus": "NovaGrid+", "door dash": "DoorDash"}
    return Formatter(dictation=True, fillers=False, replacements=replacements, locale="en-GB")


def timed(text):
    """Each "|" is a pause of 2 s."""
    words, time = [], 0.0
    for token in text.split():
        if token != "|":
            words.append(Word(token, time, time + 0.3))
        time += 2 if token == "|" else 0.3
    return words


def live(formatter, words, guesses):
    stream, written = formatter.stream(), []
    for at, word in enumerate(words):
        pause = words[at + 1].start - word.end if at + 1 < len(words) else 0
        if pause > 1:
            written += stream.feed([word], silence=pause)
        else:
            written += stream.feed([word], words[at + 1 : at + 1 + guesses])
        assert all(word.text for word in stream.tentative)
    return " ".join(word.text for word in written + stream.finish()).replace(" \n", "\n")


def without_guessed_marks(text):
    return re.sub(r"[,.](?=\s|$)", "", text).lower()


@pytest.mark.parametrize("guesses", [0, 2])
@pytest.mark.parametrize(
    "text",
    [
        "we have read your letter and we will answer soon full stop new paragraph is that all "
        "question mark new line thank you very much exclamation mark",
        "we have read your letter and we will answer soon | question mark | new paragraph | the "
        "trial period ends on may third twenty ten | exclamation mark",
        "i think that um we we should ask door dash for uh two hundred um fifty dollars in the in "
        "the morning",
        "they have been asking us for a long time about nova grid cloud storage plus and nova grid",
        "when we spoke last week she said open quote five dollars is too much close quote and left",
    ],
)
def test_live_text_is_the_whole_text_but_for_guessed_marks(formatter, text, guesses):
    words = timed(text)
    whole = formatter.format(Transcript.from_words(words)).text
    assert without_guessed_marks(live(formatter, words, guesses)) == without_guessed_marks(whole)


def test_a_dictated_mark_never_comes_apart_from_its_word(formatter):
    text = (
        "i saw her in clinic today and diagnosis colon asthma full stop i will see her again soon"
    )
    assert all(re.search(r"\w", word) for word in live(formatter, timed(text), 0).split())


def test_a_line_break_outlasts_a_long_silence(formatter):
    stream = formatter.stream()
    written = stream.feed("that is all for today full stop new paragraph", silence=9)
    written += stream.feed("we start again tomorrow") + stream.finish()
    assert [word.text for word in written[4:6]] == ["today.", "\n\nWe"]


def test_endless_fillers_do_not_pile_up(formatter):
    stream = formatter.stream()
    written = stream.feed("so")
    for _ in range(200):
        written += stream.feed("um")
        assert len(stream.pending) <= MAX_LAG + 1
    written += stream.feed("yes") + stream.finish()
    assert without_guessed_marks(" ".join(word.text for word in written)) == "so yes"
