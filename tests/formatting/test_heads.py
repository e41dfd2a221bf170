import pytest
from scripted_tagger import scripted
from verbeam import Transcript, Word

SCRIPT = {
    "marks": "paris=. station=? well=, a.m=.",
    "cases": "paris=capital nasa=upper iphone=mixed mcx=mixed i=capital москва=capital",
    "mixed": ["iPhone"],
}


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("we flew to paris it was cold", "We flew to Paris. It was cold."),
        ("WHERE IS THE STATION", "Where is the station?"),
        ("WHERE IS THE STATION?", "Where is the station?"),
        ("iphone from nasa or mcx", "iPhone from NASA or Mcx."),
        ("well i met McCoy", "Well, I met McCoy."),
        ("paris, well: no! yes", "Paris, well: no! Yes."),
        ("well — “élan” is москва", "Well — “élan” is Москва."),
        ("“élan” it’s", "“Élan” it’s."),
        ("ask dr. who at 5 p.m.", "Ask dr. who at 5 p.m."),
        ("at 5 a.m. we left", "At 5 a.m. We left."),
        ("jo@mail.com wrote", "jo@mail.com wrote."),
        ("ßa किताब", "ßa किताब."),
        # This has its marks and capitals already.
        ("Well it was paris in May.", "Well it was paris in May."),
    ],
)
def test_marks_and_capitals(spoken, written):
    formatter = scripted(**SCRIPT)
    assert formatter.format(spoken) == written
    assert formatter.format(written) == written


def test_each_part_can_be_turned_off():
    spoken = "twenty five to paris it was"
    options = {"tags": "twenty=_2 five=5_", **SCRIPT}
    assert scripted(**options, itn=False).format(spoken) == "Twenty five to Paris. It was."
    assert scripted(**options, casing=False).format(spoken) == "25 to paris. it was."
    assert scripted(**options, punctuation=False).format(spoken) == "25 to Paris it was"


@pytest.mark.parametrize(
    ("tags", "spoken", "written"),
    [
        (
            "five=_5_@MONEY million=KEEP@MONEY dollars=_$<<@MONEY",
            "five million dollars",
            "$5 million",
        ),
        ("five=_5_@TIME p=_p.@TIME m=m._@TIME", "five p m", "5 pm"),
        ("five=555@TELEPHONE triple=DELETE@TELEPHONE", "triple five triple five", "555555"),
        ("at=@@ELECTRONIC dot=.@ELECTRONIC", "jo at mail dot com", "jo@mail.com"),
        ("", "twenty five million", "Twenty five million"),
        ("", "$5 million", "$5 million"),
        ("", "two euros and one cent", "Two euros and one cent"),
    ],
)
def test_no_mark_lands_inside_a_number_or_address(tags, spoken, written):
    marks = " ".join(f"{word}=," for word in spoken.split())
    assert scripted(tags, marks).format(spoken) == f"{written}."


@pytest.mark.parametrize("check", [True, False])
def test_a_mark_follows_a_number_whose_last_word_has_it(check):
    formatter = scripted("five=_5_@MONEY dollars=_$<<@MONEY", "dollars=?", check=check)
    assert formatter.format("five dollars yes") == "$5? Yes."


def test_letters_take_their_case_from_the_head():
    formatter = scripted("u=_u@LETTERS s=s_@LETTERS", cases="u=upper s=upper")
    assert formatter.format("the u s team") == "The US team."


def test_a_boosted_spelling_wins():
    words = [Word("MY"), Word("IPhone", boosted=True), Word("OR"), Word("iphone", boosted=True)]
    words += [Word("Seven", boosted=True), Word("IPHONE")]
    written = scripted("seven=_7_", **SCRIPT).format(Transcript.from_words(words))
    assert written.text == "My IPhone or iphone Seven iPhone."


@pytest.mark.parametrize(("pause", "written"), [(0.1, "Go on then."), (2.0, "Go on. Then.")])
def test_a_long_pause_is_evidence_for_a_break(pause, written):
    words = [Word("go", 0, 0.2), Word("on", 0.2, 0.4), Word("then", 0.4 + pause, 3)]
    assert scripted().format(Transcript.from_words(words)).text == written


def test_finished_text_without_numbers_needs_no_model():
    seen = []
    formatter = scripted("five=_5_", seen=seen)
    assert formatter.format_batch(["All is well.", "Take five."]) == ["All is well.", "Take 5."]
    assert seen == [["take", "five"]]
