"""What published encoders and their tokenizers know about words."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from verbeam.formatting.base_models import load_encoder, load_tokenizer
from verbeam.formatting.word_pieces import ENDING_PREFIX


def known_words(name: str) -> list[str]:
    """A tokenizer's whole words in lower case, commonest first."""
    vocabulary = load_tokenizer(name).get_vocab()
    tokens = sorted(vocabulary, key=vocabulary.get)
    # WordPiece marks the pieces that go on with a word; other schemes mark those that start one.
    if sum(token.startswith(ENDING_PREFIX) for token in tokens) < len(tokens) / 100:
        tokens = [token[1:] for token in tokens if token[0] in "Ġ▁"]
    return [token.lower() for token in tokens if token.isalpha() and len(token) > 1]


def piece_features(pieces: Sequence[str], encoder: str | None, cased: Sequence[str]) -> Tensor:
    """[pieces, features], standardised: word vectors, and signs of how each word is cased."""
    columns = [torch.zeros(len(pieces), 0)]
    if encoder:
        columns.append(_vectors(pieces, encoder))
    columns += [_case_signs(pieces, name) for name in cased]
    features = torch.cat(columns, 1)
    if features.numel():
        features = (features - features.mean(0)) / (features.std(0) + 1e-6)
        # Otherwise the few signs would drown among the vectors' columns.
        features[:, columns[1].shape[1] if encoder else 0 :] *= 3
    return features


def _split(tokenizer: Any, words: Sequence[str]) -> list[list[int]]:
    ids: list[list[int]] = tokenizer([f" {w}" for w in words], add_special_tokens=False).input_ids
    return ids


def _vectors(pieces: Sequence[str], name: str) -> Tensor:
    tokenizer = load_tokenizer(name)
    table = load_encoder(name).get_input_embeddings().weight.detach()
    vocabulary = tokenizer.get_vocab()
    split = _split(tokenizer, [piece.removeprefix(ENDING_PREFIX) for piece in pieces])
    bags = [
        [vocabulary[piece]] if piece.startswith(ENDING_PREFIX) and piece in vocabulary else ids
        for piece, ids in zip(pieces, split, strict=True)
    ]
    offsets = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
    flat = torch.tensor([index for bag in bags for index in bag])
    return torch.nn.functional.embedding_bag(flat, table, offsets)


def _case_signs(pieces: Sequence[str], name: str) -> Tensor:
    """A cased tokenizer has one piece for "Detroit" and several for "detroit"."""
    tokenizer = load_tokenizer(name)
    size, columns = len(tokenizer), []
    for spell in str.lower, str.capitalize, str.upper:
        split = _split(tokenizer, [spell(piece) for piece in pieces])
        # Ids rise as words get rarer.
        rarity = torch.tensor([ids[0] + 100 if len(ids) == 1 else 2 * size for ids in split]).log()
        columns += [rarity, torch.tensor([min(len(ids), 4) for ids in split]).float()]
    leaning = [(columns[0] - other).mul(2).tanh() for other in (columns[2], columns[4])]
    return torch.stack(columns + leaning, 1)
