import pytest
from scripted_tagger import random_model, random_texts, scripted
from verbeam import Formatter, Word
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
