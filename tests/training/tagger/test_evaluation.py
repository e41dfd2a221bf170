from verbeam.formatting.formatter import Columns
from verbeam.training.tagger.evaluation import score_spans, score_styles
from verbeam.training.tagger.google_format import Token


def test_spans():
    sentence = [Token("PLAIN", "Up", "up"), Token("CARDINAL", "25", "twenty five")]
    outputs = [
        ("<SELF> _2 5_", "PLAIN CARDINAL CARDINAL"),
        ("<SELF> _2 5_", "PLAIN DATE DATE"),
        ("<SELF> <SELF> <SELF>", "PLAIN PLAIN PLAIN"),
        ("<SELF> _20_ _5_", "PLAIN CARDINAL CARDINAL"),
    ]
    words = ["up", "twenty", "five"]
    results = [Columns("", words, tags.split(), [], kinds.split()) for tags, kinds in outputs]
    figures = score_spans([sentence] * 4, results)
    assert (figures["sentence_accuracy"], figures["wrong_digits"]) == (50, 25)
    assert list(figures["classes"]["CARDINAL"].values()) == [4, 50, 4, 50, 50]
    assert list(figures["classes"]["all"].values()) == [8, 75, 4, 50, 75]


def test_styles():
    reference = [("Yes", ","), ("NASA", ""), ("flew", "."), ("Why", "?")]
    figures = score_styles([reference], ["Yes, Nasa flew, why?"])
    assert figures["punctuation_f1"] == 66.67
    assert figures["marks"] == {",": 66.67, ".": 0, "?": 100}
    assert figures["case_f1"] == 40
