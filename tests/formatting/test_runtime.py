import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch")

import tiny_base
import torch
from scripted_tagger import random_model, random_texts
from verbeam import Formatter, _core
from verbeam.formatting.model_folder import write_model
from verbeam.formatting.network import TaggerNetwork
from verbeam.formatting.word_pieces import word_pieces
from verbeam.training.tagger.contexts import given_sentences


def transformer_model(kind):
    encoder = {"type": "transformers", "config": tiny_base.config(kind).to_dict()}
    return random_model(encoder, tiny_base.tokenizer().to_str())


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "electra"])
def test_an_encoder_tags_a_batch_as_transformers_tags_each_text(kind):
    model = transformer_model(kind)
    network, pieces, texts = TaggerNetwork(model), word_pieces(model), random_texts(8, 20)
    for text, columns in zip(texts, Formatter(model, check=False).explain(texts), strict=True):
        ids, _, first_pieces = map(torch.from_numpy, pieces.encode([text.split()]))
        best = network(ids)["tags"][0, first_pieces[0]].argmax(1)
        assert columns.tags == [model.heads["tags"][tag] for tag in best]
    assert len(Formatter(model, itn=False).format("paying " * 400).split()) == 400


def test_a_compact_model_needs_no_torch(tmp_path):
    write_model(random_model(), tmp_path)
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
def test_whatever_the_model_says_only_candidates_are_written_and_no_word_is_lost(seed, off):
    formatter = Formatter(random_model(seed=seed, spread=1), **({off: False} if off else {}))
    for text in *random_texts(60, 15, seed), " ".join(random_texts(30, 15, seed)):
        spoken = text.split()
        written = formatter.format(text).lower().replace(",", "").replace("?", "").split()
        forms = [(at, at + 1, word) for at, word in enumerate(spoken)]
        forms += [(c.first, c.last, c.text) for c in _core.Lattice("en", spoken).candidates]
        reached = {(0, 0)}
        for first, last, form in sorted(forms):
            tokens = form.lower().replace(",", "").split()
            for at in [at for word, at in reached if word == first]:
                if [token.rstrip(".") for token in written[at : at + len(tokens)]] == tokens:
                    reached.add((last, at + len(tokens)))
        assert (len(spoken), len(written)) in reached, text


@pytest.mark.parametrize("off", [None, "itn", "punctuation", "casing"])
def test_a_second_run_changes_nothing(off):
    formatter = Formatter(**({off: False} if off else {}))
    contexts = sorted(Path(__file__).parents[2].glob("recipes/contexts/*.txt"))
    sentences = [sentence for path in contexts for sentence in given_sentences(path)][::10]
    texts = [" ".join(filter(None, (token.spoken for token in s))) for s in sentences]
    written = formatter.format_batch(texts)
    assert len(written) > 1000
    assert formatter.format_batch(written) == written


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
