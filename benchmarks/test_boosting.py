"""Boosting, with the word 4-gram, on one thread."""

import random

import pytest
from accuracy import biased_error_rates
from speech_sets import MODELS, load_speech

pytestmark = pytest.mark.parametrize("model", MODELS)


@pytest.mark.parametrize("case", ["verbeam", "ctc-beam-decoder", "verbeam-unboosted"])
def test_own_list(benchmark, measure, contender, data, model, case):
    """Each utterance has its own list of about a hundred words, compiled inside the timing."""
    speech = load_speech(data, model)
    lists = speech.boost_lists()
    runner = contender(case.removesuffix("-unboosted"), speech)

    def decode():
        if case == "verbeam":
            pairs = zip(speech.emissions, lists, strict=True)
            return [runner.decoder.decode(matrix, boost=words).text for matrix, words in pairs]
        return (
            runner.texts(speech, hotwords=lists)
            if case == "ctc-beam-decoder"
            else runner.texts(speech)
        )

    texts = measure("a list each", speech, decode, 3 if case == "ctc-beam-decoder" else 9)
    benchmark.extra_info.update(biased_error_rates(speech.references, texts, lists))


def absent_words(speech, count):
    said = {word for reference in speech.references for word in reference.split()}
    distractors = {word for words in speech.boost_lists() for word in words} - said
    return random.Random(0).sample(sorted(distractors), count)


@pytest.mark.parametrize("count", [0, 200, 10_000])
def test_compiled_list(measure, contender, data, model, count):
    """Rare words that nobody says, so boosting them can only do harm."""
    speech = load_speech(data, model)
    decoder = contender("verbeam", speech).decoder
    boost = decoder.compile_boost(absent_words(speech, count)) if count else None

    def decode():
        return [decoder.decode(matrix, boost=boost).text for matrix in speech.emissions]

    measure("one compiled list", speech, decode)


@pytest.mark.parametrize("count", [100, 10_000])
def test_compile(benchmark, contender, data, model, count):
    speech = load_speech(data, model)
    benchmark.group = f"compiling a list: {model}"
    decoder = contender("verbeam", speech).decoder
    benchmark.pedantic(decoder.compile_boost, (absent_words(speech, count),), rounds=9)
