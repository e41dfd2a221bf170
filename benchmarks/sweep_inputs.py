"""Inputs that no setting was tuned to: tiny, huge, many, flat, and oddly laid out."""

import dataclasses
import random
import string
from itertools import cycle, islice

import numpy as np
import verbeam
from contenders import read_tokens
from speech_sets import load_speech
from text_accuracy import score_file

SHORT_ITEMS = 10_000


@dataclasses.dataclass(frozen=True, eq=False)
class Sound:
    """`batch` is a list of matrices or one padded array. The blank is "<pad>"."""

    tokens: list[str]
    batch: object
    lengths: list[int] | None = None

    @property
    def matrices(self):
        if self.lengths is None:
            return self.batch
        return [item[:length] for item, length in zip(self.batch, self.lengths, strict=True)]


class Transducer:
    """Its frames are its logits, so any emissions serve as the encoder's output."""

    state_size, durations, max_symbols = 1, (), 1

    def __init__(self, tokens):
        self.blank = tokens.index("<pad>")

    def predict(self, tokens, states):
        return states

    def join(self, frames, states):
        return frames


def log_softmax(logits):
    return logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))


def invented_tokens(size, words):
    """Letters, and then as many of the words as fit."""
    letters = [*string.ascii_lowercase, "'"]
    if size < 100:
        return ["<pad>", "|", *letters][:size]
    pieces = dict.fromkeys([*letters, *(f"▁{word}" for word in [*letters, *words])])
    return ["<pad>", *pieces][:size]


def invented(size, frames, peak, words, text):
    """Noise, with each token of `text` and then a blank standing `peak` nats out of it."""
    tokens = invented_tokens(size, words)
    column = {token: index for index, token in enumerate(tokens)}
    names = []
    for word in text.split()[:frames]:
        if "|" in column:
            names += f"{word}|"
        else:
            names += [f"▁{word}"] if f"▁{word}" in column else [f"▁{word[0]}", *word[1:]]
    path = [index for name in names for index in (column.get(name, 2), 0)][:frames]
    logits = np.random.default_rng(0).standard_normal((len(path), size), np.float32)
    logits[np.arange(len(path)), path] += peak
    return Sound(tokens, np.split(log_softmax(logits), range(100, len(path), 100)))


def recorded(data, model, arrange):
    speech = load_speech(data, model)
    return arrange(read_tokens(speech.folder), speech.emissions, speech.frame_seconds)


def one_frame(tokens, matrices, _):
    return Sound(tokens, [matrices[0][:1]])


def an_hour(tokens, matrices, frame_seconds):
    return Sound(tokens, [np.concatenate(2 * matrices)[: round(3600 / frame_seconds)]])


def short_items(tokens, matrices, _):
    frames = np.concatenate(matrices)
    starts = np.linspace(0, len(frames) - 10, SHORT_ITEMS, dtype=int)
    return Sound(tokens, [frames[start : start + 10] for start in starts])


def utterances(count):
    return lambda tokens, matrices, _: Sound(tokens, [*islice(cycle(matrices), count)])


def padded(tokens, matrices, _):
    lengths = [len(matrix) for matrix in matrices[:32]]
    batch = np.zeros((32, max(lengths), len(tokens)), np.float32)
    for item, matrix in zip(batch, matrices, strict=False):
        item[: len(matrix)] = matrix
    return Sound(tokens, batch, lengths)


def laid_out(convert):
    return lambda tokens, matrices, _: Sound(tokens, [*map(convert, matrices[:32])])


ARRANGEMENTS = {
    "one frame": one_frame,
    "an hour": an_hour,
    "short items": short_items,
    "float32": laid_out(np.asarray),
    "float16": laid_out(lambda matrix: matrix.astype(np.float16)),
    "float64": laid_out(lambda matrix: matrix.astype(np.float64)),
    "transposed": laid_out(np.asfortranarray),
    "padded": padded,
}

TEXTS = {
    "one word": lambda words: ["hello"],
    "an hour": lambda words: [" ".join(words[:10_000])],
    "short items": lambda words: words[:SHORT_ITEMS],
    "only numbers": lambda words: ["one hundred twenty five point three " * 500],
    "only digits": lambda words: ["12 3.5 $40 7/8 " * 750],
    "one letter": lambda words: ["a " * 3000],
    "one long word": lambda words: ["".join(words[:10_000])],
    "another script": lambda words: ["привет 世界 किताब " * 1000],
    "only commands": lambda words: ["um the the comma open quote new line uh period " * 300],
    "only equivalents": lambda words: ["he's colour cannot health care okay " * 500],
}
REPLACEMENTS = {"a a a a b": "AB", **{f"the item {number}": f"I{number}" for number in range(5000)}}


def texts(data, name):
    return TEXTS[name](" ".join(score_file(data, "earnings.in")).split())


def timed(text, speakers=(None,)):
    """The speaker changes every five words."""
    return [
        verbeam.Word(word, 0.3 * at, 0.3 * at + 0.25, speaker=speakers[at // 5 % len(speakers)])
        for at, word in enumerate(text.split())
    ]


def misheard(texts):
    rng = random.Random(0)
    return [" ".join(rng.choices([word, "x"], [9, 1])[0] for word in t.split()) for t in texts]
