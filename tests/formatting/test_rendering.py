import pytest
from verbeam.formatting.rendering import render


@pytest.mark.parametrize(
    ("words", "tags", "classes", "written"),
    [
        ("in nineteen eighty four", "<SELF> _19 8 4_", "P D D D", "in 1984"),
        ("in nineteen eighty", "KEEP DELETE|_19 DELETE|80_", "P D D", "in 1980"),
        ("the third of may", "<DELETE> _3_ <DELETE> <SELF>", "D D D D", "3 may"),
        ("paid five dollars", "<SELF> _5_ _$<<", "P M M", "paid $5"),
        ("five dollars six dollars", "_5_ _$<< _6_ _$<<", "M M M M", "$5 $6"),
        ("two million dollars", "_2_ <SELF> _$<<", "M M M", "$2 million"),
        ("five dollars ten cents", "_5 _$<< .10_ <DELETE>", "M M M M", "$5.10"),
        ("ten square meters", "_10_ ²_> _m", "M M M", "10 m²"),
        ("ten square meters", "_10_ ²_ _m<", "M M M", "10 m²"),
        ("january thirtieth five", "_jan_ _30,_ _5_", "D D D", "jan 30, 5"),
        ("five kilos", "_5_kg_ <DELETE>", "M M", "5 kg"),
        ("jo at mail dot com", "KEEP @ KEEP . com_", "E E E E E", "jo@mail.com"),
        ("covid nineteen is", "KEEP -19_ KEEP", "P C P", "covid-19 is"),
        ("the third of may", "DELETE _3_> DELETE KEEP", "D D D D", "may 3"),
        ("one euro and six cents", "_1 _€<< DELETE .06_ DELETE", "M M M M M", "€1.06"),
        ("greater", "_>_", "V", ">"),
        ("dollars", "_$<<", "M", "$"),
        ("snake_case", "<SELF>", "P", "snake_case"),
        ("", "", "", ""),
    ],
)
def test_tags_spell_the_written_form(words, tags, classes, written):
    assert render(words.split(), tags.split(), classes.split()) == written


def test_lists_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="2 words have 1 tags"):
        render(["a", "b"], ["<SELF>"], ["PLAIN", "PLAIN"])
