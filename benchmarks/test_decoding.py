"""Whole utterances with a word 4-gram, on one thread, through to the text."""

import numpy as np
import pytest
import verbeam
from contenders import (
    FLASHLIGHT_BEAM,
    FLASHLIGHT_NARROW,
    FLASHLIGHT_WEIGHTS,
    FlashlightLexicon,
    Verbeam,
)
from speech_sets import MODELS, load_speech
from verbeam.cli.main import main
from verbeam.normalization.kaldi import read_kaldi
from verbeam.normalization.scoring import word_error_rate

pytestmark = pytest.mark.parametrize("model", MODELS)

ROUNDS = {"verbeam": 9, "ctc-beam-decoder": 3, "pyctcdecode": 1, "flashlight": 1}


@pytest.mark.parametrize("name", ROUNDS)
def test_default(measure, contender, data, model, name):
    speech = load_speech(data, model)
    decoder = contender(name, speech)
    measure("word LM", speech, lambda: decoder.texts(speech), ROUNDS[name])


def test_flashlight_narrowed(measure, contender, data, model):
    speech = load_speech(data, model)
    decoder = contender("flashlight", speech)
    measure("word LM", speech, lambda: decoder.texts(speech, **FLASHLIGHT_NARROW[model]), 1)


def test_verbeam_from_float16(measure, contender, data, model):
    speech = load_speech(data, model)
    decoder = contender("verbeam", speech).decoder
    halves = [matrix.astype(np.float16) for matrix in speech.emissions]
    measure("word LM", speech, lambda: [decoder.decode(matrix).text for matrix in halves])


def test_verbeam_command(measure, data, model, word_lm_file, tmp_path):
    """With opening the LM and reading and writing the files, but not Python's start-up."""
    speech = load_speech(data, model)
    output = tmp_path / "hypotheses.text"
    words = [speech.folder / "librispeech.npz", "--tokens", speech.folder / "tokens.txt"]
    words += ["--lm", word_lm_file, "--threads", 1, "--output", output]

    def decode():
        assert main(["decode", *map(str, words)]) == 0
        texts = read_kaldi(output)
        return [texts[key] for key in speech.ids]

    measure("word LM", speech, decode, 3)


@pytest.mark.parametrize("name", ["verbeam", "flashlight"])
def test_closed_lexicon(measure, contender, data, word_lm, model, name):
    """The same lexicon, beam, threshold and weights."""
    speech = load_speech(data, model)
    if name == "verbeam":
        closed = {"lexicon": speech.folder / "lexicon.txt", "open_vocabulary": False}
        settings = {**FLASHLIGHT_BEAM, **FLASHLIGHT_WEIGHTS[model]}
        decoder = Verbeam(speech.folder, word_lm, **closed, **settings)
    else:
        decoder = contender(name, speech)
    measure("closed lexicon", speech, lambda: decoder.texts(speech), ROUNDS[name])


@pytest.mark.parametrize("threads", [2, 1])
def test_threads(measure, data, word_lm, model, threads):
    speech = load_speech(data, model)
    decoder = Verbeam(speech.folder, word_lm, threads).decoder

    def decode():
        return [transcript.text for transcript in decoder.decode_batch(speech.emissions)]

    measure("one batch", speech, decode, 25)


@pytest.mark.parametrize("name", ROUNDS)
def test_noisy(measure, contender, data, model, name):
    speech = load_speech(data, model, "earnings")
    decoder = contender(name, speech)
    settings = FLASHLIGHT_NARROW[model] if name == "flashlight" else {}
    measure("word LM", speech, lambda: decoder.texts(speech, **settings), ROUNDS[name])


@pytest.mark.parametrize("corpus", ["librispeech", "earnings"])
def test_verbeam_ten_best(benchmark, measure, contender, data, model, corpus):
    speech = load_speech(data, model, corpus)
    decoder = contender("verbeam", speech).decoder

    def decode():
        return [decoder.decode(matrix, nbest=10).text for matrix in speech.emissions]

    def closest(reference, matrix):
        texts = [one.text for one in decoder.decode(matrix, nbest=10).alternatives]
        return min(texts, key=lambda text: word_error_rate([reference], [text]))

    measure("word LM", speech, decode)
    oracle = list(map(closest, speech.references, speech.emissions))
    benchmark.extra_info["oracle_wer"] = speech.wer(oracle)


@pytest.mark.parametrize("name", ROUNDS)
def test_beam_512(measure, contender, data, model, name):
    """Every eighth utterance. Each decoder keeps its thresholds, flashlight its narrow ones."""
    speech = load_speech(data, model, every=8)
    decoder = contender(name, speech)
    settings = {
        "verbeam": {"beam_size": 512},
        "flashlight": {**FLASHLIGHT_NARROW[model], "beam_size": 512},
    }.get(name, {"beam_width": 512})
    measure("beam 512", speech, lambda: decoder.texts(speech, **settings), ROUNDS[name])


@pytest.mark.parametrize("name", ["verbeam", "verbeam-lexicon", "flashlight"])
def test_set_up(benchmark, request, data, word_lm_file, model, name):
    """From each decoder's own binary LM, in the page cache, to a decoder that is ready."""
    benchmark.group = f"set-up: {model}"
    folder = data / "speech" / model
    if name == "flashlight":
        binary = request.getfixturevalue("kenlm_binary")
        benchmark.pedantic(FlashlightLexicon, (folder, binary), rounds=1)
    else:
        lexicon = folder / "lexicon.txt" if name == "verbeam-lexicon" else None
        benchmark.pedantic(
            verbeam.Decoder, (folder / "tokens.txt", word_lm_file, lexicon), rounds=3
        )
