"""Users' text files, at random: as programs save them they read true, and damaged they are read or
refused with their name."""

import csv
import io
import json
import random
import re
import warnings
from functools import partial
from itertools import pairwise

import pytest
from verbeam import Formatter, Transcript, Word
from verbeam.formatting.formatter import read_replacements
from verbeam.formatting.subtitle_files import Subtitles
from verbeam.manuscripts import read_script
from verbeam.normalization.scoring import score

SEEDS = range(4)
WORDS = ["cat", "zoë", "straße", "north", "kettle", "москва", "we'll", "lamp", "river", "oak"]
TIMES = re.compile(r"^(\d+:\d\d:[\d.]+) --> (\d+:\d\d:[\d.]+)", re.MULTILINE)
SCRAPS = [
    *"\n\r\t ,;:.\"'#<>{}[]()|=-&\\\0\ufeff\u2028\u0301\xa0٣²♪",
    *["\n\n", "-->", "=>", "  ", "7", "9" * 12, "00:00:01,000", "<00:01.000>", "WEBVTT", "NOTE "],
    *["<i>", "</i>", "&amp;", "&#0;", "&#xd800;", "&#10;", "\\N", "\\u0000", "\\ud800"],
]


def phrase(chance, most=3):
    return " ".join(chance.choices(WORDS, k=chance.randint(1, most)))


def as_saved(chance, text):
    text = text.replace("\n", chance.choice(["\n", "\r\n", "\r"]))
    return (chance.choice(["", "\ufeff"]) + chance.choice([text, text.rstrip()])).encode()


def damaged(chance, content):
    for _ in range(chance.randint(1, 4)):
        at, other = (chance.randint(0, len(content)) for _ in "ab")
        added = chance.choice([b"", content[other : other + 20], chance.choice(SCRAPS).encode()])
        content = content[:at] + added + content[at + chance.choice([0, 0, 1, 9]) :]
    return content


def unless_refused(read, path):
    try:
        return read(path)
    except ValueError as error:
        if path.name not in str(error):
            raise
    return None


def table(chance, rows):
    saved = io.StringIO()
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(
        saved, delimiter=chance.choice(",;\t"), quoting=quoting, lineterminator="\n"
    )
    for row in rows:
        writer.writerows([row, *[["", ""]] * (chance.random() < 0.2)])
    return saved.getvalue()


def subtitle_file(chance, is_webvtt):
    """The text, and the words that it says."""
    blocks, said = ["WEBVTT"] * is_webvtt, []
    for number in range(1, chance.randint(2, 6)):
        lines = [
            f"{chance.choice(['', '- ', '[bell] '])}{phrase(chance)} {number}"
            for _ in range(chance.randint(1, 2))
        ]
        said += " ".join(lines).split()
        marked = [chance.choice(["{}", "<i>{}</i>", "{{\\an8}}{}"]).format(x) for x in lines]
        clock = f"00:00:{number:02}{'.' if is_webvtt else ','}"
        blocks.append("\n".join([str(number), f"{clock}000 --> {clock}900", *marked]))
    return "\n\n".join(blocks) + "\n", said


def check_retimed(chance, subtitles):
    """In its own format it says the same, and both formats have the same cues."""
    starts = [at if chance.random() < 0.8 else None for at in range(1, 999)]
    words = zip(subtitles.script.split(), starts, strict=False)
    aligned = Transcript.from_words(Word(text, at, at and at + 0.5) for text, at in words)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*cues were not heard")
        written = {format: subtitles.retimed(aligned, format) for format in ("srt", "vtt")}
    again = Subtitles(written[subtitles.format])
    assert sorted(again.script.split()) == sorted(subtitles.script.split())
    srt, vtt = (TIMES.findall(text.replace(",", ".")) for text in written.values())
    assert srt == vtt
    assert all(start < end for start, end in srt)


@pytest.mark.parametrize("seed", SEEDS)
def test_subtitles(tmp_path, seed):
    chance = random.Random(seed)
    for _ in range(40):
        is_webvtt = chance.random() < 0.5
        path = tmp_path / ("film.vtt" if is_webvtt else "film.srt")
        text, said = subtitle_file(chance, is_webvtt)
        path.write_bytes(content := as_saved(chance, text))
        assert read_script(path).script.split() == said
        for _ in range(5):
            path.write_bytes(damaged(chance, content))
            script = unless_refused(read_script, path)
            if isinstance(script, Subtitles):
                check_retimed(chance, script)


@pytest.mark.parametrize("seed", SEEDS)
def test_replacements(tmp_path, seed):
    chance, path = random.Random(seed), tmp_path / "spellings.txt"
    shapes = ["{}", "{}, Inc.", 'The "{}"', "{}; or", "{} = 1", "{}|x", "#{}", "a: {}"]
    for _ in range(40):
        spellings = {phrase(chance): chance.choice(shapes).format(phrase(chance)) for _ in "abc"}
        arrows = "".join(f"{spoken} => {written}\n" for spoken, written in spellings.items())
        text = chance.choice([table(chance, spellings.items()), arrows, json.dumps(spellings)])
        path.write_bytes(content := as_saved(chance, text))
        assert read_replacements(path) == spellings
        for _ in range(5):
            path.write_bytes(damaged(chance, content))
            read = unless_refused(read_replacements, path) or {}
            formatter = Formatter(itn=False, punctuation=False, casing=False, replacements=read)
            assert formatter.format("nothing listed") == "nothing listed"
            for spoken, written in read.items():
                # No phrase matches across a mark.
                if all(map(str.isalpha, spoken.split())):
                    assert " ".join(written.split()) in " ".join(formatter.format(spoken).split())


@pytest.mark.parametrize("seed", SEEDS)
def test_equivalents(tmp_path, seed):
    chance, path = random.Random(seed), tmp_path / "same.txt"

    def errors(references, hypotheses, equivalents):
        words = score(references, hypotheses, equivalents=equivalents).words
        return words.substitutions + words.insertions + words.deletions

    for _ in range(20):
        groups = [[phrase(chance) for _ in range(chance.randint(2, 3))] for _ in "abc"]
        said, heard = zip(*(pair for group in groups for pair in pairwise(group)), strict=True)
        path.write_bytes(content := as_saved(chance, table(chance, groups)))
        count = partial(errors, said, heard)
        assert count(path) == 0
        for _ in range(5):
            path.write_bytes(damaged(chance, content))
            assert (unless_refused(count, path) or 0) <= count(None)
