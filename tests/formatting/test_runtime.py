import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from scripted_tagger import WORDS, random_model, random_texts
from verbeam import Formatter
from verbeam.formatting import runtime
from verbeam.formatting.bert import BertTagger
from verbeam.formatting.model_folder import write_model
from verbeam.formatting.network import TaggerNetwork
from verbeam.formatting.torch_runtime import TorchTagger
from verbeam.formatting.word_pieces import word_pieces
from verbeam.normalization import is_reading


def in_torch(model, **options):
    def load(model, *_):
        return TorchTagger(model, list(model.heads), "cpu").network()

    with mock.patch.object(runtime, "load_network", load):
        return Formatter(model, **options)


def transformer_model(kind):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import AutoConfig

    pieces = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", *WORDS, "pay", "##ing", "##s"]
    tokenizer = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes["hidden_dim" if kind == "distilbert" else "intermediate_size"] = 24
    config = AutoConfig.for_model(kind, vocab_size=len(pieces), **sizes).to_dict()
    return random_model({"type": "transformers", "config": config}, tokenizer.to_str())


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta"])
def test_numpy_runs_the_bert_family_as_transformers_does(kind):
    model = transformer_model(kind)
    sentences = [text.split() for text in random_texts(8, 20)]
    ids, lengths, first_pieces = word_pieces(model).encode(sentences)
    with torch.no_grad():
        logits = TaggerNetwork(model)(torch.from_numpy(ids), torch.from_numpy(lengths))["tags"]
    expected = [logits[i, first_pieces[i, : len(words)]] for i, words in enumerate(sentences)]
    found = BertTagger(model, ["tags"]).logits(sentences)["tags"]
    np.testing.assert_allclose(found, torch.cat(expected), atol=1e-4)
    texts = [*random_texts(10, 20), "paying " * 400]
    assert Formatter(model).format_batch(texts) == in_torch(model).format_batch(texts)


def test_any_other_encoder_runs_in_torch():
    written = Formatter(transformer_model("electra"), itn=False).format("we paid five")
    assert [word.strip(",.?").lower() for word in written.split()] == ["we", "paid", "five"]


@pytest.mark.parametrize("kind", ["compact", "bert"])
def test_the_cpu_needs_no_torch(kind, tmp_path):
    write_model(random_model() if kind == "compact" else transformer_model(kind), tmp_path)
    code = (
        f"import sys, verbeam; print(verbeam.Formatter({str(tmp_path)!r}).format('we paid five'));"
        "assert 'torch' not in sys.modules"
    )
    output = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    )
    assert output.stdout == Formatter(tmp_path).format("we paid five") + "\n"


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("off", [None, "itn", "punctuation", "casing"])
def test_whatever_the_model_says_values_hold_and_a_second_run_changes_nothing(seed, off):
    formatter = Formatter(random_model(seed=seed, spread=1), **({off: False} if off else {}))
    texts = [*random_texts(60, 15, seed), " ".join(random_texts(30, 15, seed))]
    written = formatter.format_batch(texts)
    assert formatter.format_batch(written) == written
    assert all(map(is_reading, written, texts))
    assert not any(marker in "".join(written) for marker in "_<>")


def test_600_rare_words_come_back_once_and_in_order():
    words = [f"zq{i}xylophonically{'é' * (i % 7)}" for i in range(600)]
    written = Formatter(random_model(), itn=False).format(" ".join(words))
    assert [word.rstrip(",.?").lower() for word in written.split()] == words


def test_batches_threads_and_pickles_agree():
    formatter = Formatter(random_model(), threads=2)
    texts = random_texts(40, 10)
    expected = [formatter.format(text) for text in texts]
    assert formatter.format_batch(iter(texts)) == expected
    assert pickle.loads(pickle.dumps(formatter)).format_batch(texts) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(formatter.format, texts)) == expected
    assert formatter.format_batch([]) == []


def test_a_model_does_what_its_heads_allow():
    model = random_model()
    del model.heads["marks"], model.heads["cases"]
    assert Formatter(model).format("xyz") == "xyz"
    model = random_model()
    del model.heads["tags"], model.heads["classes"]
    assert Formatter(model).format("five").lower() in ("five.", "five?")


def test_bad_input_is_refused_with_its_cause():
    model = random_model()
    with pytest.raises(TypeError, match="not bytes"):
        Formatter(model).format(b"five")
    with pytest.raises(TypeError, match="not one str"):
        Formatter(model).format_batch("five")
    with pytest.raises(ValueError, match="threads must be 1 or more"):
        Formatter(model, threads=0)
    with pytest.raises(ValueError, match="cpu, cuda or cuda:N, not 'gpu'"):
        Formatter(model, device="gpu")
    with pytest.raises(ValueError, match="no device cuda:99"):
        Formatter(model, device="cuda:99")
    model.tensors["heads.tags.bias"][0] = np.nan
    with pytest.raises(ValueError, match=r"heads\.tags\.bias holds values that are not finite"):
        Formatter(model)
    model.encoder["hidden"] += 1
    with pytest.raises(ValueError, match="do not fit its settings"):
        Formatter(model)
