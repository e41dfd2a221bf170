"""The model that a training run starts from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from verbeam.formatting.base_models import fingerprint, load_encoder, load_tokenizer
from verbeam.formatting.model_folder import TaggerModel
from verbeam.formatting.network import CompactEncoder, TaggerNetwork, own_weights
from verbeam.formatting.word_pieces import ENDING_PREFIX, RESERVED_PIECES, CompactPieces
from verbeam.training.tagger.corpus import Corpus
from verbeam.training.tagger.pretrained import known_words

COMPACT = {
    "type": "compact",
    "piece_width": 128,
    "pair_width": 32,
    "pair_buckets": 30_011,
    "hidden": 128,
    "layers": 3,
    "width": 128,
}
_PIECES = 55_000
_ADDED_PIECES = 1000
_ENDINGS = 1500
# A word this common is in the vocabulary whatever the pretrained tokenizers hold.
_COMMON = 20


def weights_of(network: torch.nn.Module) -> dict[str, np.ndarray]:
    return {name: value.cpu().numpy().copy() for name, value in own_weights(network).items()}


def _word_counts(corpora: Sequence[Corpus]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for corpus in corpora:
        counts.update(dict(zip(corpus.words, corpus.word_counts().tolist(), strict=True)))
    return +counts


def new_compact(
    corpora: Sequence[Corpus], heads: dict[str, list[str]], tokenizers: Sequence[str]
) -> TaggerModel:
    counts = _word_counts(corpora)
    ranked = [word for word, _ in counts.most_common()]
    letters = Counter(word[0] for word in ranked)
    endings = Counter(
        ENDING_PREFIX + word[-size:] for word in ranked for size in range(1, min(len(word), 5))
    )
    candidates = [
        *RESERVED_PIECES,
        *(letter for letter, times in letters.most_common() if times > 1),
        *(ending for ending, times in endings.most_common(_ENDINGS) if times > 2),
        *(word for word in ranked if counts[word] >= _COMMON),
        *(word for name in tokenizers for word in known_words(name)),
        # Words seen once stay out, so that the model meets unknown words in training.
        *(word for word in ranked if counts[word] > 1),
    ]
    pieces = list(dict.fromkeys(candidates))[:_PIECES]
    model = TaggerModel(dict(COMPACT), heads, "".join(f"{piece}\n" for piece in pieces))
    network = TaggerNetwork(model)
    assert isinstance(network.encoder, CompactEncoder)
    torch.nn.init.normal_(network.encoder.pieces.weight, std=0.1)
    torch.nn.init.zeros_(network.encoder.pairs.weight)
    return replace(model, tensors=weights_of(network))


def new_transformer(name: str, heads: dict[str, list[str]]) -> TaggerModel:
    encoder = load_encoder(name)
    config = {key: value for key, value in encoder.config.to_dict().items() if key[0] != "_"}
    vocabulary = load_tokenizer(name).backend_tokenizer.to_str()
    model = TaggerModel({"type": "transformers", "config": config}, heads, vocabulary)
    tensors = weights_of(TaggerNetwork(model))
    for key, value in weights_of(encoder).items():
        if f"encoder.model.{key}" in tensors:
            tensors[f"encoder.model.{key}"] = value
    return replace(model, tensors=tensors)


def new_adapter(name: str, rank: int, heads: dict[str, list[str]]) -> TaggerModel:
    base = fingerprint(load_encoder(name))
    encoder = {"type": "adapter", "base": name, "base_fingerprint": base, "rank": rank}
    model = TaggerModel(encoder, heads, vocabulary="")
    return replace(model, tensors=weights_of(TaggerNetwork(model)))


def continued(
    model: TaggerModel, corpora: Sequence[Corpus], heads: dict[str, list[str]]
) -> TaggerModel:
    """A trained model, with room for new labels and for new common words."""
    tensors = {name: model.weight(name) for name in model.weight_names}
    vocabulary = model.vocabulary
    if model.encoder["type"] == "compact":
        pieces, table = CompactPieces(vocabulary), tensors["encoder.pieces.weight"]
        common = [word for word, times in _word_counts(corpora).most_common() if times >= _COMMON]
        added = [word for word in common if pieces.word_ids(word)[1]][:_ADDED_PIECES]
        rows = [table[list(pieces.word_ids(word))].sum(0) - table[0] for word in added]
        tensors["encoder.pieces.weight"] = np.vstack([table, *rows])
        vocabulary = "".join(f"{piece}\n" for piece in vocabulary.split() + added)
    grown = replace(model, heads=model.heads | heads, vocabulary=vocabulary, tensors={})
    fresh = weights_of(TaggerNetwork(grown))
    for head, labels in grown.heads.items():
        known = {label: row for row, label in enumerate(model.heads.get(head, []))}
        for name in f"heads.{head}.weight", f"heads.{head}.bias":
            for row, label in enumerate(labels):
                if label in known:
                    fresh[name][row] = tensors[name][known[label]]
            tensors[name] = fresh[name]
    return replace(grown, tensors=tensors)


def without_numbers(model: TaggerModel) -> TaggerModel:
    heads = {head: labels for head, labels in model.heads.items() if head in ("marks", "cases")}
    if not heads:
        raise ValueError("there is nothing to train but numbers: these rows have no styles.txt")
    dropped = tuple(f"heads.{head}." for head in model.heads.keys() - heads.keys())
    tensors = {name: value for name, value in model.tensors.items() if not name.startswith(dropped)}
    return replace(model, heads=heads, tensors=tensors)
