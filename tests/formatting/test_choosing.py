"""How a tagger's spans choose among the grammar's candidates."""

import random
import re

import pytest
from scripted_tagger import random_model, scripted
from verbeam import Formatter, Transcript, Word

PLAIN = {"punctuation": False, "casing": False}


def chosen(spans, spoken, **options):
    return scripted(spans=spans, **PLAIN | options).format(spoken)


@pytest.mark.parametrize(
    ("spans", "written"),
    [
        ("two=_TIME ten=TIME", "2:10"),
        ("two=_DIGIT ten=DIGIT", "210"),
        ("two=_PRICE ten=PRICE", "2.10"),
        ("two=_SCORE ten=SCORE", "2-10"),
        ("", "two ten"),
        # No candidate has that shape.
        ("two=_MONEY|PLAIN ten=MONEY|PLAIN", "two ten"),
    ],
)
def test_the_tagger_picks_the_meaning(spans, written):
    assert chosen(spans, "two ten") == written


@pytest.mark.parametrize(
    "spoken",
    [
        "two thousand five hundred million",
        "2 million five hundred",
        "two lakh five hundred",
        "five-five",
    ],
)
def test_the_tail_of_an_amount_is_not_written_on_its_own(spoken):
    assert chosen("five=_CARDINAL hundred=CARDINAL million=CARDINAL", spoken) == spoken


@pytest.mark.parametrize(
    ("spoken", "kind"),
    [
        ("five " * 3 + "dash" + " five" * 4, "telephone"),
        (" dash ".join(["five five five five"] * 4), "card"),
    ],
)
def test_dashes_do_not_hide_what_a_number_is(spoken, kind):
    formatter = scripted(spans="five=CODE|_CODE:1 dash=CODE")
    assert [word.kind for word in formatter.format(Transcript(spoken)).words] == [kind]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("It is [4532 1234 5678 9012.]", "card"),
        ("Try [415-555-0132.]", "telephone"),
        ("My phone is [four-one-five, five-five-five, zero-one-three-two.]", "telephone"),
        ("card [4532 1234] okay [fifty six seventy eight] um [double nine oh two] thanks", "card"),
        ("my pin is [nineteen eighty four]", "digits"),
        ("call me at five thirty in 2019 or 1939-1945", None),
    ],
)
def test_all_of_a_private_number_has_its_kind_however_it_is_written(text, kind):
    words = scripted(spans="").format(Transcript(re.sub(r"[][]", "", text))).words
    expected = [
        (kind if at % 2 else None)
        for at, part in enumerate(re.split(r"[][]", text))
        for _ in part.split()
    ]
    assert [word.kind for word in words] == expected


def test_a_numbered_day_is_not_merged_with_its_dose():
    spans = "one=_MEASURE|_CARDINAL:5 forty=MEASURE|_MEASURE:5 milligrams=MEASURE"
    assert chosen(spans, "day one forty milligrams") == "day 1 40 mg"
    assert chosen(spans, "each day one forty milligrams") == "each day 140 mg"


@pytest.mark.parametrize("off", ["punctuation", "casing"])
def test_a_text_with_digits_and_the_one_part_that_is_on_gets_no_more_of_it(off):
    script = {"spans": "twelve=_CARDINAL", "marks": "12=,", "cases": "12=upper cats=lower"}
    formatter = scripted(**script, **{off: False})
    once = formatter.format("take twelve cats")
    assert formatter.format(once) == once


def test_a_close_rival_with_another_value_keeps_the_words_together():
    spans = "two=_TIME|_DIGIT:0.1 ten=TIME|DIGIT:0.1"
    formatter = scripted(spans=spans, marks="two=,")
    written = formatter.format(Transcript("it is two ten"))
    assert written.text == "It is two ten."
    assert [word.kind for word in written.words] == [None, None, "time", "time"]


def test_a_close_rival_with_the_same_value_is_no_doubt():
    assert chosen("ten=_MEASURE|_CARDINAL:0.1 meters=MEASURE|PLAIN:0.1", "ten meters") == "10 m"


def test_a_doubtful_unit_stays_a_word():
    script = "ten=_MONEY|_MEASURE:{0}|_CARDINAL:4 pounds=MONEY|MEASURE:{0}|PLAIN:4"
    assert chosen(script.format(0.1), "pay ten pounds") == "pay 10 pounds"
    assert chosen(script.format(3), "pay ten pounds") == "pay £10"


def test_pounds_that_could_be_a_weight_need_a_word_of_trade():
    spoken = "the baby was eight pounds", "my dog is fifty to sixty pounds", "it costs sixty pounds"
    written = ["The baby was 8 pounds.", "My dog is 50 to 60 pounds.", "It costs £60."]
    assert Formatter().format_batch(spoken) == written


@pytest.mark.parametrize(
    ("spoken", "digits"),
    [
        ("it is four hundred sixty eight oh three", "46803"),
        ("use two thousand five hundred forty one ninety eight", "254198"),
        ("dial eight hundred twenty two forty four four four four", "8002244444"),
    ],
)
def test_a_number_among_digits_is_not_split_at_its_hundreds(spoken, digits):
    assert "".join(filter(str.isdigit, Formatter().format(spoken))) in (digits, "")


def test_a_count_is_not_merged_with_a_measure_on_a_taggers_hunch():
    spans = "two=_MEASURE|PLAIN:2 ten=MEASURE|_MEASURE:2 milligram=MEASURE milligrams=MEASURE"
    assert chosen(spans, "two ten milligram tablets") == "two 10 mg tablets"
    assert chosen(spans, "a two ten milligram dose") == "a 210 mg dose"


@pytest.mark.parametrize(("pause", "written"), [(0.05, "25"), (1.0, "20 5")])
def test_a_pause_shows_where_a_number_ends(pause, written):
    formatter = scripted(spans="twenty=_CARDINAL five=CARDINAL|_CARDINAL:2", **PLAIN)
    words = [Word("twenty", 0, 0.4), Word("five", 0.4 + pause, 2)]
    assert formatter.format(Transcript.from_words(words)).text == written


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("eight to twelve days", "8 to 12 days"),
        ("eight cars and then twelve cars", "8 cars and then 12 cars"),
        ("gate twelve and not gate eight", "gate 12 and not gate 8"),
        ("eight cars on twelve days", "eight cars on 12 days"),
    ],
)
def test_like_numbers_get_one_style(spoken, written):
    assert chosen("eight=PLAIN|_CARDINAL:2 twelve=_CARDINAL", spoken) == written


def test_a_written_text_keeps_the_numbers_that_are_only_narrowly_digits():
    formatter = scripted(spans="five=_CARDINAL|PLAIN:1 forty=_CARDINAL")
    assert formatter.format("take five") == "Take 5."
    assert formatter.format("Take five, then forty.") == "Take five, then 40."


def test_each_word_of_a_form_has_its_kind_and_its_own_time():
    spans = "may=_DATE third=DATE twenty=DATE ten=DATE two=_MONEY million=MONEY dollars=MONEY"
    spoken = "on may third twenty ten two million dollars"
    words = [Word(text, at, at + 1) for at, text in enumerate(spoken.split())]
    written = scripted(spans=spans).format(Transcript.from_words(words)).words
    assert [(word.text, word.start, word.end, word.kind) for word in written] == [
        ("On", 0, 1, None), ("May", 1, 2, "date"), ("3,", 2, 3, "date"), ("2010", 3, 5, "date"),
        ("$2", 5, 6, "money"), ("million.", 6, 8, "money"),
    ]  # fmt: skip


def test_columns_show_the_chosen_candidate_as_tags():
    formatter = scripted(spans="twenty=_MONEY five=MONEY dollars=MONEY", **PLAIN)
    assert formatter.explain(["pay twenty five dollars"])[0][2:] == (
        ["<SELF>", "_2", "5_", "_$<<"],
        ["<SELF>", "_$<<", "_2", "5_"],
        ["PLAIN", "MONEY", "MONEY", "MONEY"],
    )


@pytest.mark.parametrize("seed", range(4))
def test_no_tagger_can_change_or_lose_a_digit(seed):
    """Digits said one by one come out in their order, however random weights group them."""
    formatter = Formatter(random_model(seed=seed, spread=1.5), **PLAIN)
    names = "zero one two three four five six seven eight nine".split()  # noqa: SIM905
    chance = random.Random(seed)
    for _ in range(200):
        digits = chance.choices(range(10), k=chance.randint(1, 12))
        written = formatter.format("we " + " ".join(names[digit] for digit in digits))
        found = re.findall(rf"\d|{'|'.join(names)}", written)
        assert [int(part) if part.isdigit() else names.index(part) for part in found] == digits


def test_live_text_asks_a_wider_margin_of_a_number():
    formatter = scripted(spans="two=_TIME|_DIGIT:2.2 ten=TIME|DIGIT:0", **PLAIN)
    spoken = "two ten" + " so" * 14
    live = formatter.stream()
    written = [word.text for said in spoken.split() for word in live.feed(said)]
    assert formatter.format(spoken).startswith("2:10 so")
    assert written[:3] == ["two", "ten", "so"]
