"""Stereo recordings made from two utterances: calls, and sound that only happens to be stereo."""

import numpy as np

RATE = 16_000


def placed(samples, start, length):
    return np.pad(samples, (start, length - start - len(samples)))


def in_a_room(samples, chance, direct):
    """Noise that decays by 60 dB in 0.4 s. `direct` is the direct sound's share of the power."""
    response = chance.standard_normal(6400) * 10 ** (-3 * np.arange(6400) / 6400)
    response *= np.sqrt((1 - direct) / np.square(response).sum())
    response[chance.integers(40)] += np.sqrt(direct)
    size = 1 << (len(samples) + 6400).bit_length()
    return np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[: len(samples)]


def stereo_forms(first, second, chance):
    """The name of each form, whether it is a call, and its [2, samples]."""

    def pair(start):
        length = max(len(first), start + len(second)) + RATE // 2
        return placed(first, 0, length), placed(second, start, length)

    a, b = pair(max(len(first) - 3 * RATE // 2, 0))
    both = sum(pair(len(first)))
    one, two = pair(len(first))
    forms = {
        "call": (True, a, b),
        "call, both at once": (True, *pair(0)),
        "call, one 20 dB down": (True, a, b / 10),
        "call with echo": (True, a + np.roll(b, 2500) / 15, b + np.roll(a, 2500) / 15),
        "copies": (False, both, both),
        "panned": (False, one + two / 2, two + one / 2),
        "two microphones in a room": (False, *(in_a_room(both, chance, 0.5) for _ in range(2))),
        "a near and a far microphone": (False, both, in_a_room(both, chance, 0.3)),
        "a near and a faint far microphone": (False, both, in_a_room(both, chance, 0.3) / 6),
        "one channel dead": (False, both, 0 * both),
    }
    for name, (is_call, *channels) in forms.items():
        hiss = 3e-4 * chance.standard_normal((2, len(channels[0])))
        yield name, is_call, (np.stack(channels) + hiss).astype(np.float32)
