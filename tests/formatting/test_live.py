import numpy as np
import pytest
from scripted_tagger import random_model, random_texts, scripted
from synthetic import LETTERS, frames_of, spoken
from verbeam import Decoder, Formatter, Transcript, Word
from verbeam._core import LOOKAHEAD, MAX_LAG

SCRIPT = {
    "tags": "twenty=_2@MONEY five=5_@MONEY million=KEEP@MONEY dollars=_$<<@MONEY one=1",
    "marks": "paris=. well=,",
    "cases": "paris=capital",
}


def fed(formatter, words, size):
    stream = formatter.stream()
    written, lag = [], 0
    for at in range(0, len(words), size):
        written += stream.feed(words[at : at + size])
        lag = max(lag, len(stream.pending))
    return written + stream.finish(), lag


@pytest.mark.parametrize("size", [1, 3, 50])
@pytest.mark.parametrize("change", [str.lower, str.upper])
def test_chunks_that_split_numbers_give_the_whole_text(size, change):
    formatter = scripted(**SCRIPT)
    text = change("well we paid twenty five million dollars in paris it was cold there " * 9)
    written, lag = fed(formatter, text.split(), size)
    assert " ".join(word.text for word in written) == formatter.format(text.strip())
    assert lag <= LOOKAHEAD + 4


def test_the_lag_is_bounded_in_an_endless_number():
    written, lag = fed(scripted(**SCRIPT), ["one"] * 400, 1)
    assert lag <= MAX_LAG
    assert "".join(word.text for word in written).lower().replace("one", "1") == "1" * 400 + "."


def test_the_end_of_a_run_that_is_too_long_stays_in_words_too():
    written, _ = fed(scripted(**SCRIPT), ["one"] * 70, 1)
    assert [word.text.lower().strip(".") for word in written] == ["one"] * 70


def test_every_spoken_word_is_covered_once_whatever_the_model_says():
    texts = " ".join(random_texts(20, 30)).split()
    words = [Word(text, i, i + 1) for i, text in enumerate(texts)]
    written, lag = fed(Formatter(random_model()), words, 1)
    spans = sorted({(word.start, word.end) for word in written})
    assert [start for start, _ in spans] == [0, *(end for _, end in spans[:-1])]
    assert spans[-1][1] == len(words)
    assert lag <= MAX_LAG


def test_a_stream_goes_on_after_it_is_finished():
    stream = scripted(**SCRIPT).stream()
    assert stream.finish() == []
    assert stream.feed("go home") == []
    assert [word.text for word in stream.finish()] == ["Go", "home."]
    stream.feed(["then", Word("rest")])
    assert [word.text for word in stream.finish()] == ["Then", "rest."]


def texts(words):
    return " ".join(word.text for word in words)


def test_a_word_waits_only_while_it_is_in_doubt():
    stream = scripted(**SCRIPT).stream()
    # The script's marks win by 5 nats, and this pause brings a full stop within 0.2.
    words = [Word("so", 0, 1), Word("we", 1, 2), Word("go", 3.21, 4)]
    assert texts(stream.feed([*words, "home", "now"])) == "So"
    assert stream.feed("and eat it all") == []
    assert texts(stream.feed("up")).startswith("we go home now")


def test_guesses_are_context_and_are_written_but_never_final():
    stream = scripted(**SCRIPT).stream()
    assert stream.feed("well") == []
    assert texts(stream.feed([], "we paid twenty five")) == "Well,"
    assert texts(stream.tentative) == "we paid 25"
    assert stream.feed([], "we paid twenty five dollars") == []
    assert texts(stream.tentative) == "we paid $25"
    assert (stream.pending, stream.finish(), stream.tentative) == ([], [], [])


def test_a_guess_does_not_close_a_number():
    stream = scripted(**SCRIPT).stream()
    written = stream.feed("we paid twenty", "fine and so on and on")
    written += stream.feed("five dollars") + stream.finish()
    assert texts(written) == "We paid $25."


def test_a_silence_ends_a_sentence():
    stream = scripted(SCRIPT["tags"], marks="home=. dollars=.").stream()
    written = stream.feed("we go home", silence=0.3)
    assert texts(stream.pending).endswith("home")
    assert texts(written + stream.feed([], silence=2)) == "We go home."
    assert texts(stream.feed("twenty five dollars", silence=3)) == ""
    assert texts(stream.feed([], silence=7)) == "$25."
    with pytest.raises(ValueError, match="silence must be 0 seconds or more"):
        stream.feed("so", silence=-1)


def captions(formatter, *phrases, pause):
    """As docs/captions.md makes them, and the whole text."""
    decoder = Decoder(LETTERS, frame_seconds=0.02)
    silence = frames_of([None] * round(pause / 0.02))
    frames = np.concatenate([part for text in phrases for part in (spoken(f" {text}"), silence)])
    stream, live, written = decoder.stream(), formatter.stream(), []
    for start in range(0, len(frames), 8):
        update = stream.feed(frames[start : start + 8])
        written += live.feed(update)
        if update.trailing_silence_seconds > 0.5:
            written += live.feed(stream.flush())
    written += live.feed(stream.flush()) + live.finish()
    return written, formatter.format(decoder.decode(frames))


@pytest.fixture(scope="module")
def english():
    return Formatter()


def digits(text):
    return ["".join(filter(str.isdecimal, word)) for word in text.split() if not word.isalpha()]


def test_no_silence_ends_a_number_at_its_point(english):
    stream = english.stream()
    written = stream.feed([Word("give", 0, 0.3), Word("two", 0.3, 0.6), Word("point", 0.6, 0.9)])
    written += stream.feed([], silence=7)
    written += stream.feed([Word("five", 8, 8.3), Word("milligrams", 8.3, 9)]) + stream.finish()
    text = " ".join(word.text for word in written)
    assert "2.5" in text or "two point five" in text


def test_a_pause_does_not_split_a_number(english):
    written, _ = captions(english, "the zip is six two", "seven oh four", pause=1.2)
    assert texts(written).lower().rstrip(".?") == "the zip is 62704"


@pytest.mark.parametrize("pause", [0.7, 2, 4])
@pytest.mark.parametrize(
    "phrases",
    [
        ("the zip is six two", "seven oh four"),
        ("we paid two hundred and", "five dollars for it"),
        ("it rose by three point", "five percent last year"),
        ("call five five five", "one two one two", "after lunch"),
    ],
)
def test_numbers_are_those_of_the_whole_text_at_any_pause(english, phrases, pause):
    written, whole = captions(english, *phrases, pause=pause)
    assert list(filter(None, digits(texts(written)))) == list(filter(None, digits(whole.text)))


@pytest.mark.parametrize(
    "address",
    ["john dot smith at example dot com", "j underscore pell at mail dot example dot com"],
)
def test_an_address_is_not_given_out_in_part(english, address):
    words = f"thank you for calling my email address is {address} and that is all".split()
    (expected,) = (word for word in english.format(Transcript(" ".join(words))).words if word.kind)
    (found,) = (word for word in fed(english, words, 1)[0] if word.kind)
    assert found.text.rstrip(",.") == expected.text.rstrip(",.")


def test_capitals_among_small_letters_are_kept():
    written, _ = fed(scripted(**SCRIPT), ["we", "went", "to", "see", "the", "FBI"], 1)
    assert texts(written) == "We went to see the FBI."
