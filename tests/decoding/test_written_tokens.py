"""Tokens that write capitals and marks."""

import string

import pytest
from synthetic import SENTENCES, details, spoken, write_lm

TOKENS = ["<blank>", "|", *string.ascii_letters, *"é,.?\"'-—", "--", ".'"]


def heard(text, **doubts):
    return spoken(text, TOKENS, **doubts)


@pytest.mark.parametrize(
    "shape", ["a {}", "a {},", 'a "{}."', "a {}-like", "semi-{}", "a {}—so", "so—{}?", "a - {} -"]
)
@pytest.mark.parametrize("word", ["quillofar", "Quillofar", "QUILLOFAR"])
def test_a_boosted_word_matches_in_any_case_and_beside_any_mark(decoder, shape, word):
    frames = heard(shape.format(word[:-1] + "1"), **{"1": {"s": 0.0, word[-1]: -2.0}})
    search = decoder(TOKENS)
    assert search.decode(frames).text == shape.format(word[:-1] + "s")
    found = search.decode(frames, boost=["quillofar"])
    assert found.text == shape.format(word)
    assert [each.text for each in found.words] == found.text.split()
    assert [each.boosted for each in found.words] == [word in each for each in found.text.split()]
    assert search.decode(frames, boost=["QuilloFar"]).text == shape.format("QuilloFar")


@pytest.mark.parametrize(
    ("said", "listed", "written"),
    [
        ("Iphone, yes", "iPhone", "iPhone, yes"),
        ("Bank Of america.", "Bank of America", "Bank of America."),
        ("Van gogh", "van Gogh", "Van Gogh"),
        ("Nova, Grid", "nova grid", "Nova, Grid"),
        ("Cafe noir", "café noir", "Café noir"),
        ("a jean-luc,", "Jean-Luc", "a Jean-Luc,"),
        ("a jean luc,", "Jean-Luc", "a Jean-Luc,"),
        ("The U.S. is", "us", "The U.S. is"),
    ],
)
def test_listed_capitals_win_and_the_models_stay(decoder, said, listed, written):
    assert decoder(TOKENS).decode(heard(said), boost=[listed]).text == written


@pytest.mark.parametrize("lm_case", [str.lower, str.capitalize, str.title, str.upper])
def test_an_lm_word_matches_in_any_case_and_beside_any_mark(decoder, tmp_path, lm_case):
    search = decoder(TOKENS, write_lm(tmp_path / "lm.arpa", map(lm_case, SENTENCES)))
    plain = search.decode(heard("we go home at noon"))
    for text in "We go Home, at noon.", 'we GO "home"-at—noon?', "we go home - at noon":
        found = search.decode(heard(text))
        assert (found.text, found.score) == (text, plain.score)


def test_a_lexicon_keeps_the_models_capitals_unless_it_is_closed(decoder):
    lexicon = {word: [word + "|"] for word in ("go", "home")}
    assert decoder(TOKENS, lexicon=lexicon).decode(heard("Go home.")).text == "Go home."
    closed = decoder(TOKENS, lexicon=lexicon, open_vocabulary=False)
    assert closed.decode(heard("Go home.")).text == "go home"


def test_a_stream_holds_a_word_until_its_hyphens_are_done(decoder):
    text = "A well-to-do nova-grid -x y- z--w"
    search, frames = decoder(TOKENS), heard(text)
    stream = search.stream(boost=["Nova"])
    final = [word.text for frame in frames for word in stream.feed(frame[None]).final]
    assert final == text.replace("nova", "Nova").split()[:-1]
    assert details(stream.finish()) == details(search.decode(frames, boost=["Nova"]))
