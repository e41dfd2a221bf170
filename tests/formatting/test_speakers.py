"""Another recogniser's words: their speakers, their pieces and their missing times."""

import pytest
from scripted_tagger import scripted
from verbeam import Formatter, Transcript, Word


@pytest.fixture(scope="module")
def formatter():
    tags = "twenty=_2@MONEY five=5_|_5_@MONEY dollars=_$<<@MONEY"
    return scripted(tags)


def said(speaker, text, start, pace=0.3):
    return [
        Word(word, start + at * pace, start + (at + 1) * pace, speaker=speaker)
        for at, word in enumerate(text.split())
    ]


def shown(words):
    return " ".join(f"{word.speaker}:{word.text}" for word in words)


def whole(formatter, words):
    return formatter.format(Transcript.from_words(words)).words


def live(formatter, words):
    stream = formatter.stream()
    return [written for word in words for written in stream.feed([word])] + stream.finish()


def at_once(formatter, words):
    stream = formatter.stream()
    return stream.feed(words) + stream.finish()


WAYS = pytest.mark.parametrize("write", [whole, live, at_once])


@WAYS
def test_no_word_or_sentence_spans_two_speakers(formatter, write):
    words = said("a", "it was twenty", 0) + said("b", "five dollars", 0.9) + said("a", "yes", 1.5)
    written = write(formatter, words)
    turns = [words[:3], words[3:5], words[5:]]
    assert written == [word for turn in turns for word in whole(formatter, turn)]
    assert shown(written).endswith(". b:$5. a:Yes.")


def test_a_batch_keeps_its_items_and_their_texts_apart(formatter):
    call = Transcript.from_words(said("a", "go on", 0) + said("b", "no", 1))
    batch = [call, Transcript("so it is"), Transcript(""), call]
    texts = [transcript.text for transcript in formatter.format_batch(batch)]
    assert texts == ["Go on. No.", "So it is.", "", "Go on. No."]


def test_a_speaker_who_talks_through_another_keeps_the_turn(formatter):
    words = said("a", "it was twenty five dollars", 0) + said("b", "oh no", 0.7)
    written = whole(formatter, sorted(words, key=lambda word: word.start))
    assert shown(written) == "a:It a:was a:$25. b:Oh b:no."


@WAYS
def test_a_word_with_no_speaker_or_times_stays_in_its_turn(formatter, write):
    words = [
        *said("a", "in", 0),
        Word("2019"),
        *said("a", "it was twenty five", 1),
        Word("dollars"),
    ]
    written = write(formatter, words)
    assert shown(written) == "a:In None:2019 a:it a:was a:$25."
    assert (written[-1].start, written[-1].end) == (words[4].start, words[5].end)


def test_a_speaker_must_be_a_name(formatter):
    with pytest.raises(TypeError, match="speaker must be a str or None, not int"):
        whole(formatter, [Word("hi", speaker=0)])


@WAYS
def test_whisper_pieces_make_one_word(write):
    pieces = [" call", " 1", "-800", "-555", " for", " 3", ".5", "%", " or", " -5"]
    words = [Word(text, at, at + 1) for at, text in enumerate(pieces)]
    assert Transcript.from_words(words).text == "call 1-800-555 for 3.5% or -5"
    written = write(Formatter(punctuation=False, casing=False), words)
    assert [word[:3] for word in written[1:4]] == [
        ("1-800-555", 1, 4),
        ("for", 4, 5),
        ("3.5%", 5, 8),
    ]


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        ([" 1", "-800", "-555"], "1-800-555"),
        (["1", "-800", " now"], "1-800 now"),
        (["from", "3", "-5"], "from 3 -5"),
        ([" hi", "there"], "hi there"),
        ([" we", " sub", "title"], "we subtitle"),
    ],
)
def test_only_spaces_before_words_make_pieces(pieces, text):
    assert Transcript.from_words(map(Word, pieces)).text == text
