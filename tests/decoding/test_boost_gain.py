"""What a phrase earns, and whose capitals are written."""

import itertools

import pytest
from synthetic import LETTERS, PIECES, SENTENCES, frames_of, spoken, write_lm
from verbeam import Phrase

GERMAN = [*LETTERS, *"äöüß"]


@pytest.fixture(params=["no LM", "word LM", "token LM"])
def search(request, decoder, word_lm, tmp_path):
    if request.param == "token LM":
        spelled = [" ".join(sentence.replace(" ", "|")) for sentence in SENTENCES]
        return decoder(lm=write_lm(tmp_path / "letters.arpa", spelled))
    return decoder(lm=word_lm if request.param == "word LM" else None)


def gain(search, phrase, weight=1, others=()):
    frames = spoken(phrase, floor=-60.0)
    boost = [Phrase(phrase, weight), *others]
    return search.decode(frames, boost=boost).score - search.decode(frames).score


@pytest.mark.parametrize("phrase", ["the", "we"])
def test_a_common_word_earns_only_what_a_higher_weight_asks(search, phrase):
    assert gain(search, phrase) == 0
    assert gain(search, phrase, 3) >= 4


def test_gain_grows_with_rarity_and_with_length(decoder):
    search = decoder()
    for phrases in ["about", "water", "zorba"], ["zo", "zor", "zorb", "zorba"]:
        gains = [gain(search, phrase) for phrase in phrases]
        assert gains[0] == 0
        assert all(less < more for less, more in itertools.pairwise(gains))


def test_the_lm_tells_what_is_common_in_another_language(decoder, tmp_path):
    lm = write_lm(tmp_path / "de.arpa", ["wir sehen heute nichts", "heute nicht"])
    assert gain(decoder(lm=lm), "heute") == 0
    assert gain(decoder(lm=lm), "zorba") > 10
    frames = spoken("wir sehen zorba")
    assert decoder(lm=lm).decode(frames, boost=["WIR", "Zorba"]).text == "wir sehen Zorba"


def test_gain_fades_in_a_long_list(decoder):
    others = ["xq" + "".join(letters) for letters in itertools.product("abcdefghij", repeat=3)]
    search = decoder()
    assert gain(search, "zorba", others=others[1:]) == pytest.approx(gain(search, "zorba") / 2)


def test_short_and_common_words_are_not_heard_in_noise(search):
    faint = [{None: 0.0, letter: -3.0} for letter in "it|al|"]
    frames = frames_of([*"we|", *faint, *"met"])
    assert search.decode(frames, boost=["IT", "it", "Al", "a", "AI"]).text == "we met"


def test_a_piece_is_not_heard_in_noise(decoder):
    frames = frames_of(["▁we", {None: 0.0, "▁the": -1.0}, "▁sun"], PIECES)
    assert decoder(PIECES).decode(frames, boost=["the"]).text == "we sun"


def test_capitals_leave_an_ordinary_word_alone(search):
    frames = spoken("it will cost us the price of i t in the u s said kim")
    found = search.decode(frames, boost=["IT", "US", "Will", "PRICE", "Kim"])
    assert found.text == "it will cost us the price of IT in the US said Kim"
    assert not found.words[0].boosted


def test_a_spoken_form_insists_on_the_spelling(search):
    boost = [Phrase("WHO", spoken="who"), Phrase("Will", spoken="will")]
    assert search.decode(spoken("who will"), boost=boost).text == "WHO Will"


def test_a_list_in_capitals_boosts_but_does_not_shout(search):
    boost = ["PRICE", "NOVA GRID", "IBM", "AI SOLUTIONS", "SMITH & CO", "JAN-SAN"]
    frames = spoken(
        "price at nova griX i b m a i solutions smith and co jan san", X={"t": 0.0, "d": -2.0}
    )
    found = search.decode(frames, boost=boost)
    assert found.text == "price at nova grid IBM AI solutions smith & co jan-san"


def test_a_list_in_capitals_keeps_the_models_own(decoder):
    tokens = [*LETTERS, "Z"]
    frames = frames_of("Zorba", tokens)
    assert decoder(tokens).decode(frames, boost=["ZORBA", "NOVA GRID"]).text == "Zorba"


def test_an_unspellable_phrase_in_capitals_is_named_as_written(decoder):
    with pytest.warns(UserWarning, match="МОСКВА"):
        assert decoder().compile_boost(["МОСКВА", "NOVA GRID"]).unspellable == ["МОСКВА"]


def test_digits_are_read_in_english_only(decoder, word_lm, tmp_path):
    german_lm = write_lm(tmp_path / "de.arpa", ["wir sehen kanal vier", "heute nicht"])
    for tokens, lm in (GERMAN, None), (LETTERS, german_lm):
        with pytest.warns(UserWarning, match="Kanal 4"):
            assert decoder(tokens, lm).compile_boost(["Kanal 4"]).unspellable == ["Kanal 4"]
        boost = [Phrase("Kanal 4", spoken="kanal vier"), "ZDF"]
        frames = spoken("kanal vier z d f", tokens)
        assert decoder(tokens, lm).decode(frames, boost=boost).text == "Kanal 4 ZDF"
    frames = spoken("kanal four", GERMAN)
    assert decoder(GERMAN, word_lm).decode(frames, boost=["Kanal 4"]).text == "Kanal 4"


def test_initials_with_an_ampersand_keep_their_capitals(decoder):
    assert decoder().decode(spoken("at and t"), boost=["AT&T", "NOVA GRID"]).text == "AT&T"


@pytest.mark.parametrize("boost", [["PRICE", "Will"], ["PRICE", "WILL RISE"]])
def test_capitals_leave_the_words_of_a_phonetic_lexicon_alone(decoder, boost):
    sounds = {"price": "P R AY S", "will": "W IH L", "rise": "R AY Z"}
    said = " ".join(sounds.values()).split()
    tokens = ["<blank>", *sorted(set(said))]
    search = decoder(
        tokens, lexicon={word: [spelling.split()] for word, spelling in sounds.items()}
    )
    assert search.decode(frames_of(said, tokens), boost=boost).text == "price will rise"
