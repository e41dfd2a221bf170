import pickle

import numpy as np
import pytest
import verbeam
from gpus import using_gpu
from synthetic import LETTERS, PIECES, frames_of, spoken

GERMAN = [*LETTERS, *"äöü"]


def heard_in_words(speech, text, tokens=LETTERS):
    """For each word of the text, the words of `speech` that lie in its frames."""
    parts = [spoken(f"{word} ", tokens) for word in speech.split()]
    middles = np.cumsum(list(map(len, parts))) - [len(part) / 2 + 2 for part in parts]
    found = verbeam.Decoder(tokens).align(np.concatenate(parts), text)
    assert [word.text for word in found.words] == text.split()
    said = np.array(speech.split())
    return [
        word.end_frame
        and " ".join(said[(word.start_frame <= middles) & (middles < word.end_frame)])
        for word in found.words
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Dr. Lee paid $5.", "doctor|lee|paid|five dollars"),
        ("In 2021, sales rose 5%!", "in|twenty twenty one|sales|rose|five percent"),
        ("In 2021 too", "in|two thousand and twenty one|too"),
        ("It cost $5 million then", "it|cost|five|million dollars|then"),
        ("On May 22, 2022", "on|may|twenty second|twenty twenty two"),
        ("We ran 5 km/h", "we|ran|five|kilometers per hour"),
        ("The FBI and NASA", "the|f b i|and|nasa"),
        ("“Don’t e-mail,” said José", "don't|email|said|jose"),
        ("a well-known 'fact'", "a|well known|fact"),
        ("SEE WWW.NOVA.COM NOW", "see|w w w dot nova dot com|now"),
        ("call 555-0100 now", "call|five five five oh one hundred|now"),
    ],
)
def test_each_word_takes_its_reading(text, said):
    assert heard_in_words(said.replace("|", " "), text) == said.split("|")


def test_a_number_said_in_another_way_takes_the_speech_between_its_neighbours():
    said = heard_in_words("we bought half a dozen green apples", "We bought 6 green apples")
    assert said == ["we", "bought", "half a dozen", "green", "apples"]


@pytest.mark.parametrize("unsaid", ["SCENE 12", "♪ ♪"])
def test_a_number_or_a_picture_does_not_take_a_whole_sentence(unsaid):
    speech = "pass the salt well you know i never really liked that old house turn left"
    assert heard_in_words(speech, f"Pass the salt {unsaid} turn left")[3:5] == [None, None]


def test_numbers_outside_english_share_the_speech_between_their_neighbours():
    speech = "wir zählen zwölf vierunddreissig grosse äpfel"
    assert heard_in_words(speech, "Wir zählen 12 34 große Äpfel.", GERMAN) == speech.split()


@pytest.mark.parametrize(
    ("speech", "text"),
    [
        ("ο κόσμος είναι ωραίος", "Ο ΚΟΣΜΟΣ ΕΙΝΑΙ ΩΡΑΙΟΣ"),
        ("ışık izmir straße", "IŞIK İzmir STRASSE"),
        ("всё ещё идет", "Все еще идёт"),
        ("ذهب الولد المدرسة", "\u202bذَهَبَ الوَلَدُ المدرسـة\u200f"),
        ("שלום עולם", "שָׁלוֹם עוֹלָם"),
        ("first cooperative", "ﬁrst\u200b co\u00adoperative"),
    ],
)
def test_case_accents_and_unseen_signs_play_no_part(speech, text):
    tokens = ["<blank>", "|", *sorted(set(speech) - {" "})]
    assert heard_in_words(speech, text, tokens) == speech.split()
    found = verbeam.Decoder(tokens).align(spoken(speech, tokens), text)
    assert min(word.confidence for word in found.words) > 0.9


def test_a_spoken_mark_outside_english():
    speech = "es sind fünf prozent für salz und öl"
    assert heard_in_words(speech, "Es sind 5 % für Salz & Öl", GERMAN) == speech.split()


@pytest.mark.parametrize("note", ["A:", "Speaker 2:", "[00:01:02] Q:", "- (aside)", "[3]"])
def test_labels_and_directions_take_neither_silence_nor_fillers(note):
    decoder, text = verbeam.Decoder(LETTERS), f"Were you there?\n{note} Yes, I was."
    for speech in "were you there      yes i was", "were you there um yes i was":
        found = decoder.align(spoken(speech, floor=-6.0), text)
        untimed = [word.text for word in found.words if word.start_frame is None]
        assert untimed == note.split()


def test_labels_and_directions_that_are_read_out():
    speech = "kapitel zwölf der weg siehe seite drei endet"
    assert (
        heard_in_words(speech, "Kapitel 12: Der Weg (siehe Seite 3) endet", GERMAN)
        == speech.split()
    )


@pytest.mark.parametrize(("text", "start"), [("we met\nso we left", 15), ("we met so\nwe left", 7)])
def test_a_word_on_both_sides_of_an_aside_goes_with_its_line(text, start):
    found = verbeam.Decoder(LETTERS).align(spoken("we met so dark so we left"), text)
    assert found.words[2].start_frame == pytest.approx(2 * start, abs=3)


def test_a_word_that_the_tokens_cannot_spell():
    assert heard_in_words("we flew to moskva today", "We flew to Москва today")[3] == "moskva"
    assert heard_in_words("we flew home today", "We flew home Москва today")[3] is None


def test_a_misheard_word_is_timed_with_little_confidence():
    found = verbeam.Decoder(LETTERS).align(spoken("ask doctor merneptah"), "Ask doctor Gemernathp")
    assert found.words[1].end_frame <= found.words[2].start_frame
    assert found.words[2].confidence < 0.1 < 0.9 < found.words[1].confidence


def test_fillers_unsaid_words_and_lone_marks():
    said = heard_in_words("well um we met uh at noon", "Well, we finally met — at noon.")
    assert said == ["well", "we", None, "met", None, "at", "noon"]


def test_an_unsaid_word_has_no_times():
    decoder = verbeam.Decoder(LETTERS, frame_seconds=0.02)
    found = decoder.align(spoken("pass the salt"), "\ufeffQuick: pass\r\nthe\tsalt")
    assert found.words[0] == verbeam.Word("Quick:")
    assert found.words[1].start == 0
    assert pickle.loads(pickle.dumps(found)) == found


def test_pieces_with_capitals_marks_and_digits():
    tokens = [*PIECES, "▁4", "2"]
    frames = frames_of(["▁Hello", ",", None, None, "▁4", "2", None, None, "▁sun", "ny"], tokens)
    found = verbeam.Decoder(tokens).align(frames, "hello 42 Sunny")
    assert [word.start_frame for word in found.words] == [0, 3, 7]
    assert min(word.confidence for word in found.words) > 0.9


def test_a_script_without_spaces():
    tokens = ["<blank>", *"我们今天去北京看长城了"]
    frames = frames_of([x for c in "我们今天去北京看长城" for x in (c, *[None] * 9)], tokens)
    found = verbeam.Decoder(tokens).align(frames, "我们今天了， 去北京。 看长城！")
    assert [word.start_frame for word in found.words] == [0, 37, 67]


def test_a_lexicon_of_sounds(tmp_path):
    tokens = ["<blank>", "|", "K", "AE", "T", "S", "N", "AY"]
    (tmp_path / "lexicon").write_text("cat\tK AE T\nsat\tS AE T\nknight\tN AY T\n")
    said = ["N", "AY", "T", *[None] * 20, "K", "AE", "T"]
    decoder = verbeam.Decoder(tokens, lexicon=tmp_path / "lexicon")
    found = decoder.align(frames_of(said, tokens), "Knight, cat sat.")
    assert [word.start_frame for word in found.words] == [0, 20, None]


@pytest.mark.parametrize(
    ("frame_seconds", "edges"),
    [(None, [(7, 16), (39, 43), (43, 47)]), (0.04, [(8, 14), (40, 44), (44, 47)])],
)
def test_edges_reach_past_the_peaks(frame_seconds, edges):
    frames = frames_of([*[None] * 10, *"we|", *[None] * 29, "a", "|", None, None, "b"])
    found = verbeam.Decoder(LETTERS, frame_seconds=frame_seconds).align(frames, "we a b")
    assert [(word.start_frame, word.end_frame) for word in found.words] == edges


@pytest.mark.parametrize("text", ["", " \n", "— …"])
def test_a_text_with_nothing_to_say(text):
    for frames in spoken("pass the salt"), spoken(""):
        words = verbeam.Decoder(LETTERS).align(frames, text).words
        assert words == [verbeam.Word(word) for word in text.split()]


@pytest.mark.parametrize("frames", [spoken(""), frames_of([None] * 50)])
def test_audio_without_speech(frames):
    with pytest.raises(verbeam.ScriptMismatchError, match="no speech"):
        verbeam.Decoder(LETTERS).align(frames, "pass the salt")


def test_a_script_too_long_for_its_audio():
    said = heard_in_words("pass the salt", "Pass the salt " + "and then go home " * 300)
    assert said == ["pass", "the", "salt", *[None] * 1200]


@pytest.mark.parametrize("text", ["Turn left and stop.", "Поверни налево и остановись"])
def test_a_script_for_another_recording(text):
    with pytest.raises(verbeam.ScriptMismatchError, match="another recording") as caught:
        verbeam.Decoder(LETTERS).align(spoken("the sky is blue on a sunny day"), text)
    assert isinstance(caught.value, ValueError)
    assert pickle.loads(pickle.dumps(caught.value)).args == caught.value.args


def test_a_blank_in_the_wrong_column_is_not_blamed_on_the_script():
    with pytest.raises(ValueError, match="leading blank"):
        verbeam.Decoder(LETTERS[1:]).align(spoken("the sky is blue today"), "The sky is blue today")


def test_a_batch_keeps_its_other_results():
    decoder = verbeam.Decoder(LETTERS, threads=3)
    frames, texts = spoken("pass the salt " * 20), ["Pass the salt. " * 20, "Turn left", "Pass"]
    found = decoder.align_batch(np.stack([frames] * 3), iter(texts), lengths=[len(frames), 30, 9])
    assert found[0] == decoder.align(frames, texts[0])
    assert isinstance(found[1], verbeam.ScriptMismatchError)
    assert found[2] == decoder.align(frames[:9], "Pass")


def test_bad_arguments():
    decoder, frames = verbeam.Decoder(LETTERS), spoken("we met")
    with pytest.raises(ValueError, match="transposed"):
        decoder.align(frames.T, "we met")
    with pytest.raises(TypeError, match="must be a str"):
        decoder.align(frames, ["we", "met"])
    with pytest.raises(TypeError, match="a text for each item"):
        decoder.align_batch([frames, frames], "we")
    with pytest.raises(ValueError, match="2 items but 1 texts"):
        decoder.align_batch([frames, frames], ["we"])
    with pytest.raises(ValueError, match="item 1: frame 0 holds NaN"):
        decoder.align_batch([frames, frames * np.nan], ["we", "we"])


def test_layouts_and_devices_give_one_result():
    frames, text = spoken("we met at nun", n={"n": 0, "m": -1}), "We met at noon."
    expected = verbeam.Decoder(LETTERS).align(frames, text)
    for other in frames.astype(np.float16), np.asfortranarray(frames):
        assert verbeam.Decoder(LETTERS).align(other, text) == expected
    with using_gpu("emulator") as move:
        assert verbeam.Decoder(LETTERS).align_batch([move(frames)], [text]) == [expected]
