"""Long recordings made of a speech set's utterances, and scripts that depart from them."""

import dataclasses
import itertools
import random

import numpy as np

SECONDS_CUT = 60


@dataclasses.dataclass
class Script:
    words: list[str]
    # For each word, the frames of its utterance, or None if it was never said.
    homes: list[tuple[int, int] | None]

    @property
    def text(self):
        return " ".join(self.words)

    def shares(self, frames):
        """Given each word's (start, end) or None: the percentage of the spoken words whose middle
        is in their own utterance, and that of the others which have no times."""
        pairs = list(zip(self.homes, frames, strict=True))
        placed = [bool(at) and home[0] <= sum(at) / 2 <= home[1] for home, at in pairs if home]
        untimed = [at is None for home, at in pairs if not home]
        shares = {"placed": placed, "unsaid_untimed": untimed}
        return {name: round(100 * float(np.mean(hits)), 2) for name, hits in shares.items() if hits}


def frames_of(transcript):
    return [
        None if word.start_frame is None else (word.start_frame, word.end_frame)
        for word in transcript.words
    ]


def true_script(texts, emissions):
    edges = [0, *itertools.accumulate(map(len, emissions))]
    homes = itertools.pairwise(edges)
    pairs = [(word, home) for text, home in zip(texts, homes, strict=True) for word in text.split()]
    return Script(*map(list, zip(*pairs, strict=True)))


def edited(script, frame_seconds, other_words, added_at_once, seed=0):
    """Without the utterances that start in every fifth minute, and with a tenth more words from
    another text, put in at random places."""
    chance = random.Random(seed)
    phase = chance.randrange(5)
    kept = [
        (word, home)
        for word, home in zip(script.words, script.homes, strict=True)
        if int(home[0] * frame_seconds / SECONDS_CUT) % 5 != phase
    ]
    places = chance.sample(range(len(kept)), len(script.words) // 10 // added_at_once)
    for place in sorted(places, reverse=True):
        start = chance.randrange(len(other_words) - added_at_once)
        kept[place:place] = [(word, None) for word in other_words[start : start + added_at_once]]
    return Script(*map(list, zip(*kept, strict=True)))
