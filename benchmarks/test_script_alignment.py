"""Aligning scripts with stored emissions, beside hirschberg-viterbi and ctc-segmentation."""

import functools
import itertools
import re
from pathlib import Path

import numpy as np
import pytest
import synthesised
import verbeam
from speech_sets import MODELS, load_speech
from verbeam.compat.torchaudio import forced_align
from verbeam.files import read_lines
from verbeam.normalization.kaldi import read_kaldi

from scripts import edited, frames_of, true_script

HUB_NAMES = {"wav2vec2": "facebook/wav2vec2-base-960h", "parakeet": "nvidia/parakeet-ctc-0.6b"}

pytestmark = pytest.mark.parametrize("model", MODELS)


def decoder_for(speech):
    return verbeam.Decoder(
        speech.folder / "tokens.txt", frame_seconds=speech.frame_seconds, threads=1
    )


@functools.cache
def spelled(speech):
    """For each utterance, the model's own tokens of each word."""
    if speech.model == "parakeet":
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(speech.folder / "tokenizer.json"))
        return [
            [tokenizer.encode(word, add_special_tokens=False).ids for word in text.split()]
            for text in speech.references
        ]
    ids = {token: index for index, token in enumerate(read_lines(speech.folder / "tokens.txt"))}
    return [[[ids[c] for c in f"{word}|"] for word in text.split()] for text in speech.references]


def tensors(emissions, words):
    import torch

    targets = [token for word in words for token in word]
    return torch.from_numpy(emissions)[None], torch.tensor([targets], dtype=torch.int32)


@pytest.mark.parametrize("aligner", ["verbeam", "viterbi", "hirschberg_viterbi"])
def test_fixed_tokens(benchmark, data, model, aligner):
    peer = pytest.importorskip("hirschberg_viterbi")
    speech = load_speech(data, model)
    blank = decoder_for(speech).token_set.blank
    pairs = list(map(tensors, speech.emissions, spelled(speech)))
    align = forced_align if aligner == "verbeam" else getattr(peer, aligner)
    benchmark.group = f"fixed tokens, by utterance: {model}"
    found = benchmark.pedantic(lambda: [align(*pair, blank=blank) for pair in pairs], rounds=9)
    exact = [peer.viterbi(*pair, blank=blank) for pair in pairs]
    same = [abs(a.sum() - b.sum()) < 1e-3 for (_, a), (_, b) in zip(found, exact, strict=True)]
    benchmark.extra_info["same_score"] = round(100 * float(np.mean(same)), 2)


@pytest.mark.parametrize("call", ["align", "align_batch"])
def test_written_utterances(benchmark, data, model, call):
    speech = load_speech(data, model)
    decoder = decoder_for(speech)

    def one_by_one():
        for emissions, text in zip(speech.emissions, speech.references, strict=True):
            try:
                yield decoder.align(emissions, text)
            except verbeam.ScriptMismatchError as error:
                yield error

    def batched():
        return decoder.align_batch(speech.emissions, speech.references)

    benchmark.group = f"fixed tokens, by utterance: {model}"
    found = benchmark.pedantic(
        batched if call == "align_batch" else lambda: [*one_by_one()], rounds=5
    )
    benchmark.extra_info["refused"] = sum(isinstance(item, ValueError) for item in found)


def by_hirschberg(emissions, words, blank, frame_seconds):
    peer = pytest.importorskip("hirschberg_viterbi")
    log_probs, targets = tensors(emissions, words)
    states = peer.raw_pruned_hirschberg_viterbi(log_probs[0], targets[0], blank).numpy()
    edges = np.cumsum([0, *map(len, words)])
    starts = np.searchsorted(states, 2 * edges[:-1] + 1)
    return list(zip(starts, np.searchsorted(states, 2 * edges[1:]), strict=True))


def by_ctc_segmentation(emissions, words, blank, frame_seconds):
    peer = pytest.importorskip("ctc_segmentation")
    config = peer.CtcSegmentationParameters(
        index_duration=frame_seconds,
        blank=blank,
        char_list=list(map(str, range(emissions.shape[1]))),
    )
    targets = np.concatenate(words)
    matrix, _ = peer.prepare_token_list(config, [targets])
    seconds, _, _ = peer.ctc_segmentation(config, emissions, matrix)
    frames = np.round(seconds[2 : 2 + len(targets)] / frame_seconds)
    edges = np.cumsum([0, *map(len, words)])
    return list(zip(frames[edges[:-1]], frames[edges[1:] - 1] + 1, strict=True))


@pytest.mark.parametrize("peer", [None, by_hirschberg, by_ctc_segmentation])
def test_one_recording(benchmark, data, model, peer):
    speech = load_speech(data, model)
    decoder = decoder_for(speech)
    emissions = np.concatenate(speech.emissions)
    script = true_script(speech.references, speech.emissions)
    benchmark.group = f"one recording: {model}"
    if peer:
        words = list(itertools.chain(*spelled(speech)))
        arguments = emissions, words, decoder.token_set.blank, speech.frame_seconds
        frames = benchmark.pedantic(peer, arguments)
    else:
        frames = frames_of(benchmark.pedantic(decoder.align, (emissions, script.text), rounds=9))
    benchmark.extra_info.update(script.shares(frames))


def books(data):
    with (data / "text" / "train" / "books.spoken.txt").open() as file:
        return file.read(1_000_000).split()


@pytest.mark.parametrize("added_at_once", [1, 10, 150])
@pytest.mark.parametrize("corpus", ["librispeech", "earnings"])
def test_edited_script(benchmark, data, model, corpus, added_at_once):
    speech = load_speech(data, model, corpus)
    script = true_script(speech.references, speech.emissions)
    script = edited(script, speech.frame_seconds, books(data), added_at_once)
    benchmark.group = f"a fifth cut and a tenth added: {model}, {corpus}"
    arguments = np.concatenate(speech.emissions), script.text
    found = benchmark.pedantic(decoder_for(speech).align, arguments, rounds=3)
    benchmark.extra_info.update(script.shares(frames_of(found)))


def resident_megabytes(name):
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


@pytest.mark.parametrize("script_is", ["true", "edited"])
def test_ten_hours(benchmark, data, model, script_is):
    """The set over and over, so that each passage fits in many places."""
    speech = load_speech(data, model)
    once = np.concatenate(speech.emissions, dtype=np.float16)
    times = round(36_000 / (len(once) * speech.frame_seconds) + 0.5)
    script = true_script(speech.references * times, speech.emissions * times)
    if script_is == "edited":
        script = edited(script, speech.frame_seconds, books(data), 150)
    arguments = np.tile(once, (times, 1)), script.text
    decoder = decoder_for(speech)
    Path("/proc/self/clear_refs").write_text("5")
    before = resident_megabytes("VmRSS")
    benchmark.group = f"ten hours: {model}"
    found = benchmark.pedantic(decoder.align, arguments)
    frames = frames_of(found)
    benchmark.extra_info["megabytes"] = round(resident_megabytes("VmHWM") - before)
    benchmark.extra_info.update(script.shares(frames))


def test_written_numbers(benchmark, data, model):
    speech = load_speech(data, model, "earnings")
    written = read_kaldi(data / "speech" / "earnings.written")
    decoder = decoder_for(speech)
    benchmark.group = f"earnings.written: {model}"
    arguments = speech.emissions, [written[key] for key in speech.ids]
    found = benchmark.pedantic(decoder.align_batch, arguments, rounds=3)
    words = [word for transcript in found for word in transcript.words]
    numbers = [word for word in words if re.search(r"\d", word.text)]
    benchmark.extra_info.update(
        timed=round(100 * float(np.mean([word.start is not None for word in words])), 2),
        numbers=len(numbers),
        untimed_numbers=[word.text for word in numbers if word.start is None],
    )


def edge_errors(transcripts, known):
    errors = [
        1000 * np.subtract((word.start, word.end), edges)
        for transcript, times in zip(transcripts, known, strict=True)
        for word, edges in zip(transcript.words, times, strict=True)
        if word.end
    ]
    return {
        "words": len(errors),
        "start_and_end_bias": np.mean(errors, 0).round().tolist(),
        "start_and_end_error": np.abs(errors).mean(0).round().tolist(),
    }


def test_edges(benchmark, data, model, tmp_path):
    """Against the times of a synthesiser, in milliseconds. It needs flite and runs the model."""
    from verbeam.audio.acoustic_model import AcousticModel
    from verbeam.audio.recording import SampleArray

    speech = load_speech(data, model)
    decoder, network = decoder_for(speech), AcousticModel(HUB_NAMES[model], "cpu", threads=1)
    texts = [text for text in reversed(speech.references) if 14 <= len(text.split()) <= 22][:12]
    batch, known = [], []
    for voice, text in zip(itertools.cycle(synthesised.VOICES), texts):
        samples, times = synthesised.speak(voice, text, tmp_path / "speech.wav")
        batch.append(np.concatenate(list(network.hear(SampleArray(samples, 16_000))[None])))
        known.append(times)
    benchmark.group = f"edges: {model}"
    aligned = benchmark.pedantic(decoder.align_batch, (batch, texts))
    benchmark.extra_info.update(edge_errors(aligned, known))
    # The peaks are the decoder's, where it has the words right.
    heard = zip(decoder.decode_batch(batch), texts, known, strict=True)
    right = [(peaks, times) for peaks, text, times in heard if peaks.text.lower() == text]
    benchmark.extra_info["peaks"] = edge_errors(*zip(*right, strict=True))
