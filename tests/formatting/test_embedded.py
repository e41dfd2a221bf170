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
        ("born in nineteen oh-four", "born in 1904"),
        ("hold on a second please", "hold on a second please"),
        ("we sold sixty four, then stopped.", r"we sold 64, then stopped\."),
        ("Two Thousand and Fifty Six people came", "2,?056 people came"),
        ("wake me at five to seven am", r"wake me at (6:55|5 to 7) a\.?m\.?"),
    ],
)
def test_numbers(numbers, spoken, written):
    assert re.fullmatch(written, numbers.format(spoken))


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("take two ten milligram tablets", "take two 10 mg tablets"),
        ("take one twenty milligram tablet at bedtime", "take one 20 mg tablet at bedtime"),
        ("i have two twenty dollar bills", "i have two $20 bills"),
        ("a thirty second ad", "a 30-second ad"),
        ("call one eight hundred five five five one two one two", "call 1-800-555-1212"),
        (
            "my number is four one five um five five five uh two six seven one",
            "my number is 415-555-2671",
        ),
        (
            "the account number is double five three triple zero eight",
            "the account number is 5530008",
        ),
        ("my order number is a b seven four nine two x", "my order number is ab7492x"),
        ("the postcode is s w one a one a a", "the postcode is sw1a 1aa"),
        ("my last name is spelled n g u y e n", "my last name is spelled n-g-u-y-e-n"),
        ("between nine hundred and one thousand dollars", "between $900 and $1,000"),
        ("it costs fifteen to twenty thousand dollars", "it costs $15,000 to $20,000"),
        ("you were charged forty nine ninety nine", "you were charged 49.99"),
        ("the patient gained ten pounds", "the patient gained 10 pounds"),
        ("it is twenty milliwatts now", "it is 20 mW now"),
        ("give point five milligrams", "give 0.5 mg"),
        ("inflation rose by nought point five per cent", "inflation rose by 0.5%"),
        ("b p one forty two over ninety one", "bp 142/91"),
        ("contact tower on one one eight point seven", "contact tower on 118.7"),
        ("tune to one oh one point five f m", "tune to 101.5 fm"),
        ("descend to one zero thousand feet", "descend to 10,000 feet"),
        ("upgrade to version three point two point one", "upgrade to version 3.2.1"),
        (
            "i live at twelve thirty four north main street apartment five b",
            "i live at 1234 north main street apartment 5b",
        ),
        ("she won six four three six seven five", "she won 6-4, 3-6, 7-5"),
        ("it's like two three hundred people", "it's like two three hundred people"),
        ("at some point three of them left", "at some point three of them left"),
        ("she was the one thousandth customer", "she was the 1,000th customer"),
        ("he pointed at the dot net logo", "he pointed at the dot net logo"),
        ("contact us at example dot com", "contact us at example.com"),
        ("it's j d o e eighty four at example dot com", "it's jdoe84@example.com"),
        (
            "send it to mary underscore jones at example dot com",
            "send it to mary_jones@example.com",
        ),
    ],
)
def test_everyday_values(numbers, formatter, spoken, written):
    assert numbers.format(spoken) == written
    assert numbers.format(written) == written
    once = formatter.format(spoken)
    assert formatter.format(once) == once


@pytest.mark.parametrize(
    ("spoken", "kinds"),
    [
        ("call me on four one five five five five oh one nine eight", {"telephone"}),
        ("my card is " + "four one one one " * 4, {"card"}),
        ("send twenty dollars to jo at example dot com", {"money", "email"}),
        ("we live at twelve thirty four main street", {"street_number"}),
    ],
)
def test_kinds(formatter, spoken, kinds):
    assert {word.kind for word in formatter.format(Transcript(spoken)).words} == {None, *kinds}


def test_a_year_spans_its_three_words(numbers):
    texts = ["born", "in", "nineteen", "eighty", "two"]
    words = [Word(text, at, at + 0.9) for at, text in enumerate(texts)]
    written = numbers.format(Transcript.from_words(words))
    assert written.words == [*words[:2], Word("1982", 2, 4.9, kind="date")]


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("we flew to paris it was cold", r"We flew to Paris(\. It|, it) was cold\."),
        ("WHERE IS THE STATION", r"Where is the station\?"),
        ("i paid twenty five dollars for my iphone", r"I paid \$25 for my iPhone\."),
        ("turn off the kitchen lights", r"Turn off the kitchen lights\."),
        ("covid nineteen cases rose", r"COVID-19 cases rose\."),
        ("blood pressure is one twenty over eighty", r"Blood pressure is 120/80\."),
        ("ring the n h s on one one one", r"Ring the NHS on 111\."),
        ("my phone is on i o s seventeen", r"My phone is on iOS 17\."),
        ("what is twelve times fourteen", r"What is 12 times 14\?"),
        (
            "oxygen saturation ninety four percent on two liters",
            r"Oxygen saturation,? 94% on (two|2) (liters|L)\.",
        ),
        (
            "i want to go to paris paris is a beautiful city",
            r"I want to go to Paris[.,] Paris is a beautiful city\.",
        ),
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


def test_a_release_gets_its_unsaid_point(numbers):
    assert numbers.format("we run ubuntu twenty oh four") == "we run ubuntu 20.04"
    assert "." not in numbers.format("python one oh one is full")


@pytest.mark.parametrize(
    "spoken",
    [
        "advair two fifty fifty one puff twice daily",
        "omeprazole twenty one capsule daily",
        "paracetamol five hundred two tablets",
        "albuterol ninety two puffs as needed",
        "i need twenty five gallon buckets",
        "give me forty five dollar bills",
    ],
)
def test_a_number_that_may_hide_a_count_stays_in_words(numbers, spoken):
    assert numbers.format(spoken) == spoken


@pytest.mark.parametrize(
    ("spoken", "number"),
    [
        ("dispense twenty one tablets", "21"),
        ("he took one hundred and one tablets", "101"),
        ("take twenty five milligram tablets", "25"),
        ("a twenty five gallon bucket", "25"),
        ("two twenty five gallon buckets", "25"),
        ("i need twenty-five gallon buckets", "25"),
    ],
)
def test_a_number_that_hides_no_count_is_written(numbers, spoken, number):
    assert number in numbers.format(spoken)
