"""Shows how the error rate varies around the best weights, as a table or a picture."""

from pathlib import Path
from typing import Any

from verbeam.extras import require
from verbeam.files import StrPath, replacing
from verbeam.training.tuning import LADDERS, Point, Tuning

PLOT_FORMATS = ("png", "svg", "pdf")


def as_text(tuning: Tuning) -> str:
    def row(head: str, cells: list[str]) -> str:
        return (f"{head:>10}" + "".join(f"{cell:>8}" for cell in cells)).rstrip()

    def cells(rates: list[float], best: int | None) -> list[str]:
        return [f"{rate:.2f}{'*' if at == best else ' '}" for at, rate in enumerate(rates)]

    weights, word_scores, unknown_scores = tuning.axes
    best_row, best_column, best_unknown = _place_of_best(tuning)
    lines = [
        f"{tuning.metric} by lm_weight (rows) and word_score (columns):",
        row("", [f"{score:g} " for score in word_scores]),
    ]
    for at, (weight, rates) in enumerate(zip(weights, tuning.plane(), strict=True)):
        lines.append(row(f"{weight:g}", cells(rates, best_column if at == best_row else None)))
    if len(unknown_scores) > 1:
        lines += [
            "",
            row("unk_score", [f"{score:g} " for score in unknown_scores]),
            row(tuning.metric, cells(tuning.unknown_line(), best_unknown)),
        ]
    lines += [
        "",
        f"before: {_summary(tuning, tuning.start)}",
        f"after:  {_summary(tuning, tuning.best)}",
    ]
    return "\n".join(lines)


def plot_format(path: StrPath) -> str:
    """Fails if `plot` would, so that a command can ask before it tunes."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in PLOT_FORMATS:
        raise ValueError(f"a plot's name must end in .png, .svg or .pdf, and {path} does not")
    require("matplotlib", "plot")
    return kind


def plot(tuning: Tuning, path: StrPath) -> None:
    kind = plot_format(path)
    figure = require("matplotlib.figure", "plot").Figure(figsize=(10, 4.5), layout="constrained")
    figure.suptitle(_summary(tuning, tuning.best))
    if len(tuning.axes[2]) > 1:
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        _draw_line(tuning, right)
    else:
        left = figure.subplots()
    _draw_plane(tuning, left)
    with replacing(path) as partial:
        figure.savefig(partial, format=kind, dpi=120)


def _draw_plane(tuning: Tuning, axes: Any) -> None:
    weights, word_scores, _ = tuning.axes
    plane = tuning.plane()
    rates = sorted(rate for rates in plane for rate in rates)
    # A bad corner must not take up all the colours.
    ceiling = max(rates[len(rates) * 4 // 5], tuning.rate + 0.01)
    axes.imshow(plane, "Blues", aspect="auto", origin="lower", vmin=tuning.rate, vmax=ceiling)
    best = _place_of_best(tuning)[:2]
    for row, line in enumerate(plane):
        for column, rate in enumerate(line):
            colour = "white" if rate - tuning.rate > (ceiling - tuning.rate) / 2 else "black"
            style = {"color": "red", "weight": "bold"} if [row, column] == best else {"c": colour}
            axes.text(column, row, f"{rate:.2f}", ha="center", va="center", **style)
    axes.set_xticks(range(len(word_scores)), [f"{score:g}" for score in word_scores])
    axes.set_yticks(range(len(weights)), [f"{weight:g}" for weight in weights])
    axes.set(xlabel="word_score", ylabel="lm_weight", title=f"{tuning.metric} (%)")


def _draw_line(tuning: Tuning, axes: Any) -> None:
    axes.plot(tuning.axes[2], tuning.unknown_line(), "o-")
    axes.plot(tuning.best[2], tuning.rate, "o", color="red")
    axes.set(xlabel="unk_score", ylabel=f"{tuning.metric} (%)")
    axes.grid(alpha=0.3)


def _place_of_best(tuning: Tuning) -> list[int]:
    return [axis.index(value) for axis, value in zip(tuning.axes, tuning.best, strict=True)]


def _summary(tuning: Tuning, point: Point) -> str:
    weights = ", ".join(f"{name} {value:g}" for name, value in zip(LADDERS, point, strict=True))
    return f"{tuning.metric} {tuning.rates[point]:.2f}% with {weights}"
