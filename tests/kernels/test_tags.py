"""On a GPU if there is one, and otherwise in Triton's interpreter."""

import os
import subprocess
import sys
from unittest import mock

import pytest

pytest.importorskip("torch")

import torch
from scripted_tagger import TAGS, random_model, random_texts
from verbeam import Formatter, _core
from verbeam.formatting import runtime
from verbeam.formatting.torch_runtime import TorchTagger
from verbeam.kernels import decisions
from verbeam.kernels.checked import move_kinds

kernel = pytest.importorskip("verbeam.kernels.tags")

# Or the CPU would pass the tests for a faulty kernel.
pytestmark = pytest.mark.filterwarnings("error:the Triton kernel")

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SIZES = {"tags": len(TAGS), "spans": 11, "classes": 3, "marks": 4, "cases": 4}


def plain_records(logits, pieces):
    """The records of one window, by sorting and by moving list items."""

    def ranked(head, piece):
        values = logits[head][piece].tolist()
        order = sorted(range(len(values)), key=lambda label: -values[label])
        return order, [min(int((max(values) - value) * 256), 32767) for value in values]

    def choices(head, piece):
        order, costs = ranked(head, piece)
        best = order[: _core.TAG_CHOICES]
        return best + [costs[label] for label in best[1:]]

    records = []
    for piece in pieces:
        others = ranked("classes", piece)[0][:2] + ranked("cases", piece)[0][:2]
        others += ranked("marks", piece)[1]
        records.append(choices("tags", piece) + choices("spans", piece) + others)
    names = [TAGS[record[0]] for record in records]
    classes = [record[4 * _core.TAG_CHOICES - 2] for record in records]
    order = list(range(len(pieces)))
    said = [at for at, name in enumerate(names) if name != "DELETE"]
    for before, at in zip([None, *said], said, strict=False):
        if before is not None and (names[at] == "_3_<" or names[before] == "_3_>"):
            order[before], order[at] = order[at], order[before]
        if names[at] == "_$<<":
            start = at
            while start and classes[start - 1] == classes[at] and names[start - 1] != "_$<<":
                start -= 1
            order.insert(start, order.pop(at))
    return [[*record, order.index(at) - at] for at, record in enumerate(records)]


def launch(logits, first_pieces, counts):
    counts = torch.tensor(counts)
    out = torch.full((int(counts.sum()) + 1, decisions.DECISION_SIZE), -7, dtype=torch.int16)
    rest = first_pieces, counts, counts.cumsum(0) - counts, move_kinds(TAGS), out
    *rest, out = (tensor.to(DEVICE) for tensor in rest)
    kernel.decide({head: values.to(DEVICE) for head, values in logits.items()}, *rest, out)
    assert (out[-1] == -7).all()
    return out[:-1].cpu()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_the_kernel_equals_a_plain_reference(dtype):
    torch.manual_seed(0)
    counts = [34, 1, 9]
    # Coarse values make ties, which the lowest label wins.
    logits = {h: (torch.randn(3, 50, n) * 8).round().div(4) for h, n in SIZES.items()}
    logits["tags"][..., 12:15] += 1.5
    logits["classes"][..., 1] += 3
    logits = {head: values.to(dtype) for head, values in logits.items()}
    first_pieces = torch.stack([torch.randperm(50)[:34].sort().values for _ in counts])
    expected = [
        record
        for window, count in enumerate(counts)
        for record in plain_records(
            {head: values[window] for head, values in logits.items()}, first_pieces[window, :count]
        )
    ]
    assert launch(logits, first_pieces, counts).tolist() == expected
    assert {-2, -1, 1} <= {record[-1] for record in expected}


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("heads", [SIZES, ["tags"], ["spans", "marks"], ["marks", "cases"]])
def test_the_kernel_equals_the_core_with_missing_heads_and_broken_logits(heads):
    torch.manual_seed(1)
    logits = {head: 60 * torch.randn(1, 5, SIZES[head]) for head in heads}
    for values in logits.values():
        values[0, 1, 2] = values[0, 2] = torch.nan
        values[0, 3, 1:] = -torch.inf
    expected = decisions.decide({head: values[0].numpy() for head, values in logits.items()}, 5)
    found = launch(logits, torch.arange(5)[None], [5])
    assert found[:, :-1].tolist() == expected[:, :-1].tolist()


@pytest.mark.parametrize("check", [False, True])
def test_text_comes_out_as_on_the_cpu(check):
    model, texts = random_model(spread=1), random_texts(3, 12)

    def explain(device, fused):
        network = TorchTagger(model, list(model.heads), device, fused=fused).network()
        with mock.patch.object(runtime, "load_network", return_value=network):
            return Formatter(model, check=check).explain(texts)

    assert explain(DEVICE, fused=True) == explain("cpu", fused=False)


def test_votes_go_through_the_kernel_as_through_the_core(tmp_path):
    from tiny_base import random_adapter, save_base

    model = random_adapter(save_base(tmp_path))
    texts = [*random_texts(2, 12), " ".join(["we paid five"] * 28)]

    def explained(fused):
        network = TorchTagger(model, list(model.heads), DEVICE, fused).network()
        with mock.patch.object(runtime, "load_network", return_value=network):
            return Formatter(model, check=False).explain(texts)

    assert explained(fused=True) == explained(fused=False)


COMPILE = """
import triton
from triton.backends.compiler import GPUTarget
from verbeam.kernels.tags import constants, decide_kernel

fixed = constants([800, 60, 16, 4, 4], 168)
types = ["*bf16"] * 5 + ["*i64"] * 3 + ["*i32", "*i16", "i32", "i32"] + ["constexpr"] * len(fixed)
source = triton.compiler.ASTSource(decide_kernel, dict(zip(decide_kernel.arg_names, types)), fixed)
compiled = triton.compile(source, target=GPUTarget("cuda", 90, 32), options={"num_warps": 1})
print(len(compiled.asm["cubin"]), "sm_90" in compiled.asm["ptx"])
"""


def test_the_kernel_compiles_for_hopper(tmp_path):
    environment = {**os.environ, "TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", COMPILE], env=environment, text=True)
    size, for_hopper = output.split()
    assert int(size) > 1000
    assert for_hopper == "True"
