"""The C API beside the Python API, with the word 4-gram, on one thread. Both build every word."""

import ctypes
import functools
import subprocess
from pathlib import Path

import c_library
import numpy as np
import pytest
import verbeam
from speech_sets import MODELS, load_speech

CHUNK_SECONDS = 0.16

pytestmark = [pytest.mark.parametrize(*p) for p in (("api", ["c", "python"]), ("model", MODELS))]


@pytest.fixture(scope="module")
def c_loops(tmp_path_factory):
    built = tmp_path_factory.mktemp("c") / "c_loops.so"
    source = Path(__file__).with_name("c_loops.c")
    options = ["-O2", "-shared", "-fPIC", f"-I{c_library.PREFIX / 'include'}"]
    subprocess.run(["cc", *options, "-o", built, source, c_library.LIBRARY_FILE], check=True)
    return ctypes.CDLL(built)


def one_by_one(decoder, items):
    return sum(len(decoder.decode(matrix).words) for matrix in items)


def batched(decoder, items):
    return sum(len(transcript.words) for transcript in decoder.decode_batch(items))


def streamed(decoder, items, chunk_frames):
    words = 0
    for matrix in items:
        stream = decoder.stream(keep_history=False)
        for start in range(0, len(matrix), chunk_frames):
            update = stream.feed(matrix[start : start + chunk_frames])
            final, _ = update.final, update.tentative
            words += len(final)
        words += len(stream.finish().words)
    return words


@pytest.mark.parametrize(
    ("loop", "size"),
    [
        (one_by_one, "utterances"),
        (batched, "utterances"),
        (streamed, "utterances"),
        (one_by_one, "10,000 short"),
        (batched, "10,000 short"),
        (one_by_one, "one long"),
    ],
)
def test_decode(benchmark, c_loops, data, word_lm_file, model, api, loop, size):
    speech = load_speech(data, model)
    items = speech.emissions
    if size != "utterances":
        whole = np.concatenate(items)
        items = [whole] if size == "one long" else np.array_split(whole, 10_000)
    more = [round(CHUNK_SECONDS / speech.frame_seconds)] if loop is streamed else []
    sources = speech.folder / "tokens.txt", word_lm_file
    in_python = functools.partial(loop, verbeam.Decoder(*sources, threads=1), items, *more)
    described = c_library.array_of(c_library.Emissions, list(map(c_library.emissions_of, items)))
    in_c = functools.partial(
        getattr(c_loops, loop.__name__),
        c_library.Decoder(*sources, threads=1),
        described,
        *map(ctypes.c_size_t, [len(items), *more]),
    )

    benchmark.group = f"{loop.__name__}, {size}: {model}"
    timed, other = (in_c, in_python) if api == "c" else (in_python, in_c)
    assert benchmark.pedantic(timed, rounds=9) == other()
    if benchmark.stats:
        seconds = benchmark.stats.stats.median
        benchmark.extra_info["us_per_frame"] = round(1e6 * seconds / sum(map(len, items)), 3)


def test_format(benchmark, c_loops, data, model, api):
    """Each utterance's timed words, one call at a time."""
    speech = load_speech(data, model)
    decoder = verbeam.Decoder(speech.folder / "tokens.txt", frame_seconds=speech.frame_seconds)
    transcripts = decoder.decode_batch(speech.emissions)
    formatter = verbeam.Formatter(threads=1)
    arrays = [c_library.words_of(transcript.words) for transcript in transcripts]
    in_c = functools.partial(
        c_loops.formatted,
        c_library.Formatter(threads=1),
        c_library.array_of(ctypes.c_void_p, list(map(ctypes.addressof, arrays))),
        c_library.array_of(ctypes.c_size_t, list(map(len, arrays))),
        ctypes.c_size_t(len(arrays)),
    )

    def in_python():
        return sum(len(formatter.format(transcript).words) for transcript in transcripts)

    benchmark.group = f"formatting: {model}"
    timed, other = (in_c, in_python) if api == "c" else (in_python, in_c)
    assert benchmark.pedantic(timed, rounds=9) == other()
    if benchmark.stats:
        seconds = benchmark.stats.stats.median
        benchmark.extra_info["us_per_word"] = round(1e6 * seconds / sum(map(len, arrays)), 1)


def test_start(benchmark, data, word_lm_file, model, api):
    """From the files to a decoder."""
    benchmark.group = f"making a decoder: {model}"
    make = c_library.Decoder if api == "c" else verbeam.Decoder
    benchmark.pedantic(make, (data / "speech" / model / "tokens.txt", word_lm_file), rounds=9)
