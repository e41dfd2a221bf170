import itertools
import math

import numpy as np
import pytest
from lm.arpa_reference import write_table
from synthetic import (
    LETTERS,
    PIECES,
    SENTENCES,
    frames_of,
    lm_table,
    noisy_speech,
    spoken,
    write_lm,
)


def lexicon_of(*words):
    return {word: [[*word, "|"]] for word in words}


def test_summed_paths_outrank_the_best_single_path(decoder):
    frames = np.log(np.float32([[0.65, 0.35, 1e-12]] * 3))
    search = decoder(["-", "k", "_"], blank="-", separator="_", log_add=True)
    ranked = search.decode(frames, nbest=2).alternatives
    assert [(t.text, t.tokens) for t in ranked] == [("k", [1]), ("", [])]
    assert [math.exp(t.score) for t in ranked] == pytest.approx([0.646, 0.275], abs=1e-3)
    assert search.replace(log_add=False).decode(frames).text == ""


def test_last_word_needs_no_separator(decoder, word_lm):
    assert decoder(lm=word_lm).decode(spoken("cat sat")).text == "cat sat"
    frames = spoken("pass the salX", X={"k": -0.7, "t": -0.7})[:-1]
    assert decoder(lm=word_lm).decode(frames).text == "pass the salt"


def test_unknown_words_come_through(decoder, word_lm):
    text = "we met quillofar at noon"
    assert decoder(lm=word_lm).decode(spoken(text)).text == text


@pytest.mark.parametrize("floor", [-8.0, -20.0, -math.inf])
def test_closed_vocabulary_survives_an_unknown_word(decoder, word_lm, floor):
    words = ["we", "met", "at", "noon", "quill"]
    search = decoder(lm=word_lm, lexicon=lexicon_of(*words), open_vocabulary=False)
    transcript = search.decode(spoken("we met quillofar at noon", floor=floor))
    assert transcript.text.startswith("we met ")
    assert transcript.text.endswith(" at noon")
    assert set(transcript.text.split()) <= set(words)
    assert transcript.score > -100


@pytest.mark.parametrize("closing", [{"open_vocabulary": False}, {"unk_score": -math.inf}])
def test_closed_vocabulary_picks_the_nearest_word(decoder, closing):
    search = decoder(lexicon=lexicon_of("left", "right", "stop"), **closing)
    assert search.decode(spoken("stoX", X={"b": -0.5, "p": -1.0})).text == "stop"


def test_closed_vocabulary_needs_words(decoder):
    with pytest.raises(ValueError, match="needs a lexicon"):
        decoder(open_vocabulary=False)


@pytest.mark.parametrize("tokens", [LETTERS, PIECES], ids=["characters", "pieces"])
def test_lm_at_weight_zero_changes_nothing(decoder, word_lm, tokens):
    muted = decoder(tokens, word_lm, lm_weight=0, word_score=0, unk_score=0)
    for seed in range(5):
        frames = noisy_speech(seed, tokens=tokens, noise=4)
        assert muted.decode(frames).text == decoder(tokens).decode(frames).text


def test_lm_chooses_among_homophones_in_any_order(decoder, tmp_path):
    names = [f"word{n}" for n in range(8)]
    lm = write_lm(tmp_path / "lm.arpa", names + ["word7"] * 20)
    for order in (names, names[::-1]):
        search = decoder(lm=lm, lexicon={name: ["ab|"] for name in order}, open_vocabulary=False)
        assert search.decode(spoken("ab")).text == "word7"


def test_next_word_chooses_among_homophones(decoder, tmp_path):
    lm = write_lm(tmp_path / "lm.arpa", ["their cat", "there is", "there is", "there is"])
    lexicon = {"their": ["ther"], "there": ["ther", "thar"], "cat": ["cat"], "is": ["is"]}
    search = decoder(lm=lm, lexicon=lexicon)
    assert search.decode(spoken("ther cat thar is")).text == "their cat there is"


def test_spelling_with_separators_inside(decoder):
    search = decoder(lexicon={"NYC": ["new|york|"], "new": ["new|"]}, open_vocabulary=False)
    assert search.decode(spoken("new york new")).text == "NYC new"


@pytest.mark.parametrize("silence", [[], ["|"]])
def test_phonemes_need_no_separator(decoder, silence):
    phonemes = ["<blank>", "K", "AE", "T", "S", *silence]
    lexicon = {"cat": [["K", "AE", "T"]], "sat": [["S", "AE", "T"]]}
    frames = frames_of(["K", "AE", "T", "S", "AE", "T"], phonemes)
    words = decoder(phonemes, lexicon=lexicon, open_vocabulary=False).decode(frames).words
    assert [(w.text, w.start_frame, w.end_frame) for w in words] == [("cat", 0, 3), ("sat", 3, 6)]


def test_script_without_spaces(decoder, tmp_path):
    tokens = ["<blank>", *"北京背景大学"]
    frames = frames_of([{"背": -0.6, "北": -0.8}, {"景": -0.6, "京": -0.8}, "大", "学"], tokens)
    assert decoder(tokens).decode(frames).text == "背景大学"
    assert decoder(tokens).decode(frames, boost=["北京"]).text == "北京大学"
    characters = write_lm(tmp_path / "characters.arpa", ["北 京 大 学"])
    assert decoder(tokens, characters).decode(frames).text == "北京大学"
    words = write_lm(tmp_path / "words.arpa", ["北京 大学"])
    assert [word.text for word in decoder(tokens, words).decode(frames).words] == ["北京", "大学"]


def test_letters_with_no_separator_need_leave_for_a_word_lm(decoder, word_lm):
    tokens = ["<blank>", *LETTERS[2:]]
    with pytest.raises(ValueError, match="separator="):
        decoder(tokens, word_lm)
    assert decoder(tokens, word_lm, separator="").decode(spoken("gohome", tokens)).text == "go home"


def test_word_frames_and_seconds(decoder):
    frames = frames_of([None, None, "▁sun", "ny", "▁day", None, "▁", "a", "a", None], PIECES)
    transcript = decoder(PIECES, frame_seconds=0.08).decode(frames)
    spans = [(w.text, w.start_frame, w.end_frame, w.start, w.end) for w in transcript.words]
    assert spans == [("sunny", 2, 4, 0.16, 0.32), ("day", 4, 5, 0.32, 0.4), ("a", 7, 9, 0.56, 0.72)]
    assert transcript.timesteps == [2, 3, 4, 6, 7]
    assert decoder(PIECES).decode(frames).words[0].start is None


@pytest.mark.parametrize("token_case", [str.lower, str.upper])
@pytest.mark.parametrize("lm_case", [str.lower, str.upper, str.title])
def test_tokens_and_lm_may_differ_in_case(decoder, tmp_path, token_case, lm_case):
    tokens = ["<blank>", *map(token_case, LETTERS[1:])]
    lm = write_lm(tmp_path / "lm.arpa", map(lm_case, SENTENCES))
    frames = spoken("go hoXe", X={"n": -0.5, "m": -1.0})
    assert decoder(tokens, lm).decode(frames).text == token_case("go home")


def test_capitals_and_marks_are_written_but_not_scored(decoder, word_lm):
    search = decoder(PIECES, word_lm)
    marked = search.decode(frames_of(["▁Hello", ",", "▁we"], PIECES))
    plain = search.decode(frames_of(["h", "e", "l", None, "l", "o", "▁we"], PIECES))
    assert (marked.text, plain.text) == ("Hello, we", "hello we")
    assert marked.score == plain.score


def test_one_capital_does_not_make_an_lm_cased(decoder, tmp_path):
    filler = [" ".join(a + b for a in "xyz") for b in "abcdefghijklm"]
    search = decoder(PIECES, write_lm(tmp_path / "lm.arpa", ["hello I", *filler]))
    marked = search.decode(frames_of(["▁Hello"], PIECES))
    plain = search.decode(frames_of(["h", "e", "l", None, "l", "o"], PIECES))
    assert (marked.text, marked.score) == ("Hello", plain.score)


def test_lm_for_another_script_is_refused(decoder, tmp_path):
    with pytest.raises(ValueError, match="can spell only 0"):
        decoder(lm=write_lm(tmp_path / "lm.arpa", ["мы идём домой"]))


def test_lm_without_unk_keeps_the_vocabulary_open(decoder, tmp_path):
    table = lm_table(SENTENCES)
    del table["<unk>",]
    search = decoder(lm=write_table(table, tmp_path / "lm.arpa"))
    assert search.decode(spoken("the mXt", X={"u": 0.0, "a": -5.9}, floor=-50), nbest=2).score > -30


@pytest.mark.parametrize("encode", [str, lambda piece: chr(100 + PIECES.index(piece))])
def test_token_lm_flips_a_near_tie(decoder, tmp_path, encode):
    sentences = [["▁the", "▁c", "at"], ["▁the", "▁c", "at", ","], ["▁s", "at"]]
    lm = write_lm(tmp_path / "lm.arpa", [" ".join(map(encode, s)) for s in sentences])
    frames = frames_of(["▁the", {"▁s": -0.65, "▁c": -0.75}, "at"], PIECES)
    assert decoder(PIECES).decode(frames).text == "the sat"
    assert decoder(PIECES, lm).decode(frames).text == "the cat"


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [("▁der ▁hund ▁ist", "over other tokens"), (" ".join(map(chr, range(300, 600))), "NeMo")],
)
def test_token_lm_for_other_tokens_is_refused(decoder, tmp_path, sentence, reason):
    with pytest.raises(ValueError, match=reason):
        decoder(PIECES, write_lm(tmp_path / "lm.arpa", [sentence]))


@pytest.mark.parametrize("floor", [-9.0, -40.0])
def test_long_utterance_has_ten_different_texts(decoder, word_lm, floor):
    text = " ".join(" ".join(SENTENCES).split()[:30])
    ranked = decoder(lm=word_lm).decode(spoken(text, floor=floor), nbest=10).alternatives
    assert ranked[0].text == text
    assert len({t.text for t in ranked}) == 10
    assert all(a.score >= b.score for a, b in itertools.pairwise(ranked))


def test_alternatives_outlast_many_frames(decoder):
    """The steps in between are collected several times."""
    rest = " the cat sat" * 3000
    frames = spoken("Xat" + rest + " Yn", X={"c": 0.0, "m": -1.0}, Y={"o": 0.0, "i": -1.5})
    ranked = decoder().decode(frames, nbest=4).alternatives
    ends = [("cat", "on"), ("mat", "on"), ("cat", "in"), ("mat", "in")]
    assert [t.text for t in ranked] == [f"{first}{rest} {last}" for first, last in ends]


def test_close_rivals_late_in_noise_still_come_first(decoder):
    """By then the lattice takes only losers that lag less than the earlier ones do."""
    noise = np.random.default_rng(0).normal(-3, 0.5, (1000, len(LETTERS))).astype(np.float32)
    noise[range(1000), np.resize([LETTERS.index(letter) for letter in "ab"], 1000)] = 0
    frames = np.concatenate([noise, spoken("Xat", X={"c": 0.0, "m": -0.1}), noise])
    ranked = decoder().decode(frames, nbest=3).alternatives
    assert [t.text for t in ranked[:2]] == [word.join(["ab" * 500] * 2) for word in ("cat", "mat")]
    assert ranked[2].score == pytest.approx(noise[noise < 0].max(), abs=1e-3)


def test_many_splits_of_one_text_do_not_hide_the_next(decoder):
    """Each "a" is one piece or two, so the best text has 2 ** 40 paths that beat the second."""
    tokens = ["<blank>", "▁", "▁a", "a", "▁b"]
    word = [{"▁a": 0.0, "▁": -0.01}, {None: 0.0, "a": -0.01}]
    frames = frames_of([*word * 40, {"▁a": 0.0, "▁b": -2.0}], tokens)
    lexicon = {"a": [["▁a"]], "b": [["▁b"]]}
    search = decoder(tokens, lexicon=lexicon, word_score=5, unk_score=-9)
    ranked = search.decode(frames, nbest=2).alternatives
    assert [t.text for t in ranked] == ["a " * 40 + "a", "a " * 40 + "b"]


def test_many_spellings_of_one_text_do_not_hide_the_next(decoder):
    lexicon = {"the": [[*"da|"], [*"di|"]], "toe": [[*"do|"]]}
    frames = spoken("dX " * 40 + "dY", X={"a": 0.0, "i": -0.01}, Y={"a": 0.0, "o": -2.0})
    ranked = decoder(lexicon=lexicon).decode(frames, nbest=2).alternatives
    assert [t.text for t in ranked] == ["the " * 40 + "the", "the " * 40 + "toe"]


def test_capitals_and_marks_around_a_listed_spelling_make_other_texts(decoder):
    tokens = ["<blank>", "|", *"abAB,"]
    doubts = [{None: 0.0, ",": -1.5}, {"a": 0.0, "A": -1.0}, {None: 0.0, ",": -0.1}, "b"]
    search = decoder(tokens, lexicon={"abe": [[*"ab|"]]})
    ranked = search.decode(frames_of(doubts, tokens), nbest=4).alternatives
    assert [t.text for t in ranked] == ["abe", "Abe", ",abe", ",Abe"]


@pytest.mark.parametrize("beam_size", [2, 4, 32])
@pytest.mark.parametrize("seed", range(4))
def test_skipping_frames_changes_nothing(decoder, word_lm, beam_size, seed):
    """A stream that gets a frame at a time cannot see what follows, so it takes every one."""
    search = decoder(lm=word_lm, beam_size=beam_size)
    frames = np.repeat(noisy_speech(seed, words=30), 2, axis=0)
    fading = np.random.default_rng(seed).random(len(frames)) < 0.3
    frames[fading, 0] = frames[fading].max(axis=1) + np.resize([-2, 1, 0], fading.sum())
    stream = search.stream()
    for frame in frames:
        stream.feed(frame[None])
    assert stream.finish() == search.decode(frames)


@pytest.mark.parametrize("beam_size", [1, 10, 128])
def test_flat_emissions_and_any_beam(decoder, word_lm, beam_size):
    search = decoder(lm=word_lm, beam_size=beam_size)
    flat = np.zeros((60, len(LETTERS)), np.float32)
    first, second = search.decode_batch([flat, flat])
    assert first == second
    assert math.isfinite(first.score)


def test_confidence_falls_with_doubt_and_ignores_the_scale(decoder, word_lm):
    search = decoder(lm=word_lm)
    frames = spoken("the Xat on the mat", X={"c": -0.7, "m": -0.7, "s": -0.8})
    confidences = [word.confidence for word in search.decode(frames).words]
    assert all(0 <= value <= 1 for value in confidences)
    assert np.argmin(confidences) == 1
    logits = frames + np.arange(len(frames), dtype=np.float32)[:, None] % 7
    assert [w.confidence for w in search.decode(logits).words] == pytest.approx(
        confidences, abs=1e-4
    )


def test_an_lm_of_characters_fits_tokens_that_also_hold_pieces(decoder, tmp_path):
    tokens = ["<blank>", "▁OK", *"你好号"]
    frames = frames_of(["你", {"号": -0.6, "好": -0.8}], tokens)
    lm = write_lm(tmp_path / "characters.arpa", ["你 好", "号"])
    assert decoder(tokens, lm).decode(frames).text == "你好"


def test_old_alternatives_leave_room_for_the_best_text(decoder, word_lm):
    """Each X doubles the near ties, and "salt" starts far behind them all."""
    frames = spoken("qXz " * 8 + "pass the Yalt", X={"a": -0.7, "e": -0.71}, Y={"m": -0.2, "s": -3})
    search = decoder(lm=word_lm, unk_score=0, beam_size=8, token_threshold=5, beam_threshold=12)
    assert search.decode(frames).text.endswith("pass the salt")
    assert search.decode(frames, nbest=2).text == search.decode(frames).text


@pytest.mark.parametrize("pieces", [False, True])
def test_default_pruning_finds_what_a_wide_search_does(decoder, word_lm, pieces):
    tokens = PIECES if pieces else LETTERS
    search = decoder(tokens, word_lm)
    wide = search.replace(beam_size=200, beam_threshold=20, token_threshold=8)
    batch = [noisy_speech(seed, tokens=tokens, words=3, noise=1.5) for seed in range(6)]
    assert [t.text for t in search.decode_batch(batch)] == [
        t.text for t in wide.decode_batch(batch)
    ]


def test_a_separator_score_makes_up_for_a_lesser_token(decoder, word_lm):
    frames = spoken("theXcat", X={None: 0.0, "|": -3.0})
    search = decoder(lm=word_lm, lm_weight=0, sil_score=5)
    assert search.decode(frames).text == "the cat"


def test_a_left_out_word_does_not_put_alternatives_out_of_order(decoder, word_lm):
    """Suppressed, "cat" costs over half as much as leaving out "ca"."""
    search = decoder(lm=word_lm, open_vocabulary=False, token_threshold=0)
    frames = spoken("on the caX", floor=-math.inf, X={"t": -0.7, None: -0.7})
    found = search.decode(frames, boost={"cat": -20}, nbest=8)
    assert found.text == "on the cat"
    assert all(other.score <= found.score for other in found.alternatives)
