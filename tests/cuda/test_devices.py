"""Memory, errors, threads, processes and the choice of back end."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import verbeam
from gpus import counting, real_gpus, using_gpu
from synthetic import LETTERS, log_softmax, noisy_speech, spoken
from verbeam import _core

BATCH = [noisy_speech(seed, words=3) for seed in range(6)]


def on_cpu(batch, lm, **keywords):
    return verbeam.Decoder(LETTERS, lm, backend="cpu", **keywords).decode_batch(batch)


def test_without_a_gpu_cuda_says_why_and_the_rest_works():
    program = """
import verbeam
assert verbeam.Decoder(["a"]).decode([[0.0, -9.0]]).text == "a"
verbeam.Decoder(["a"], backend="cuda")
"""
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert b"RuntimeError: CUDA cannot be used: " in done.stderr


def test_tables_go_up_once_and_the_work_space_is_reused(on_gpu, word_lm):
    search = verbeam.Decoder(LETTERS, word_lm, backend="cuda")
    batch = list(map(on_gpu, BATCH))
    with counting() as first:
        search.warm_up(batch)
    assert first["table_uploads"] == 2
    with counting() as later:
        search.decode_batch(batch)
        search.replace(lm_weight=1).decode_batch(batch[:2])
    assert later["table_uploads"] == later["allocations"] == 0


def test_a_boost_list_stays_on_the_device_only_if_it_recurs_or_is_large(on_gpu, word_lm):
    search, cpu = (verbeam.Decoder(LETTERS, word_lm, backend=name) for name in ("cuda", "cpu"))
    batch = [spoken("nova grid"), spoken("the cat"), spoken("nova grid sat")]
    moved = list(map(on_gpu, batch))
    search.decode_batch(moved)

    def uploads(boost):
        with counting() as done:
            assert search.decode_batch(moved, boost=boost) == cpu.decode_batch(batch, boost=boost)
        assert done["left_to_host"] == 0
        return done["table_uploads"]

    recurring = search.compile_boost(["Nova Grid"])
    counts = [uploads([recurring, [f"The Cat{'s' * (n % 2)}"], recurring]) for n in range(10)]
    assert counts == [0] * 8 + [1, 0]
    letters = np.random.default_rng(0).choice(list("abcdefgh"), (3000, 16))
    assert uploads(["Nova Grid", *map("".join, letters)]) == 1


def test_text_is_written_while_other_items_are_searched(word_lm):
    with using_gpu("emulator"):
        search = verbeam.Decoder(LETTERS, word_lm, backend="cuda")
    # An audit waits for the whole launch, so this proves the type of input first.
    search.decode_batch([noisy_speech(seed, words=40, noise=1.0) for seed in range(6)])
    with counting() as done:
        assert search.decode_batch(BATCH) == on_cpu(BATCH, word_lm)
    assert 0 < done["received_early"] < len(BATCH)


def test_full_buffers_rerun_and_a_large_batch_is_split(word_lm):
    batch = BATCH * 50
    with using_gpu("cramped"), counting() as done:
        found = verbeam.Decoder(LETTERS, word_lm, backend="cuda").decode_batch(batch)
    assert found == on_cpu(batch, word_lm)
    assert done["reruns"] > 0
    assert done["launches"] > 3
    assert done["left_to_host"] == 0


def test_item_too_large_for_the_device_is_searched_on_the_host(word_lm):
    backward = np.concatenate([spoken("the cat sat ")] * 1200)[::-1].copy()
    batch = [BATCH[0], backward[::-1], BATCH[1]]
    with using_gpu("cramped") as move, counting() as done:
        search = verbeam.Decoder(LETTERS, word_lm, backend="cuda")
        found = search.decode_batch(list(map(move, batch)))
    assert found == on_cpu(batch, word_lm)
    assert done["left_to_host"] == 1


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
@pytest.mark.parametrize("size", [29, 300])
@pytest.mark.parametrize(
    ("value", "message"),
    [(np.nan, "holds NaN"), (-np.nan, "holds NaN"), (np.inf, "is inf"), (3e6, "is 3e")],
)
def test_bad_frame_is_located(on_gpu, backend, size, value, message):
    search = verbeam.Decoder([chr(0x4E00 + n) for n in range(1, size)], backend=backend)
    batch = log_softmax(40 * np.eye(size)[np.arange(160).reshape(4, 40) % size])
    batch[2:, 35, size - 2] = value
    with pytest.raises(ValueError, match=f"^item 2: .*frame 35 {message}"):
        search.decode_batch(on_gpu(batch))
    with pytest.raises(ValueError, match=f"^(?!item).*frame 35 {message}"):
        search.decode(on_gpu(batch[3]))
    streams = [search.stream() for _ in batch]
    with pytest.raises(ValueError, match=f"^item 2: .*frame 35 {message}"):
        search.feed_batch(streams, on_gpu(batch))
    assert [stream.finish().text for stream in streams] == [""] * 4


@pytest.mark.parametrize("size", [29, 300])
def test_probabilities_are_refused_but_not_scores_that_come_close(on_gpu, size):
    tokens = [chr(0x4E00 + n) for n in range(1, size)]
    search = verbeam.Decoder(tokens, backend="cuda")
    probabilities = np.exp(log_softmax(np.random.default_rng(0).normal(0, 3, (5, size))))
    with pytest.raises(ValueError, match="probabilities"):
        search.decode(on_gpu(probabilities))
    close = probabilities * np.float32(1.025)
    assert search.decode(on_gpu(close)) == verbeam.Decoder(tokens).decode(close)


def test_batch_must_lie_in_one_place(on_gpu):
    with pytest.raises(ValueError, match=r"item 1: .*one place"):
        verbeam.Decoder(LETTERS).decode_batch([BATCH[0], on_gpu(BATCH[1])])


def test_auto_times_both_searches_and_then_runs_one(on_gpu, word_lm):
    search = verbeam.Decoder(LETTERS, word_lm)
    batch = list(map(on_gpu, BATCH))
    launches = {}
    for backend in ("cpu", "cuda"):
        with counting() as done:
            verbeam.Decoder(LETTERS, word_lm, backend=backend).decode_batch(batch)
        launches[backend] = done["launches"]
    for trial in range(_core.AUTO_TRIALS + 2):
        with counting() as done:
            assert search.decode_batch(batch) == on_cpu(BATCH, word_lm)
        if trial < _core.AUTO_TRIALS:
            assert done["launches"] == launches["cpu"] + launches["cuda"]
        else:
            assert done["launches"] == launches["cuda" if done["searched"] else "cpu"]


def test_auto_leaves_the_device_alone_for_arrays_on_the_host(on_gpu, word_lm):
    search = verbeam.Decoder(LETTERS, word_lm)
    with counting() as done:
        search.decode_batch(BATCH)
    assert not any(done.values())
    with counting() as done:
        search.decode(on_gpu(BATCH[0]))
    assert done["table_uploads"] == done["searched"] == 0


@pytest.mark.parametrize("backend", ["auto", "cuda"])
def test_threads_share_a_device(on_gpu, word_lm, backend):
    search = verbeam.Decoder(LETTERS, word_lm, backend=backend, threads=3)
    batches = [[on_gpu(frames) for frames in BATCH[start:]] for start in range(4)] * 2
    expected = on_cpu(BATCH, word_lm)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(search.decode_batch, batches))
    assert found == [expected[start:] for start in range(4)] * 2


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_child_is_told_to_spawn(on_gpu):
    search = verbeam.Decoder(LETTERS, backend="cuda")
    expected = search.decode(on_gpu(BATCH[0]))

    def child():
        with pytest.raises(RuntimeError, match="spawn"):
            search.decode(BATCH[0])
        assert verbeam.Decoder(LETTERS).decode(BATCH[0]) == expected

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(60)
    assert process.exitcode == 0


@pytest.mark.parametrize("name", real_gpus())
@pytest.mark.parametrize("backend", ["cpu", "cuda"])
def test_work_follows_the_callers_stream_and_keeps_its_device(word_lm, name, backend):
    torch = pytest.importorskip("torch")
    search = verbeam.Decoder(LETTERS, word_lm, backend=backend)
    source = torch.from_numpy(BATCH[0]).to(name)
    expected = search.decode(source)
    frames = torch.full_like(source, torch.nan)
    torch.cuda.synchronize(name)
    with torch.cuda.stream(torch.cuda.Stream(name)):
        torch.cuda._sleep(200_000_000)
        frames.copy_(source)
        assert search.decode(frames) == expected
    search.decode(source)
    assert torch.cuda.current_device() == 0
