import pytest
from scripted_tagger import scripted
from verbeam import Transcript, Word

PLAIN = {"punctuation": False, "casing": False}


@pytest.mark.parametrize(
    ("script", "spoken", "written"),
    [
        ("twenty=_2 five=5_", "take twenty five now", "take 25 now"),
        ("five=_5_@MONEY dollars=_$<<@MONEY six=_6_@MONEY", "five dollars six dollars", "$5 $6"),
        (
            "two=_2_@MONEY million=KEEP@MONEY dollars=_$<<@MONEY",
            "two million dollars",
            "$2 million",
        ),
        ("two=_2_", "two million people", "2 million people"),
        ("the=DELETE@DATE third=_3_@DATE of=DELETE@DATE", "on the third of may", "on 3 may"),
        ("at=@@ELECTRONIC dot=.@ELECTRONIC", "jo at mail dot com", "jo@mail.com"),
        ("u=_u@LETTERS", "the u k's role", "the uk's role"),
        ("twenty=_2 four=4_ seven=_7_", "open twenty four seven", "open 24 7"),
        ("twelfth=_12th_ one=KEEP|_1_", "the twelfth one", "the 12th one"),
        ("twenty=_20_", "a twenty second delay", "a 20 second delay"),
        ("one=_1 hundred=00_ two=_2", "one hundred and two hundred", "100 and 200"),
        ("one=_1 fifty=50_ hundred=DELETE ten=10_", "one hundred fifty one hundred ten", "150 110"),
        ("dollars=_$<<@MONEY", "just 5 dollars", "just $5"),
        # The sign finds its amount although the classes disagree.
        ("twenty=_2 five=5_@MONEY dollars=_$<<@MONEY", "twenty five dollars", "$25"),
    ],
)
def test_good_tags_are_taken(script, spoken, written):
    assert scripted(script, **PLAIN).format(spoken) == written


@pytest.mark.parametrize(
    ("script", "spoken", "written"),
    [
        ("twenty=_20_ five=_5_", "twenty five", "25"),
        ("twenty=_20 five=5_", "twenty five", "25"),
        ("five=_6_", "take five", "take 5"),
        ("not=DELETE five=_5_", "not five", "not 5"),
        ("five=_$5_", "take five", "take 5"),
        ("five=_-5_", "take five", "take 5"),
        ("five=_5_@MONEY dollars=DELETE@MONEY", "five dollars", "$5"),
        ("two=_2 thousand=000_ three=_3 hundred=00_", "two thousand, three hundred", "2300"),
        ("two=_2 point=. five=5 one=-1_", "two point five one", "2.51"),
        ("five=_5 people=KEEP", "five people", "5 people"),
        ("five=_5_", "twenty five", None),
        ("five=_5_", "twenty-five", None),
        ("twenty=_20_", "twenty five", None),
        ("ninety=_90_", "the ninety nines", None),
        ("o=_0_", "vitamin o is made up", None),
        ("one=_1 hundred=00_", "one hundred and five", None),
        ("two=_2_", "two and a half", None),
        ("two=_2_", "two million five hundred", None),
        ("hundred=_100_", "5 hundred", None),
        ("point=.", "at this point we know", None),
    ],
)
def test_tags_that_would_change_or_split_a_value_give_the_value_or_the_words(
    script, spoken, written
):
    assert scripted(script, **PLAIN).format(f"so {spoken}") == f"so {written or spoken}"


@pytest.mark.parametrize("options", [{"check": False}, {"language": "de"}])
def test_the_check_is_for_english_and_can_be_turned_off(options):
    assert scripted("five=_6_", **PLAIN, **options).format("take five") == "take 6"


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("we sold sixty four, then stopped.", "we sold 64, then stopped."),
        ("Sixty-Four came", "64 came"),
        ('("sixty four")\t— it’s\n so ', '("64")\t— it’s\n so '),
        ("sixty, four", "60, 4"),
        ("two thousand, three hundred", "2,300"),
        ("the U S team", "the US team"),
        ("", ""),
        (" ... ", " ... "),
    ],
)
def test_what_is_around_and_in_the_words_is_respected(spoken, written):
    script = "sixty=_6 four=4_ two=_2 thousand=DELETE three=3 hundred=00_ u=_u@LETTERS s=s_@LETTERS"
    assert scripted(script, **PLAIN).format(spoken) == written


def test_written_words_keep_the_times_of_their_spoken_words():
    texts = ["born", "in", "nineteen", "eighty", "two", "for", "five", "dollars"]
    words = [Word(w, i, i + 0.9, 1 - i / 10, 10 * i, 10 * i + 9) for i, w in enumerate(texts)]
    script = "nineteen=_19 eighty=8 two=2_ five=_5_@MONEY dollars=_$<<@MONEY"
    source = Transcript(" ".join(texts), -3.0, [4], [7], words, [Transcript("five dollars", -5.0)])
    written = scripted(script, **PLAIN).format(source)
    assert written.text == "born in 1982 for $5"
    assert written.words[:2] == words[:2]
    assert written.words[2] == Word("1982", 2, 4.9, 0.6, 20, 49, kind="date")
    assert (written.words[4].start, written.words[4].end) == (6, 7.9)
    assert (written.score, written.tokens, written.timesteps) == (-3.0, [4], [7])
    assert [(t.text, t.score) for t in written.alternatives[1:]] == [("$5", -5.0)]
    assert source.words == words


def test_odd_words_of_another_recogniser_keep_their_times():
    texts = ["-", " sixty-four", "", ",", "new york", "twenty-five", "?"]
    words = [Word(text, i, i + 1) for i, text in enumerate(texts)]
    written = scripted("sixty=_6 four=4_", **PLAIN).format(Transcript.from_words(words))
    assert [(word.text, word.start) for word in written.words] == [
        ("-", 0), ("64", 1), (",", 3), ("new", 4), ("york", 4), ("twenty-five", 5), ("?", 6),
    ]  # fmt: skip


def test_a_long_text_is_read_in_windows_that_give_each_word_context():
    seen = []
    words = [
        f"w{chr(0x4E00 + i)}" if i % 10 < 8 else ["twenty", "five"][i % 2] for i in range(3000)
    ]
    written = scripted("twenty=_2 five=5_", seen=seen, **PLAIN).format(" ".join(words))
    assert written == " ".join(words).replace("twenty five", "25")
    assert max(map(len, seen)) <= 168
    inner = {word for window in seen for word in window[20:-20]}
    assert inner >= set(words[20:-20])
    assert sum(map(len, seen)) < 3 * len(words)


def test_a_run_of_numbers_past_the_limit_stays_in_words():
    formatter = scripted("five=5", **PLAIN)
    assert formatter.format("five " * 16) == "5" * 16 + " "
    assert formatter.format("five " * 5000) == "five " * 5000


def test_columns_show_the_tags_that_were_taken():
    formatter = scripted("five=_6_|_5_@MONEY dollars=_$<<@MONEY", **PLAIN)
    (columns,) = formatter.explain(["Pay five dollars."])
    assert columns == (
        "Pay $5.",
        ["Pay", "five", "dollars"],
        ["<SELF>", "_5_", "_$<<"],
        ["<SELF>", "_$<<", "_5_"],
        ["PLAIN", "MONEY", "MONEY"],
    )


@pytest.mark.parametrize(
    ("fragment", "words"), [("_10\u00a0%_", ["10", "%", "net"]), ("_10\u00a0_", ["dix", "net"])]
)
def test_a_no_break_space_in_a_fragment_keeps_words_and_times_together(fragment, words):
    formatter = scripted(f"dix={fragment}", language="fr", **PLAIN)
    written = formatter.format(Transcript.from_words([Word("dix", 0, 1), Word("net", 1, 2)]))
    assert [(word.text, word.start) for word in written.words] == [(w, w == "net") for w in words]
