"""Error rates, beside jiwer, which normalizes nothing."""

import random

import jiwer
import pytest
from verbeam.normalization.scoring import score

# About three hours of speech.
LONG_LINE_WORDS = 30_000


@pytest.fixture(scope="module")
def earnings(data):
    """Written and spoken sentences of earnings calls, and the spoken ones with a tenth wrong."""
    rows = (data / "text" / "score" / "earnings.tsv").read_text(encoding="utf-8").splitlines()
    spoken, written = map(list, zip(*(row.split("\t") for row in rows), strict=True))
    vocabulary = " ".join(spoken).split()
    rng = random.Random(0)

    def misheard(word):
        other = rng.choice(vocabulary)
        return rng.choices([word, other, "", f"{word} {other}"], [90, 6, 2, 2])[0]

    heard = [" ".join(filter(None, map(misheard, text.split()))) for text in spoken]
    return {"written": written, "spoken": spoken, "heard": heard}


def by_verbeam(references, hypotheses, rates, as_is=False):
    result = score(references, hypotheses, as_is=as_is)
    return {rate: getattr(result, rate) for rate in rates}


def by_verbeam_as_is(references, hypotheses, rates):
    return by_verbeam(references, hypotheses, rates, as_is=True)


def by_jiwer(references, hypotheses, rates):
    return {rate: 100 * getattr(jiwer, rate)(references, hypotheses) for rate in rates}


@pytest.mark.parametrize("scorer", [by_verbeam, by_verbeam_as_is, by_jiwer])
@pytest.mark.parametrize("rates", [("wer",), ("wer", "cer")], ids="+".join)
@pytest.mark.parametrize("style", ["written", "spoken"])
@pytest.mark.parametrize("layout", ["sentences", "one_line"])
def test_score(benchmark, earnings, layout, style, rates, scorer):
    benchmark.group = f"{' and '.join(rates)}: {layout}, {style} references"
    references, hypotheses = earnings[style], earnings["heard"]
    if layout == "one_line":
        count = len(references) * LONG_LINE_WORDS // len(" ".join(earnings["spoken"]).split())
        references, hypotheses = [" ".join(references[:count])], [" ".join(hypotheses[:count])]
    figures = benchmark.pedantic(scorer, [references, hypotheses, rates], rounds=3)
    benchmark.extra_info.update({rate: round(value, 2) for rate, value in figures.items()})
