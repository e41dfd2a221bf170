import pickle

import pytest
from synthetic import LETTERS, PIECES, frames_of, noisy_speech, spoken
from verbeam import Phrase

NEAR_TIE = spoken("at nova griX", X={"t": -0.6, "d": -0.8})


@pytest.fixture(params=["no LM", "open", "closed"])
def search(request, decoder, word_lm):
    if request.param == "no LM":
        return decoder()
    return decoder(lm=word_lm, open_vocabulary=request.param == "open")


def test_phrase_wins_and_keeps_the_callers_spelling(search):
    assert "grid" not in search.decode(NEAR_TIE).text
    transcript = search.decode(NEAR_TIE, boost=["Nova Grid"])
    assert transcript.text == "at Nova Grid"
    spans = [(w.start_frame, w.end_frame, w.boosted) for w in transcript.words]
    assert spans == [(0, 3, False), (6, 13, True), (16, 23, True)]


def test_partial_match_gains_nothing(search):
    frames = spoken("the cat sat")
    boosted = search.decode(frames, boost={"the cat flap": 5, "satin": 5, "he": 5})
    assert (boosted.text, boosted.score) == ("the cat sat", search.decode(frames).score)


def test_pieces(decoder, word_lm):
    frames = frames_of(["▁no", "va", "▁gri", {"t": -0.1, "d": -3.0}, ","], PIECES)
    assert decoder(PIECES, word_lm).decode(frames, boost=["Nova Grid"]).text == "Nova Grid,"


@pytest.mark.parametrize("place", range(5))
def test_pruning_leaves_room_for_the_bonus(search, place):
    heard = "zorba"[:place] + "X" + "zorba"[place + 1 :]
    frames = spoken(f"we met {heard}", floor=-60.0, X={"q": 0.0, "zorba"[place]: -14.0})
    assert search.decode(frames, boost={"Zorba": 5}).text == "we met Zorba"


def test_negative_weight_suppresses(decoder, word_lm):
    frames = spoken("the cXt sat", X={"a": 0.0, "u": -7.0})
    assert decoder().decode(frames, boost={"cat": -1}).text == "the cut sat"
    frames = spoken("the Xat", X={"c": 0.0, "m": -4.0})
    assert decoder(lm=word_lm).decode(frames, boost={"the cat": -1}).text == "the mat"


def test_overlapping_phrases_lift_a_shared_word_once(search):
    frames = spoken("nova grid vorkz")

    def score(*phrases):
        return search.decode(frames, boost=phrases).score

    # Each of these earns the same, so what is left over is the words' lifts.
    bonus = score("nova grid", "grid vorkz", "nova grid vorkz") - score("nova grid", "grid vorkz")
    assert bonus >= 10
    assert score("nova grid", "grid vorkz") == pytest.approx(score("nova grid vorkz") + bonus)
    assert search.decode(frames, boost=["Nova Grid", "Grid Vorkz"]).text == "Nova Grid Vorkz"


def test_spoken_forms(search):
    boost = [Phrase("Nguyen", spoken="win"), Phrase("iPhone", spoken="eye phone"), "GPT-4", "Café"]
    transcript = search.decode(spoken("win eye phone g p t four cafe"), boost=boost)
    assert transcript.text == "Nguyen iPhone GPT-4 Café"
    assert [(w.start_frame, w.end_frame) for w in transcript.words[1:3]] == [(8, 25), (28, 47)]


def test_initials_do_not_match_the_word_that_they_spell(decoder):
    assert decoder().decode(spoken("us in the u s"), boost=["U.S."]).text == "us in the U.S."


def test_acronym_matches_its_letters_unless_it_is_a_word(decoder):
    frames = spoken("i b m and ibm and nasa n a s a")
    assert decoder().decode(frames, boost=["IBM", "NASA"]).text == "IBM and IBM and NASA n a s a"


def test_phrases_own_spelling_wins_over_a_reading_of_another(decoder):
    search, letters = decoder(), spoken("i b m")
    strong = Phrase("IBM", 3, "i b m")
    alone = search.decode(letters, boost=[strong])
    assert search.decode(letters, boost=["IBM", strong]).score == alone.score
    assert search.decode(spoken("rene"), boost=["René", "Rene"]).text == "Rene"


@pytest.mark.parametrize("phrase", ["IBM " * 11, "nova " * 29 + "1234567"])
def test_reading_past_the_limit_does_not_refuse_the_list(decoder, phrase, recwarn):
    assert decoder().decode(NEAR_TIE, boost=[phrase, "Nova Grid"]).text == "at Nova Grid"


def test_unspellable_phrase_is_reported(search):
    with pytest.warns(UserWarning, match="Москва"):
        boost = search.compile_boost(["Москва", "Nova Grid"])
    assert boost.unspellable == ["Москва"]
    assert search.decode(NEAR_TIE, boost=boost).text == "at Nova Grid"


def test_each_item_has_its_own_list(search):
    lists = [["Nova Grid"], None, search.compile_boost({"NOVA GRIT": 1}), []]
    expected = [search.decode(NEAR_TIE, boost=boost) for boost in lists]
    assert search.decode_batch([NEAR_TIE] * 4, boost=lists) == expected
    assert search.decode_batch([NEAR_TIE] * 2, boost=["Nova Grid", "x"]) == expected[:1] * 2
    with pytest.raises(ValueError, match="3 items but 4 boost lists"):
        search.decode_batch([NEAR_TIE] * 3, boost=lists)


def test_compiled_list_serves_another_decoder_or_process(decoder, word_lm):
    boost = decoder(PIECES).compile_boost(["Nova Grid"])
    for carried in (boost, pickle.loads(pickle.dumps(boost))):
        assert decoder(lm=word_lm).decode(NEAR_TIE, boost=carried).text == "at Nova Grid"


def test_absent_phrases_change_nothing(decoder, word_lm):
    search = decoder(lm=word_lm)
    boost = search.compile_boost([f"xq{a}{b}zk" for a in LETTERS[2:] for b in LETTERS[2:]])
    for seed in range(5):
        frames = noisy_speech(seed, noise=1)
        assert search.decode(frames, boost=boost).text == search.decode(frames).text


def test_file_as_users_save_it(decoder, tmp_path):
    path = tmp_path / "boost.txt"
    path.write_bytes(
        "\ufeff Nova  Grid \r\n\r\n# Pets\ncat\t-1.5\t\r\nNguyen\t\twin\r\nBoeing 747\r\n".encode()
    )
    expected = [
        ("Nova Grid", 1, None),
        ("cat", -1.5, None),
        ("Nguyen", 1, "win"),
        ("Boeing 747", 1, None),
    ]
    assert decoder().compile_boost(path).phrases == expected


@pytest.mark.parametrize(
    "content", ["a\nnova 2.0\n", "a\nnova,-1\n", "\nnova 2\ngrid 3\n", "a\nnova\tlots\n"]
)
def test_doubtful_line_is_named(decoder, tmp_path, content):
    (tmp_path / "boost.txt").write_text(content)
    with pytest.raises(ValueError, match=r"boost\.txt, line 2"):
        decoder().compile_boost(tmp_path / "boost.txt")


@pytest.mark.parametrize(
    ("boost", "error", "message"),
    [
        ("nova grid", FileNotFoundError, "in a list"),
        ({"nova": float("nan")}, ValueError, "weight"),
        ({"nova": 100}, ValueError, "weight"),
        (["la " * 40], ValueError, "longer than"),
        ([3], TypeError, "expected a phrase"),
    ],
)
def test_bad_lists(decoder, boost, error, message):
    with pytest.raises(error, match=message):
        decoder().compile_boost(boost)


def test_a_repeated_separator_inside_a_phrase_is_no_word(decoder):
    words = decoder().decode(spoken("nova  grid"), boost=["Nova Grid"]).words
    assert [word.text for word in words] == ["Nova", "Grid"]
    longer = [Phrase("Nova Grid Ltd", spoken="nova grid")]
    assert decoder().decode(spoken("nova  grid"), boost=longer).text == "Nova Grid Ltd"


def test_a_piece_of_several_words_is_respelled_alone(decoder):
    tokens = [*PIECES, "▁of▁the"]
    for before, text in ([], "OTS"), (["▁we"], "we OTS"):
        frames = frames_of([*before, "▁of▁the", "▁sun"], tokens)
        boost = [Phrase("OTS", spoken="of the sun")]
        assert decoder(tokens).decode(frames, boost=boost).text == text


def test_a_phrase_does_not_replace_the_entry_that_it_ends(decoder):
    search = decoder(lexicon={"New York": ["new|york|"], "in": ["in|"]}, open_vocabulary=False)
    assert search.decode(spoken("in new york"), boost=["York"]).text == "in New York"


def test_marks_of_a_phrase_are_not_doubled(decoder):
    tokens = [*LETTERS, ".", "!", "("]
    frames = spoken(".net yahoo! (net.", tokens)
    assert decoder(tokens).decode(frames, boost=[".NET", "Yahoo!"]).text == ".NET Yahoo! (.NET."


@pytest.mark.parametrize(
    ("boost", "texts"),
    [
        (lambda: [("Nova",), ("Grid",)], ["Nova grid", "nova Grid"]),
        (lambda: (("Nova", "Grid"), ()), ["Nova Grid", "nova grid"]),
        (lambda: ([name] for name in ("Nova", "Grid")), ["Nova grid", "nova Grid"]),
        (lambda: [[("Nova", 2)], [("Grid", 1), ("x", 1)]], ["Nova grid", "nova Grid"]),
        (lambda: [["Nova", 2], ("Grid", 1.5)], ["Nova Grid"] * 2),
        (lambda: iter(["Nova", "Grid"]), ["Nova Grid"] * 2),
        (lambda: Phrase("Nova"), ["Nova grid"] * 2),
    ],
)
def test_lists_for_each_item_are_told_from_one_for_all(decoder, boost, texts):
    transcripts = decoder().decode_batch([spoken("nova grid")] * 2, boost=boost())
    assert [transcript.text for transcript in transcripts] == texts


def test_one_phrase_serves_as_a_list_but_a_record_is_no_phrase(decoder):
    assert decoder().decode(spoken("nova"), boost=Phrase("Nova")).text == "Nova"
    with pytest.raises(TypeError, match="expected a phrase"):
        decoder().compile_boost([{"text": "Nova"}])
    with pytest.raises(FileNotFoundError, match="put a single phrase in a list"):
        decoder().compile_boost("nova grid, " * 50)


def test_a_word_is_boosted_as_the_lexicon_spells_it(decoder):
    lexicon = {"nguyen": ["win|"], "wit": ["wit|"], "we": ["we|"], "met": ["met|"]}
    frames = spoken("we met wiX", X={"t": 0.0, "n": -2.0})
    assert decoder(lexicon=lexicon).decode(frames).text == "we met wit"
    for phrase in "Nguyen", "met Nguyen":
        assert decoder(lexicon=lexicon).decode(frames, boost={phrase: 3}).text == "we met Nguyen"

    phonemes = ["<blank>", "K", "S", "AE", "T"]
    search = decoder(phonemes, lexicon={"cat": [["K", "AE", "T"]], "sat": [["S", "AE", "T"]]})
    frames = frames_of([{"S": 0.0, "K": -2.0}, "AE", "T"], phonemes)
    assert search.decode(frames, boost=["Cat"]).text == "Cat"
