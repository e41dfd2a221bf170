"""What is assumed of transformers, on tiny models of random weights."""

import json
import re

import numpy as np
import pytest
from mock_hub import run_against, serving
from tiny_audio import LETTERS, noise, save_model, torch, transformers
from verbeam.audio.acoustic_model import AcousticModel
from verbeam.cli.main import main
from verbeam.decoding.emission_files import EmissionFiles

SAMPLES = np.random.default_rng(0).uniform(-0.5, 0.5, 16_000 * 2).astype(np.float32)

LOAD = """
import sys
from transformers import safetensors_conversion
from verbeam.audio.acoustic_model import AcousticModel

# The service's address is fixed in transformers, so not even a failing run may get that far.
safetensors_conversion.spawn_conversion = lambda *_: sys.exit("asked for a conversion")
AcousticModel("nobody/pickled", "cpu")
"""


def test_a_repository_of_pickles_is_refused_and_never_converted(tmp_path):
    folder = save_model(tmp_path / "model")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with serving(folder) as (address, asked):
        error = run_against(address, tmp_path, LOAD).stderr.splitlines()[-1]
    # A conversion begins by asking the hub for the repository's commits and pull requests.
    assert [path for path in asked if re.search(r"/commits|/discussions|\.bin", path)] == []
    assert "cannot load nobody/pickled" in error
    assert error.endswith("cannot be loaded with `safetensors`.")


def name_weights(folder, file):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"transformers_weights": file}))


def sharded(folder, index, shard):
    from safetensors.torch import load_file

    weights = load_file(folder / "model.safetensors")
    torch.save(weights, folder / "adapter_model.bin")
    (folder / "model.safetensors").rename(folder / "part.safetensors")
    listed = {"metadata": {}, "weight_map": dict.fromkeys(weights, shard)}
    (folder / index).write_text(json.dumps(listed))
    return folder


@pytest.mark.parametrize("named", [None, "other.safetensors.index.json", "adapter_model.bin"])
def test_a_pickle_that_the_models_files_name_is_refused(tmp_path, named):
    index = named if named and named.endswith(".json") else "model.safetensors.index.json"
    folder = sharded(save_model(tmp_path), index, "adapter_model.bin")
    if named:
        name_weights(folder, named)
    with pytest.raises(ValueError, match=r"must be safetensors files, unlike adapter_model\.bin"):
        AcousticModel(str(folder))


def test_shards_of_safetensors_load_and_a_peft_adapter_does_not(tmp_path, monkeypatch):
    folder = sharded(save_model(tmp_path), "model.safetensors.index.json", "part.safetensors")
    assert AcousticModel(str(folder)).header.tokens == tuple(LETTERS)
    (folder / "adapter_config.json").write_text("{}")
    monkeypatch.setattr(transformers.utils, "is_peft_available", lambda: True)
    with pytest.raises(ValueError, match="PEFT adapter"):
        AcousticModel(str(folder))


def test_the_blank_is_the_configurations_own_where_it_has_one(tmp_path):
    assert AcousticModel(str(save_model(tmp_path / "padded"))).header.blank == len(LETTERS) - 1
    # As in OmniASR.
    folder = save_model(tmp_path / "own", ["<s>", *LETTERS], blank_token_id=0)
    assert AcousticModel(str(folder)).header.blank == 0


def test_parakeets_masked_frame_is_left_out(tmp_path):
    save_model(tmp_path)
    encoder = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    encoder |= {"num_attention_heads": 1, "subsampling_conv_channels": 4}
    config = transformers.ParakeetCTCConfig(
        vocab_size=len(LETTERS), pad_token_id=len(LETTERS) - 1, encoder_config=encoder
    )
    network = transformers.ParakeetForCTC(config).eval()
    network.save_pretrained(tmp_path)
    features = transformers.ParakeetFeatureExtractor()
    features.save_pretrained(tmp_path)
    model, masked = AcousticModel(str(tmp_path), "cpu"), []
    for samples in SAMPLES, SAMPLES[:-700]:
        inputs = features(samples, sampling_rate=16_000, return_tensors="pt")
        with torch.no_grad():
            heard = network.encoder(**inputs, output_attention_mask=True).attention_mask[0].bool()
            expected = network(**inputs).logits[0, heard].log_softmax(-1)
        masked.append(int((~heard).sum()))
        np.testing.assert_allclose(np.concatenate([*model.frames([samples])]), expected, 1e-5)
    assert masked == [1, 0]
    assert model.header.frame_seconds == 0.08


FRENCH = ["<pad>", "|", *"aeéèç"]


@pytest.fixture
def multilingual(tmp_path):
    """Laid out as MMS is: English in the main weights, and an adapter for each language."""
    from safetensors.torch import save_file

    options = {"adapter_attn_dim": 4, "do_stable_layer_norm": True}
    folder, french = tmp_path / "mms", save_model(tmp_path / "french", FRENCH, **options)
    save_model(folder, **options)
    adapter = transformers.Wav2Vec2ForCTC.from_pretrained(french)._get_adapters()
    save_file(adapter, folder / "adapter.fra.safetensors")
    torch.save(adapter, folder / "adapter.deu.bin")
    listed = {"eng": LETTERS, "fra": FRENCH, "deu": FRENCH}
    vocabulary = {code: {t: i for i, t in enumerate(tokens)} for code, tokens in listed.items()}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    tokenizer = transformers.Wav2Vec2CTCTokenizer(str(folder / "vocab.json"), target_lang="eng")
    tokenizer.save_pretrained(folder)
    return str(folder)


def test_a_model_of_many_languages_hears_the_one_named(multilingual, tmp_path):
    model = AcousticModel(multilingual, "cpu", language="fra")
    assert (model.header.tokens, model.header.blank) == (tuple(FRENCH), 0)
    network = transformers.Wav2Vec2ForCTC.from_pretrained(
        multilingual, target_lang="fra", ignore_mismatched_sizes=True
    )
    inputs = transformers.Wav2Vec2FeatureExtractor()(SAMPLES, return_tensors="pt")
    expected = network(**inputs).logits[0].log_softmax(-1).detach()
    np.testing.assert_allclose(np.concatenate([*model.frames([SAMPLES])]), expected, 1e-5)

    audio, output = str(noise(tmp_path / "a.wav", 1)), str(tmp_path / "e.npz")
    flags = "--model", multilingual, "--model-language", "fra"
    assert main(["emit", audio, *flags, "-o", output]) == 0
    assert EmissionFiles([output]).header.tokens == tuple(FRENCH)


def test_a_language_that_is_missing_unknown_or_pickled_is_refused(multilingual, tmp_path):
    for language in None, "fr":
        with pytest.raises(ValueError, match=r"--model-language.* deu, eng, fra"):
            AcousticModel(multilingual, language=language)
    with pytest.raises(ValueError, match=r"adapter\.deu\.safetensors"):
        AcousticModel(multilingual, language="deu")
    with pytest.raises(ValueError, match="no languages to choose from"):
        AcousticModel(str(save_model(tmp_path / "plain")), language="fra")
