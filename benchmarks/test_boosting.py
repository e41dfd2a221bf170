"""Boosting, on one thread, and with the word 4-gram unless a case names another LM."""

import functools
import random
import re
from collections import Counter

import pytest
import verbeam
from accuracy import biased_error_rates
from rapidfuzz.distance import Levenshtein
from speech_sets import MODELS, load_speech
from verbeam.files import read_lines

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


ACRONYMS = "AI US IT OR AM PM HR PR UK EU UN WHO CEO CFO API ROI SAP AR VR ID"
FIRST_NAMES = """Al Kim Ed Jo Bo Ann Ben Dan Tom Tim Sam Max Lee Ian Eve Amy Joe Jim Bob Ray
Roy Sue Ted Will Mark Bill May Art Pat Don Ron Meg Liz Kay Jan Hal Guy Rob Mia Zoe"""


@functools.cache
def harmful_lists(data):
    with (data / "text" / "train" / "books.spoken.txt").open(encoding="utf-8") as books:
        counts = Counter(books.read(2_000_000).split())
    return {
        "IT": ["IT"],
        "commonest": [word for word, _ in counts.most_common(100)],
        "acronyms": ACRONYMS.split(),
        "first_names": FIRST_NAMES.split(),
        "in_capitals": list(read_lines(data / "speech" / "earnings21.names.txt")),
    }


# The references say "q and a", for which a listed "Q&A" is right.
AMPERSAND_WORD = re.compile(r"\S*&\S*")


def read_out(match):
    return " ".join(match[0].lower()).replace("&", "and")


def exact_wer(speech, decoder, boost=None):
    """Case and spelling count, so a word that is put in capitals is an error."""
    said = [reference.split() for reference in speech.references]
    found = decoder.decode_batch(speech.emissions, boost=boost)
    heard = [AMPERSAND_WORD.sub(read_out, each.text).split() for each in found]
    return 100 * sum(map(Levenshtein.distance, said, heard)) / sum(map(len, said))


@pytest.mark.parametrize("lm", ["4gram", "en", "tokens", None])
@pytest.mark.parametrize("corpus", ["librispeech", "earnings"])
def test_harmful_lists(benchmark, data, word_lm, model, corpus, lm):
    """Short and common words. Each figure is what a list adds to the WER."""
    speech = load_speech(data, model, corpus)
    benchmark.group = f"harmful lists: {model}, {corpus}"
    tokens = speech.folder / "tokens.txt"
    paths = {"4gram": word_lm, "tokens": speech.folder / "token-6gram.arpa"}
    if lm == "tokens" and not paths[lm].exists():
        pytest.skip(f"{model} has no token LM")
    decoder = verbeam.Decoder(tokens, paths.get(lm, lm), threads=1)
    plain = exact_wer(speech, decoder)

    def costs():
        lists = harmful_lists(data).items()
        return {name: round(exact_wer(speech, decoder, words) - plain, 2) for name, words in lists}

    benchmark.extra_info.update(wer=round(plain, 2), **benchmark.pedantic(costs, rounds=1))


@pytest.mark.parametrize("lm", [None, "turtle.lm"])
@pytest.mark.parametrize("corpus", ["librispeech", "earnings"])
def test_tiny_lm(measure, data, model, corpus, lm):
    """CMU Sphinx's LM of 91 words lacks nearly all of the speech."""
    speech = load_speech(data, model, corpus)
    decoder = verbeam.Decoder(speech.folder / "tokens.txt", lm and data / "files" / lm, threads=1)
    measure("a tiny LM", speech, lambda: [decoder.decode(one).text for one in speech.emissions], 3)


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
