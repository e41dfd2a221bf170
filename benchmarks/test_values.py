"""Whether the formatter ever merges a count with a measure, splits a number or changes a digit."""

from collections import Counter

import pytest
import verbeam
from spoken_values import MAKERS, spoken_values

VERDICTS = ("converted", "in_words", "changed")


@pytest.fixture(scope="module")
def cases():
    return spoken_values(100_000)


@pytest.mark.benchmark(group="format: 100,000 spoken values")
@pytest.mark.parametrize("kind", MAKERS)
def test_no_value_changes(benchmark, cases, kind):
    chosen = [case for case in cases if case.kind == kind]
    texts = [case.sentence for case in chosen]
    outputs = benchmark.pedantic(verbeam.Formatter().format_batch, (texts,), rounds=1)
    verdicts = [case.verdict(output) for case, output in zip(chosen, outputs, strict=True)]
    counts = Counter(verdicts)
    benchmark.extra_info |= {verdict: counts[verdict] for verdict in VERDICTS}
    rows = zip(texts, outputs, verdicts, strict=True)
    changed = [f"{text} -> {output}" for text, output, verdict in rows if verdict == "changed"]
    assert not counts["changed"], "\n".join(changed[:20])
