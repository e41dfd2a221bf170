"""Finds the weights with which a decoder makes the fewest errors on some utterances."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rapidfuzz.distance import Levenshtein

from verbeam.decoding.decoder import BoostSource, Decoder
from verbeam.decoding.settings import write_settings
from verbeam.decoding.unspaced import is_mostly_unspaced
from verbeam.files import StrPath
from verbeam.normalization.pairing import name_ids
from verbeam.normalization.scoring import reconcile
from verbeam.progress import step_counter

# The values that are tried. Finer steps would only fit the noise of a development set.
LADDERS = {
    "lm_weight": (0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.2, 1.4, 1.7, 2, 2.5, 3, 4, 5, 7),
    "word_score": (-10, -7, -5, -4, -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 10),
    "unk_score": (-30, -20, -14, -10, -7, -5, -3.5, -2, -1, 0, 1, 2, 3.5, 5, 7, 10, 14),
}
# A first look at the whole field, since a small set has plateaus that would stop a descent.
_COARSE = {"lm_weight": (0.2, 0.5, 1, 1.7), "word_score": (-1, 1), "unk_score": (-7, -2, 1, 5)}
# How many steps a sweep goes to each side of the best value so far.
_REACH = 3
# With more errors than this in a hundred, the references are taken to be for other speech.
_UNRELATED = 90

# A value for each of LADDERS.
Point = tuple[float, ...]


@dataclass(frozen=True)
class Tuning:
    """`rates` has the error rate, in percent, of each (lm_weight, word_score, unk_score) tried.

    `settings` holds the best weights and those other settings that the decoder was given. `metric`
    is "WER", or "CER" for a script without spaces. `axes` has each weight's values around the best:
    the first two were tried in every pair, and the third with the best pair.
    """

    settings: dict[str, Any]
    metric: str
    start: Point
    best: Point
    rates: dict[Point, float]
    axes: list[list[float]]

    @property
    def rate(self) -> float:
        return self.rates[self.best]

    @property
    def start_rate(self) -> float:
        return self.rates[self.start]

    def plane(self) -> list[list[float]]:
        """The rates with a row for each LM weight and a column for each word score."""
        weights, scores, _ = self.axes
        return [[self.rates[weight, score, self.best[2]] for score in scores] for weight in weights]

    def unknown_line(self) -> list[float]:
        return [self.rates[self.best[0], self.best[1], score] for score in self.axes[2]]

    def save(self, path: StrPath) -> None:
        """Write the file that `Decoder(settings=)` and `--settings` load."""
        write_settings(path, self.settings)


def tune(
    decoder: Decoder,
    emissions: Mapping[str, Any],
    references: Mapping[str, str],
    *,
    fixed: Collection[str] = (),
    boost: BoostSource = None,
    progress: bool = False,
) -> Tuning:
    """Search from the decoder's weights, leaving alone those named in `fixed`.

    Both mappings go by utterance id. Letter case, punctuation and the written form of numbers do
    not count as errors.
    """
    check_ids(emissions, references)
    if strangers := set(fixed) - set(LADDERS):
        raise ValueError(f"{min(strangers)!r} is not among the weights, {', '.join(LADDERS)}")
    if decoder.lm is None:
        raise ValueError("there are no weights to tune without a language model")
    free = [name for name in LADDERS if name not in fixed]
    if not decoder.settings.open_vocabulary and "unk_score" in free:
        free.remove("unk_score")
    if not free:
        raise ValueError("every weight is fixed, so there is nothing to tune")

    start = tuple(getattr(decoder.settings, name) for name in LADDERS)
    ladders = [
        sorted({value, *map(float, LADDERS[name] if name in free else ())})
        for name, value in zip(LADDERS, start, strict=True)
    ]
    with step_counter(progress, unit=" trials", delay=1) as step:
        trials = _Trials(decoder, emissions, references, boost, step)
        if (rate := trials.rate(start)) > _UNRELATED:
            trials.check_related(start, rate)
        coarse = {
            axis: [*map(float, _COARSE[name])] for axis, name in enumerate(LADDERS) if name in free
        }
        promising = min([start, *_grid(ladders, start, coarse)], key=trials.rate)
        best = _descend(trials, ladders, promising)
    axes = [_around(ladder, value) for ladder, value in zip(ladders, best, strict=True)]
    weights: dict[str, Any] = dict(zip(LADDERS, best, strict=True))
    if not decoder.settings.open_vocabulary:
        # JSON has no infinity.
        weights |= {"unk_score": None, "open_vocabulary": False}
    settings = {name: v for name, v in (decoder.given_settings | weights).items() if v is not None}
    return Tuning(settings, trials.metric, start, best, trials.rates, axes)


def check_ids(emission_ids: Iterable[str], reference_ids: Iterable[str]) -> None:
    heard, said = dict.fromkeys(emission_ids), dict.fromkeys(reference_ids)
    lacks = [
        f"the {side} lack {name_ids(keys)}"
        for side, keys in (
            ("references", [key for key in heard if key not in said]),
            ("emissions", [key for key in said if key not in heard]),
        )
        if keys
    ]
    if lacks:
        raise ValueError("; ".join(lacks))
    if not heard:
        raise ValueError("there are no utterances")


class _Trials:
    """Decodes and scores. Most utterances come out as they did before, and are scored once."""

    def __init__(
        self,
        decoder: Decoder,
        emissions: Mapping[str, Any],
        references: Mapping[str, str],
        boost: BoostSource,
        step: Callable[[], object],
    ) -> None:
        unspaced = is_mostly_unspaced(" ".join(references[key] for key in emissions))
        self.metric = "WER" if decoder.token_set.marks_words and not unspaced else "CER"
        self.rates: dict[Point, float] = {}
        self._decoder = decoder
        self._boost = None if boost is None else decoder.compile_boost(boost)
        self._ids = list(emissions)
        self._matrices = [emissions[key] for key in self._ids]
        self._references = [references[key] for key in self._ids]
        self._counts: dict[tuple[str, str], tuple[int, int]] = {}
        self._step = step

    def rate(self, point: Point) -> float:
        if point not in self.rates:
            counts = map(self._count, self._references, self._texts(point))
            errors, length = map(sum, zip(*counts, strict=True))
            if not length:
                raise ValueError("the references have no words")
            self.rates[point] = 100 * errors / length
            self._step()
        return self.rates[point]

    def check_related(self, start: Point, rate: float) -> None:
        """Bad starting weights can spoil every word too, so the acoustics alone decide."""
        neutral = 0.0, 0.0, 0.0 if self._decoder.settings.open_vocabulary else start[2]
        if self.rate(neutral) > _UNRELATED:
            raise ValueError(
                f"the references do not match the emissions or the tokens ({self.metric}"
                f" {rate:.0f}%): {self._ids[0]} decodes as {self._texts(neutral)[0][:80]!r}, and"
                f" its reference is {self._references[0][:80]!r}"
            )

    def _texts(self, point: Point) -> list[str]:
        decoder = self._decoder.replace(**dict(zip(LADDERS, point, strict=True)))
        try:
            return [best.text for best in decoder.decode_batch(self._matrices, boost=self._boost)]
        except ValueError:
            # The error names a place in the batch, but the caller knows utterances by id.
            for key, matrix in zip(self._ids, self._matrices, strict=True):
                try:
                    decoder.decode(matrix)
                except ValueError as error:
                    raise ValueError(f"utterance {key}: {error}") from None
            raise

    def _count(self, reference: str, hypothesis: str) -> tuple[int, int]:
        """The errors, and the reference's length."""
        if (reference, hypothesis) not in self._counts:
            said, heard = (
                text.split() if self.metric == "WER" else list("".join(text.split()))
                for text in reconcile(reference, hypothesis)
            )
            self._counts[reference, hypothesis] = Levenshtein.distance(said, heard), len(said)
        return self._counts[reference, hypothesis]


def _descend(trials: _Trials, ladders: list[list[float]], start: Point) -> Point:
    """Sweeps one weight at a time while that helps, which is cheap, and then the first two at once,
    because the best word score rises with the LM weight."""
    sweeps = [(0,), (1,), (2,), (0, 1)]
    best, done = start, 0
    while done < len(sweeps):
        near = {axis: _around(ladders[axis], best[axis]) for axis in sweeps[done]}
        winner = min(_grid(ladders, best, near), key=trials.rate)
        best, done = winner, done + 1 if winner == best else 0
    return best


def _grid(ladders: list[list[float]], centre: Point, varied: dict[int, list[float]]) -> list[Point]:
    """The nearest points come first, so that they win ties."""
    values = [varied.get(axis, [value]) for axis, value in enumerate(centre)]
    return sorted(itertools.product(*values), key=lambda point: _steps(ladders, point, centre))


def _around(ladder: list[float], value: float) -> list[float]:
    middle = ladder.index(value)
    return ladder[max(0, middle - _REACH) : middle + _REACH + 1]


def _steps(ladders: list[list[float]], one: Point, other: Point) -> int:
    return sum(
        abs(ladder.index(a) - ladder.index(b))
        for ladder, a, b in zip(ladders, one, other, strict=True)
    )
