"""With neither pyctcdecode nor kenlm to import."""

import json
import sys
import types

import numpy as np
import pytest
from tiny_audio import LETTERS, save_model, torch, transformers
from verbeam.compat import pyctcdecode

pytestmark = pytest.mark.skipif(
    not hasattr(transformers, "Wav2Vec2ProcessorWithLM"), reason="transformers has dropped it"
)

SAMPLES = np.random.default_rng(0).uniform(-0.5, 0.5, 8000).astype(np.float32)
TASK = "automatic-speech-recognition"
TOKENS = ["<s>", "</s>", "<unk>", *LETTERS]


@pytest.fixture(autouse=True)
def _without_the_originals(monkeypatch):
    modules = "alphabet", "constants", "decoder", "language_model"
    for name in "kenlm", "pyctcdecode", *(f"pyctcdecode.{module}" for module in modules):
        monkeypatch.setitem(sys.modules, name, None)
    checks = transformers.utils.is_pyctcdecode_available, transformers.utils.is_kenlm_available
    yield
    for check in checks:
        check.cache_clear()


@pytest.fixture(scope="module")
def decoder(word_lm):
    return pyctcdecode.build_ctcdecoder(TOKENS, word_lm, alpha=2.0)


@pytest.fixture(scope="module")
def repository(tmp_path_factory, decoder):
    folder = save_model(tmp_path_factory.mktemp("model"), TOKENS)
    decoder.save_to_dir(folder)
    file = folder / "preprocessor_config.json"
    named = json.loads(file.read_text()) | {"processor_class": "Wav2Vec2ProcessorWithLM"}
    file.write_text(json.dumps(named))
    return str(folder)


@pytest.fixture(scope="module")
def logits(repository):
    features = transformers.AutoFeatureExtractor.from_pretrained(repository)
    inputs = features(SAMPLES, sampling_rate=16000, return_tensors="pt")
    with torch.no_grad():
        return transformers.AutoModelForCTC.from_pretrained(repository)(**inputs).logits[0]


def test_a_pipeline_takes_the_decoder(repository, decoder, logits):
    loaded = pyctcdecode.BeamSearchDecoderCTC.load_from_dir(repository)
    text = transformers.pipeline(TASK, repository, decoder=loaded)(SAMPLES)["text"]
    assert text == decoder.decode(logits)
    assert text != transformers.pipeline(TASK, repository)(SAMPLES)["text"]
    assert sys.modules["pyctcdecode"] is None


def test_a_pipeline_finds_the_lm_once_installed(repository, decoder, logits):
    pyctcdecode.install()
    recognize = transformers.pipeline(TASK, repository)
    text, _, frames, *_ = decoder.decode_beams(logits, beam_width=7)[0]
    found = recognize(SAMPLES, return_timestamps="word", decoder_kwargs={"beam_width": 7})
    assert found["text"] == text != ""
    assert [(chunk["text"], chunk["timestamp"]) for chunk in found["chunks"]] == [
        (word, pytest.approx((start / 50, end / 50))) for word, (start, end) in frames
    ]


def processor_of(folder):
    return transformers.Wav2Vec2ProcessorWithLM(
        transformers.AutoFeatureExtractor.from_pretrained(folder),
        transformers.AutoTokenizer.from_pretrained(folder),
        pyctcdecode.BeamSearchDecoderCTC.load_from_dir(folder),
    )


def test_the_processor_loads_decodes_and_saves(repository, decoder, logits, tmp_path):
    pyctcdecode.install()
    pyctcdecode.install()
    processor_of(repository).save_pretrained(tmp_path)
    processor = processor_of(tmp_path)
    assert processor.language_model.alpha == 2.0
    assert processor.decode(logits.numpy()).text == decoder.decode(logits)
    batch = np.stack([logits.numpy()] * 2)
    batch[1, 10:] = -100
    texts = processor.batch_decode(batch, num_processes=1).text
    assert texts == [decoder.decode(logits), decoder.decode(logits[:10])]


def test_from_pretrained_finds_the_drop_in(repository, decoder, logits, monkeypatch):
    pyctcdecode.install()
    own = processor_of(repository)
    # transformers 5.27 calls this method, and has removed it.
    parts = staticmethod(lambda *_, **__: (own.feature_extractor, own.tokenizer))
    monkeypatch.setattr(transformers.ProcessorMixin, "_get_arguments_from_pretrained", parts, False)
    processor = transformers.AutoProcessor.from_pretrained(repository)
    assert processor.decode(logits.numpy()).text == decoder.decode(logits)


def test_it_does_not_replace_an_original_that_is_in_use():
    sys.modules["pyctcdecode"] = types.ModuleType("pyctcdecode")
    with pytest.raises(RuntimeError, match="in use already"):
        pyctcdecode.install()
