import re
import subprocess
import sys

import pytest
import verbeam

USUAL_READINGS = {
    "It cost $5.": "It cost five dollars.",
    "try example.com or example.org": "try example dot com or example dot org",
    "rest 4-6 hrs": "rest four to six hours",
    # Numbers
    "6,215 and -3": "six thousand two hundred fifteen and minus three",
    "12,34,567 or 200 000": "one million two hundred thirty four thousand five hundred sixty seven"
    " or two hundred thousand",
    "100 200 300": "one hundred two hundred three hundred",
    "1,2,3": "one, two, three",
    "agent 007": "agent zero zero seven",
    "the 21st and the 100th": "the twenty first and the one hundredth",
    "0.05 or .5": "zero point zero five or point five",
    "1.5 billion": "one point five billion",
    "3/4, 2 1/2 and 1¼": "three quarters, two and a half and one and a quarter",
    "open 24/7": "open twenty four seven",
    "1234 people": "one thousand two hundred thirty four people",
    "version 1.2.10": "version one point two point ten",
    # Money and measures
    "$1 and $0.01": "one dollar and one cent",
    "£2.50": "two pounds and fifty pence",
    "€1.5bn": "one point five billion euros",
    "$5-10 million": "five to ten million dollars",
    "a $5 bill and the $2 million deal": "a five dollar bill and the two million dollar deal",
    "an $8.50 fee": "an eight dollar and fifty cent fee",
    "the $5 he owed and the $6 raised": "the five dollars he owed and the six dollars raised",
    "Give Plan A $5 more": "Give Plan A five dollars more",
    "a 5 kg bag": "a five kilogram bag",
    "4 SEC rules in 4 sec": "four SEC rules in four seconds",
    "WAIT 4 SEC": "WAIT four seconds",
    "-$4": "minus four dollars",
    "20 CHF": "twenty swiss francs",
    "$20/mo": "twenty dollars per month",
    "1 kg at 80 km/h": "one kilogram at eighty kilometers per hour",
    "5 m² or 3 sq ft": "five square meters or three square feet",
    "5 mW, not 5 MW": "five milliwatts, not five megawatts",
    "-4°C": "minus four degrees Celsius",
    "a 7-mm bolt": "a seven millimeter bolt",
    "1/2 lb": "one half of a pound",
    "5'11\"": "five foot eleven inches",
    'he said "take 5" twice': 'he said "take five" twice',
    "5m people and 10k users": "five million people and ten thousand users",
    "the 400m hurdles": "the four hundred meter hurdles",
    "BP was 120/80": "BP was one hundred twenty over eighty",
    "90/60 mmHg": "ninety over sixty millimeters of mercury",
    "3/4/day": "three quarters per day",
    "3x fewer errors, 2.5x faster": "three times fewer errors, two point five times faster",
    "a 4x4 and an A3x": "a four by four and an A three x",
    "1e-5": "one e minus five",
    "4 x 10^9": "four times ten to the power of nine",
    ">5 mg if BMI>30": "greater than five milligrams if BMI greater than thirty",
    "> 5 said ->6": "> five said ->six",
    "Boeing 737-800": "Boeing seven thirty seven eight hundred",
    "Malcolm X and King Malcolm III": "Malcolm X and King Malcolm the third",
    "a $2 t-shirt at a $90 B&B": "a two dollar t-shirt at a ninety dollar B and B",
    "$2 M or $3m-plus": "two million dollars or three million dollars plus",
    "$(4.2) million": "minus four point two million dollars",
    "expires 12/2024": "expires twelve twenty twenty four",
    "odds of 2:1": "odds of two to one",
    "John 3:1": "John three one",
    "9 in 10": "nine in ten",
    "5 ft 10 in": "five feet ten inches",
    # Dates and times
    "April 9, 1912": "April ninth nineteen twelve",
    "on 3 Sept. 2005": "on the third of September two thousand five",
    "the 26th of May": "the twenty sixth of May",
    "these 5 may fail": "these five may fail",
    "12/25/1905": "December twenty fifth nineteen oh five",
    "2016-11-03": "the third of November twenty sixteen",
    "the 1980s and '90s": "the nineteen eighties and nineties",
    "1914 - 1918": "nineteen fourteen to nineteen eighteen",
    "at 9:00 or 5:05 p.m. today": "at nine o'clock or five oh five PM today",
    "2:08:01": "two hours eight minutes and one second",
    # Codes and addresses
    "call (800) 555-0199": "call eight hundred five five five zero one nine nine",
    "+44 20 7946 0018": "plus four four two zero seven nine four six zero zero one eight",
    "room 347": "room three forty seven",
    "1428 N Elm St, Dover, DE 19901": "fourteen twenty eight North Elm Street, Dover,"
    " Delaware one nine nine zero one",
    "jo_2@mail.example.org": "jo underscore two at mail dot example dot org",
    "(https://example.com/a-b)": "(h t t p s colon slash slash example dot com slash a dash b)",
    "GPT-4 on an A380": "GPT four on an A three eighty",
    # Roman numerals, abbreviations and symbols
    "Henry VIII's wives": "Henry the eighth's wives",
    "World War I began": "World War one began",
    "Chapter IV": "Chapter four",
    "Dr. Lee of St. Louis vs. Mr. Ray": "doctor Lee of saint Louis versus mister Ray",
    "pens, ink, etc. Then we left.": "pens, ink, et cetera. Then we left.",
    "No. 5": "number five",
    "R&D is #1": "R and D is number one",
    "2*8-1=15": "two times eight minus one equals fifteen",
    "α and β": "alpha and beta",
}


@pytest.mark.parametrize(("written", "spoken"), USUAL_READINGS.items())
def test_usual_reading(written, spoken):
    assert verbeam.normalize(written) == spoken


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \t two  spaces\r\nand a line end\n",
        "किताब पानी।",
        "Η γάτα και ο σκύλος",
        "你好，世界。",
        "مرحبا، ١٢٣",
        "café cafe\u0301 “quoted” — it’s 👍\0",
        "No I think the part I like is where Mary I mean John sings",
        "THAT IS THE PART I",
        "The FBI and NASA, Gen Z, a MIX of CDs",
        "May I march in? He sat in the sun.",
        "mother-in-law and/or <unk> </h1> *so* =====",
        "I went home.It was late",
    ],
)
def test_text_that_needs_no_change_is_untouched(text):
    assert verbeam.normalize(text) == text


def test_no_span_crosses_a_line_end():
    assert verbeam.normalize("5\nkm") == "five\nkm"


def test_a_long_line_is_converted_throughout():
    line = " ".join(str(at) if at % 10 == 0 else "word" for at in range(3000))
    spoken = verbeam.normalize(line)
    assert not re.search(r"\d", spoken)
    assert spoken.count("word") == 2700


def test_a_long_text_reads_as_its_parts_do():
    part = "\n".join([*USUAL_READINGS, "and so on " * 50, ""])
    assert verbeam.normalize(part * 150) == verbeam.normalize(part) * 150
    # The only small letters come last, and still make a name of the first "SEC".
    assert verbeam.normalize(f"4 SEC {'A ' * 50_000}b").startswith("four SEC")


MEMORY_SCRIPT = """
import re, sys, verbeam
def peak():
    return int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024
text = sys.argv[1] * (500_000 // len(sys.argv[1]))
verbeam.normalize("5")
before = peak()
print(len(verbeam.normalize(text)), peak() - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("piece", ["1234, 77, ", "12-345-", "123,", "1.2."])
def test_a_list_of_numbers_takes_little_more_memory_than_its_words(piece):
    printed = subprocess.check_output([sys.executable, "-c", MEMORY_SCRIPT, piece])
    size, grown = map(int, printed.split())
    assert grown < 4 * size + 4_000_000


def test_a_language_without_readings_is_refused():
    assert verbeam.normalize("25", language="en_GB") == "twenty five"
    with pytest.raises(ValueError, match="no readings for the language 'es'"):
        verbeam.normalize("Son 25 euros, el 3 de mayo.", language="es")
    with pytest.raises(ValueError, match="no readings for the language 'es'"):
        verbeam.normalize_batch(["25"], language="es")


def test_endless_digits_are_read_one_by_one():
    assert verbeam.normalize("71" * 50_000).split() == ["seven", "one"] * 50_000


@pytest.mark.parametrize("threads", [None, 1, 3])
def test_a_batch_equals_single_calls(threads):
    texts = list(USUAL_READINGS) * 20
    assert verbeam.normalize_batch(iter(texts), threads) == list(USUAL_READINGS.values()) * 20


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="not bytes"):
        verbeam.normalize(b"5")
    with pytest.raises(TypeError, match="not NoneType"):
        verbeam.normalize_batch(["5", None])
    with pytest.raises(TypeError, match="not one str"):
        verbeam.normalize_batch("5")
    with pytest.raises(ValueError, match="threads"):
        verbeam.normalize_batch(["5"], threads=0)


def test_normalizing_imports_nothing_heavy():
    code = "import sys, verbeam; verbeam.normalize('5'); print({'numpy', 'torch'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
