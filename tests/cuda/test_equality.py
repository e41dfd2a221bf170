"""The kernels give exactly what the CPU search gives."""

from contextlib import contextmanager

import numpy as np
import pytest
import verbeam
from gpus import counting
from synthetic import LETTERS, PIECES, SENTENCES, details, log_softmax, noisy_speech, write_lm

WORDS = sorted(set(" ".join(SENTENCES).split()))
BOOSTS = [["nova grid", "quillofar"], None, {"the cat": -2.0, "Nova": 3.0}, None]
VARIANTS = {
    "no LM": {"lm": None},
    "plain": {},
    "log_add": {"log_add": True},
    "closed": {"open_vocabulary": False},
    "closed log_add": {"open_vocabulary": False, "log_add": True, "sil_score": -0.5},
    "beam 1": {"beam_size": 1},
    "beam 3": {"beam_size": 3, "beam_size_token": 3, "sil_score": 0.7},
    "beam 200": {"beam_size": 200, "beam_threshold": 18, "token_threshold": 9},
}


def everything(transcripts):
    return [[details(one) for one in transcript.alternatives] for transcript in transcripts]


@pytest.fixture
def on_the_device(gpu):
    """Checks that a result did not come from the host's own search, which is the last resort."""

    @contextmanager
    def check():
        with counting() as done:
            yield
        assert done["launches"] > 0
        assert done["left_to_host"] == 0 or gpu == "cramped"

    return check


@pytest.fixture
def compare(on_gpu, on_the_device):
    def check(tokens, batch, *, boost=None, nbest=1, backend="cuda", **keywords):
        cpu = verbeam.Decoder(tokens, backend="cpu", **keywords)
        expected = cpu.decode_batch(batch, boost=boost, nbest=nbest)
        search = verbeam.Decoder(tokens, backend=backend, **keywords)
        with on_the_device():
            found = search.decode_batch(list(map(on_gpu, batch)), boost=boost, nbest=nbest)
        assert everything(found) == everything(expected)

    return check


def speech(tokens, count=4):
    return [noisy_speech(seed, 1 + 2 * seed, tokens, noise=3.0) for seed in range(count)]


@pytest.mark.parametrize("tokens", [LETTERS, PIECES], ids=["characters", "pieces"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_speech(compare, word_lm, tokens, variant):
    keywords = {"lm": word_lm} | VARIANTS[variant]
    compare(tokens, speech(tokens), **keywords)
    compare(tokens, speech(tokens), boost=BOOSTS, **keywords)


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
@pytest.mark.parametrize("log_add", [False, True])
def test_nbest(compare, word_lm, backend, log_add):
    keywords = {"lm": word_lm, "log_add": log_add, "backend": backend}
    compare(PIECES, speech(PIECES), nbest=5, boost=BOOSTS, **keywords)


def test_token_lm(compare, tmp_path):
    spelled = [" ".join(sentence.replace(" ", "|")) for sentence in SENTENCES]
    lm = write_lm(tmp_path / "tokens.arpa", spelled, order=6)
    compare(LETTERS, speech(LETTERS), lm=lm, boost=BOOSTS)


def test_many_homophones(compare, tmp_path):
    """One pair of a hypothesis and a token makes more moves than a frame has room for."""
    lexicon = tmp_path / "lexicon.txt"
    lines = [f"{word} {' '.join(word)} |" for word in WORDS]
    lines += [f"{word}{n} {' '.join(word)} |" for word in ("the", "at") for n in range(300)]
    lexicon.write_text("\n".join(lines))
    compare(LETTERS, speech(LETTERS), lexicon=lexicon, open_vocabulary=False)


@pytest.mark.parametrize("beam_size", [1, 10, 32, 128])
@pytest.mark.parametrize("spread", [0.0, 1.0], ids=["equal", "random"])
def test_emissions_with_no_peaks(compare, word_lm, beam_size, spread):
    tokens = [*LETTERS, *(chr(0x4E00 + n) for n in range(500 - len(LETTERS)))]
    scores = spread * np.random.default_rng(beam_size).normal(size=(2, 40, len(tokens)))
    compare(tokens, list(log_softmax(scores)), beam_size=beam_size)
    compare(LETTERS, [log_softmax(scores[0, :20, : len(LETTERS)])], beam_size=beam_size, lm=word_lm)


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
def test_32000_tokens(compare, backend):
    tokens = ["<blank>", *(f"▁{n}" if n % 2 else str(n) for n in range(1, 32_000))]
    scores = np.random.default_rng(0).normal(0, 6, (6, len(tokens))).astype(np.float16)
    scores[2] = 0
    compare(tokens, [scores], backend=backend, beam_size_token=50)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("size", [2, 7, 29, 64, 65, 129, 1025, 1100])
def test_any_width_alignment_and_stride(compare, dtype, size):
    torch = pytest.importorskip("torch")
    tokens = ["<blank>", *(chr(0x4E00 + n) for n in range(1, size))]
    generator = torch.Generator().manual_seed(size)
    scores = (8 * torch.randn(34, 2 * size + 1, generator=generator)).to(getattr(torch, dtype))
    scores[::3, 1::5] = -torch.inf
    views = [scores[:, 1 : size + 1], scores[:9, ::2][:, :size], scores[:9].T.contiguous()[:size].T]
    compare(tokens, views, beam_size=4, beam_size_token=9)


@pytest.mark.parametrize("backend", ["auto", "cpu", "cuda"])
def test_ragged_lengths_around_a_tile(on_gpu, on_the_device, word_lm, backend):
    lengths = [33, 0, 1, 64, 31, 32, 65, 0]
    # Time first, as many models give it, and padding that would be refused if it were read.
    batch = np.stack([noisy_speech(seed)[:65] for seed in range(8)], axis=1).transpose(1, 0, 2)
    for frames, length in zip(batch, lengths, strict=True):
        frames[length:] = np.nan
    expected = verbeam.Decoder(LETTERS, word_lm, backend="cpu").decode_batch(batch, lengths)
    search = verbeam.Decoder(LETTERS, word_lm, backend=backend)
    with on_the_device():
        assert search.decode_batch(on_gpu(batch), lengths) == expected
        assert search.decode(on_gpu(batch[3, :64])) == expected[3]
        assert search.decode_batch(on_gpu(batch), [0] * 8) == [expected[1]] * 8


@pytest.mark.parametrize("backend", ["auto", "cuda"])
@pytest.mark.parametrize("variant", ["plain", "closed log_add", "beam 200"])
def test_streams(on_gpu, on_the_device, word_lm, backend, variant):
    cpu, search = (
        verbeam.Decoder(LETTERS, word_lm, backend=name, **VARIANTS[variant])
        for name in ("cpu", backend)
    )
    references, streams = ([one.stream(boost) for boost in BOOSTS] for one in (cpu, search))
    batch = speech(LETTERS)
    start = 0
    for size in [1, 0, 7, 33, 2, 40, 1000]:
        chunks = [frames[start : start + size] for frames in batch]
        start += size
        with on_the_device():
            updates = search.feed_batch(streams[1:], list(map(on_gpu, chunks[1:])))
            updates.insert(0, streams[0].feed(on_gpu(chunks[0])))
        for update, expected in zip(updates, cpu.feed_batch(references, chunks), strict=True):
            assert (update.final, update.tentative) == (expected.final, expected.tentative)
            assert update.trailing_silence == expected.trailing_silence
    assert [stream.finish() for stream in streams] == [stream.finish() for stream in references]
