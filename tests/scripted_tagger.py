"""Taggers for tests: one that follows a script, and a small one with random weights."""

from unittest import mock

import numpy as np
import pytest
from verbeam import Formatter
from verbeam.formatting import runtime
from verbeam.formatting.model_folder import CASES, MARKS, TaggerModel
from verbeam.formatting.windows import over_sentences
from verbeam.kernels.decisions import decide

CLASSES = ["PLAIN", "CARDINAL", "DATE", "MONEY", "TIME", "TELEPHONE", "ELECTRONIC", "LETTERS"]


def scripted(
    tags="", marks="", cases="", mixed=(), seen=None, language="en", spans=None, **options
):
    """A formatter whose logits depend on each word alone.

    `tags` is like "five=_5_|5_@MONEY": the word's choices, best first, and its class. `marks` is
    like "paris=." and `cases` like "paris=capital". `seen` collects the windows that were read.
    With `spans`, like "two=_TIME|_DIGIT:0.5", the model has that head; 0.5 is a cost in nats.
    """
    choices, classes = {}, {}
    for word, entry in _table(tags).items():
        listed, at, name = entry.rpartition("@")
        if not (at and name in CLASSES):
            listed, name = entry, "CARDINAL"
        choices[word], classes[word] = listed.split("|"), name
    labels = sorted({"KEEP", *(tag for listed in choices.values() for tag in listed)})
    heads = {"tags": labels, "classes": CLASSES, "marks": MARKS, "cases": CASES}
    span_costs = {
        word: {
            label: float(cost or 0) for label, _, cost in (c.partition(":") for c in own.split("|"))
        }
        for word, own in _table(spans or "").items()
    }
    if spans is not None:
        heads["spans"] = sorted({"PLAIN", *(label for own in span_costs.values() for label in own)})
    mark_of, case_of = _table(marks), _table(cases)

    def decide_all(sentences):
        if seen is not None:
            seen.extend(sentences)
        words = [word for sentence in sentences for word in sentence]
        logits = {head: np.zeros((len(words), len(heads[head])), np.float32) for head in heads}
        logits["tags"][:] = -np.inf
        for at, word in enumerate(words):
            for rank, tag in enumerate(choices.get(word, ["KEEP"])):
                logits["tags"][at, labels.index(tag)] = -rank
            logits["classes"][at, CLASSES.index(classes.get(word, "PLAIN"))] = 5
            logits["marks"][at, MARKS.index(mark_of.get(word, ""))] = 5
            logits["cases"][at, CASES.index(case_of.get(word, "lower"))] = 5
        if spans is not None:
            costs = [span_costs.get(word, {"PLAIN": 0}) for word in words]
            logits["spans"][:] = [[-own.get(s, np.inf) for s in heads["spans"]] for own in costs]
        return decide(logits, len(words))

    model = TaggerModel({"type": "compact"}, heads, "", language, list(mixed))
    network = over_sentences(decide_all)
    with mock.patch.object(runtime, "load_network", return_value=network):
        return Formatter(model, **options)


def _table(script):
    return dict(entry.split("=", 1) for entry in script.split(" ") if entry)


_WORDS = "we paid one two five twenty hundred dollars on may third and the u s é 語"
_TAGS = "KEEP DELETE _1 _2 _5 5_ _5_ _20_ 00_ _100_ _1_ _2_ _$<< _3_> _3_< _u s_"
WORDS, TAGS = _WORDS.split(), _TAGS.split()


def random_model(encoder=None, vocabulary=None, seed=0, spread=0.4):
    """Its choices depend on the context in every way, as a trained model's may."""
    torch = pytest.importorskip("torch")
    from verbeam.formatting.network import TaggerNetwork

    sizes = {"piece_width": 12, "pair_width": 5, "pair_buckets": 31, "hidden": 11, "width": 19}
    model = TaggerModel(
        encoder or {"type": "compact", "layers": 2, **sizes},
        {"tags": TAGS, "classes": CLASSES[:4], "marks": MARKS, "cases": CASES},
        vocabulary or "\n".join(["[NONE]", "[ENDING]", *WORDS, "##s", "##ing", "##é"]),
        mixed_case=["WE"],
    )
    torch.manual_seed(seed)
    weights = TaggerNetwork(model).state_dict()
    model.tensors = {name: (spread * torch.randn_like(w)).numpy() for name, w in weights.items()}
    return model


def random_texts(count, longest, seed=0):
    chance = np.random.default_rng(seed)
    words = [*WORDS, "paying", "ones", "xyzé"]
    return [" ".join(chance.choice(words, chance.integers(1, longest))) for _ in range(count)]
