"""Streams fed 20 frames at a time, with the word 4-gram, on one thread."""

import itertools
import os
import time
from pathlib import Path

import numpy as np
import pytest
from speech_sets import MODELS, load_speech

pytestmark = pytest.mark.parametrize("model", MODELS)

CHUNK_FRAMES = 20


def chunks_of(matrix, size=CHUNK_FRAMES):
    return [matrix[start : start + size] for start in range(0, len(matrix), size)]


def percentiles(name, values, digits):
    return {f"{name}_p{p}": round(float(np.percentile(values, p)), digits) for p in (50, 99)}


def test_whole_utterances(measure, contender, data, model):
    speech = load_speech(data, model)
    runner = contender("verbeam", speech)
    measure("streams", speech, lambda: runner.texts(speech))


def test_feed_batch(measure, contender, data, model):
    """All the utterances are live at once, and each call advances those that have not ended."""
    speech = load_speech(data, model)
    decoder = contender("verbeam", speech).decoder
    by_length = sorted(range(len(speech.ids)), key=lambda item: -len(speech.emissions[item]))
    rows = itertools.zip_longest(*(chunks_of(speech.emissions[item]) for item in by_length))
    calls = [[chunk for chunk in row if chunk is not None] for row in rows]

    def decode():
        streams = [decoder.stream() for _ in by_length]
        for chunks in calls:
            decoder.feed_batch(streams[: len(chunks)], chunks)
        texts = dict(zip(by_length, (stream.finish().text for stream in streams), strict=True))
        return [texts[item] for item in range(len(texts))]

    measure("streams", speech, decode)


def test_feed(benchmark, measure, contender, data, model):
    """One call for each chunk. The percentiles include reading the final and tentative words."""
    speech = load_speech(data, model)
    decoder = contender("verbeam", speech).decoder
    utterances = [chunks_of(matrix) for matrix in speech.emissions]

    def decode(feed=lambda stream, chunk: stream.feed(chunk)):
        texts = []
        for chunks in utterances:
            stream = decoder.stream()
            for chunk in chunks:
                feed(stream, chunk)
            texts.append(stream.finish().text)
        return texts

    def timed_feed(stream, chunk):
        start = time.perf_counter()
        update = stream.feed(chunk)
        _ = update.final, update.tentative
        microseconds.append(1e6 * (time.perf_counter() - start))

    measure("streams", speech, decode)
    microseconds = []
    decode(timed_feed)
    benchmark.extra_info.update(percentiles("feed_us", microseconds, 1))


@pytest.mark.parametrize("corpus", ["librispeech", "earnings"])
def test_finalisation_delay(benchmark, contender, data, model, corpus):
    """From a word's last frame to the frame that makes it final.

    The set is one stream, fed a frame at a time, so neither chunks nor `finish` hide any delay.
    """
    speech = load_speech(data, model, corpus)
    decoder = contender("verbeam", speech).decoder
    frames = chunks_of(np.concatenate(speech.emissions), 1)
    benchmark.group = f"a frame at a time: {model}, {corpus}"

    def delays():
        stream = decoder.stream(keep_history=False)
        return [
            (fed - word.end_frame) * speech.frame_seconds
            for fed, frame in enumerate(frames, 1)
            for word in stream.feed(frame).final
        ]

    benchmark.extra_info.update(percentiles("delay_s", benchmark.pedantic(delays, rounds=1), 2))


def resident_mb():
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="reads memory use from /proc")
def test_ten_hours(benchmark, contender, data, model):
    """One stream without history: its memory, and its last hour's time against its first's."""
    speech = load_speech(data, model)
    decoder = contender("verbeam", speech).decoder
    chunks = itertools.cycle(chunks_of(np.concatenate(speech.emissions)))
    chunks_an_hour = round(3600 / speech.frame_seconds / CHUNK_FRAMES)
    benchmark.group = f"ten hours: {model}"

    def hours():
        stream = decoder.stream(keep_history=False)
        for _ in range(10):
            start = time.perf_counter()
            for chunk in itertools.islice(chunks, chunks_an_hour):
                stream.feed(chunk)
            yield time.perf_counter() - start, resident_mb()

    seconds, memory = zip(*benchmark.pedantic(lambda: list(hours()), rounds=1), strict=True)
    benchmark.extra_info["last_hour_over_first"] = round(seconds[-1] / seconds[0], 2)
    benchmark.extra_info["growth_after_first_hour_mb"] = round(memory[-1] - memory[0], 2)
