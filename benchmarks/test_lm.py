"""Loading and building language models, beside KenLM."""

import shutil
import subprocess
import sys

import pytest
import verbeam
from speech_sets import MODELS as ACOUSTIC_MODELS
from speech_sets import load_speech

kenlm = pytest.importorskip("kenlm")

MODELS = ["4gram.arpa", "3gram-small.arpa"]

# Prints how far loading raised a new process's resident memory and its peak, in kB.
LOAD_SCRIPT = """
import re, sys, {module}
def memory(kind):
    return int(re.search(kind + r":\\s+(\\d+)", open("/proc/self/status").read())[1])
load = {module}.LanguageModel
before = memory("VmRSS")
model = load(sys.argv[1])
print(memory("VmRSS") - before, memory("VmHWM") - before)
"""

# Runs a command and prints its peak resident memory, in kB.
CHILD_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def megabytes(script, *arguments):
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments])
    return [round(int(kilobytes) * 1024e-6, 1) for kilobytes in printed.split()]


def kenlm_tool(name):
    return shutil.which(name) or pytest.skip(f"KenLM's {name} is not on the PATH")


def measure_load(benchmark, library, path):
    benchmark.pedantic(library.LanguageModel, [str(path)], rounds=3)
    resident, peak = megabytes(LOAD_SCRIPT.format(module=library.__name__), path)
    benchmark.extra_info.update(resident_mb=resident, peak_mb=peak)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("library", [verbeam, kenlm], ids=["verbeam", "kenlm"])
def test_load_arpa(benchmark, data, name, library):
    benchmark.group = f"load {name}"
    measure_load(benchmark, library, data / "lm" / name)


@pytest.mark.parametrize("name", MODELS)
def test_load_compiled(benchmark, data, name, tmp_path):
    benchmark.group = f"load {name}"
    model = verbeam.LanguageModel(data / "lm" / name)
    model.save(tmp_path / "lm.vlm")
    measure_load(benchmark, verbeam, tmp_path / "lm.vlm")
    benchmark.extra_info["file_bytes"] = (tmp_path / "lm.vlm").stat().st_size


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("layout", ["probing", "trie"])
@pytest.mark.parametrize("library", [verbeam, kenlm], ids=["verbeam", "kenlm"])
def test_load_kenlm_binary(benchmark, data, name, layout, library, tmp_path_factory):
    benchmark.group = f"load {name}"
    binary = tmp_path_factory.getbasetemp() / f"{name}.{layout}"
    if not binary.exists():
        subprocess.run([kenlm_tool("build_binary"), layout, data / "lm" / name, binary], check=True)
    measure_load(benchmark, library, binary)
    benchmark.extra_info["file_bytes"] = binary.stat().st_size


@pytest.mark.parametrize("text", ["lm/formats/corpus.txt", "text/train/changelog.txt"])
@pytest.mark.parametrize("builder", ["verbeam", "lmplz"])
def test_build_4gram(benchmark, data, text, builder, tmp_path):
    benchmark.group = f"build from {text}"
    output = tmp_path / "lm.arpa"
    if builder == "verbeam":
        command = [
            sys.executable,
            "-m",
            "verbeam",
            "lm",
            "build",
            "--as-is",
            data / text,
            "-o",
            output,
        ]
    else:
        command = [kenlm_tool("lmplz"), "-o", "4", "-S", "4G", "-T", tmp_path, "--skip_symbols"]
        command += ["--text", data / text, "--arpa", output]
    (peak,) = benchmark.pedantic(megabytes, [CHILD_SCRIPT, *command], rounds=1)
    benchmark.extra_info["peak_mb"] = peak
    output.unlink()


def test_ready_with_the_embedded_model(benchmark, data):
    benchmark.pedantic(verbeam.Decoder, [data / "speech/wav2vec2/tokens.txt", "en"], rounds=5)


@pytest.mark.parametrize("model", ACOUSTIC_MODELS)
@pytest.mark.parametrize("corpus", ["librispeech", "earnings"])
@pytest.mark.parametrize("lm", ["en", None])
def test_embedded_model_against_greedy(measure, data, model, corpus, lm):
    speech = load_speech(data, model, corpus)
    decoder = verbeam.Decoder(speech.folder / "tokens.txt", lm, threads=1)
    measure("embedded LM", speech, lambda: [decoder.decode(x).text for x in speech.emissions])
