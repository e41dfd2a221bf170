"""Chinese, Japanese and Thai, whose tokens do not show where words start."""

import string

import numpy as np
import pytest
import verbeam
from synthetic import details, frames_of, log_softmax, write_lm
from verbeam.training.tuning import tune

# What is said, the word in doubt, its letter in doubt, and what that sounds more like.
CASES = [
    ("我 在 深圳 办 卡", "深圳", "圳", "镇"),
    ("私 は 渋谷 に 行く", "渋谷", "谷", "屋"),
    ("これ は データ です", "データ", "タ", "ダ"),
    ("ผม ไป เชียงใหม่ วัน นี้", "เชียงใหม่", "ช", "ซ"),
]
LETTERS = sorted({*"".join("".join(case) for case in CASES)} - {" "})
VOCABULARIES = {
    "characters": ["<blank>", *LETTERS],
    "with a separator": ["<blank>", "|", *LETTERS],
    "pieces": ["<blank>", "▁", "▁the", "▁no", "va", "3", "，", "我在", *LETTERS],
}
PIECES = VOCABULARIES["pieces"]


def heard(items, tokens, right="", wrong=""):
    doubt = {wrong: np.log(0.55), right: np.log(0.45)}
    spec = [frame for item in items for frame in (doubt if item == right else item, None)]
    return frames_of(spec, tokens)


def texts(transcript):
    return [word.text for word in transcript.words]


@pytest.fixture(scope="module")
def lm(tmp_path_factory):
    sentences = [case[0] for case in CASES] + ["镇 屋 the nova"]
    return write_lm(tmp_path_factory.mktemp("lm") / "words.arpa", sentences)


@pytest.mark.parametrize("tokens", VOCABULARIES.values(), ids=VOCABULARIES)
@pytest.mark.parametrize(("said", "word", "right", "wrong"), CASES)
def test_boosts_and_word_lms_find_words(decoder, lm, tokens, said, word, right, wrong):
    text = said.replace(" ", "")
    frames = heard(text, tokens, right, wrong)
    plain = decoder(tokens)
    assert plain.decode(frames).text == text.replace(right, wrong)
    boosted = plain.decode(frames, boost=[word])
    assert boosted.text == text
    assert [each.text for each in boosted.words if each.boosted] == [word]
    assert plain.decode(frames, boost={word.replace(right, wrong): -1}).text == text
    modelled = decoder(tokens, lm).decode(frames)
    assert (modelled.text, texts(modelled)) == (text, said.split())
    assert decoder(tokens, lm).decode(frames, boost=[word]).text == text


def test_an_lm_of_another_script_drops_no_characters(decoder, word_lm):
    spec = [frame for letter in "我在深圳办卡" for frame in ({letter: 0, None: -2}, None)]
    tokens = [*PIECES, *string.ascii_lowercase]
    assert decoder(tokens, word_lm).decode(frames_of(spec, tokens)).text == "我在深圳办卡"


def test_a_lexicon_of_unspaced_words(decoder):
    lexicon = {word: [list(word)] for word in CASES[0][0].split()}
    search = decoder(PIECES, lexicon=lexicon, open_vocabulary=False)
    transcript = search.decode(heard("我在深圳办卡", PIECES, "圳", "镇"))
    assert (transcript.text, texts(transcript)) == ("我在深圳办卡", list(lexicon))


def test_words_and_spaces_of_mixed_speech(decoder):
    frames = heard(["我在", "深", "圳", "3", "，", "办", "▁no", "va", "卡", "▁", "卡"], PIECES)
    transcript = decoder(PIECES).decode(frames)
    assert transcript.text == "我在深圳3，办 nova卡 卡"
    assert texts(transcript) == ["我在", "深", "圳", "3，", "办", "nova", "卡", "卡"]
    assert [word.start_frame for word in transcript.words] == [0, 2, 4, 6, 10, 12, 16, 20]
    boosted = decoder(PIECES).decode(frames, boost=["深圳", "办Nova"])
    assert texts(boosted) == ["我在", "深圳", "3，", "办Nova", "卡", "卡"]


def test_no_word_starts_inside_a_syllable(decoder):
    transcript = decoder(PIECES).decode(heard("ไปนี้データ", PIECES))
    assert texts(transcript) == ["ไป", "นี้", "デー", "タ"]


def test_a_tokenizer_that_parts_all_characters(decoder, lm):
    tokens = ["<blank>", "▁", "圳", "镇", *(f"▁{letter}" for letter in "我在深办卡")]
    frames = heard(["▁我", "▁在", "▁深", "▁", "圳", "▁办", "▁卡"], tokens, "圳", "镇")
    assert decoder(tokens).decode(frames, boost=["深圳"]).text == "我 在 深圳 办 卡"
    assert decoder(tokens, lm).decode(frames).text == "我 在 深圳 办 卡"


def test_characters_in_bytes(decoder, lm):
    tokens = ["<blank>", "▁the", "▁", *(f"<0x{byte:02X}>" for byte in range(256))]
    frames = heard([tokens[3 + byte] for byte in "我在深圳办卡".encode()], tokens)
    assert texts(decoder(tokens).decode(frames)) == list("我在深圳办卡")
    assert texts(decoder(tokens, lm).decode(frames)) == CASES[0][0].split()


@pytest.mark.parametrize("tokens", VOCABULARIES.values(), ids=VOCABULARIES)
@pytest.mark.parametrize("keywords", [None, {}, {"open_vocabulary": False}, {"log_add": True}])
def test_streams_and_back_ends_agree(decoder, lm, tokens, keywords):
    random = np.random.default_rng(0)
    keywords = {} if keywords is None else {"lm": lm, **keywords}
    search, on_host = decoder(tokens, **keywords), verbeam.Decoder(tokens, **keywords)
    for boost in None, {"深圳": 1, "เชียงใหม่": 1, "渋屋": -1}:
        items = [item for at in random.permutation(4) for item in CASES[at][0].replace(" ", "")]
        for at in random.integers(0, len(items), 8):
            items.insert(at, random.choice(tokens[1:8]))
        frames = np.maximum(heard(items, tokens), -9)
        frames = log_softmax(frames + random.normal(0, 2, frames.shape))
        whole = on_host.decode(frames, boost=boost)
        assert details(search.decode(frames, boost=boost)) == details(whole)
        stream = search.stream(boost)
        final = [word for chunk in np.array_split(frames, 17) for word in stream.feed(chunk).final]
        assert details(stream.finish()) == details(whole)
        assert final == whole.words[: len(final)]
        assert len(final) > len(whole.words) / 2 or "log_add" in keywords


def test_tuning_counts_characters(lm):
    emissions = {"a": heard("ผมไปเชียงใหม่", PIECES, "ช", "ซ")}
    assert tune(verbeam.Decoder(PIECES, lm), emissions, {"a": "ผมไปเชียงใหม่"}).metric == "CER"


@pytest.mark.parametrize("listed", [False, True], ids=["lm", "lexicon"])
@pytest.mark.parametrize("separator", [None, ""])
def test_many_ways_to_cut_one_text_into_words_do_not_hide_the_next(
    decoder, tmp_path, separator, listed
):
    tokens = ["<blank>", *"我在深圳你"]
    lm = write_lm(tmp_path / "lm.arpa", ["我 在 深 圳", "我在 深圳", "我 在 深圳 你"])
    words = {word: [[*word]] for word in [*tokens[1:], "我在", "深圳"]}
    search = decoder(tokens, lm, separator=separator, lexicon=words if listed else None)
    said = "我在深圳" * 20
    frames = frames_of([*said[:-1], {"圳": 0.0, "你": -3.0}], tokens)
    ranked = search.decode(frames, nbest=2).alternatives
    assert [t.text for t in ranked] == [said, said[:-1] + "你"]


def test_a_space_alone_makes_another_text(decoder):
    tokens = ["<blank>", "▁", "我", "在"]
    frames = frames_of(["我", {None: 0.0, "▁": -1.0}, "在"], tokens)
    ranked = decoder(tokens).decode(frames, nbest=2).alternatives
    assert [t.text for t in ranked] == ["我在", "我 在"]
