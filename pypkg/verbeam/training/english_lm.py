"""The recipe of the embedded English model. recipes/README.md says what the texts are.

python -m verbeam.training.english_lm FOLDER pypkg/verbeam/models/lm-en.packed
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from verbeam.files import read_lines
from verbeam.training.ngram import build_lm
from verbeam.training.spoken_text import spoken_sentences

# One block of lines in this many is used. In full, the podcasts' software talk and the dialogues'
# bookings would crowd out the rest. The mix, order and pruning were chosen by perplexity on
# held-out parts of these texts, among models small enough to expand in a fifth of a second.
STRIDES = {
    "books.spoken.txt": 1,
    "earnings22.txt": 1,
    "meetings.txt": 1,
    "state_of_the_union.txt": 1,
    "changelog.txt": 4,
    "dialogues.txt": 4,
}
BLOCK_LINES = 500
ORDER = 4
PRUNE = (1, 1, 2)


def training_lines(folder: Path) -> Iterator[str]:
    for name, stride in STRIDES.items():
        for number, line in enumerate(read_lines(folder / name)):
            if number // BLOCK_LINES % stride == 0:
                # The meetings spell "TV" as "T_V_".
                yield line.replace("_", "") if name == "meetings.txt" else line


def build(folder: Path, output: Path) -> list[int]:
    sentences = spoken_sentences(training_lines(folder))
    return build_lm(sentences, output, ORDER, prune=PRUNE, progress=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the embedded English language model.")
    parser.add_argument("folder", type=Path, help=f"holds {', '.join(STRIDES)}")
    parser.add_argument("output", type=Path, help="a .packed file")
    arguments = parser.parse_args()
    print("n-grams by order:", build(arguments.folder, arguments.output))
