"""From emissions on a GPU to Python strings, with the word 4-gram and default settings."""

import functools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import verbeam
from gpus import counting
from speech_sets import MODELS, load_speech

torch = pytest.importorskip("torch")
from gpu_peers import Nemo, Torchaudio, padded_batches  # noqa: E402

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

SIZES = [1, 4, 16, 32, 128, 377, 1024, 4096]
each_model = pytest.mark.parametrize("model", MODELS)


@functools.cache
def cpu_texts(speech, lm):
    decoder = verbeam.Decoder(speech.folder / "tokens.txt", lm, backend="cpu")
    return [transcript.text for transcript in decoder.decode_batch(speech.emissions)]


@pytest.fixture
def measure_batches(benchmark):
    """Times `decode`, which returns the texts of all of padded_batches()."""

    def run(speech, size, decode, rounds=15, group="search"):
        benchmark.group = f"GPU {group}: {speech.model}, batches of {size:4}"
        texts = benchmark.pedantic(decode, rounds=rounds, warmup_rounds=1)
        count = len(speech.emissions)
        benchmark.extra_info["wer"] = speech.wer(texts[:count])
        if benchmark.stats:
            seconds = benchmark.stats.stats.median
            frames = sum(len(speech.emissions[item % count]) for item in range(len(texts)))
            benchmark.extra_info["ms_per_batch"] = round(1e3 * seconds * size / len(texts), 3)
            benchmark.extra_info["times_real_time"] = round(frames * speech.frame_seconds / seconds)
        return texts[:count]

    return run


@pytest.fixture
def measure_verbeam(measure_batches):
    def run(speech, lm, size, backend, device="cuda", group="search"):
        decoder = verbeam.Decoder(speech.folder / "tokens.txt", lm, backend=backend)
        # The emissions are stored as float16, so this loses nothing.
        batches = padded_batches([m.astype(np.float16) for m in speech.emissions], size, device)
        for batch in batches:
            decoder.warm_up(*batch)

        def decode():
            return [found.text for batch in batches for found in decoder.decode_batch(*batch)]

        with counting() as done:
            assert measure_batches(speech, size, decode, group=group) == cpu_texts(speech, lm)
        assert done["left_to_host"] == 0
        return done

    return run


@each_model
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("backend", ["cuda", "cpu", "auto"])
def test_verbeam(benchmark, measure_verbeam, data, word_lm, model, size, backend):
    done = measure_verbeam(load_speech(data, model), word_lm, size, backend)
    benchmark.extra_info.update(reruns=done["reruns"], searched_on_gpu=done["searched"] > 0)
    for part in ("waiting", "receiving"):
        benchmark.extra_info[f"{part}_ms"] = round(done[f"{part}_ns"] / done["launches"] / 1e6, 3)


@each_model
@pytest.mark.parametrize("size", [32, 377, 4096])
def test_verbeam_without_the_gpu(benchmark, measure_verbeam, data, word_lm, model, size):
    """From emissions on the host, on every core."""
    measure_verbeam(load_speech(data, model), word_lm, size, "cpu", device="cpu")
    benchmark.extra_info["threads"] = verbeam._core.available_cores()


@each_model
@pytest.mark.parametrize("backend", ["cuda", "cpu"])
def test_verbeam_noisy(measure_verbeam, data, word_lm, model, backend):
    measure_verbeam(load_speech(data, model, "earnings"), word_lm, 100, backend, group="earnings")


def test_verbeam_token_lm(measure_verbeam, data):
    speech = load_speech(data, "parakeet")
    measure_verbeam(speech, verbeam.LanguageModel(speech.folder / "token-6gram.arpa"), 32, "cuda")


@each_model
@pytest.mark.parametrize("size", [32, 377])
def test_nemo(request, measure_batches, data, model, size):
    folder = request.config.getoption("--nemo-toolkit") or pytest.skip("pass --nemo-toolkit")
    speech = load_speech(data, model)
    measure_batches(speech, size, Nemo(folder, speech, size).texts, rounds=3)


@each_model
def test_torchaudio(measure_batches, data, model):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
        try:
            worker.submit(Torchaudio.start, data, model, 32).result()
            worker.submit(Torchaudio.texts).result()
        except (ImportError, RuntimeError) as error:
            pytest.skip(f"torchaudio's decoder does not run: {error!r}")
        speech = load_speech(data, model)
        measure_batches(speech, 32, lambda: worker.submit(Torchaudio.texts).result(), rounds=3)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("work", ["copy", "prune"])
def test_pruning_bandwidth(benchmark, data, work, dtype):
    """The kernels' own time, from the profiler. A copy counts its bytes read and written."""
    speech = load_speech(data, "parakeet")
    [(batch, lengths)] = padded_batches([m.astype(dtype) for m in speech.emissions], 4096)
    if work == "copy":
        run = functools.partial(torch.empty_like(batch).copy_, batch)
        moved, kernel = 2 * batch.nbytes, "Memcpy DtoD"
    else:
        decoder = verbeam.Decoder(speech.folder / "tokens.txt", backend="cuda")
        run = functools.partial(decoder.decode_batch, batch, lengths)
        moved, kernel = int(lengths.sum()) * batch[0, 0].nbytes, "prune_wide_kernel"
    benchmark.group = f"GPU pruning: 1,025 tokens, {dtype}"
    benchmark.pedantic(lambda: (run(), torch.cuda.synchronize()), rounds=3, warmup_rounds=1)
    rounds = 10
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(rounds):
            run()
        torch.cuda.synchronize()
    microseconds = sum(e.device_time_total for e in profile.key_averages() if kernel in e.key)
    benchmark.extra_info["gb_per_second"] = round(rounds * moved / microseconds / 1e3)
