import json
import math
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import c_library
import pytest
import verbeam
from c_library import FILE_ERROR, INVALID, Failure
from scripted_tagger import random_texts
from synthetic import LETTERS, spoken
from verbeam import Transcript, Word

TESTS = Path(__file__).parents[1]
COMPACT, BERT = (TESTS / "stored" / "version-1" / f"tagger-{kind}" for kind in ("compact", "bert"))
MARKS_LM = TESTS.parent / "fuzz" / "inputs" / "arpa" / "small.arpa"
TEXTS = [
    "on may third we paid one hundred and twenty three dollars",
    "call five five five one two three four did you get that",
    "  “WELL” — twenty-five\tmore\n",
    "um is is the the door dash here question mark new line by may third",
    "",
    *random_texts(10, 30),
]


def timed(text):
    """With pauses, and confidences that a float holds."""
    return [
        Word(word, at, at + (0.25 if at % 5 == 4 else 1), (at % 7 + 1) / 8, at, at + 1, at == 3)
        for at, word in enumerate(text.split())
    ]


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"itn": False},
        {"punctuation": False, "threads": 2},
        {"casing": False},
        {"dictation": True, "fillers": False, "locale": "en-GB"},
        {"replacements": {"door dash": "DoorDash"}},
        {"model": COMPACT, "check": False},
        {"punctuation_lm": MARKS_LM, "mark_bonuses": {",": 2.0}, "beam": 4},
    ],
)
def test_equal_to_python(keywords):
    python, c = verbeam.Formatter(**keywords), c_library.Formatter(**keywords)
    expected = python.format_batch(TEXTS)
    assert [c.format(text).text for text in TEXTS] == expected != TEXTS
    assert c.format_batch(TEXTS) == [c.format(text) for text in TEXTS]
    kinds = [[word.kind for word in python.format(Transcript(text)).words] for text in TEXTS]
    assert [[word.kind for word in c.format(text).words] for text in TEXTS] == kinds

    batch = list(map(timed, TEXTS))
    expected = python.format_batch(map(Transcript.from_words, batch))
    assert list(map(c.format_words, batch)) == c.format_words_batch(batch) == expected
    assert c.format_batch([]) == c.format_words_batch([]) == []


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (["我", "在", "深圳", "办卡"], "我在深圳办卡"),
        (["我", " 在", "深圳 办", "卡 ", "好", " ", "吗"], "我 在深圳 办卡 好 吗"),
        (["say", "你", "好", "to", "me"], "say 你好 to me"),
    ],
)
def test_words_without_spaces(given, text):
    keywords = {"punctuation": False, "casing": False}
    words = [Word(word, 0, 1, 1, 0, 1) for word in given]
    transcript = Transcript.from_words(words)
    found = c_library.Formatter(**keywords).format_words(words)
    assert found == verbeam.Formatter(**keywords).format(transcript)
    assert found.text == transcript.text == text


@pytest.mark.parametrize("size", [1, 7])
def test_live_text_is_equal_to_python(size):
    # Each outlives its formatter.
    python, c = verbeam.Formatter().stream(), c_library.Formatter().stream()
    words = timed(" ".join(TEXTS))
    for at in range(0, len(words), size):
        assert c.feed(words[at : at + size]) == python.feed(words[at : at + size])
        assert c.pending == python.pending
        if at == 70:
            assert c.finish() == python.finish() != []
    assert c.finish() == python.finish()
    assert c.finish() == c.feed([]) == []


def test_a_decoders_words_with_no_seconds():
    transcript = c_library.Decoder(LETTERS).decode(spoken("we paid five dollars"))
    written = c_library.Formatter().format_words(transcript.words)
    assert written.text == "We paid $5."
    assert written.words == verbeam.Formatter().format(transcript).words


def test_threads_share_a_formatter():
    formatter = c_library.Formatter()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(formatter.format, TEXTS)) == formatter.format_batch(TEXTS)


def test_unchecked_values_are_reported(tmp_path):
    folder = shutil.copytree(COMPACT, tmp_path / "fr")
    settings = json.loads((folder / "tagger.json").read_text())
    (folder / "tagger.json").write_text(json.dumps(settings | {"language": "fr"}))
    with pytest.warns(UserWarning, match="unchecked") as caught:
        verbeam.Formatter(folder)
    assert c_library.Formatter(model=folder).warnings() == [str(caught[0].message)]
    assert c_library.Formatter(model=folder, check=False).warnings() == []
    assert c_library.Formatter().warnings() == []


@pytest.mark.parametrize(
    ("keywords", "message", "status"),
    [
        ({"model": TESTS}, "tagger.json: No such file", FILE_ERROR),
        ({"model": BERT}, "only the Python API runs a tagger whose encoder", INVALID),
        ({"model": "en-large"}, "only the Python API", INVALID),
        ({"model": 1}, "no option of a formatter that takes a number", INVALID),
        ({"device": "cuda"}, "no option of a formatter that takes text", INVALID),
        ({"itn": 2}, "itn must be 0 or 1", INVALID),
        ({"threads": 0.5}, "threads must be a whole number", INVALID),
        ({"beam": math.nan}, "beam must be more than 0", INVALID),
        ({"mark_bonuses": {",": 1.0}}, "under a punctuation LM", INVALID),
        ({"punctuation_lm": MARKS_LM, "mark_bonuses": {"!": 1.0}}, "takes no bonus", INVALID),
        ({"punctuation_lm": "en"}, "has none of the marks", INVALID),
    ],
)
def test_bad_options(keywords, message, status):
    with pytest.raises(Failure, match=message) as caught:
        c_library.Formatter(**keywords)
    assert caught.value.status == status


def test_bad_texts():
    formatter = c_library.Formatter()
    with pytest.raises(Failure, match="item 1: `texts` is not UTF-8"):
        formatter.format_batch(["we", "caf\udce9"])
    with pytest.raises(Failure, match=r"item 0: `words\[1\].text` is NULL"):
        formatter.format_words_batch([[Word("we"), Word(None)]])
    stream = formatter.stream()
    stream.feed(timed("we paid"))
    with pytest.raises(Failure, match="not UTF-8"):
        stream.feed(timed("for caf\udce9"))
    assert stream.pending == timed("we paid")


def test_speakers():
    words = timed("it was twenty five dollars on may third was it")
    words = [word._replace(speaker=["é", None, "b"][at // 4]) for at, word in enumerate(words)]
    expected = verbeam.Formatter().format(Transcript.from_words(words))
    assert c_library.Formatter().format_turns(words) == expected
    assert [word.speaker for word in expected.words[-3:]] == [None, "b", "b"]


def test_live_text_with_guesses_silences_and_speakers():
    python, c = verbeam.Formatter().stream(), c_library.Formatter().stream()
    words = timed(" ".join(TEXTS[:2] * 2))
    for at in range(len(words)):
        speaker, silence = "ab"[at // 20 % 2], at % 3
        final, *guess = (word._replace(speaker=speaker) for word in words[at : at + 3])
        expected = python.feed([final], guess, silence)
        assert c.feed_update([final], guess, silence, speaker) == expected
        assert c.tentative == python.tentative
    with pytest.raises(Failure, match="silence must be 0 seconds or more"):
        c.feed_update([], [], math.nan)
    assert c.finish() == python.finish()
