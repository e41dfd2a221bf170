"""The embedded English model on the faults that users report against similar tools."""

import re

import pytest
from verbeam import Formatter, Transcript, Word


@pytest.fixture(scope="module")
def numbers():
    return Formatter(punctuation=False, casing=False)


@pytest.fixture(scope="module")
def formatter():
    return Formatter()


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        (
            "on may third we paid one hundred and twenty three dollars",
            r"on may 3(rd)? we paid \$123",
        ),
        ("go to room three forty seven", "go to room 347"),
        ("i will take the twelfth one", "i will take the 12th one"),
        ("hold on a second please", "hold on a second please"),
        ("we sold sixty four, then stopped.", r"we sold 64, then stopped\."),
        ("Two Thousand and Fifty Six people came", "2,?056 people came"),
        ("wake me at five to seven am", r"wake me at (6:55|5 to 7) a\.?m\.?"),
    ],
)
def test_numbers(numbers, spoken, written):
    assert re.fullmatch(written, numbers.format(spoken))


def test_a_year_spans_its_three_words(numbers):
    texts = ["born", "in", "nineteen", "eighty", "two"]
    words = [Word(text, at, at + 0.9) for at, text in enumerate(texts)]
    written = numbers.format(Transcript.from_words(words))
    assert written.words == [*words[:2], Word("1982", 2, 4.9)]


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("we flew to paris it was cold", r"We flew to Paris(\. It|, it) was cold\."),
        ("WHERE IS THE STATION", r"Where is the station\?"),
        ("i paid twenty five dollars for my iphone", r"I paid \$25 for my iPhone\."),
    ],
)
def test_marks_and_capitals(formatter, spoken, written):
    assert re.fullmatch(written, formatter.format(spoken))


def test_a_long_text_is_converted_throughout_and_only_once(formatter):
    spoken = " ".join(
        f"in nineteen {tens} {unit} we sold {unit} hundred and {tens} cars to one of our clients"
        for tens in ["twenty", "fifty", "seventy", "ninety"]
        for unit in ["two", "three", "four", "six", "eight", "nine"]
    )
    written = formatter.format(spoken)
    expected = [
        number
        for tens in "2579"
        for unit in "234689"
        for number in (f"19{tens}{unit}", f"{unit}{tens}0")
    ]
    assert re.findall(r"\d+", written) == expected
    assert formatter.format(written) == written
