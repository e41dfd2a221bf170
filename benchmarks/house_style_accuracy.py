"""How often dictation and `fillers=False` remove the right words, and only those.

python benchmarks/house_style_accuracy.py [--model en-large] [--errors] [--data FOLDER] [SET ...]

The sets in house_style/ are model-written, with braces around the words that must go. With --data,
"prose" and "spoken_marks" are made from real sentences: those that hold a command's word as a word,
and those whose every mark is spoken.
"""

import argparse
import difflib
import random
import re
from pathlib import Path

import verbeam

SETS = Path(__file__).parent / "house_style"
COMMAND_WORDS = re.compile(
    r"\b(comma|period|full stop|question mark|new line|next line|new paragraph|quote|colon"
    r"|semicolon|dash|hyphen|slash|bracket|exclamation (mark|point))\b"
)
SPOKEN_MARKS = {",": "comma", ".": "period", "?": "question mark", ":": "colon", ";": "semicolon"}


def words_of(text):
    return re.findall(r"[a-z0-9]+", text.lower())


def real_sentences(files, wanted, count):
    sentences = sorted(
        {
            sentence
            for file in files
            for line in file.read_text().splitlines()
            if wanted(line)
            for sentence in re.split(r"(?<=[a-z]{3}[.?]) (?=[A-Z])", line)
            if re.fullmatch(r"[A-Za-z ,:;'.?]{15,300}", sentence) and wanted(sentence)
        }
    )
    return random.Random(0).sample(sentences, min(count, len(sentences)))


def prose(files):
    # A mark before the word shows that it was said for a mark: "No more, period."
    def has_word(text):
        return COMMAND_WORDS.search(text) and not re.search(r"[,.] (period|full stop|quote)", text)

    return [re.sub(r"[^a-z' ]", "", s.lower()) for s in real_sentences(files, has_word, 2000)]


def spoken_marks(files):
    def is_plain(text):
        return not COMMAND_WORDS.search(text.lower()) and not re.search(r"\.\S|[A-Z]\w?\w?\.", text)

    sentences = real_sentences(files, is_plain, 1200)
    return [
        re.sub(r"[,.?:;]", lambda m: f" {{{SPOKEN_MARKS[m[0]]}}}", f"{one} {other}".lower())
        for one, other in zip(sentences[::2], sentences[1::2], strict=False)
    ]


def score(formatter, lines, show_errors=False):
    """The sentences that are right, the parts in braces, those that stayed, and other losses."""
    spoken = [re.sub(r"[{}]", "", line) for line in lines]
    right = stayed = lost = 0
    for line, written in zip(lines, formatter.format_batch(spoken), strict=True):
        wanted = words_of(re.sub(r"\{.*?\}", "", line.replace("{apostrophe s}", "s")))
        edits = difflib.SequenceMatcher(None, wanted, words_of(written), False).get_opcodes()
        kinds = [kind for kind, *_ in edits if kind != "equal"]
        right += not kinds
        stayed += sum(kind != "delete" for kind in kinds)
        lost += sum(kind != "insert" for kind in kinds)
        if kinds and show_errors:
            print(f"    {line}\n    {written!r}")
    return right, sum(line.count("{") for line in lines), stayed, lost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["dictation_unseen", "fillers_unseen"])
    parser.add_argument("--model", default="en")
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--data", type=Path, help="a folder of punctuated .txt files")
    arguments = parser.parse_args()
    for name in arguments.sets:
        if made := {"prose": prose, "spoken_marks": spoken_marks}.get(name):
            lines = made(sorted(arguments.data.glob("*.txt")))
        else:
            lines = (SETS / f"{name}.txt").read_text().splitlines()
        style = {"fillers": False} if name.startswith("fillers") else {"dictation": True}
        formatter = verbeam.Formatter(arguments.model, itn=False, **style)
        right, parts, stayed, lost = score(formatter, lines, arguments.errors)
        print(
            f"{name}: {right} of {len(lines)} texts right; {stayed} of {parts} parts stayed; "
            f"{lost} others lost"
        )


if __name__ == "__main__":
    main()
