"""The flashlight back end, and flashlight as an independent reference for our own search."""

import gzip
import math
import pickle
import random
import string
import sys

import numpy as np
import pytest
from verbeam import Decoder, LanguageModel
from verbeam.decoding.custom_lm import FlashlightLM
from verbeam.training.ngram import build_lm

flashlight = pytest.importorskip("flashlight.lib.text.decoder")

LETTERS = ["<pad>", "|", *string.ascii_lowercase]
PIECES = ["▁ca", "t", "▁c", "at", "▁sun", "ny", "▁day", "▁s", "▁a", "s", "<blank>"]
PIECE_LEXICON = {
    "cat": [["▁ca", "t"], ["▁c", "at"]],
    "cats": [["▁ca", "t", "s"], ["▁c", "at", "s"]],
    "sat": [["▁s", "at"]],
    "sun": [["▁sun"]],
    "sunny": [["▁sun", "ny"]],
    "day": [["▁day"]],
    "days": [["▁day", "s"]],
    "a": [["▁a"]],
    "at": [["▁a", "t"]],
}
WORDS = [*PIECE_LEXICON, "tall", "salt", "all"]
LEXICON = {word: [[*word, "|"]] for word in WORDS}
WIDE = {"beam_size": 500, "beam_size_token": 100, "beam_threshold": 40.0}


def sentences(count, seed, words=WORDS):
    rng = random.Random(seed)
    weights = range(len(words), 0, -1)
    return [rng.choices(words, weights, k=rng.randint(1, 5)) for _ in range(count)]


def make_lm(factory, rows, order):
    path = factory.mktemp("lm") / "lm.arpa"
    build_lm(map(" ".join, rows), path, order)
    return LanguageModel(path)


@pytest.fixture(scope="module")
def word_lm(tmp_path_factory):
    return make_lm(tmp_path_factory, sentences(200, 0), 3)


def clear(symbols, tokens=LETTERS):
    """A frame for each symbol, where "_" is the blank."""
    matrix = np.full((len(symbols), len(tokens)), -15, np.float32)
    blank = 0 if tokens[0] == "<pad>" else -1
    for frame, symbol in enumerate(symbols):
        matrix[frame, blank if symbol == "_" else tokens.index(symbol)] = 0
    return matrix


def noisy(words, lexicon, tokens, seed):
    """Unclear letters are held for two frames; pieces are not, as flashlight cannot hold them."""
    symbols = [symbol for word in words for symbol in lexicon[word][0]]
    held = 2 if tokens is LETTERS else 1
    matrix = clear([frame for symbol in symbols for frame in [symbol] * held + ["_"]], tokens)
    noise = np.random.default_rng(seed).normal(0, 2, matrix.shape).astype(np.float32)
    matrix = matrix / 3 + noise
    matrix[held :: held + 1] = 3 * clear("_", tokens)
    return matrix - np.logaddexp.reduce(matrix, axis=1, keepdims=True)


def spans(transcript):
    return [(word.text, word.start_frame, word.end_frame) for word in transcript.words]


def assert_back_ends_agree(tokens, spellings, **keywords):
    ours = Decoder(tokens, backend="cpu", token_threshold=math.inf, **WIDE, **keywords)
    theirs = Decoder(tokens, backend="flashlight", **WIDE, **keywords)
    greedy = Decoder(tokens)
    changed = 0
    for seed, words in enumerate(sentences(12, 1, list(spellings))):
        matrix = noisy(words, spellings, tokens, seed)
        found, expected = ours.decode(matrix), theirs.decode(matrix)
        assert found.text == expected.text
        assert found.score == pytest.approx(expected.score, abs=0.02)
        assert (found.tokens, found.timesteps) == (expected.tokens, expected.timesteps)
        assert spans(found) == spans(expected)
        changed += found.text != greedy.decode(matrix).text
    assert changed >= 3


@pytest.mark.parametrize(
    "weights",
    [
        {"lm_weight": 1.0, "word_score": 0.0},
        {"lm_weight": 2.5, "word_score": -1.0},
        {"lm_weight": 0.5, "word_score": 2.0, "sil_score": -0.5},
    ],
)
@pytest.mark.parametrize(("tokens", "lexicon"), [(LETTERS, LEXICON), (PIECES, PIECE_LEXICON)])
def test_closed_lexicon_search_equals_flashlight(word_lm, tokens, lexicon, weights):
    closed = {"lm": word_lm, "lexicon": lexicon, "open_vocabulary": False}
    assert_back_ends_agree(tokens, lexicon, **closed, **weights)


def test_closed_search_of_the_lms_words_equals_flashlight(word_lm):
    assert_back_ends_agree(LETTERS, LEXICON, lm=word_lm, open_vocabulary=False)


@pytest.mark.parametrize(
    ("tokens", "lexicon", "name"),
    [
        (LETTERS, LEXICON, str),
        (PIECES, PIECE_LEXICON, str),
        (PIECES, PIECE_LEXICON, lambda piece: chr(100 + PIECES.index(piece))),
    ],
    ids=["letters", "pieces", "nemo"],
)
def test_token_lm_search_equals_flashlight(tmp_path_factory, tokens, lexicon, name):
    rows = [
        [name(symbol) for word in words for symbol in lexicon[word][0]]
        for words in sentences(200, 0, list(lexicon))
    ]
    lm = make_lm(tmp_path_factory, rows, 4)
    assert_back_ends_agree(tokens, lexicon, lm=lm, lm_weight=1.5, word_score=0)


def test_words_frames_and_seconds():
    decoder = Decoder(PIECES, lexicon=PIECE_LEXICON, frame_seconds=0.5, backend="flashlight")
    transcript = decoder.decode(clear(["_", "_", "▁sun", "ny", "▁day", "▁day", "_"], PIECES))
    assert spans(transcript) == [("sunny", 2, 4), ("day", 4, 6)]
    assert (transcript.tokens, transcript.timesteps) == ([4, 5, 6], [2, 3, 4])
    assert [(word.start, word.end) for word in transcript.words] == [(1, 2), (2, 3)]


@pytest.mark.parametrize("lexicon", [None, LEXICON])
def test_the_last_word_needs_no_separator(lexicon):
    decoder = Decoder(LETTERS, lexicon=lexicon, sil_score=-1, backend="flashlight")
    transcript = decoder.decode(clear("cat|sat"))
    assert spans(transcript) == [("cat", 0, 3), ("sat", 4, 7)]
    assert (transcript.score, transcript.timesteps) == (-1, list(range(7)))


@pytest.mark.parametrize("lexicon", [None, LEXICON])
def test_no_speech(lexicon):
    decoder = Decoder(LETTERS, lexicon=lexicon, backend="flashlight")
    assert [found.text for found in decoder.decode_batch([clear(""), clear("___")])] == ["", ""]
    assert decoder.decode_batch([]) == []


def test_unknown_words_are_spelled_out_unless_closed(word_lm):
    decoder = Decoder(LETTERS, word_lm, backend="flashlight")
    assert decoder.decode(clear("a|sal|day|")).text == "a sal day"
    closed = decoder.replace(open_vocabulary=False, **WIDE).decode(clear("a|sal|day|"))
    assert set(closed.text.split()) <= set(WORDS)


def test_words_from_the_lm_keep_the_tokens_case(word_lm):
    capitals = [token.upper() if len(token) == 1 else token for token in LETTERS]
    decoder = Decoder(capitals, word_lm, open_vocabulary=False, backend="flashlight")
    assert decoder.decode(clear("TAL_L|CAT", capitals)).text == "TALL CAT"


def test_words_from_the_lm_are_split_into_pieces(word_lm):
    decoder = Decoder(PIECES, word_lm, open_vocabulary=False, backend="flashlight")
    assert decoder.decode(clear(["▁sun", "ny", "▁ca", "t", "s"], PIECES)).text == "sunny cats"


def test_log_add_and_nbest():
    decoder = Decoder(["<pad>", "k"], log_add=True, backend="flashlight")
    ranked = decoder.decode(np.log([[0.65, 0.35]] * 3), nbest=5).alternatives
    assert [found.text for found in ranked] == ["k", "", "kk"]
    assert np.exp([found.score for found in ranked]) == pytest.approx(
        [0.646, 0.275, 0.08], abs=1e-3
    )


def test_inputs_are_taken_and_refused_as_on_the_cpu(word_lm):
    torch = pytest.importorskip("torch")
    decoder = Decoder(LETTERS, word_lm, backend="flashlight")
    batch = np.stack([clear("cat|sat|"), clear("day|sun|")])
    batch[batch < 0] = -np.inf
    for form in (batch, list(batch.astype(np.float16)), torch.tensor(batch).bfloat16()):
        assert [found.text for found in decoder.decode_batch(form, [8, 4])] == ["cat sat", "day"]
    matrix = noisy(["cat"], LEXICON, LETTERS, 0)
    plain, logits = (decoder.decode(form).words[0].confidence for form in (matrix, matrix + 7))
    assert 0 < plain < 1
    assert plain == pytest.approx(logits, abs=1e-4)
    batch[1, 2] = np.nan
    with pytest.raises(ValueError, match=r"item 1.*frame 2"):
        decoder.decode_batch(batch)
    with pytest.raises(ValueError, match="28 columns"):
        decoder.decode(batch[0].T)


def test_pickles(word_lm):
    decoder = Decoder(LETTERS, word_lm, backend="flashlight")
    matrix = noisy(["sunny", "day"], LEXICON, LETTERS, 0)
    assert pickle.loads(pickle.dumps(decoder)).decode(matrix) == decoder.decode(matrix)


def test_compressed_arpa(word_lm, tmp_path):
    (tmp_path / "lm.gz").write_bytes(gzip.compress(word_lm.path.read_bytes()))
    matrix = noisy(["sunny", "day"], LEXICON, LETTERS, 0)
    plain, packed = (
        Decoder(LETTERS, lm, backend="flashlight") for lm in (word_lm, tmp_path / "lm.gz")
    )
    assert packed.decode(matrix) == plain.decode(matrix)


class Prefers(flashlight.LM):
    def __init__(self, favourite):
        super().__init__()
        self.favourite = favourite

    def start(self, start_with_nothing):
        return flashlight.LMState()

    def score(self, state, index):
        return state.child(index), float(index == self.favourite) - 1

    def finish(self, state):
        return state.child(-1), 0.0


def test_custom_lm():
    tie = np.maximum(clear("cat|"), clear("sat|"))

    def text(lm, lexicon=None):
        return Decoder(LETTERS, lm, lexicon, backend="flashlight").decode(tie).text

    for word in ("cat", "sat"):
        assert text(FlashlightLM(Prefers(LETTERS.index(word[0])))) == word
        assert text(FlashlightLM(Prefers(WORDS.index(word))), LEXICON) == word
        assert text(FlashlightLM(Prefers(WORDS[::-1].index(word)), WORDS[::-1]), LEXICON) == word
    with pytest.raises(ValueError, match="'cat' is not among"):
        text(FlashlightLM(Prefers(0), ["sat"]), LEXICON)
    with pytest.raises(ValueError, match='backend="flashlight"'):
        Decoder(LETTERS, FlashlightLM(Prefers(0)), backend="cpu")


def test_keeps_the_likeliest_of_too_many_homophones(word_lm):
    lexicon = {word: [["x", "|"]] for word in WORDS[::-1]}
    with pytest.warns(UserWarning, match="6 of the rarest are left out"):
        decoder = Decoder(LETTERS, word_lm, lexicon, backend="flashlight")
    assert decoder.decode(clear("x|")).text == max(WORDS, key=word_lm.score)


def test_says_what_it_cannot_do(word_lm, tmp_path):
    decoder = Decoder(LETTERS, backend="flashlight")
    word_lm.save(tmp_path / "compiled")
    for attempt, message in [
        (lambda: decoder.decode(clear("a"), boost=["cat"]), "boost"),
        (lambda: decoder.decode_batch([clear("a")], boost=[["cat"]]), "boost"),
        (decoder.stream, "stream"),
        (lambda: decoder.replace(token_threshold=5), "token_threshold"),
        (lambda: decoder.replace(word_score=1), "word_score"),
        (lambda: decoder.replace(open_vocabulary=False), "needs a lexicon"),
        (lambda: Decoder(LETTERS, tmp_path / "compiled", backend="flashlight"), "cannot read"),
    ]:
        with pytest.raises(ValueError, match=message):
            attempt()


def test_names_the_missing_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "flashlight.lib.text.decoder", None)
    with pytest.raises(ImportError, match="flashlight-text"):
        Decoder(LETTERS, backend="flashlight")
