import functools
import itertools
import shutil
import subprocess
from pathlib import Path

import pytest
import verbeam

# Rounds for a case that takes a fraction of a second. Slow peers get one.
QUICK_ROUNDS = 9


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="the data folder (see benchmarks/README.md)")
    parser.addoption("--encoded", type=Path, help="a folder that keeps Parakeet TDT's frames")
    parser.addoption("--every", type=int, default=1, help="give Whisper every nth utterance")
    parser.addoption("--pyctcdecode-python", help="a Python that has pyctcdecode and kenlm")
    parser.addoption("--nemo-python", help="a Python that has nemo_text_processing")
    parser.addoption("--nemo-toolkit", help="the folder of an unpacked nemo-toolkit 3.0 wheel")
    parser.addoption("--whisper-cache", type=Path, help="a folder to keep encoder outputs in")


@pytest.fixture(scope="session")
def data(request):
    folder = request.config.getoption("--data")
    if folder is None:
        pytest.exit("name the data folder with --data", returncode=2)
    return folder


@pytest.fixture(scope="session")
def word_lm(data):
    return verbeam.LanguageModel(data / "lm" / "4gram.arpa")


@pytest.fixture(scope="session")
def word_lm_file(word_lm, tmp_path_factory):
    path = tmp_path_factory.mktemp("lm") / "4gram.lm"
    word_lm.save(path)
    yield path
    path.unlink()


@pytest.fixture(scope="session")
def kenlm_binary(word_lm, tmp_path_factory):
    path = tmp_path_factory.mktemp("kenlm") / "4gram.bin"
    program = shutil.which("build_binary") or pytest.skip("KenLM's build_binary is not on the PATH")
    subprocess.run([program, word_lm.path, path], check=True, capture_output=True)
    yield path
    path.unlink()


@pytest.fixture(scope="session")
def contender(request, word_lm):
    """Gives the decoder of that name for a speech set, with the 4-gram. Each is built once."""
    # Imported here so that the other benchmarks run without these peers.
    import contenders

    @functools.cache
    def build(name, folder):
        if name == "verbeam":
            return contenders.Verbeam(folder, word_lm)
        if name == "flashlight":
            return contenders.FlashlightLexicon(folder, word_lm.path)
        if name == "ctc-beam-decoder":
            return contenders.CtcBeamDecoder(folder, word_lm.path)
        python = request.config.getoption("--pyctcdecode-python")
        if python is None:
            pytest.skip("pass --pyctcdecode-python")
        peer = contenders.Pyctcdecode(python, folder, word_lm.path)
        request.addfinalizer(peer.close)
        return peer

    def ready(name, speech):
        decoder = build(name, speech.folder)
        if name == "pyctcdecode":
            decoder.load(speech)
        return decoder

    return ready


@pytest.fixture
def measure(benchmark):
    """Times `decode`, which returns a speech set's texts, and records their WER."""

    def run(group, speech, decode, rounds=QUICK_ROUNDS):
        benchmark.group = f"{group}: {speech.model}, {speech.corpus}"
        texts = benchmark.pedantic(decode, rounds=rounds)
        benchmark.extra_info["wer"] = speech.wer(texts)
        if benchmark.stats:
            frames = sum(map(len, speech.emissions))
            seconds = benchmark.stats.stats.median
            benchmark.extra_info["us_per_frame"] = round(1e6 * seconds / frames, 3)
        return texts

    return run


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    """pytest-benchmark's own tables leave out `extra_info`."""
    cases = [case for case in config._benchmarksession.benchmarks if case]
    if not cases:
        return
    terminalreporter.section("median times, as multiples of each group's first")
    cases.sort(key=lambda case: case.group or "")
    for group, members in itertools.groupby(cases, key=lambda case: case.group):
        terminalreporter.line(group or "ungrouped", bold=True)
        first = None
        for case in members:
            seconds = case.stats.median
            first = first or seconds
            figures = "  ".join(f"{name}={value}" for name, value in case.extra_info.items())
            name = case.name.removeprefix("test_")
            terminalreporter.line(
                f"  {name:<58}{1000 * seconds:>10.2f} ms{seconds / first:>8.2f}x  {figures}"
            )
