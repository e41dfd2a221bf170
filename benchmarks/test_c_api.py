"""The C API beside the Python API, with the word 4-gram, on one thread. Both build every word."""

import functools
import time

import c_library
import numpy as np
import pytest
import verbeam
from c_loops import bound, counted, described
from speech_sets import MODELS, load_speech

CHUNK_SECONDS = 0.16

pytestmark = pytest.mark.parametrize("model", MODELS)


def compare(benchmark, in_c, in_python, count, unit):
    """The two take turns, so that a busy machine slows both. Each counts its least CPU time."""
    seconds = {in_c: [], in_python: []}

    def timed(loop):
        start = time.process_time()
        loop()
        seconds[loop].append(time.process_time() - start)

    assert in_c() == in_python()
    benchmark.pedantic(lambda: timed(in_python), setup=lambda: timed(in_c), rounds=9)
    c, python = map(min, seconds.values())
    benchmark.extra_info[f"c_us_per_{unit}"] = round(1e6 * c / count, 3)
    benchmark.extra_info["python_over_c"] = round(python / c, 2)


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
def test_decode(benchmark, data, word_lm_file, model, loop, size):
    speech = load_speech(data, model)
    items = speech.emissions
    if size != "utterances":
        whole = np.concatenate(items)
        items = [whole] if size == "one long" else np.array_split(whole, 10_000)
    more = [round(CHUNK_SECONDS / speech.frame_seconds)] if loop is streamed else []
    sources = speech.folder / "tokens.txt", word_lm_file
    in_python = functools.partial(loop, verbeam.Decoder(*sources, threads=1), items, *more)
    in_c = bound(loop.__name__, c_library.Decoder(*sources, threads=1), *described(items), *more)

    benchmark.group = f"{loop.__name__}, {size}: {model}"
    compare(benchmark, in_c, in_python, sum(map(len, items)), "frame")


def test_format(benchmark, data, model):
    """Each utterance's timed words, one call at a time."""
    speech = load_speech(data, model)
    decoder = verbeam.Decoder(speech.folder / "tokens.txt", frame_seconds=speech.frame_seconds)
    transcripts = decoder.decode_batch(speech.emissions)
    formatter = verbeam.Formatter(threads=1)
    arrays = [c_library.words_of(transcript.words) for transcript in transcripts]
    in_c = bound("formatted", c_library.Formatter(threads=1), *counted(arrays))

    def in_python():
        return sum(len(formatter.format(transcript).words) for transcript in transcripts)

    benchmark.group = f"formatting: {model}"
    compare(benchmark, in_c, in_python, sum(map(len, arrays)), "word")


@pytest.mark.parametrize("api", ["c", "python"])
def test_start(benchmark, data, word_lm_file, model, api):
    """From the files to a decoder."""
    benchmark.group = f"making a decoder: {model}"
    make = c_library.Decoder if api == "c" else verbeam.Decoder
    benchmark.pedantic(make, (data / "speech" / model / "tokens.txt", word_lm_file), rounds=9)
