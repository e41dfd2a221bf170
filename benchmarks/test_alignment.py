"""Our aligner beside sil-thot's, by the spans that a tag set of a given size covers."""

import itertools

import pytest
from verbeam.formatting.rendering import render
from verbeam.training.tagger import alignments
from verbeam.training.tagger.fragments import orders, tags_of, units_of


def covered(aligned):
    """In percent: the spans that render back with only the commonest tags."""
    ranked = alignments.commonest_fragments(aligned, per_class=10**6, min_count=1)
    total, figures = sum(one.times for one in aligned), {}
    for size in 200, 400, 800, len(ranked):
        known = {"<SELF>", "<DELETE>", *ranked[:size]}
        good = sum(one.times for one in aligned if one.tags and known.issuperset(one.tags))
        figures[f"{size} tags"] = round(100 * good / total, 1)
    return figures


def trained(thot, pairs):
    """IBM model 1, then an HMM."""
    model = thot.Ibm1AlignmentModel()
    for source, target in pairs:
        model.add_sentence_pair(source, target)
    for last in False, True:
        model = thot.HmmAlignmentModel(model) if last else model
        model.start_training()
        for _ in range(5):
            model.train()
        model.end_training()
    return model


def thot_tags(aligner, words, units):
    """A unit goes to its first linked word, or else with the next unit. Signs may move."""
    links = aligner.get_best_alignment(words, [unit.text for unit in units])[1].to_numpy()
    owners, following = [], len(words) - 1
    for column in reversed(links.T):
        following = int(column.argmax()) if column.any() else following
        owners.insert(0, following)
    chosen = units
    if len(units) > 1 and owners[0] > owners[1]:
        place = sum(owner < owners[0] for owner in owners[1:])
        for order in orders(units):
            if len(order.units) == len(units) and order.units[place].move == "<<":
                chosen, owners = order.units, sorted(owners)
    owners = list(itertools.accumulate(owners, max))
    return tags_of(words, chosen, [sum(o <= at for o in owners) for at in range(len(words))])


@pytest.fixture(scope="module")
def corpus(data):
    return data / "text/train/google_tn.tsv"


def test_verbeam(benchmark, corpus):
    benchmark.extra_info.update(covered(benchmark.pedantic(alignments.align, ([corpus],))))


def test_thot(benchmark, corpus):
    thot = pytest.importorskip("thot.alignment")
    pairs = alignments.align([corpus])
    sides = [(one.spoken.split(), units_of(one.written, one.spoken.split())) for one in pairs]

    def align():
        texts = [(words, [unit.text for unit in units]) for words, units in sides]
        forward, backward = (
            trained(thot, texts),
            trained(thot, [t[::-1] for t in texts]),
        )
        aligner = thot.SymmetrizedAligner(forward, backward)
        for one, (words, units) in zip(pairs, sides, strict=True):
            tags = thot_tags(aligner, words, units)
            renders = render(words, tags, [one.kind] * len(tags)) == one.written
            yield one._replace(tags=tags if renders else [])

    benchmark.extra_info.update(covered(benchmark.pedantic(lambda: list(align()))))
