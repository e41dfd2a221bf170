"""Faults planted around the Triton kernel, which runs in the interpreter if there is no GPU."""

import sys
from unittest import mock

import pytest

pytest.importorskip("torch")

import torch
from scripted_tagger import TAGS, random_model, random_texts
from verbeam import Formatter, kernels
from verbeam.formatting import runtime
from verbeam.formatting.torch_runtime import TorchTagger
from verbeam.kernels import checked
from verbeam.kernels.decisions import DECISION_SIZE

tags = pytest.importorskip("verbeam.kernels.tags")

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
SIZES = {"tags": len(TAGS), "classes": 3}


def formatter(fused):
    model = random_model(spread=1)
    network = TorchTagger(model, list(model.heads), str(DEVICE), fused).network()
    with mock.patch.object(runtime, "load_network", return_value=network):
        return Formatter(model, check=False)


def spoil(monkeypatch, field, applies=lambda logits: True):
    def decide(*arguments, real=tags.decide):
        real(*arguments)
        arguments[-1][-1, field] += applies(arguments[0])

    monkeypatch.setattr(tags, "decide", decide)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("tag", "differ"),
        ("shift", "differ"),
        ("compiler", "Failed to find C compiler"),
        ("import", "verbeam.kernels.tags"),
    ],
)
def test_a_faulty_kernel_is_named_once_and_the_cpu_takes_over(monkeypatch, fault, reason):
    texts = random_texts(2, 6)
    if fault == "compiler":
        monkeypatch.setattr(tags, "decide", mock.Mock(side_effect=RuntimeError(reason)))
    elif fault == "import":
        monkeypatch.delattr(kernels, "tags")
        monkeypatch.setitem(sys.modules, "verbeam.kernels.tags", None)
    else:
        spoil(monkeypatch, 0 if fault == "tag" else -1)
    faulty, expected = formatter(fused=True), formatter(fused=False).explain(texts)
    with pytest.warns(RuntimeWarning, match=f"Triton kernel cannot be used.*{reason}") as caught:
        assert [faulty.explain(texts), faulty.explain(texts)] == [expected] * 2
    assert len(caught) == 1


def run(decider, counts, dtype=torch.float32):
    torch.manual_seed(0)
    with DEVICE:
        logits = {head: torch.randn(len(counts), max(counts), n) for head, n in SIZES.items()}
        logits["tags"][..., 12:15] += 1.5
        logits["classes"][..., 1] += 2
        logits = {head: values.to(dtype) for head, values in logits.items()}
        positions = torch.arange(max(counts)).expand(len(counts), -1)
        out = torch.empty(sum(counts), DECISION_SIZE, dtype=torch.int16)
        counts = torch.tensor(counts)
    decider(checked.Windows(logits, positions, counts, counts.cumsum(0) - counts), out)
    return out


@pytest.mark.filterwarnings("error")
def test_checks_end_with_the_proof_and_begin_again_for_another_type(monkeypatch):
    monkeypatch.setattr(checked, "PROOF_WORDS", 40)
    host = mock.Mock(wraps=checked.decide)
    monkeypatch.setattr(checked, "decide", host)
    spoil(monkeypatch, 0, lambda logits: logits["tags"].dtype == torch.float16)
    decider = checked.Decider(TAGS, DEVICE, fused=True)
    assert {-1, 1} < set(run(decider, [30, 1, 8])[:, -1].tolist())
    for _ in range(3):
        run(decider, [2])
    assert host.call_count == 2
    run(decider, [33])
    assert host.call_count == 3
    with pytest.warns(RuntimeWarning, match="differ"):
        run(decider, [2], torch.float16)


def test_an_old_gpu_is_left_to_the_cpu(monkeypatch):
    decider = checked.Decider(TAGS, DEVICE, fused=True)
    monkeypatch.setattr(decider, "_device", torch.device("cuda"))
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (7, 5))
    with pytest.warns(RuntimeWarning, match="compute capability 8.0"):
        found = run(decider, [4])
    assert found.equal(run(checked.Decider(TAGS, DEVICE, fused=False), [4]))


def test_the_lstm_runs_without_tf32_and_the_setting_is_put_back(monkeypatch):
    rnn, seen = torch.backends.cudnn.rnn, set()

    def forward(*arguments, real=torch.nn.LSTM.forward):
        seen.add(rnn.fp32_precision)
        return real(*arguments)

    monkeypatch.setattr(torch.nn.LSTM, "forward", forward)
    formatter(fused=False).explain(random_texts(1, 4))
    assert seen == {"ieee"}
    assert rnn.fp32_precision == "tf32"
    assert torch.backends.cudnn.allow_tf32
