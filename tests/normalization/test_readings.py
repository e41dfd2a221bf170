import random

import pytest
from num2words import num2words
from verbeam.normalization import is_reading, is_reading_batch, normalize, read_spans, spoken_forms
from verbeam.normalization.scoring import score

SENTENCE = "On May 3, 2021 at 6:45 pm, Dr. Zoë paid $1,250.50 for 347 kg (see example.com/7)."


def random_numbers(count):
    rng = random.Random(0)
    return [rng.randrange(10 ** rng.randint(1, 15)) for _ in range(count)]


def test_the_usual_reading_comes_first():
    assert spoken_forms("2021", 3) == [
        "twenty twenty one",
        "two thousand twenty one",
        "two thousand and twenty one",
    ]
    assert spoken_forms("GPT-4", 2) == ["g p t four", "gpt four"]
    assert spoken_forms("Nova Grid", 5) == ["nova grid"]
    assert spoken_forms("AT&T", 1) == ["a t and t"]
    assert "three forty seven" in spoken_forms("347", 5)
    assert "sixty two hundred fifteen" in spoken_forms("6,215", 5)


def test_listed_readings_are_distinct_and_valid():
    forms = spoken_forms(SENTENCE, 300)
    assert len(set(forms)) == 300
    assert all(is_reading(SENTENCE, form) for form in forms)
    assert spoken_forms("?!", 5) == spoken_forms("5", 0) == []


def test_listing_has_limits():
    with pytest.raises(ValueError, match="at most 10000"):
        spoken_forms("5", 10**6)
    with pytest.raises(ValueError, match="1000 bytes"):
        spoken_forms("5 " * 1000, 1)
    with pytest.raises(ValueError, match="limit"):
        spoken_forms("5", -1)


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("120", "a hundred twenty"),
        ("3,500", "Thirty-five hundred"),
        ("1,500,000", "one point five million"),
        ("$2.5m", "two and a half million dollars"),
        ("$3.50", "three dollars fifty"),
        ("6:55 a.m.", "five to seven am"),
        ("14:30", "half past two"),
        ("may 3, 2001", "may the third two thousand and one"),
        ("1/2/2024", "the first of february twenty twenty four"),
        ("555-1200", "triple five twelve hundred"),
        ("5 ghz", "five gigahertz"),
        ("10 km", "ten k m"),
        ("u.s.", "u s"),
        ("cds", "c d's"),
        ("viii", "the eighth"),
        ("ourdailynews.com", "our daily news dot com"),
        ("20, 5", "twenty five"),
        ("between 100 and 200", "between one hundred and two hundred"),
        ("a 30 second delay", "a thirty second delay"),
        ("ÉTÉ", "été"),
        ("20 5", "twenty, five"),
        ("150 110", "one hundred fifty one hundred ten"),
        ("800 555", "eight hundred five five five"),
        ("20 mW", "twenty m w"),
        ("between $900 and $1,000", "between nine hundred and one thousand dollars"),
        ("$15,000 to $20,000", "fifteen to twenty thousand dollars"),
        ("1.5 million to 2 million", "one point five to two million"),
        ("1,500,000", "a million and a half"),
        ("1.5 inches", "an inch and a half"),
        ("0.5 hours", "half an hour"),
    ],
)
def test_a_valid_reading_is_accepted(written, spoken):
    assert is_reading(written, spoken)


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("20 5", "twenty five"),
        ("20-5", "twenty five"),
        ("twenty 5", "twenty five"),
        ("20 1st", "twenty first"),
        ("100 5", "one hundred five"),
        ("2000 and 56", "two thousand and fifty six"),
        ("$5", "five"),
        ("5", "five dollars"),
        ("£5", "five dollars"),
        ("5%", "five"),
        ("-5", "five"),
        (".5", "five"),
        ("1.7", "one seven"),
        ("1/2", "one two"),
        ("50", "fifteen"),
        ("5th", "five"),
        ("6:55 pm", "five to six pm"),
        ("5 mg", "five grams"),
        ("5", ""),
        ("", "five"),
        ("together", "to get her"),
        ("20 mW", "twenty MW"),
        ("20 MB", "twenty megabits"),
        ("5'", "five"),
        ("version 1.10", "version one point one"),
        ("20 2nd", "twenty second"),
        ("$5 to $10", "five to ten"),
        ("$5 million or $2 each", "five million or two dollars each"),
        ("15,000 to 2,000,000", "fifteen to two million"),
    ],
)
def test_a_wrong_reading_is_refused(written, spoken):
    assert not is_reading(written, spoken)


def test_numbers_agree_with_num2words():
    for number in random_numbers(1500):
        words = num2words(number)
        assert is_reading(str(number), words)
        assert is_reading(f"{number:,}th", num2words(number, to="ordinal"))
        assert not is_reading(str(number + 1), words)
        assert not is_reading(str(number * 10 + 10), words)
        expected = words.replace(",", "").replace("-", " ").replace(" and ", " ")
        assert normalize(f"${number:,}").startswith(f"{expected} dollar")


def test_years_and_prices_agree_with_num2words():
    for year in range(1000, 2100):
        assert is_reading(str(year), num2words(year, to="year"))
    for cents in random_numbers(500):
        words = num2words(cents, to="currency", currency="USD")
        assert is_reading(f"${cents // 100:,}.{cents % 100:02}", words), words
        assert not is_reading(f"${cents // 100:,}.{(cents + 1) % 100:02}", words)


def test_checking_does_not_list_the_readings():
    assert is_reading("101, " * 500, "one oh one a hundred and one " * 250)
    assert not is_reading("101, " * 500, "one oh one a hundred and one " * 250 + "one")


def test_a_batch_of_checks():
    assert is_reading_batch(["25", "20 5"] * 400, ["twenty five"] * 800) == [True, False] * 400
    with pytest.raises(ValueError, match="1 written texts but 2"):
        is_reading_batch(["5"], ["five", "six"])


def test_spans_cover_the_text_and_name_their_class():
    spans = read_spans(SENTENCE)
    assert all(SENTENCE[span.start : span.end] == span.written for span in spans)
    assert "".join(span.written for span in spans).replace(" ", "") == SENTENCE.replace(" ", "")
    assert {span.written: span.kind for span in spans if span.kind not in ("PLAIN", "PUNCT")} == {
        "May 3, 2021": "DATE",
        "6:45 pm": "TIME",
        "$1,250.50": "MONEY",
        "347 kg": "MEASURE",
        "example.com/7": "ELECTRONIC",
    }


def test_samples_are_seeded_varied_and_valid():
    def sample(variety, seed):
        return " ".join(span.spoken for span in read_spans(SENTENCE, variety, seed) if span.spoken)

    samples = [sample(0.4, seed) for seed in range(200)]
    assert samples[7] == sample(0.4, 7)
    assert len(set(samples)) > 150
    assert all(is_reading(SENTENCE, words) for words in samples)
    assert [sample(0, 1)] == spoken_forms(SENTENCE, 1)
    with pytest.raises(ValueError, match="variety"):
        read_spans("5", 1.5)


def test_any_mixture_of_pieces_is_read_without_leaving_a_digit():
    pieces = "0 00 1 5 07 12 31 100 347 1999 . , - / : $ % ( ) + # @ ½ ° May St I IV th s m km am x"
    pieces += " ' \" to and million mW twenty hours"
    rng = random.Random(1)
    for _ in range(5000):
        chosen = rng.choices(pieces.split(), k=rng.randint(1, 8))
        text = "".join(piece + rng.choice(["", "", " "]) for piece in chosen)
        assert not any(map(str.isdecimal, normalize(text))), text
        assert score([text], [text]).wer == 0, text
