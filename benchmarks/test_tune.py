"""`verbeam tune` from start to finish: Python's start-up, the 4-gram's ARPA file, and the plot."""

import subprocess
import sys

import pytest
import verbeam
from speech_sets import MODELS, load_speech
from verbeam.decoding.settings import read_settings


@pytest.mark.parametrize("model", MODELS)
def test_tune(benchmark, data, word_lm, tmp_path, model):
    speech, settings = load_speech(data, model), tmp_path / "tuned.json"
    tokens = speech.folder / "tokens.txt"
    command = [sys.executable, "-m", "verbeam", "tune", speech.folder / "librispeech.npz"]
    command += [data / "speech" / "librispeech.text", "--tokens", tokens, "--lm", word_lm.path]
    command += ["--threads", "1", "-o", settings, "--plot", tmp_path / "wer.png"]
    benchmark.group = f"tune: {model}, librispeech"
    benchmark.pedantic(subprocess.check_output, (command,), rounds=1)

    for name, keywords in (("wer_before", {}), ("wer", {"settings": settings})):
        found = verbeam.Decoder(tokens, word_lm, **keywords).decode_batch(speech.emissions)
        benchmark.extra_info[name] = speech.wer([best.text for best in found])
    benchmark.extra_info |= read_settings(settings)
