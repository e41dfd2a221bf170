"""Adapters at run time: merging, int8, overlapping runs and threads."""

import pickle
import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest

pytest.importorskip("transformers")

import torch
from scripted_tagger import random_texts
from tiny_base import random_adapter, save_base
from verbeam import Formatter
from verbeam.formatting.adapter import AdaptedEncoder
from verbeam.formatting.int8 import Int8Linear, has_int8
from verbeam.formatting.model_folder import MARKS
from verbeam.formatting.network import TaggerNetwork
from verbeam.formatting.voting import VotingTagger, overlapping_runs
from verbeam.formatting.word_pieces import word_pieces

needs_int8 = pytest.mark.skipif(not has_int8(), reason=f"no int8 on {platform.machine()}")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return random_adapter(save_base(tmp_path_factory.mktemp("base")))


def words(count, seed=0):
    return " ".join(random_texts(count, 9, seed)).split()[:count]


def as_in_training(model):
    network, pieces = TaggerNetwork(model), word_pieces(model)

    @torch.no_grad()
    def marks(run):
        states = network.encoder(*map(torch.from_numpy, pieces.encode([run])))
        return network.heads["marks"](states)[0]

    return marks


@pytest.mark.parametrize("kind", ["roberta", "bert", "distilbert"])
def test_a_merged_adapter_gives_the_logits_of_training(tmp_path, kind):
    model = random_adapter(save_base(tmp_path, kind))
    texts = [text.split() for text in random_texts(12, 6)]
    found = VotingTagger(model, ["marks"], int8=False).logits([[], *texts])
    assert list(found) == ["marks"]
    expected = torch.cat(list(map(as_in_training(model), texts)))
    torch.testing.assert_close(found["marks"], expected, atol=1e-4, rtol=0)


def test_runs_vote_by_the_square_of_the_distance_from_a_cut(model):
    text, marks = words(10), as_in_training(model)
    first, second = marks(text[:6]), marks(text[4:])
    shared = [(4 * first[4] + second[0]) / 5, (first[5] + 4 * second[1]) / 5]
    expected = torch.cat([marks(["we"]), first[:4], torch.stack(shared), second[2:]])
    found = VotingTagger(model, int8=False).logits([["we"], text], overlap=2, run_words=6)
    torch.testing.assert_close(found["marks"], expected, atol=1e-4, rtol=0)


def test_runs_cover_a_text_and_share_each_words_vote():
    chance = np.random.default_rng(0)
    for _ in range(300):
        count, longest = int(chance.integers(1, 300)), int(chance.integers(1, 121))
        overlap = int(chance.integers(longest))
        totals, end = torch.zeros(count), overlap
        for start, shares in overlapping_runs(count, longest, overlap):
            assert len(shares) <= longest
            assert end - start >= overlap
            end = start + len(shares)
            totals[start:end] += shares
        torch.testing.assert_close(totals, torch.ones(count))


def test_an_overlap_must_leave_a_step(model):
    with pytest.raises(ValueError, match="overlap < run_words"):
        VotingTagger(model).logits([["we"]], overlap=80)


@needs_int8
def test_int8_keeps_small_channels_beside_large_ones():
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(40, 256), torch.randn(40), torch.randn(2, 30, 256)
    inputs[..., 7] += 60
    expected = inputs[1] @ weight.T + bias

    def error(sample):
        return (Int8Linear(weight, bias, sample)(inputs[1]) - expected).std()

    assert error(inputs[0]) < 0.6 * error(torch.ones(1, 256)) < 0.02 * expected.std()


@needs_int8
def test_int8_does_not_overflow_with_avx2_alone(monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    code = (
        "import torch; from verbeam.formatting.int8 import Int8Linear;"
        "x = torch.ones(9, 96); x[:, 0] = 0;"
        "print(Int8Linear(torch.ones(32, 96), None, x)(x).round().unique().tolist())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[95.0]\n"


@needs_int8
def test_int8_follows_float32_whatever_else_is_in_the_batch(tmp_path):
    model = random_adapter(save_base(tmp_path, width=64))
    texts = [words(200), *(text.split() for text in random_texts(40, 5))]
    tagger = VotingTagger(model)
    found, exact = tagger.logits(texts)["marks"], VotingTagger(model, int8=False).logits(texts)
    assert 0 < (found - exact["marks"]).abs().median() < 0.1 * exact["marks"].std()
    alone = torch.cat([tagger.logits([text])["marks"] for text in texts])
    torch.testing.assert_close(found, alone, atol=1e-4, rtol=0)


def test_a_formatter_writes_the_marks_that_won(model):
    text = words(110)
    voted = VotingTagger(model).logits([text])["marks"]
    written = Formatter(model, itn=False, casing=False).format(" ".join(text)).split()
    chosen = [MARKS.index(new.removeprefix(old)) for old, new in zip(text, written, strict=True)]
    behind = voted.amax(1) - voted[range(len(text)), chosen]
    # Costs are in 256ths, and the last word must end a sentence.
    assert behind[:-1].max() < 1 / 256
    assert len(set(chosen)) > 1


def test_batches_threads_and_pickles_agree(model):
    formatter = Formatter(model, itn=False, threads=1)
    texts = [*random_texts(12, 10), " ".join(words(1100))]
    expected = [formatter.format(text) for text in texts]
    assert pickle.loads(pickle.dumps(formatter)).format_batch(texts) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(formatter.format, texts)) == expected


def test_torch_keeps_to_the_formatters_threads_and_then_to_its_own(model):
    before, seen, forward = torch.get_num_threads(), set(), AdaptedEncoder.forward

    def spy(*arguments):
        seen.add(torch.get_num_threads())
        return forward(*arguments)

    with mock.patch.object(AdaptedEncoder, "forward", spy):
        Formatter(model, threads=before + 1).format("we paid")
    assert (seen, torch.get_num_threads()) == ({before + 1}, before)
