"""One script for a recording that has a channel for each speaker."""

from collections.abc import Mapping, Sequence

import numpy as np

from verbeam.decoding.decoder import Decoder
from verbeam.decoding.emission_files import Matrix
from verbeam.decoding.transcript import Transcript, Word

# Words whose confidences differ by less are heard equally well.
_LIKE_CONFIDENCE = 0.25


def align_call(decoder: Decoder, channels: Mapping[str, Matrix], text: str) -> Transcript:
    """The text is sought in a mix, whose frames are those of the least silent channel, and in each
    channel alone. The mix shows whose turn it is; the channels have what is said at once."""
    speakers, matrices = list(channels), list(channels.values())
    quiet = [at for at in (decoder.token_set.blank, decoder.token_set.separator) if at is not None]
    silences = np.stack([np.exp(each[:, quiet], dtype=float).sum(1) for each in matrices])
    mix, loudest = matrices[0].copy(), silences.argmin(axis=0)
    for index, matrix in enumerate(matrices):
        mix[loudest == index] = matrix[loudest == index]
    mixed = decoder.align(mix, text)
    results = decoder.align_batch(matrices, [text] * len(matrices))
    alone = {
        speaker: result.words
        for speaker, result in zip(speakers, results, strict=True)
        if isinstance(result, Transcript)
    }
    words = []
    for at, word in enumerate(mixed.words):
        if word.start_frame is not None:
            silence = silences[:, word.start_frame : word.end_frame].sum(axis=1)
            word = word._replace(speaker=speakers[silence.argmin()])
        rivals = [own[at]._replace(speaker=speaker) for speaker, own in alone.items()]
        words.append(_best_heard(word, rivals))
    return Transcript(mixed.text, mixed.score, mixed.tokens, mixed.timesteps, words)


def _best_heard(mixed: Word, rivals: Sequence[Word]) -> Word:
    same = [word for word in rivals if _overlap(word, mixed)]
    if len(same) > 1:  # a word and its echo
        return mixed
    best = max([mixed, *rivals], key=_confidence)
    if _confidence(best) > _confidence(mixed) + _LIKE_CONFIDENCE:
        return best
    return same[0] if same else mixed


def _confidence(word: Word) -> float:
    return -1 if word.confidence is None else word.confidence


def _overlap(one: Word, other: Word) -> bool:
    start = max(one.start_frame or 0, other.start_frame or 0)
    return start < min(one.end_frame or 0, other.end_frame or 0)
