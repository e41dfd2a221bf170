"""`en` mixed with a model of a few earnings calls, on another call."""

import functools

import pytest
import verbeam
from speech_sets import MODELS, load_speech
from verbeam.training.mixing import mix_lms
from verbeam.training.ngram import build_lm
from verbeam.training.spoken_text import spoken_sentences

# Of about 8,000 words each. `en` has seen them all, and the mixture gives them more weight.
DOMAIN_CALLS = 12
FITTING_CALLS = 2
# Two calls share only stock phrases of this length.
PHRASE_WORDS = 8


def phrases(sentences):
    words = " ".join(sentences).split()
    return set(zip(*(words[start:] for start in range(PHRASE_WORDS)), strict=False))


@pytest.fixture(scope="module")
def language_model(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixing")
    calls = (data / "text/train/earnings22.txt").read_text(encoding="utf-8").split("\n\n")
    spoken = [list(spoken_sentences(call.splitlines())) for call in calls]
    scored = phrases(load_speech(data, MODELS[0], "earnings").references)
    assert all(len(scored & phrases(call)) < 0.01 * len(scored) for call in spoken)
    domain = folder / "domain.vlm"
    build_lm((line for call in spoken[:DOMAIN_CALLS] for line in call), domain)

    @functools.cache
    def load(name):
        if name in ("en", "domain"):
            return verbeam.LanguageModel(domain if name == "domain" else name)
        unseen = (line for call in spoken[-FITTING_CALLS:] for line in call)
        mix_lms(["en", domain], folder / "mixed.vlm", fit=unseen if name == "fitted" else None)
        return verbeam.LanguageModel(folder / "mixed.vlm")

    return load


@pytest.mark.parametrize("lm", ["en", "domain", "equal", "fitted"])
@pytest.mark.parametrize("corpus", ["earnings", "librispeech"])
@pytest.mark.parametrize("model", MODELS)
def test_mixture(measure, data, language_model, model, corpus, lm):
    speech = load_speech(data, model, corpus)
    decoder = verbeam.Decoder(speech.folder / "tokens.txt", language_model(lm), threads=1)
    measure("mixing", speech, lambda: [decoder.decode(x).text for x in speech.emissions], 3)


@pytest.mark.parametrize("source", ["en", "en.vlm", "3gram-small.arpa"])
def test_mix(benchmark, data, language_model, source, tmp_path):
    """A compiled file's n-grams have to be searched for."""
    benchmark.group = "mixing a model with a small one"
    language_model("en").save(tmp_path / "en.vlm")
    path = {"en": "en", "en.vlm": tmp_path / source}.get(source, data / "lm" / source)
    models = [path, language_model("domain").path]
    benchmark.pedantic(mix_lms, [models, tmp_path / "mixed.vlm"], rounds=1)
