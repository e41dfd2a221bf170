"""Threads, processes and memory."""

import ctypes
import gc
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import verbeam
from synthetic import LETTERS, noisy_speech, spoken

BATCH = [noisy_speech(seed) for seed in range(16)]
LIBC = ctypes.CDLL(None)
needs_glibc = pytest.mark.skipif(not hasattr(LIBC, "mallinfo2"), reason="asks glibc's allocator")


class HeapFigures(ctypes.Structure):
    _fields_ = (("values", ctypes.c_size_t * 10),)


def bytes_in_use():
    """Not the resident size, which the kernel raises by a huge page whenever it likes."""
    gc.collect()
    LIBC.mallinfo2.restype = HeapFigures
    figures = LIBC.mallinfo2().values
    mapped, on_heaps = figures[4], figures[7]
    # Python keeps its small objects, of up to 512 bytes, outside the C heap.
    return mapped + on_heaps + 512 * sys.getallocatedblocks()


def test_threads_share_a_decoder(decoder, word_lm):
    search = decoder(lm=word_lm, threads=4)
    serial = [search.decode(frames) for frames in BATCH]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(search.decode, BATCH)) == serial
        assert list(pool.map(search.decode_batch, [BATCH] * 8)) == [serial] * 8


@pytest.mark.parametrize("method", ["spawn", "fork"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_process_pool(word_lm, method):
    search = verbeam.Decoder(LETTERS, word_lm, lm_weight=2, frame_seconds=0.02, threads=3)
    serial = search.decode_batch(BATCH)
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(search.decode_batch, [BATCH] * 2).get(60) == [serial] * 2


def test_transcript_pickles_with_its_alternatives(decoder):
    transcript = decoder().decode(BATCH[0], nbest=3)
    assert pickle.loads(pickle.dumps(transcript)).alternatives == transcript.alternatives


@needs_glibc
def test_repeated_batches_hold_memory_and_threads_flat(word_lm):
    search = verbeam.Decoder(LETTERS, word_lm, threads=4)

    def run(times):
        for _ in range(times):
            assert search.decode_batch(BATCH[:6], boost=["nova"])[0].words
        return bytes_in_use(), len(list(Path("/proc/self/task").iterdir()))

    (memory, threads), (later_memory, later_threads) = run(100), run(1000)
    assert later_threads <= threads
    assert later_memory - memory < 2 << 20


@needs_glibc
@pytest.mark.parametrize("log_add", [False, True])
def test_ten_hours_keep_memory_flat_and_the_score_exact(word_lm, log_add):
    search = verbeam.Decoder(LETTERS, word_lm, log_add=log_add)
    lap = spoken("the Xat sat on the mat ", X={"c": -0.7, "m": -0.7}) - 0.1
    ten_seconds = np.concatenate([lap] * 11)
    stream = search.stream(keep_history=False)

    def feed(times):
        for _ in range(times):
            update = stream.feed(ten_seconds)
        assert len(update.tentative) < 30
        return bytes_in_use()

    assert -feed(100) + feed(3500) < 1 << 20
    if not log_add:
        one, two = (search.decode(np.concatenate([ten_seconds] * n)).score for n in (1, 2))
        assert stream.finish().score == pytest.approx(one + 3599 * (two - one), abs=1e-4)


@pytest.mark.parametrize("with_lm", [False, True])
def test_nbest_on_noise_needs_little_memory(word_lm, with_lm):
    """To join every loser would take 100 kB a frame."""
    program = f"""
import re, numpy, verbeam
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
decoder = verbeam.Decoder({LETTERS}, {str(word_lm) if with_lm else None!r}, backend="cpu")
frames = numpy.random.default_rng(0).normal(size=(4000, {len(LETTERS)})).astype("f")
before = peak()
assert len(decoder.decode(frames, nbest=10).alternatives) == 10
assert peak() - before < 100_000, peak() - before
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_decoding_imports_neither_torch_nor_numpy():
    program = """
import array, sys, verbeam
frames = memoryview(array.array("f", [0, -9, -9, 0])).cast("B").cast("f", (2, 2))
assert verbeam.Decoder(["a"]).decode(frames).text == "a"
assert not {"torch", "numpy"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
