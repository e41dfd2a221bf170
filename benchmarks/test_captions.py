"""Live captions and subtitles on the earnings call, whose clips are joined into one recording."""

import difflib
import re
from itertools import pairwise

import numpy as np
import pytest
import verbeam
from speech_sets import MODELS, load_speech
from text_accuracy import score_file, style_f1
from verbeam.formatting.subtitles import CueLimits, cues
from verbeam.normalization.kaldi import read_kaldi
from verbeam.normalization.scoring import word_error_rate

CHUNK_SECONDS = 0.16
FLUSH_AFTER_SECONDS = 0.5


@pytest.fixture(scope="module")
def formatter():
    return verbeam.Formatter(threads=1)


def the_call(data, model):
    speech = load_speech(data, model, "earnings")
    options = {"frame_seconds": speech.frame_seconds, "threads": 1}
    return speech, verbeam.Decoder(speech.folder / "tokens.txt", "en", **options)


def updates(speech, decoder):
    """Each update, as docs/captions.md gets them, and the seconds of speech that it has heard."""
    frames, size = np.concatenate(speech.emissions), round(CHUNK_SECONDS / speech.frame_seconds)
    stream = decoder.stream(keep_history=False)
    for start in range(0, len(frames), size):
        now = min(start + size, len(frames)) * speech.frame_seconds
        update = stream.feed(frames[start : start + size])
        yield now, update
        if update.tentative and update.trailing_silence_seconds > FLUSH_AFTER_SECONDS:
            yield now, stream.flush()
    yield now, stream.flush()


def bare(word):
    return word.rstrip(",:.!;?").casefold()


def style_of_shared_words(reference, words):
    """Marks and capitals, on the words that the recogniser got right."""
    matcher = difflib.SequenceMatcher(
        None, *(list(map(bare, s)) for s in (reference, words)), False
    )
    blocks = matcher.get_matching_blocks()
    return style_f1(
        [" ".join(reference[at : at + size]) for at, _, size in blocks],
        [" ".join(words[at : at + size]) for _, at, size in blocks],
    )


def number_differences(whole, live):
    """How many numbers the whole text has, and how many of the live text's are none of them."""
    expected, found = (re.findall(r"\d(?:[\d,.:/-]*\d)?", text) for text in (whole, live))
    matcher = difflib.SequenceMatcher(None, expected, found, False)
    changes = [(b - a, d - c) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]
    return {
        "numbers": len(expected),
        "another_number": sum(max(change) for change in changes if all(change)),
        "in_digits_on_one_side": sum(max(change) for change in changes if not all(change)),
    }


@pytest.mark.benchmark(group="live captions: the earnings call")
@pytest.mark.parametrize("model", MODELS)
def test_live_captions(benchmark, data, formatter, model):
    """The lag runs from a written word's end to the end of the chunk that makes it final."""
    speech, decoder = the_call(data, model)
    heard = list(updates(speech, decoder))

    def captions():
        live = formatter.stream()
        timed = [(now, word) for now, update in heard for word in live.feed(update)]
        return timed + [(heard[-1][0], word) for word in live.finish()]

    timed = benchmark.pedantic(captions, rounds=1)
    live = [word.text for _, word in timed]
    lags = [now - word.end for now, word in timed]
    spoken = verbeam.Transcript.from_words(word for _, update in heard for word in update.final)
    unflushed = decoder.decode(np.concatenate(speech.emissions))
    written = read_kaldi(data / "speech" / "earnings.written")
    reference = " ".join(written[key] for key in speech.ids).split()
    info = benchmark.extra_info
    info |= {f"lag_s_p{p}": round(float(np.percentile(lags, p)), 2) for p in (50, 95)}
    info |= style_of_shared_words(reference, live)
    whole = style_of_shared_words(reference, formatter.format(unflushed).text.split())
    info |= {f"whole_{name}": value for name, value in whole.items()}
    info |= number_differences(formatter.format(spoken).text, " ".join(live))
    for name, transcript in ("wer", spoken), ("wer_without_flush", unflushed):
        info[name] = round(word_error_rate([" ".join(speech.references)], [transcript.text]), 2)


@pytest.mark.benchmark(group="live captions: numbers, a word at a time with no times")
@pytest.mark.parametrize("name", ["everyday", "earnings"])
def test_live_numbers(benchmark, data, formatter, name):
    words = " ".join(score_file(data, f"{name}.in")).split()[:10_000]

    def captions():
        live = formatter.stream()
        return [written for word in words for written in live.feed(word)] + live.finish()

    live = " ".join(word.text for word in benchmark.pedantic(captions, rounds=1))
    benchmark.extra_info |= number_differences(formatter.format(" ".join(words)), live)


@pytest.mark.benchmark(group="subtitles: the earnings call")
@pytest.mark.parametrize("model", MODELS)
def test_subtitles(benchmark, data, formatter, model):
    speech, decoder = the_call(data, model)
    transcript = formatter.format(decoder.decode(np.concatenate(speech.emissions)))
    found, limits = benchmark.pedantic(cues, (transcript,), rounds=3), CueLimits()
    shown = [(cue.end - cue.start, len(" ".join(cue.lines))) for cue in found]
    benchmark.extra_info |= {
        "cues": len(found),
        "too_short": sum(time < limits.min_duration for time, _ in shown),
        "too_fast": sum(size / time > limits.reading_speed for time, size in shown),
        "too_close": sum(later.start - cue.end < limits.gap for cue, later in pairwise(found)),
    }
