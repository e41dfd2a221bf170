"""The compact tagger in the core. layers_check.cc checks its arithmetic bit for bit."""

import os
import platform
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from scripted_tagger import random_model, random_texts
from torch import nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence
from verbeam import Formatter
from verbeam.formatting import runtime
from verbeam.formatting.model_folder import write_model
from verbeam.formatting.torch_runtime import TorchTagger

TEXTS = [*random_texts(100, 20), *random_texts(6, 120)]
ODD_SIZES = {"piece_width": 33, "pair_width": 2, "pair_buckets": 7, "hidden": 37, "width": 70}


def in_torch(model, **options):
    network = TorchTagger(model, list(model.heads), "cpu").network()
    with mock.patch.object(runtime, "load_network", return_value=network):
        return Formatter(model, **options)


def rounded(rows):
    """To the nearest of 255 steps that span each row."""
    step = rows.abs().amax(-1, keepdim=True).clamp(min=1e-30) / 127
    return (rows / step).round() * step


def rounded_linear(layer, rows):
    return rounded(rows) @ rounded(layer.weight).T + layer.bias


def tanh(x):
    """The core's ratio of polynomials. Its small error would tip a rounding here and there."""
    x = x.clamp(-5.2, 5.2)
    above = x * (1572.98791 + x * x * (158.978333 + x * x))
    result = above / (1573.35665 + x * x * (682.386933 + x * x * 19.5720845))
    assert (result - x.tanh()).abs().max() < 1e-4
    return result


def sigmoid(x):
    return 0.5 + 0.5 * tanh(0.5 * x)


def rounded_lstm(layer, packed):
    def direction(rows, weights, recurrent, *biases):
        state = cell = torch.zeros(layer.hidden_size)
        recurrent, states = rounded(recurrent), []
        for sums in rounded(rows) @ rounded(weights).T + sum(biases):
            let_in, keep, new, show = (sums + recurrent @ rounded(state)).chunk(4)
            cell = sigmoid(keep) * cell + sigmoid(let_in) * tanh(new)
            state = sigmoid(show) * tanh(cell)
            states.append(state)
        return torch.stack(states)

    forwards, backwards = layer.all_weights
    outputs = [
        torch.cat([direction(rows, *forwards), direction(rows.flip(0), *backwards).flip(0)], -1)
        for rows in unpack_sequence(packed)
    ]
    return pack_sequence(outputs, enforce_sorted=False), None


def choices(open_formatter, model):
    """Unchecked, every tag shows in the result."""
    explained = open_formatter(model, check=False).explain(TEXTS)
    styled = open_formatter(model, itn=False).format_batch(TEXTS)
    return np.array([tag for text in explained for tag in text.tags] + " ".join(styled).split())


@pytest.mark.parametrize("kind", ["floats", "shrunk", "three layers"])
def test_the_core_differs_from_torch_only_as_rounding_to_bytes_does(kind):
    model = random_model()
    if kind == "shrunk":
        model.shrink()
    elif kind == "three layers":
        model = random_model({"type": "compact", "layers": 3, **ODD_SIZES}, spread=0.2)
    found, exact = choices(Formatter, model), choices(in_torch, model)
    with (
        mock.patch.object(nn.Linear, "forward", rounded_linear),
        mock.patch.object(nn.LSTM, "forward", rounded_lstm),
    ):
        reference = choices(in_torch, model)
    assert len(set(exact)) > 30
    # A value on the edge between two steps can still round the other way than in the reference.
    lost_to_rounding = np.mean(reference != exact)
    assert 2 * np.mean(found != reference) <= lost_to_rounding < 0.04
    assert np.mean(found != exact) <= 2 * lost_to_rounding


def test_every_instruction_set_writes_the_same(tmp_path):
    write_model(random_model({"type": "compact", "layers": 2, **ODD_SIZES}, spread=1), tmp_path)
    code = (
        "import sys, verbeam; texts = sys.stdin.read().splitlines();"
        "print(verbeam.Formatter(sys.argv[1], check=False).format_batch(texts))"
    )
    expected = f"{Formatter(tmp_path, check=False).format_batch(TEXTS)}\n"
    for name in ["baseline", *(["avx2", "avxvnni"] if platform.machine() == "x86_64" else [])]:
        written = subprocess.check_output(
            [sys.executable, "-c", code, tmp_path],
            input="\n".join(TEXTS),
            env=os.environ | {"VERBEAM_SIMD": name},
            text=True,
        )
        assert written == expected, name


def test_neither_batches_nor_threads_nor_earlier_texts_change_a_result():
    model = random_model({"type": "compact", "layers": 2, **ODD_SIZES}, spread=1)
    alone = Formatter(model, check=False, threads=1)
    expected = [alone.format(text) for text in reversed(TEXTS)][::-1]
    assert Formatter(model, check=False, threads=3).format_batch(TEXTS) == expected


def test_weights_whose_sums_overflow_floats_keep_the_words():
    written = Formatter(random_model(spread=1e36), itn=False).format("we paid five")
    assert [word.strip(",.?").lower() for word in written.split()] == ["we", "paid", "five"]


def test_a_layer_whose_sums_could_overflow_is_refused():
    sizes = {"piece_width": 2**16, "pair_width": 1, "pair_buckets": 1, "hidden": 1, "width": 1}
    with pytest.raises(ValueError, match="1 to 65536 inputs"):
        Formatter(random_model({"type": "compact", "layers": 1, **sizes}))
