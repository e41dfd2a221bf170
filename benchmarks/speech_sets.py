"""Stored emissions with their references."""

import dataclasses
import functools
from pathlib import Path

import numpy as np
from verbeam.decoding.emission_files import EmissionFiles
from verbeam.files import read_lines
from verbeam.normalization.kaldi import read_kaldi
from verbeam.normalization.scoring import word_error_rate

FRAME_SECONDS = {"wav2vec2": 0.02, "parakeet": 0.08}
MODELS = list(FRAME_SECONDS)


@dataclasses.dataclass(frozen=True, eq=False)
class SpeechSet:
    data: Path
    model: str
    corpus: str
    ids: list[str]
    references: list[str]
    # Every decoder gets these same float32 arrays, because the peers take nothing else.
    emissions: list[np.ndarray]

    @property
    def folder(self):
        return self.data / "speech" / self.model

    @property
    def frame_seconds(self):
        return FRAME_SECONDS[self.model]

    def wer(self, texts):
        return round(word_error_rate(self.references, texts), 2)

    def boost_lists(self):
        """Each utterance's rare words among a hundred distractors."""
        rows = read_lines(self.data / "speech" / f"{self.corpus}.boost.tsv")
        lists = {key: words.split() for key, _, words in (row.split("\t") for row in rows)}
        return [lists[key] for key in self.ids]


@functools.cache
def load_speech(data, model, corpus="librispeech", every=1):
    references = read_kaldi(data / "speech" / f"{corpus}.text")
    stored = dict(EmissionFiles([data / "speech" / model / f"{corpus}.npz"]))
    ids = list(references)[::every]
    emissions = [stored[key].astype(np.float32) for key in ids]
    return SpeechSet(data, model, corpus, ids, [references[key] for key in ids], emissions)
