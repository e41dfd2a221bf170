"""Sweeps each decoder's beam settings on LibriSpeech, and draws WER against time."""

import argparse
import contextlib
import statistics
import time
from pathlib import Path

import matplotlib.pyplot as plt
import verbeam
from contenders import CtcBeamDecoder, FlashlightLexicon, Pyctcdecode, Verbeam
from matplotlib.ticker import FormatStrFormatter
from speech_sets import MODELS, load_speech


def grid(names, *rows):
    return [dict(zip(names.split(), row, strict=True)) for row in rows]


# The empty settings are the point that the other benchmarks use, and get a ring in the plot.
PYCTCDECODE_SWEEP = [
    {},
    *grid(
        "beam_width beam_prune_logp token_min_logp",
        *[(2, -5, -3), (8, -6, -3), (8, -10, -5), (32, -7, -4), (100, -10, -5), (100, -15, -7)],
    ),
]
SWEEPS = {
    "verbeam": [
        {},
        *grid(
            "beam_size beam_threshold token_threshold",
            *[(2, 4, 2), (4, 6, 3), (8, 8, 4), (16, 8, 5), (64, 14, 8), (128, 20, 10)],
        ),
    ],
    "ctc-beam-decoder": PYCTCDECODE_SWEEP,
    "pyctcdecode": PYCTCDECODE_SWEEP,
    "flashlight": [
        {},
        *grid(
            "beam_size beam_size_token beam_threshold",
            *[(4, 2, 10), (8, 4, 10), (16, 4, 12), (32, 4, 15), (32, 8, 15), (100, 8, 18)],
        ),
    ],
}
# Colours that stay apart in colour blindness, with a marker each for print.
STYLES = {
    "verbeam": ("#0072b2", "o"),
    "ctc-beam-decoder": ("#d55e00", "s"),
    "pyctcdecode": ("#009e73", "^"),
    "flashlight": ("#555555", "D"),
}
# A point is timed again, up to ROUNDS times, while it has used less than this.
SECONDS_A_POINT = 1.0
ROUNDS = 7
# Points this much worse than the best WER are left out, so that the rest can be told apart.
WER_RANGE = 1.3


def measure(decoder, speech, settings):
    """Microseconds a frame, and WER."""
    seconds = []
    while sum(seconds) < SECONDS_A_POINT and len(seconds) < ROUNDS:
        start = time.perf_counter()
        texts = decoder.texts(speech, **settings)
        seconds.append(time.perf_counter() - start)
    return 1e6 * statistics.median(seconds) / sum(map(len, speech.emissions)), speech.wer(texts)


def decoders(speech, lm, pyctcdecode_python):
    yield "verbeam", Verbeam(speech.folder, lm)
    yield "ctc-beam-decoder", CtcBeamDecoder(speech.folder, lm.path)
    if pyctcdecode_python:
        with contextlib.closing(Pyctcdecode(pyctcdecode_python, speech.folder, lm.path)) as peer:
            peer.load(speech)
            yield "pyctcdecode", peer
    yield "flashlight", FlashlightLexicon(speech.folder, lm.path)


def frontier(points):
    """The points that no other beats in both time and WER."""
    kept = []
    for point in sorted(points):
        if not kept or point[1] < kept[-1][1]:
            kept.append(point)
    return kept


def draw(results, path):
    figure, panels = plt.subplots(1, len(results), figsize=(10, 4.2), layout="constrained")
    for panel, (model, sweeps) in zip(panels, results.items(), strict=True):
        for name, points in sweeps.items():
            colour, marker = STYLES[name]
            panel.plot(*zip(*frontier(points), strict=True), color=colour)
            panel.plot(*zip(*points, strict=True), marker, color=colour, markersize=5, label=name)
            panel.plot(*points[0], "o", color=colour, markersize=13, fillstyle="none")
        best = min(wer for points in sweeps.values() for _, wer in points)
        panel.set(title=model, xscale="log", xlabel="µs a frame, one thread", ylabel="WER (%)")
        panel.set_ylim(best - 0.1, min(best + WER_RANGE, panel.get_ylim()[1]))
        panel.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    ring = plt.Line2D([], [], color="black", marker="o", markersize=11, fillstyle="none", ls="")
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(
        [*handles, ring],
        [*labels, "settings in the benchmarks"],
        loc="outside lower center",
        ncols=len(labels) + 1,
        frameon=False,
    )
    figure.suptitle("LibriSpeech with a word 4-gram: beam settings, with lines through the best")
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--pyctcdecode-python", help="a Python that has pyctcdecode and kenlm")
    default_output = Path(__file__).parents[1] / "docs" / "wer-vs-time.png"
    parser.add_argument("--output", type=Path, default=default_output)
    arguments = parser.parse_args()
    lm = verbeam.LanguageModel(arguments.data / "lm" / "4gram.arpa")
    results = {model: {} for model in MODELS}
    for model in MODELS:
        speech = load_speech(arguments.data, model)
        for name, decoder in decoders(speech, lm, arguments.pyctcdecode_python):
            for settings in SWEEPS[name]:
                microseconds, wer = measure(decoder, speech, settings)
                results[model].setdefault(name, []).append((microseconds, wer))
                print(f"{model} {name:<17}{microseconds:8.2f} µs  WER {wer:.2f}  {settings}")
    draw(results, arguments.output)


if __name__ == "__main__":
    main()
