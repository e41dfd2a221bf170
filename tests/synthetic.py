"""Made-up tokens, emissions and language models."""

import math
from collections import Counter

import numpy as np
from lm.arpa_reference import write_table

LETTERS = ["<blank>", "|", *"abcdefghijklmnopqrstuvwxyz'"]
PIECES = [
    "<blank>",
    "▁",
    *"abcdefghijklmnopqrstuvwxyz'",
    *["▁the", "▁we", "▁s", "▁sun", "ny", "▁day", "▁no", "va", "▁gri", "at", "▁c", "▁Hello", ","],
]
SENTENCES = [
    "we met at noon",
    "pass the salt",
    "the cat sat on the mat",
    "we go home at noon",
    "the sky is blue on a sunny day",
    "turn left and stop",
    "turn right at the grit",
    "hello we met the cat",
]


def frames_of(spec, tokens=LETTERS, floor=-20.0):
    """A frame for each item of `spec`: a token, None for blank, or {token: log score}."""
    blank = tokens.index("<blank>") if "<blank>" in tokens else len(tokens)
    frames = np.full((len(spec), max(len(tokens), blank + 1)), floor, np.float32)
    for frame, item in zip(frames, spec, strict=True):
        for token, score in (item if isinstance(item, dict) else {item: 0.0}).items():
            frame[blank if token is None else tokens.index(token)] = score
    return frames


def spoken(text, tokens=LETTERS, floor=-20.0, **doubts):
    """Each letter and then a blank. A capital stands for the scores given under its name."""
    items = [doubts.get(char, "|" if char == " " else char) for char in text]
    return frames_of([frame for item in items for frame in (item, None)], tokens, floor)


def noisy_speech(seed, words=12, tokens=LETTERS, noise=2.0):
    """Log-probabilities for random words, with runs, gaps and plenty of rivals."""
    random = np.random.default_rng(seed)
    vocabulary = [*" ".join(SENTENCES).split(), "nova", "grid", "quillofar"]
    text = "".join(f"▁{word}" for word in random.choice(vocabulary, words))
    text = text if "▁" in tokens else text.replace("▁", "|")
    spec = []
    while text:
        token = random.choice([token for token in tokens if text.startswith(token)])
        spec += [token] * random.integers(1, 3) + [None] * random.integers(0, 4)
        text = text[len(token) :]
    frames = frames_of(spec, tokens, floor=-9.0)
    frames += random.normal(0, noise, frames.shape) * (random.random((len(spec), 1)) < 0.5)
    return log_softmax(frames)


def log_softmax(scores):
    return (scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True)).astype(np.float32)


def lm_table(sentences, order=3):
    """Discounted counts: not a true distribution, which no test needs."""
    counts = Counter()
    for sentence in sentences:
        words = ("<s>", *sentence.split(" "), "</s>")
        counts.update(words[i : i + n] for n in range(order + 1) for i in range(len(words) - n + 1))
    table = {("<unk>",): (-5.0, 0.0)}
    for ngram, count in counts.items():
        if ngram:
            extends = len(ngram) < order and ngram[-1] != "</s>"
            backoff = -0.2 - 0.05 * len(ngram[-1]) if extends else 0.0
            table[ngram] = (
                round(math.log10(0.7 * count / counts[ngram[:-1]]), 4),
                round(backoff, 4),
            )
    return table


def write_lm(path, sentences, order=3):
    return write_table(lm_table(sentences, order), path)


def details(transcript):
    return (
        transcript.text,
        transcript.score,
        transcript.tokens,
        transcript.timesteps,
        transcript.words,
    )
