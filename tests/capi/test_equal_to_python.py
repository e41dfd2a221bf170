import math
import warnings
from concurrent.futures import ThreadPoolExecutor

import c_library
import numpy as np
import pytest
import verbeam
from synthetic import LETTERS, PIECES, SENTENCES, frames_of, noisy_speech, spoken, write_lm
from verbeam import Phrase

PHRASES = ["Nova Grid", Phrase("the cat", -1), Phrase("Quilloph", 2, "quillofar"), "GPT-4", "Café"]


def both(*arguments, **keywords):
    return verbeam.Decoder(*arguments, **keywords), c_library.Decoder(*arguments, **keywords)


def fields_of(update):
    return update.final, update.tentative, update.trailing_silence


@pytest.mark.parametrize("tokens", [LETTERS, PIECES])
@pytest.mark.parametrize(
    "keywords",
    [
        {"lm": None},
        {"frame_seconds": 0.02},
        {"lm": "en"},
        {"open_vocabulary": False},
        {"log_add": True, "lm_weight": 0.777, "sil_score": -0.25, "beam_size": 7},
        {"beam_threshold": 9, "token_threshold": math.inf, "beam_size_token": 5, "unk_score": -3},
    ],
)
def test_results_and_defaults(word_lm, tokens, keywords):
    python, c = both(tokens, **{"lm": word_lm, **keywords})
    assert {name: c.number(name) for name in vars(python.settings)} == vars(python.settings)
    boost = c.compile_boost(PHRASES)
    for seed in range(3):
        frames = noisy_speech(seed, tokens=tokens)
        assert c.decode(frames) == python.decode(frames)
        assert c.decode(frames, boost, nbest=4) == python.decode(frames, PHRASES, nbest=4)


def test_types_and_strides(word_lm):
    python, c = both(LETTERS, word_lm)
    frames = noisy_speech(0)
    padded = np.pad(frames, [(0, 0), (0, 3)])[:, :-3]
    for matrix in frames.astype(np.float16), np.asfortranarray(frames), padded, frames[::-2]:
        assert c.decode(matrix) == python.decode(matrix)
    upper_halves = (frames.view(np.uint32) >> 16).astype(np.uint16)
    widened = (upper_halves.astype(np.uint32) << 16).view(np.float32)
    assert c.decode(upper_halves) == python.decode(widened)
    dense = c_library.Emissions(frames.ctypes.data, *frames.shape)
    assert c.decode(dense) == python.decode(frames)
    assert c.decode(c_library.Emissions(None, 0, len(LETTERS))) == python.decode(frames[:0])


def test_batch_with_a_boost_for_each_item(word_lm):
    python, c = both(LETTERS, word_lm, threads=3)
    batch = [noisy_speech(seed, words=3 * seed + 1) for seed in range(8)]
    lists = [PHRASES, None] * 4
    boosts = [phrases and c.compile_boost(phrases) for phrases in lists]
    assert c.decode_batch(batch) == python.decode_batch(batch)
    assert c.decode_batch(batch, boosts, 3) == python.decode_batch(batch, boost=lists, nbest=3)
    assert c.decode_batch([]) == []


def test_files_as_users_save_them(tmp_path, word_lm):
    words = sorted({*" ".join(SENTENCES).upper().split(), "CAFÉ"})
    contents = {
        "tokens": [f"{token.upper()} {index}" for index, token in enumerate(LETTERS)],
        "lexicon": [f"\ufeff{word}\t{' '.join(word.lower())} |" for word in words],
        "boost": ["# names", '"Nova Grid"', "", "Quilloph\t2\tquillofar", "\ufeffМосква"],
    }
    for name, lines in contents.items():
        (tmp_path / name).write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        python, c = both(tmp_path / "tokens", word_lm, tmp_path / "lexicon")
        assert c.warnings() == [str(warning.message) for warning in warned] != []
        boosts = [decoder.compile_boost(tmp_path / "boost") for decoder in (python, c)]
    assert boosts[0].unspellable == boosts[1].unspellable == ["Москва"]
    for seed in range(3):
        frames = noisy_speech(seed)
        assert c.decode(frames, boosts[1]) == python.decode(frames, boosts[0])


def test_token_lm_and_chosen_roles(tmp_path):
    lm = write_lm(tmp_path / "letters.arpa", [" ".join(s.replace(" ", "_")) for s in SENTENCES])
    python, c = both(["-", "_", *LETTERS[2:]], lm, blank=0, separator="_")
    assert [c.number(name) for name in ("blank", "separator", "columns")] == [0, 1, len(LETTERS)]
    assert c.decode(noisy_speech(1)) == python.decode(noisy_speech(1))


def test_phrases_with_digits_and_accents():
    c = c_library.Decoder(LETTERS)
    boost = c.compile_boost(["GPT-4", "Café", "U.S.", "IBM"])
    assert c.decode(spoken("g p t four cafe u s i b m"), boost).text == "GPT-4 Café U.S. IBM"


def test_broken_bytes_are_replaced():
    tokens = ["▁a", *(f"<0x{byte:02X}>" for byte in b"\x80\x82\x9f\xc0\xe2\xed\xf0\xac")]
    python, c = both(tokens)
    random = np.random.default_rng(0)
    frames = frames_of(random.choice(np.array([*tokens, None]), 500), tokens)
    assert c.decode(frames) == python.decode(frames)
    nul = frames_of(["▁a", "<0x00>", "▁a"], [*tokens, "<0x00>"])
    assert c_library.Decoder([*tokens, "<0x00>"]).decode(nul).text == "a\ufffd a"


@pytest.mark.parametrize("keep_history", [True, False])
def test_streams(word_lm, keep_history):
    python, c = both(LETTERS, word_lm, frame_seconds=0.04, threads=2)
    utterances = [noisy_speech(seed) for seed in range(9)]
    ours = [c.stream(c.compile_boost(PHRASES), keep_history) for _ in utterances]
    theirs = [python.stream(PHRASES, keep_history) for _ in utterances]
    del c  # A stream keeps what it needs of its decoder and its boost.
    for start in range(0, max(map(len, utterances)), 30):
        chunks = [frames[start : start + 30] for frames in utterances]
        updates = [ours[0].feed(chunks[0]), *c_library.feed_batch(ours[1:], chunks[1:])]
        assert updates == list(map(fields_of, python.feed_batch(theirs, chunks)))
        assert ours[0].flush() == fields_of(theirs[0].flush())
    assert [stream.finish() for stream in ours] == [stream.finish() for stream in theirs]


def test_threads_share_a_decoder_but_not_their_errors(word_lm):
    python, c = both(LETTERS, word_lm)
    boost, frames = c.compile_boost(PHRASES), noisy_speech(0)

    def work(columns):
        with pytest.raises(c_library.Failure, match=rf"shape is \[3, {columns}\]"):
            c.decode(frames[:3, :columns])
        return c.decode(frames, boost)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(1, 25))) == [python.decode(frames, PHRASES)] * 24
