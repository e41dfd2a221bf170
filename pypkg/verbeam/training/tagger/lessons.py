"""The `teach` step: a text with a large tagger's probabilities, for a small one to learn from."""

import json
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from tqdm import tqdm

from verbeam.files import StrPath, replacing
from verbeam.formatting.model_folder import CASES, MARKS, read_model
from verbeam.formatting.voting import VotingTagger
from verbeam.training.tagger.corpus import Corpus
from verbeam.training.tagger.written_text import read_text

_VERSION = 1
_HEADS = {"marks": MARKS, "cases": CASES}
# The rest of a word's target is the text's own label.
_TEACHERS_SHARE = 0.8
_WORDS_AT_ONCE = 20_000


def teach(text: StrPath, teacher: StrPath, output: StrPath, device: str | None = None) -> int:
    """Returns the number of words."""
    model = read_model(teacher)
    if model.encoder["type"] != "adapter" or not _HEADS.keys() <= model.heads.keys():
        raise ValueError(f"{teacher} cannot teach: that takes an adapter with marks and cases")
    tagger = VotingTagger(model, list(_HEADS), device or "cpu")
    corpus = read_text(text)
    parts: dict[str, list[np.ndarray]] = {head: [] for head in _HEADS}
    with tqdm(total=len(corpus.text), unit="word", unit_scale=True, mininterval=2) as progress:
        for documents in _documents(corpus):
            for head, logits in tagger.logits(documents, overlap=20, run_words=120).items():
                parts[head].append(logits.softmax(1).half().cpu().numpy())
            progress.update(sum(map(len, documents)))
    arrays: dict[str, np.ndarray] = {
        "text": corpus.text,
        "sentence_ends": corpus.sentence_ends,
        "document_ends": corpus.document_ends,
        **{f"labels.{head}": corpus.labels[head] for head in _HEADS},
        **{f"advice.{head}": np.concatenate(parts[head]) for head in _HEADS},
    }
    lesson = json.dumps({"version": _VERSION, "words": corpus.words})
    with replacing(output) as partial:
        partial.write_bytes(save(arrays, {"lesson": lesson}))
    return len(corpus.text)


def _documents(corpus: Corpus) -> Iterator[list[list[str]]]:
    """Some documents at a time. A long one is cut, which costs a few words their context."""
    size = len(corpus.text)
    ends = corpus.sentence_ends[corpus.document_ends]
    for start in range(0, size, _WORDS_AT_ONCE):
        stop = min(start + _WORDS_AT_ONCE, size)
        cuts = [start, *ends[(ends > start) & (ends < stop)].tolist(), stop]
        yield [[corpus.words[at] for at in corpus.text[a:b].tolist()] for a, b in pairwise(cuts)]


def read_lesson(path: StrPath) -> Corpus:
    try:
        with safe_open(path, "np") as file:
            lesson = json.loads(file.metadata()["lesson"])
            if lesson["version"] > _VERSION:
                raise ValueError(f"{path} needs a newer verbeam")
            read = file.get_tensor
            return Corpus(
                str(path),
                lesson["words"],
                read("text"),
                {head: read(f"labels.{head}") for head in _HEADS},
                read("sentence_ends"),
                read("document_ends"),
                advice={head: _TEACHERS_SHARE * read(f"advice.{head}") for head in _HEADS},
            )
    except (SafetensorError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is not an output of `verbeam tagger teach`: {error}") from None
