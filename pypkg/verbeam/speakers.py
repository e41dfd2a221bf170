"""Several speakers' words as one conversation."""

import heapq
import itertools
import math
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from verbeam.decoding.transcript import Transcript, Word
from verbeam.formatting.timed_text import SENTENCE_END

# A speaker gives way, at a pause of this many seconds, to one who has begun. The longer the other
# has waited, the shorter a pause will do, and after _LONGEST_WAIT any does.
_TURN_PAUSE, _LONGEST_WAIT = 0.6, 10.0

LABEL_START = "[speaker:"
LABEL = re.compile(r"(\[speaker:[^\s\]]+\])")


class Turn(NamedTuple):
    speaker: str | None
    start: float | None
    end: float | None
    text: str


def turns(transcript: Transcript) -> list[Turn]:
    """Each run of words that have one speaker."""
    found = []
    for speaker, run in itertools.groupby(transcript.words, lambda word: word.speaker):
        words = list(run)
        start = next((word.start for word in words if word.start is not None), None)
        end = next((word.end for word in reversed(words) if word.end is not None), None)
        found.append(Turn(speaker, start, end, Transcript.from_words(words).text))
    return found


def has_speakers(transcript: Transcript) -> bool:
    # A decoder's own result has none, and builds its words only if they are read.
    built = transcript.words if transcript._has_built_words else ()
    return any(word.speaker is not None for word in built)


def labelled(transcript: Transcript) -> str:
    """The text on one line, with a label such as [speaker:1] before each turn."""
    return " ".join(
        text if speaker is None else f"{LABEL_START}{'_'.join(speaker.split())}] {text}"
        for speaker, _, _, text in turns(transcript)
    )


def conversation(said: Mapping[str, Transcript], nbest: int = 1) -> Transcript:
    """Each speaker's timed transcript, merged into turns. The score is the sum of theirs."""
    choices: list[tuple[Transcript, ...]] = [()]
    for transcript in said.values():
        longer = ((*chosen, more) for chosen in choices for more in transcript.alternatives)
        choices = heapq.nlargest(nbest, longer, key=_score)

    def merged(chosen: Sequence[Transcript], runners_up: Sequence[Transcript] = ()) -> Transcript:
        queues = [
            deque(word._replace(speaker=speaker) for word in transcript.words)
            for speaker, transcript in zip(said, chosen, strict=True)
        ]
        words = list(_in_turns(queues))
        text = Transcript.from_words(words).text
        return Transcript(text, _score(chosen), words=words, runners_up=runners_up)

    return merged(choices[0], [merged(chosen) for chosen in choices[1:]])


def _score(transcripts: Sequence[Transcript]) -> float:
    return sum(transcript.score for transcript in transcripts)


def _in_turns(queues: list[deque[Word]]) -> Iterator[Word]:
    """Sorting by time alone would shuffle the words of two who speak at once."""

    def next_start(queue: deque[Word]) -> float:
        return (queue[0].start or 0) if queue else math.inf

    # Where the model has marked sentences, a pause within one must be twice as long.
    marked = any(SENTENCE_END.search(word.text) for queue in queues for word in queue)
    while any(queues):
        speaking, *others = sorted(queues, key=next_start)
        waiting_since = min(map(next_start, others), default=math.inf)
        while speaking:
            word = speaking.popleft()
            yield word
            resumes = next_start(speaking)
            if speaking and resumes > waiting_since:
                pause = _TURN_PAUSE * (1 + marked) * (1 - (resumes - waiting_since) / _LONGEST_WAIT)
                if resumes - (word.end or 0) >= pause or SENTENCE_END.search(word.text):
                    break
