"""Transducers in NumPy, and the searches that they are checked against."""

import numpy as np


class RandomTransducer:
    """Its predictor remembers the last two tokens, as a Zipformer's does."""

    def __init__(self, seed, tokens, durations=(), width=6, max_symbols=2):
        random = np.random.default_rng(seed)
        self.blank, self.durations = tokens.index("<blank>"), durations
        self.state_size, self.max_symbols, self.width = 2, max_symbols, width
        self.embeddings = random.normal(0, 1, (2, len(tokens), width))
        self.head = random.normal(0, 1, (width, len(tokens) + len(durations)))
        self.bias = 1.5 * (np.arange(self.head.shape[1]) == self.blank)

    def predict(self, tokens, states):
        return np.stack([tokens, states[:, 0]], axis=1)

    def join(self, frames, states):
        last, before = states.astype(int).T
        hidden = np.tanh(frames + self.embeddings[0, last] + self.embeddings[1, before])
        # Not a matrix product, whose rounding may depend on the number of rows.
        return (hidden[:, :, None] * self.head).sum(axis=1) + self.bias

    def frames(self, seed, count):
        return np.random.default_rng(seed).normal(0, 1, (count, self.width)).astype(np.float32)


class ScriptedTransducer:
    """Each frame holds the logits themselves, and a token lasts one frame."""

    state_size, durations = 1, (1,)

    def __init__(self, tokens):
        self.blank = tokens.index("<blank>")

    def predict(self, tokens, states):
        return states

    def join(self, frames, states):
        return np.pad(frames, [(0, 0), (0, 1)])


def _first_state(model):
    return model.predict(np.array([model.blank]), np.zeros((1, model.state_size), np.float32))


def _logits(model, frame, state):
    """The tokens' log-probabilities, and the likeliest duration."""
    logits = model.join(frame[None], state)[0].astype(np.float32)
    count = len(logits) - len(model.durations)
    duration = model.durations[logits[count:].argmax()] if model.durations else 0
    return logits[:count] - np.logaddexp.reduce(logits[:count]), duration


def _after(model, frame, symbols, token, duration):
    if duration == 0 and token != model.blank and symbols + 1 < model.max_symbols:
        return frame, symbols + 1
    return frame + max(duration, 1), 0


def greedy(model, frames):
    """The tokens, and the frame of each."""
    state, frame, symbols, tokens, timesteps = _first_state(model), 0, 0, [], []
    while frame < len(frames):
        logits, duration = _logits(model, frames[frame], state)
        token = logits.argmax()
        if token != model.blank:
            tokens.append(token)
            timesteps.append(frame)
            state = model.predict(np.array([token]), state)
        frame, symbols = _after(model, frame, symbols, token, duration)
    return tokens, timesteps


def every_path(model, frames, letters):
    """Each path's (token, whether it was the likeliest) pairs, with blanks, and its score."""

    def go_on(frame, symbols, state, path, score):
        if frame >= len(frames):
            yield path, score
            return
        tokens, duration = _logits(model, frames[frame], state)
        best = tokens.argmax()
        opened = any(token in letters for token, _ in path)
        for token, cost in enumerate(tokens):
            if not (opened or token == best or {token, best} <= letters):
                continue
            later = state if token == model.blank else model.predict(np.array([token]), state)
            place = _after(model, frame, symbols, token, duration)
            yield from go_on(
                *place,
                later,
                (*path, (token, token == best)),
                score + float(cost) * (token != best),
            )

    return go_on(0, 0, _first_state(model), (), 0.0)
