"""The host's part of a batch of 4,096 on a GPU. It needs no GPU, but a build with the emulator.

The emulator searches a few utterances of different lengths, and then answers from memory. All else
runs as it does with a GPU, and the time spent waiting for the device is left out.
"""

import time

import numpy as np
import pytest
import verbeam
from gpus import counting, plant, using_gpu
from speech_sets import MODELS, load_speech

ITEMS = 4096
DISTINCT = 64


@pytest.fixture
def recalling_gpu():
    with using_gpu("emulator") as move:
        plant("recall")
        yield move
        plant("none")


def timed_parts(decoder, batch, lengths):
    """In milliseconds.

    `results` is all that lies outside the launch, which is mostly to build the Python objects, read
    their text and free them. Threads share the `writing` of text, while the GPU searches.
    """
    with counting() as done:
        start = time.perf_counter_ns()
        for transcript in decoder.decode_batch(batch, lengths):
            _ = transcript.text
        whole = time.perf_counter_ns() - start
    parts = {
        "results": whole - done["running_ns"],
        "launching": done["running_ns"] - done["waiting_ns"] - done["receiving_ns"],
        "writing": done["receiving_ns"],
    }
    return {f"{name}_ms": nanoseconds / 1e6 for name, nanoseconds in parts.items()}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("model", MODELS)
def test_results(benchmark, recalling_gpu, data, word_lm, model, threads):
    speech = load_speech(data, model)
    by_length = {len(matrix): matrix for matrix in speech.emissions[:: len(speech.ids) // DISTINCT]}
    matrices = list(by_length.values())
    tokens = speech.folder / "tokens.txt"
    decoder = verbeam.Decoder(tokens, word_lm, backend="cuda", threads=threads)
    expected = verbeam.Decoder(tokens, word_lm, backend="cpu").decode_batch(matrices)
    assert decoder.decode_batch(list(map(recalling_gpu, matrices))) == expected

    lengths = np.resize(list(by_length), ITEMS)
    unread = np.zeros((max(by_length), matrices[0].shape[1]), np.float32)
    layout = (ITEMS, *unread.shape), (0, *unread.strides)
    batch = recalling_gpu(np.lib.stride_tricks.as_strided(unread, *layout))
    assert decoder.decode_batch(batch, lengths) == (expected * ITEMS)[:ITEMS]

    rounds = []
    benchmark.group = f"the host's part of {ITEMS:,} items on a GPU; see the figures, not the time"
    benchmark.pedantic(lambda: rounds.append(timed_parts(decoder, batch, lengths)), rounds=15)
    for part in rounds[0]:
        benchmark.extra_info[part] = round(min(parts[part] for parts in rounds), 2)
