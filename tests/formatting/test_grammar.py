"""What the English grammar offers, whatever a tagger would choose."""

import random
import re

import pytest
from num2words import num2words
from verbeam import _core
from verbeam.formatting.rendering import render
from verbeam.normalization import is_reading

SOUP = (
    "zero oh one two three five nine ten twelve nineteen twenty forty ninety hundred thousand "
    "million and a point half first third twentieth dollars pounds cents percent milligram "
    "kilometers per hour double to between over b x o dash dot com at may the of p m minus plus um"
)

HUNDREDS = re.compile(r"(ten|twelve|teen|ty|ty \w+) hundred")


def whole(spoken):
    """The candidates for all the words, cheapest first."""
    words = spoken.split()
    found = _core.Lattice("en", words).candidates
    return sorted((c for c in found if (c.first, c.last) == (0, len(words))), key=lambda c: c.cost)


@pytest.mark.parametrize(
    ("spoken", "shape", "written"),
    [
        ("a hundred and five", "CARDINAL", "105"),
        ("twelve hundred", "CARDINAL", "1,200"),
        ("minus three hundred million", "CARDINAL", "-300 million"),
        ("one million two hundred thousand", "CARDINAL", "1,200,000"),
        ("one zero thousand", "CARDINAL", "10,000"),
        ("thirty second", "COMPOUND", "30-second"),
        ("thirty second", "ORDINAL", "32nd"),
        ("one thousandth", "ORDINAL", "1,000th"),
        ("one hundred and twelfth", "ORDINAL", "112th"),
        ("one one eight point seven", "DECIMAL", "118.7"),
        ("one oh one point five", "DECIMAL", "101.5"),
        ("two point five thousand", "DECIMAL", "2.5 thousand"),
        ("two and a half million", "DECIMAL", "2.5 million"),
        ("point five", "DECIMAL", "0.5"),
        ("minus one half", "FRACTION", "-1/2"),
        ("c o five o o two", "CODE", "C05002"),
        ("three sixteenths", "FRACTION", "3/16"),
        ("twelve and three quarters", "FRACTION", "12¾"),
        ("double five three triple zero eight", "DIGIT", "5530008"),
        ("two niner niner two", "DIGIT", "2992"),
        ("one eight hundred five five five one two one two", "TELEPHONE", "1-800-555-1212"),
        ("four one five um five five five uh two six seven one", "TELEPHONE", "415-555-2671"),
        ("oh seven seven double oh nine double oh one two three", "TELEPHONE", "07700 900123"),
        ("a b seven four nine two x", "CODE", "AB7492X"),
        ("h two o", "CODE", "H2O"),
        ("m one o five", "CODE", "M105"),
        ("s w one a one a a", "POSTCODE", "SW1A 1AA"),
        ("m twenty six f t", "POSTCODE", "M20 6FT"),
        ("n g u y e n", "SPELLING", "N-G-U-Y-E-N"),
        ("a t and t", "LETTERS", "AT&T"),
        ("nine pounds fifty", "MONEY", "£9.50"),
        ("five dollars and two cents", "MONEY", "$5.02"),
        ("forty nine ninety nine", "PRICE", "49.99"),
        ("twenty milliwatts", "MEASURE", "20 mW"),
        ("twenty megawatts", "MEASURE", "20 MW"),
        ("nought point five per cent", "MEASURE", "0.5%"),
        ("ninety milligrams per deciliter", "MEASURE", "90 mg/dL"),
        ("four square kilometers", "MEASURE", "4 km²"),
        ("fifteen to twenty thousand dollars", "RANGE", "$15,000 to $20,000"),
        ("two to three hundred thousand", "RANGE", "200,000 to 300,000"),
        ("five hundred to two thousand dollars", "RANGE", "$500 to $2,000"),
        ("five to ten percent", "RANGE", "5 to 10%"),
        ("six four three six seven five", "SCORE", "6-4, 3-6, 7-5"),
        ("two nil", "SCORE", "2-0"),
        ("one forty two over ninety one", "RATIO", "142/91"),
        ("seven oh five p m", "TIME", "7:05 pm"),
        ("oh eight hundred", "TIME", "08:00"),
        ("june thirty two thousand nineteen", "DATE", "June 30, 2019"),
        ("the third of may nineteen oh five", "DATE", "3 May 1905"),
        ("nineteen nineties", "DATE", "1990s"),
        ("three point two point one", "VERSION", "3.2.1"),
        ("j d o e eighty four at example dot com", "ELECTRONIC", "jdoe84@example.com"),
        (
            "mary underscore jones at example dot co dot u k",
            "ELECTRONIC",
            "mary_jones@example.co.uk",
        ),
        (
            "h t t p s colon slash slash example dot org slash a",
            "ELECTRONIC",
            "https://example.org/a",
        ),
    ],
)
def test_the_usual_form_of_each_shape(spoken, shape, written):
    assert next(c.text for c in whole(spoken) if c.shape == shape) == written


@pytest.mark.parametrize(
    ("spoken", "shape"),
    [
        ("five seventy", "TIME"),
        ("may forty", "DATE"),
        ("twenty twenty", "CARDINAL"),
        ("one million two million", "CARDINAL"),
        ("one two three", "TELEPHONE"),
        ("mary at example", "ELECTRONIC"),
    ],
)
def test_what_is_not_well_formed_is_not_offered(spoken, shape):
    assert shape not in [candidate.shape for candidate in whole(spoken)]


@pytest.mark.parametrize(
    ("spoken", "changed"),
    [
        ("one thousand to five hundred thousand dollars", "1,000,000"),
        ("one to one thousand", "1,000 to"),
        ("two million and a half", "½"),
        ("two thousand and a half dollars", ".50"),
        ("two point five hundred dollars", "2.500"),
        ("several hundred thousand dollars", "100,000"),
        ("half a billion dollars", "1 billion"),
        ("two hundred ten-year-old", "200"),
        ("five dollars fifty pence", "5.50"),
        ("five dollars ten p m", "5.10"),
        ("g double o g l e dot com", "g00gle.com"),
        ("two hours ten minutes thirty secondhand cars", "2:10:30"),
    ],
)
def test_no_candidate_has_this_other_value(spoken, changed):
    assert not [c.text for c in _core.Lattice("en", spoken.split()).candidates if changed in c.text]


@pytest.mark.parametrize("form", ["cardinal", "ordinal"])
def test_whole_numbers_agree_with_num2words(form):
    chance = random.Random(0)
    for _ in range(1500):
        number = int("".join(chance.choices("0001123456789", k=chance.randint(1, 14)))) + 1
        spoken = re.sub("[-,]", " ", num2words(number, to=form))
        (text,) = {c.text for c in whole(spoken) if c.shape == form.upper() and c.cost < 1}
        digits, *scale = text.split()
        zeros = {"million": 6, "billion": 9, "trillion": 12}[scale[0]] if scale else 0
        assert int(re.sub(r"\D", "", digits)) * 10**zeros == number, spoken


@pytest.mark.parametrize(
    "parted",
    [
        "one hundred fifty | one hundred ten",
        "one hundred | and | two hundred",
        "ninety million | and | one hundred and seventy five million",
        "one million two hundred thousand | three thousand",
        "a thousand | and | twenty five hundred",
        "two thousand | and | nineteen | ninety",
        "three point one four | twenty five",
    ],
)
def test_where_numbers_end(parted):
    words = parted.replace("| ", "").split()
    gaps = _core.Lattice("en", words).gaps
    found = " ".join(word + " |" * (not gap.tied) for word, gap in zip(words, gaps, strict=True))
    assert found == f"{parted} |"


def soups(count):
    chance = random.Random(1)
    return [chance.choices(SOUP.split(), k=chance.randint(2, 9)) for _ in range(count)]


def test_the_usual_readings_of_amounts_are_readings_of_what_they_write():
    checked = 0
    for words in soups(4000):
        for c in _core.Lattice("en", words).candidates:
            spoken = " ".join(words[c.first : c.last])
            # The readings leave out such counts of hundreds as "ninety hundred".
            if c.shape in ("CARDINAL", "ORDINAL") and c.cost == 0 and not HUNDREDS.search(spoken):
                assert is_reading(c.text, spoken), (spoken, c.text)
                checked += 1
    assert checked > 3000


def test_each_candidates_tags_spell_it():
    for words in soups(3000):
        lattice = _core.Lattice("en", words)
        for c in lattice.candidates:
            said, tags = words[c.first : c.last], lattice.tags(c)
            spelled = render(said, tags, [c.shape] * len(tags))
            # Tags cannot join two whole words.
            assert spelled.replace(" ", "") == c.text.lower().replace(" ", ""), (said, tags)


def test_a_language_without_a_grammar_is_refused():
    with pytest.raises(ValueError, match="no grammar for the language 'de'"):
        _core.Lattice("de", ["eins"])
