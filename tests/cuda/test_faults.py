"""Faults planted in the emulator, and GPUs that cannot be used."""

import itertools
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import verbeam
from gpus import FAULTS, Emulated, counting, plant, using_gpu
from synthetic import LETTERS, details, noisy_speech

pytestmark = pytest.mark.filterwarnings("error")

BATCH = [noisy_speech(seed, words=3).astype(np.float16) for seed in range(3)]
# Enough tokens to prove a type of input.
LONG = [noisy_speech(seed, words=40, noise=1.0) for seed in range(6)]
UNUSED_NUMBERS = itertools.count(1)


@pytest.fixture
def move():
    """Puts an array on an emulated GPU of its own, since a GPU's standing lasts."""
    with using_gpu("emulator"):
        yield partial(Emulated, device=next(UNUSED_NUMBERS))
    plant("none")


def singly(search, batch):
    return [details(search.decode(frames)) for frames in batch]


def batched(search, batch):
    return list(map(details, search.decode_batch(batch)))


def nbest(search, batch):
    """The device searches for the n best only where paths are summed."""
    search = search.replace(log_add=True)
    return [list(map(details, one.alternatives)) for one in search.decode_batch(batch, nbest=3)]


def streamed(search, batch):
    streams = [search.stream() for _ in batch]
    for _ in range(2):
        search.feed_batch(streams, batch)
    return [details(stream.finish()) for stream in streams]


@pytest.mark.parametrize(
    ("fault", "use"),
    [
        (fault, use)
        for fault in FAULTS
        for use in (singly, batched, nbest, streamed)
        # The others search on the host.
        if fault != "no LM" or use in (batched, nbest)
    ],
)
def test_a_fault_is_named_once_and_the_host_takes_over(move, word_lm, fault, use):
    search = verbeam.Decoder(LETTERS, word_lm)
    expected, batch = use(search, BATCH), list(map(move, BATCH))
    plant(fault)
    reason = "no code for this kernel" if fault == "launch" else "differ from the host"
    with pytest.warns(RuntimeWarning, match=f"{reason}.* copied to the host") as caught:
        assert use(search, batch) == expected
    assert len(caught) == 1
    with counting() as done:
        assert use(verbeam.Decoder(LETTERS, word_lm, backend="cpu"), batch) == expected
    assert done["launches"] == 0


@pytest.mark.parametrize("use", [batched, nbest, streamed])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_an_error_if_cuda_was_asked_for(move, word_lm, fault, use):
    search = verbeam.Decoder(LETTERS, word_lm, backend="cuda")
    plant(fault)
    for _ in range(2):
        with pytest.raises(RuntimeError, match="CUDA cannot be used"):
            use(search, list(map(move, BATCH)))
        plant("none")


def audited(search, batch, **options):
    with counting() as done:
        search.decode_batch(batch, **options)
    return done["audited"]


def test_each_device_and_type_of_input_needs_its_own_proof(move, word_lm):
    search = verbeam.Decoder(LETTERS, word_lm, backend="cuda")
    short = [move(LONG[0][:20])]
    assert audited(search, list(map(move, LONG))) == len(LONG)
    assert audited(search, short) == audited(search.replace(lm_weight=1), short) == 0
    assert audited(search, [Emulated(LONG[0][:20], next(UNUSED_NUMBERS))]) == 1
    assert audited(search, [*short, move(BATCH[0]), move(np.asfortranarray(LONG[0][:20]))]) == 2
    assert audited(search, short, boost=["nova"]) == 1
    assert audited(search.replace(log_add=True), short) == 1
    assert audited(verbeam.Decoder(LETTERS, backend="cuda"), short) == 1


def test_dummy_input_proves_nothing(move):
    search = verbeam.Decoder(LETTERS, backend="cpu")
    search.warm_up(move(np.zeros((2, 600, len(LETTERS)), np.float16)))
    plant("half precision")
    with pytest.warns(RuntimeWarning, match="in pruning"):
        assert search.decode(move(BATCH[0])) == search.decode(BATCH[0])


def test_auto_compares_the_searches_that_it_times(move, word_lm):
    batch = list(map(move, LONG))
    verbeam.Decoder(LETTERS, word_lm).decode_batch(batch)
    plant("no LM")
    search = verbeam.Decoder(LETTERS, word_lm)
    with pytest.warns(RuntimeWarning, match="in the search"), counting() as done:
        assert batched(search, batch[:2]) == batched(search, LONG[:2])
    assert done["audited"] == 0


@pytest.mark.parametrize("axes", [(0, 1, 2), (1, 0, 2), (2, 0, 1), (2, 1, 0)])
@pytest.mark.parametrize("step", [1, -1])
def test_any_layout_is_copied(move, axes, step):
    """So many items that, unless they come first, the copies pass over the others."""
    batch = np.random.default_rng(0).normal(0, 9, (800, 30, len(LETTERS))).astype(np.float32)
    batch = batch.transpose(axes).copy().transpose(np.argsort(axes))[:3, ::step, ::step]
    plant("launch")
    search = verbeam.Decoder(LETTERS)
    with pytest.warns(RuntimeWarning, match="copied to the host"):
        found = search.decode_batch(move(batch), [30, 1, 0])
    assert found == search.decode_batch(batch, [30, 1, 0])


OLD_DRIVER = """
import ctypes, warnings, pytest, verbeam
from gpus import Emulated
from synthetic import LETTERS, noisy_speech

search, batch = verbeam.Decoder(LETTERS), [noisy_speech(seed) for seed in range(3)]
with pytest.warns(RuntimeWarning, match="(too old|built without).* copied to the host"):
    assert search.decode_batch(list(map(Emulated, batch))) == search.decode_batch(batch)
warnings.simplefilter("error")
stream = search.stream()
stream.feed(Emulated(batch[0]))
assert stream.finish().text == search.decode(Emulated(batch[0])).text != ""
assert ctypes.c_int.in_dll(ctypes.CDLL("libcuda.so.1"), "retained").value == 0
with pytest.raises(RuntimeError, match="CUDA cannot be used"):
    verbeam.Decoder(LETTERS, backend="cuda")
with pytest.warns(RuntimeWarning), pytest.raises(RuntimeError, match="cannot be copied.* 101"):
    search.decode(Emulated(batch[0], device=1))
"""


def test_without_kernels_or_with_an_old_driver_the_driver_copies_to_the_host(tmp_path):
    source = Path(__file__).with_name("mock_driver.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", tmp_path / "libcuda.so.1"], check=True)
    environment = os.environ | {
        "LD_LIBRARY_PATH": os.pathsep.join([str(tmp_path), os.environ.get("LD_LIBRARY_PATH", "")]),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    subprocess.run([sys.executable, "-c", OLD_DRIVER], env=environment, check=True)
