"""Sentences with a given spoken side, labelled as the grammar writes them."""

import pytest
from verbeam import _core
from verbeam.training.tagger.contexts import given_sentences
from verbeam.training.tagger.google_format import Token
from verbeam.training.tagger.pairs import Sampling, given_pairs
from verbeam.training.tagger.regrouping import regrouped


def written(tmp_path, text):
    path = tmp_path / "contexts.txt"
    path.write_text(text, "utf-8")
    return path


def spans(sentence):
    return [(token.kind, token.written) for token in sentence if token.changes]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Take two {ten milligram|10mg} tablets.", [("MEASURE", "10 mg")]),
        ("Room {two ten|210} at {two ten|2:10}.", [("DIGIT", "210"), ("TIME", "2:10")]),
        ("It is {five|5} dollars.", [("MONEY", "$5")]),
        ("A {fifty pound|50-pound} bag.", [("COMPOUND", "50-pound")]),
        ("A {fifty pound|£50} note.", [("MONEY", "£50")]),
        ("Say {five to ten thousand|5,000 to 10,000}.", [("RANGE", "5,000 to 10,000")]),
        ("From {five|5} to {ten thousand|10,000}.", [("CARDINAL", "5"), ("CARDINAL", "10,000")]),
        ("On {may third|May 3rd}.", [("ORDINAL", "3rd")]),
        ("Wait a second.", []),
    ],
)
def test_spans_and_shapes(tmp_path, line, expected):
    (sentence,) = given_sentences(written(tmp_path, f"# a remark\n\n{line}\n"))
    assert spans(regrouped(sentence)) == expected


@pytest.mark.parametrize("value", ["16", "6", "600"])
def test_a_value_that_was_not_said_is_left_out(value):
    assert regrouped([Token("CARDINAL", value, "sixty")]) is None


def test_a_broken_span_is_reported_with_its_line(tmp_path):
    with pytest.raises(ValueError, match="line 2"):
        list(given_sentences(written(tmp_path, "Fine.\nTake {ten 10} now.\n")))


def test_copies_have_other_values_of_the_same_shape(tmp_path):
    path = written(tmp_path, "Leave at {six forty|6:40} with {thirty dollars|$30}.\n")
    sentences = list(given_pairs([path], Sampling(copies=40)))
    assert len({tuple(sentence) for sentence in sentences}) > 20
    for sentence in sentences:
        assert [kind for kind, _ in spans(sentence)] == ["TIME", "MONEY"]
        for token in (token for token in sentence if token.changes):
            offered = _core.Lattice("en", token.spoken.split()).candidates
            assert token.written in [candidate.text for candidate in offered]
