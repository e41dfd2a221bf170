"""Which of a sound's channels a model hears, and whether together or apart.

A call has a speaker on each channel, and their mean loses words where both speak. Other stereo has
the same speech on both, which must not be written twice. The channels' levels tell which it is: in
a call each is at times far the louder, and they are seldom even.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from verbeam.audio.recording import Samples, Sound

Channel = int | Literal["auto", "each", "mix"]
MODES = ("auto", "each", "mix")

# Levels are in decibels, for steps of this length.
_STEP_SECONDS = 0.05
_SILENCE = -100.0
# A channel is active this far above its own noise, and within this of its own peak.
_ABOVE_NOISE, _BELOW_PEAK = 12.0, 35.0
# A channel is alone at this lead over the others.
_LEAD = 12.0
# It has sound of its own if that fills this many steps, and this share of its active ones.
_FEWEST_STEPS, _LEAST_SHARE = 4, 0.03
# The steps over which one sound's levels may differ between channels, and over which a room rings.
_BLUR, _REACH = 2, 6
# A mean that is this far below its channels has cancelled them.
_CANCELLED = 12.0
# An echo follows its source's level within the spread. Speech is louder than that by the margin.
_ECHO_SPREAD, _ECHO_MARGIN = 3.5, 8.0
_LONGEST_LAG, _FEWEST_ECHO_STEPS = 12, 20
# The steps around a speaker's own speech that are never muted.
_KEPT_STEPS = 5

Levels = NDArray[np.float32]
Flags = NDArray[np.bool_]


class Track(NamedTuple):
    """What the model hears in one pass. `blocks` gives one channel, at the sound's rate."""

    speaker: str | None
    blocks: Callable[[], Iterator[Samples]]


def check_channel(channel: Channel, count: int, name: str) -> None:
    if channel in MODES:
        return
    if type(channel) is not int:
        raise ValueError(f"the channel must be a number, {', '.join(MODES)}, not {channel!r}")
    if not 1 <= channel <= count:
        raise ValueError(f"{name} has no channel {channel}: it has {count}, counted from 1")


def tracks(sound: Sound, channel: Channel = "auto") -> list[Track]:
    """A speaker is named after its channel."""
    check_channel(channel, sound.channels, sound.name)
    if isinstance(channel, int):
        return [Track(None, partial(_channel, sound, channel - 1))]
    mixed = [Track(None, lambda: (block.mean(axis=1) for block in sound.blocks()))]
    if channel == "mix" or (channel == "auto" and (sound.channels == 1 or sound.surround)):
        return mixed
    muted: list[Flags | None] = [None] * sound.channels
    if sound.channels > 1:
        levels, mean = _levels(sound)
        if _are_apart(levels):
            muted = [_echoes(levels, index) for index in range(sound.channels)]
        elif channel == "auto":
            # Two wires that were swapped make one channel the other's negative.
            if len(mean) and mean.max() < levels.max(axis=0).min() - _CANCELLED:
                return [Track(None, partial(_channel, sound, 0))]
            return mixed
    return [
        Track(str(index + 1), partial(_channel, sound, index, steps))
        for index, steps in enumerate(muted)
    ]


def _channel(sound: Sound, index: int, muted: Flags | None = None) -> Iterator[Samples]:
    step, start = round(_STEP_SECONDS * sound.rate), 0
    for block in sound.blocks():
        samples = block[:, index]
        if muted is not None:
            steps = np.arange(start, start + len(block)) // step
            samples = samples * ~muted.take(steps, mode="clip")
        start += len(block)
        yield samples


def _levels(sound: Sound) -> tuple[Levels, Levels]:
    """[steps, channels], and the levels of the channels' mean."""
    step, width = round(_STEP_SECONDS * sound.rate), sound.channels + 1
    powers = [np.empty((width, 0), np.float32)]
    rest = np.empty((width, 0), np.float32)
    for block in sound.blocks():
        rows = np.ascontiguousarray(block.T)
        rest = np.hstack([rest, np.vstack([rows, rows.mean(axis=0)])])
        count = rest.shape[1] // step
        powers.append(rest[:, : count * step].reshape(width, count, step).var(axis=2))
        rest = rest[:, count * step :]
    levels = 10 * np.log10(np.hstack(powers).T + 10 ** (_SILENCE / 10))
    return levels[:, :-1], levels[:, -1]


def _noise(levels: Levels) -> Levels:
    noise: Levels = np.percentile(levels, 5, axis=0)
    return noise


def _active(levels: Levels) -> Flags:
    peak = np.percentile(levels, 99.5, axis=0)
    active: Flags = levels > np.maximum(_noise(levels) + _ABOVE_NOISE, peak - _BELOW_PEAK)
    return active


def _are_apart(levels: Levels) -> bool:
    """Whether two channels have sound of their own, and one of them often leads."""
    if not len(levels):
        return False
    active = _active(levels)
    alone = np.zeros(len(levels), bool)
    sources = 0
    for index, own in enumerate(levels.T):
        others = np.delete(levels, index, axis=1).max(axis=1)
        leads = active[:, index] & (own >= others + _LEAD)
        alone |= leads
        # A faint speaker, or one who only ever interrupts, still rises above the usual balance.
        theirs, peaks = np.delete(active, index, axis=1).any(axis=1), _nearby(others, _REACH)
        usual = np.median((_nearby(own, _REACH) - peaks)[theirs]) if theirs.any() else 0
        rises = active[:, index] & (own >= peaks + usual + _LEAD)
        fewest = max(_FEWEST_STEPS, _LEAST_SHARE * np.count_nonzero(active[:, index]))
        sources += int(np.count_nonzero(leads | rises) >= fewest)
    shared = active.any(axis=1) & ~_nearby(alone, _BLUR).astype(bool)
    return bool(sources > 1 and 2 * np.count_nonzero(alone) > np.count_nonzero(shared))


def _echoes(levels: Levels, index: int) -> Flags | None:
    """The steps at which a channel holds only the others' speech, faintly. None if it never does.

    Models are deaf to loudness, so they would write that speech a second time. An echo is known by
    following its source's level, at some lag.
    """
    own, others = levels[:, index], np.delete(levels, index, axis=1)
    noise, loud, theirs = _noise(own), others.max(axis=1), _active(others).any(axis=1)
    fits = []
    for lag in range(min(_LONGEST_LAG, len(own))):
        source = np.roll(loud, lag)
        both = np.roll(theirs, lag) & (noise + _ECHO_MARGIN < own) & (own < source)
        if np.count_nonzero(both) >= _FEWEST_ECHO_STEPS:
            fits.append((*_densest_half((own - source)[both]), lag))
    spread, loss, lag = min(fits, default=(np.inf, 0, 0))
    if spread > _ECHO_SPREAD or loss > -_ECHO_MARGIN:
        return None
    echo = _nearby(np.roll(loud, lag), _BLUR) + loss
    speech = own > np.maximum(echo, noise) + _ECHO_MARGIN
    muted: Flags = (echo > noise) & ~_nearby(speech, _KEPT_STEPS).astype(bool)
    return muted


def _densest_half(values: Levels) -> tuple[float, float]:
    """The width and the middle of the narrowest range that holds half of the values."""
    ranked, half = np.sort(values), len(values) // 2
    widths = ranked[half:] - ranked[: len(ranked) - half]
    return float(widths.min()), float(ranked[widths.argmin() + half // 2])


def _nearby(values: Levels | Flags, steps: int) -> Levels:
    """The largest value within `steps` of each."""
    largest: Levels = sliding_window_view(np.pad(values, steps, "edge"), 2 * steps + 1).max(axis=1)
    return largest
