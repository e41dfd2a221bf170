"""What the test_sweep_*.py files share. They time every feature on odd inputs, to show slow paths.

A group is one input. Its first case is the plain one, so the summary gives the others' multiples.
"""

from verbeam.cli.main import main


def command(*words):
    def work():
        assert main(list(map(str, words))) == 0

    return work


def features(kind):
    """Each public method of `kind` sets one feature up, and returns what is timed."""
    return [name for name in vars(kind) if not name.startswith("_")]


def run(benchmark, group, work, count, unit):
    benchmark.group = f"sweep: {group}"
    benchmark.pedantic(work, rounds=1 if count > 2000 else 3)
    if benchmark.stats:
        benchmark.extra_info[f"us_per_{unit}"] = round(1e6 * benchmark.stats.stats.min / count, 2)
