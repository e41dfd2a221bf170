"""From audio, with real models: calls, and the seams of a long recording."""

import collections
import functools
import itertools
import re

import numpy as np
import pytest
import verbeam
from rapidfuzz.distance import Levenshtein
from stereo_sets import RATE, stereo_forms
from verbeam.audio.channels import tracks
from verbeam.audio.recording import Recording, SampleArray, resampled
from verbeam.normalization.kaldi import read_kaldi
from verbeam.normalization.scoring import word_error_rate

TDT = "nvidia/parakeet-tdt-0.6b-v3"
JOINED_SECONDS = 360
CALLS = 8


@pytest.fixture(scope="module")
def utterances(data):
    """Each one's reference, and a function that reads its samples."""

    def read(path):
        recording = Recording(str(path))
        first = (block[:, 0] for block in recording.blocks())
        return np.concatenate(list(resampled(first, recording.rate, RATE)))

    references = read_kaldi(data / "speech" / "librispeech.text")
    paths = sorted((data / "speech" / "opus").glob("*.opus"))
    return [(references[path.stem], functools.partial(read, path)) for path in paths]


def pairs(utterances, count, seed):
    chance = np.random.default_rng(seed)
    for first, second in chance.permutation(len(utterances))[: 2 * count].reshape(-1, 2):
        texts, readers = zip(utterances[first], utterances[second], strict=True)
        yield texts, stereo_forms(*(read() for read in readers), chance)


def plain(text):
    return " ".join(re.findall(r"[\w']+", text.lower()))


def test_calls_are_told_from_other_stereo(benchmark, utterances):
    forms = [form for _, forms in pairs(utterances, 50, seed=1) for form in forms]

    def right_choices():
        right = collections.Counter()
        for name, is_call, samples in forms:
            right[name] += (len(tracks(SampleArray(samples, RATE))) == 2) == is_call
        return right

    benchmark.extra_info.update(benchmark.pedantic(right_choices, rounds=1))
    benchmark.extra_info["hours"] = round(sum(len(form[2].T) for form in forms) / RATE / 3600, 2)


@functools.cache
def wav2vec2():
    return verbeam.Recognizer(written=False)


@pytest.mark.parametrize(
    ("form", "channel"),
    [("call", "mix"), ("call", "auto"), ("call with echo", "auto"), ("call with echo", "singly")],
)
def test_call(benchmark, utterances, form, channel):
    """The second speaker starts 1.5 s before the first ends. "singly" mutes no echo."""
    calls = [
        (texts, next(samples for name, _, samples in forms if name == form))
        for texts, forms in pairs(utterances, CALLS, seed=2)
    ]
    recognizer = wav2vec2()

    def by_speaker(samples):
        if channel == "singly":
            return " ".join(recognizer.transcribe(samples, channel=n).text for n in (1, 2))
        words = recognizer.transcribe(samples, channel=channel).words
        return " ".join(word.text for word in sorted(words, key=lambda word: word.speaker or ""))

    benchmark.group = "calls: wav2vec2"
    heard = benchmark.pedantic(lambda: [plain(by_speaker(x)) for _, x in calls], rounds=1)
    said = [" ".join(texts) for texts, _ in calls]
    benchmark.extra_info.update(wer=round(word_error_rate(said, heard), 2))
    benchmark.extra_info.update(words=len(" ".join(said).split()))


@functools.cache
def parakeet():
    return verbeam.Recognizer(TDT)


def first_minutes(utterances):
    texts, clips = [], []
    for text, read in utterances:
        texts.append(text)
        clips.append(read())
        if sum(map(len, clips)) > JOINED_SECONDS * RATE:
            break
    return texts, clips


def noises(shortest, longest):
    """Silence, hiss, rumble, hum, a tune and knocks in turn, of so many seconds."""
    chance = np.random.default_rng(0)
    for kind in itertools.cycle(range(6)):
        time = np.arange(round(chance.uniform(shortest, longest) * RATE)) / RATE
        white = chance.normal(size=len(time))
        spectrum = np.fft.rfft(white) / np.maximum(np.fft.rfftfreq(len(time), 1 / RATE), 20) ** 0.5
        pink = np.fft.irfft(spectrum, len(time))
        pink /= pink.std()
        notes = 220 * 2 ** (chance.integers(13, size=3 * longest) / 12)
        phase = 2 * np.pi * np.cumsum(notes[(3 * time).astype(int)]) / RATE
        knocks = np.convolve(chance.random(len(time)) < 4 / RATE, np.exp(-np.arange(2000) / 400))
        yield [
            0 * white,
            0.002 * white,
            0.03 * pink,
            0.02 * sum(np.sin(2 * np.pi * 50 * n * time) / n for n in range(1, 9)) + 0.002 * pink,
            0.06 * np.exp(-4 * (time % (1 / 3))) * sum(np.sin(n * phase) / n for n in range(1, 7)),
            0.1 * pink * knocks[: len(time)] + 0.001 * white,
        ][kind].astype(np.float32)


@pytest.mark.parametrize("way", ["apart", "joined", "noisy_pauses"])
def test_transducer_seams(benchmark, utterances, way):
    """The same utterances, each alone and as one recording."""
    texts, clips = first_minutes(utterances[::4])
    if way == "noisy_pauses":
        clips = list(itertools.chain(*zip(clips, noises(1, 6), strict=False)))
    audio, recognizer = clips if way == "apart" else [np.concatenate(clips)], parakeet()
    benchmark.group = "seams: Parakeet TDT"
    found = benchmark.pedantic(lambda: list(map(recognizer.transcribe, audio)), rounds=1)
    said = " ".join(texts).split()
    heard = plain(verbeam.normalize(" ".join(map(str, found)))).split()
    edits = collections.Counter(edit.tag for edit in Levenshtein.editops(said, heard))
    benchmark.extra_info.update(edits, words=len(said))


def test_transducer_in_noise(benchmark):
    clips, recognizer = list(itertools.islice(noises(4, 12), 18)), parakeet()
    benchmark.group = "noise alone: Parakeet TDT"
    found = benchmark.pedantic(lambda: list(map(recognizer.transcribe, clips)), rounds=1)
    seconds, words = sum(map(len, clips)) // RATE, sum(len(each.words) for each in found)
    benchmark.extra_info.update(seconds=seconds, words=words)
