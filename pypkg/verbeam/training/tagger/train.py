"""One training run: from its files and settings to a model folder."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from verbeam.formatting.model_folder import CASES, MARKS, TaggerModel, read_model
from verbeam.formatting.network import TaggerNetwork
from verbeam.normalization.readings import has_readings
from verbeam.training.tagger import starting_point
from verbeam.training.tagger.corpus import Corpus, mixed_case_list
from verbeam.training.tagger.learners import AdapterLearner, CompactLearner, Learner
from verbeam.training.tagger.lessons import read_lesson
from verbeam.training.tagger.pretrained import piece_features
from verbeam.training.tagger.rows import read_heads, read_rows, settle_kept_words
from verbeam.training.tagger.trainer import Schedule, Trainer
from verbeam.training.tagger.written_text import read_text

# A path, and how many times each pass reads it.
Source = tuple[str, float]


@dataclass(frozen=True)
class Start:
    """Where the weights come from."""

    encoder: str = "compact"
    model: str | None = None
    embeddings_from: str | None = None
    cased_tokenizers: Sequence[str] = ()
    language: str | None = None
    # Above zero, a Hugging Face encoder stays as it is and an adapter of this rank is trained.
    adapter_rank: int = 0
    # Without them, the model has only the heads for marks and case.
    numbers: bool = True


def train(
    folder: Path,
    rows: Sequence[Source],
    texts: Sequence[Source],
    start: Start,
    schedule: Schedule,
    device: str | None = None,
    lessons: Sequence[Source] = (),
) -> bool:
    """Train, or go on from the folder's checkpoint. False means that time ran out first."""
    device = _checked(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    earlier = read_model(start.model) if start.model else None
    # Only a grammar has use for spans.
    with_spans = has_readings(start.language or (earlier.language if earlier else "en"))
    heads = read_heads([path for path, _ in rows], with_spans) if rows else {}
    for head in heads.keys() & (earlier.heads if earlier else {}):
        assert earlier
        heads[head] = list(dict.fromkeys([*heads[head], *earlier.heads[head]]))
    corpora = [replace(read_rows(path, heads), repeats=repeats) for path, repeats in rows]
    corpora += [replace(read_text(path), repeats=repeats) for path, repeats in texts]
    corpora += [replace(read_lesson(path), repeats=repeats) for path, repeats in lessons]
    if rows:
        settle_kept_words(corpora)
    if any("marks" in corpus.labels for corpus in corpora):
        heads |= {"marks": MARKS, "cases": CASES}
    torch.manual_seed(schedule.seed)
    # LSTM gradients underflow all the time, and denormal arithmetic is slow.
    torch.set_flush_denormal(True)
    model = _first_model(corpora, heads, start, earlier)
    if not start.numbers:
        model = starting_point.without_numbers(model)
    network = TaggerNetwork(model)
    learner = Learner(network)
    if model.encoder["type"] == "compact":
        pieces = model.vocabulary.split()
        features = piece_features(pieces, start.embeddings_from, start.cased_tokenizers)
        learner = CompactLearner(network, features, start.model is not None, device)
    elif model.encoder["type"] == "adapter":
        learner = AdapterLearner(network, device)
    schedule = replace(schedule, rate=schedule.rate or learner.default_rate)
    fingerprint = _fingerprint(corpora, model, start, schedule)
    return Trainer(model, learner, corpora, folder, device, fingerprint).run(schedule)


def _checked(device: str) -> str:
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"cannot train on the device {device!r}: {error}") from None
    return device


def _first_model(
    corpora: list[Corpus], heads: dict[str, list[str]], start: Start, earlier: TaggerModel | None
) -> TaggerModel:
    if earlier:
        model = starting_point.continued(earlier, corpora, heads)
    elif start.encoder == "compact":
        tokenizers = [*filter(None, [start.embeddings_from]), *start.cased_tokenizers]
        model = starting_point.new_compact(corpora, heads, tokenizers)
    elif start.adapter_rank:
        model = starting_point.new_adapter(start.encoder, start.adapter_rank, heads)
    else:
        model = starting_point.new_transformer(start.encoder, heads)
    spellings = {word.lower(): word for word in model.mixed_case + mixed_case_list(corpora)}
    language = start.language or model.language
    return replace(model, language=language, mixed_case=sorted(spellings.values()))


def _fingerprint(
    corpora: list[Corpus], model: TaggerModel, start: Start, schedule: Schedule
) -> str:
    """Of all that must be the same when a run resumes."""
    settings = start.embeddings_from, [*start.cased_tokenizers], schedule.seed, schedule.step_words
    digest = hashlib.sha256(repr((settings, model.heads, model.vocabulary)).encode())
    digest.update(model.encoder.get("base_fingerprint", "").encode())
    for corpus in corpora:
        digest.update(repr(float(corpus.repeats)).encode())
        digest.update(corpus.text.data)
        for labels in *corpus.labels.values(), *corpus.advice.values():
            digest.update(labels.data)
    return digest.hexdigest()
