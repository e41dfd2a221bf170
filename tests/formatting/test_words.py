"""What a written word takes from its spoken ones."""

import json
import pickle

import pytest
from verbeam import Formatter, Transcript, Word
from verbeam.jobs.transcript_formats import TranscriptFormat


@pytest.fixture(scope="module")
def formatter():
    return Formatter()


def written(formatter, *words):
    return formatter.format(Transcript.from_words(words)).words


def test_a_number_spans_its_words_and_has_their_lowest_confidence(formatter):
    _, _, price = written(
        formatter,
        Word("we paid", 0, 1),
        Word("twenty", 1, 2, None, 10, 20),
        Word("five", 2, 3, 0.5, 20, 30),
        Word(" "),
        Word("dollars", 3, 4, 0.75, 30, 40),
    )
    assert price[:7] == ("$25.", 1, 4, 0.5, 10, 40, False)


def test_unchanged_words_keep_their_kinds(formatter):
    words = [Word("my card is"), Word("4111", kind="card"), Word("1111", kind="card")]
    once = written(formatter, *words)
    assert [word.kind for word in once] == [None, None, None, "card", "card"]
    assert written(formatter, *once) == once
    stream = formatter.stream()
    assert stream.feed(words) + stream.finish() == once


def test_kinds_are_pickled_and_written_as_json():
    transcript = Transcript.from_words([Word("pay"), Word("$5", kind="money")])
    assert pickle.loads(pickle.dumps(transcript)).words[1].kind == "money"
    plain, amount = json.loads(TranscriptFormat("jsonl").render("id", transcript, {}))["words"]
    assert "kind" not in plain
    assert amount["kind"] == "money"


def test_a_batch_may_mix_texts_and_transcripts(formatter):
    ranked = Transcript("we paid five dollars", runners_up=[Transcript("we paid nine dollars")])
    first, second, third, empty = formatter.format_batch(["hello", ranked, "why", Transcript("")])
    assert (first, third) == (formatter.format("hello"), formatter.format("why"))
    assert [each.text for each in second.alternatives] == ["We paid $5.", "We paid $9."]
    assert empty == Transcript("")


@pytest.mark.parametrize(
    "word", [None, ("we", 0, 1), Word(b"we"), Word("we", "0"), Word("we", kind=1)]
)
def test_a_bad_word_is_refused_and_leaves_a_stream_as_it_was(formatter, word):
    stream = formatter.stream()
    stream.feed("so")
    with pytest.raises(TypeError):
        stream.feed(["then", word])
    assert stream.pending == [Word("so")]


@pytest.mark.parametrize("text", ["我在深圳3号 办卡", "我 在 深圳 3 号办卡"])
def test_a_transcript_keeps_its_spaces(text):
    words = list(map(Word, ["我", "在", "深圳", "3", "号", "办卡"]))
    found = Formatter(punctuation=False, casing=False).format(Transcript(text, words=words))
    assert (found.text, [word[:7] for word in found.words]) == (text, [w[:7] for w in words])


def test_words_of_a_spaced_script_never_run_together():
    transcript = Transcript("novagrid", words=[Word("nova"), Word("grid")])
    assert Formatter(punctuation=False, casing=False).format(transcript).text == "nova grid"
