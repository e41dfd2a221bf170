"""Boost lists as spreadsheets and editors save them."""

import csv
import random

import pytest
from synthetic import LETTERS, spoken
from verbeam import Decoder, Phrase
from verbeam.decoding.phrases import list_phrases

GRID, HEAVY, ACME = Phrase("Nova Grid"), Phrase("Nova Grid", 2), Phrase("Acme, Inc.")


@pytest.fixture
def read(tmp_path):
    def phrases(content, name):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list_phrases(tmp_path / name)

    return phrases


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Nova Grid,2", [HEAVY]),
        ("Nova Grid;2\r\nAcme, Inc.;\r\n", [HEAVY, ACME]),
        ("Nova Grid\t2\nAcme, Inc.", [HEAVY, ACME]),
        ('"Nova Grid"\n"Acme, Inc."', [GRID, ACME]),
        ("Nova Grid,\n,\nweb 2.0,", [GRID, Phrase("web 2.0")]),
        ("Nova Grid,2\nTL;DR,1", [HEAVY, Phrase("TL;DR")]),
        ("Nova Grid;1,5", [Phrase("Nova Grid", 1.5)]),
        ("sep=;\nPhrase;Weight;Spoken form\nNguyen;;win", [Phrase("Nguyen", 1, "win")]),
        ('# names, "some\n"Nova\nGrid", 2,,', [HEAVY]),
        ('\ufeffNova Grid,2\n\ufeff"Acme, Inc."\ufeffNova Grid', [HEAVY, ACME, GRID]),
    ],
)
def test_csv(read, content, expected):
    assert read(content, "list.CSV") == expected


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_what_a_csv_writer_wrote_comes_back(tmp_path, delimiter, quoting):
    choose = random.Random(0).choice
    words = [
        "Nova",
        "Acme, Inc.",
        "one; two words",
        "2.0",
        "10,000 men",
        'the 12" mix',
        "Zoë",
        "d'Or",
    ]
    phrases = [
        Phrase(f"{choose(words)} {choose(words)}", choose([1, 2.5, -1]), choose([None, "win"]))
        for _ in range(50)
    ]
    with (tmp_path / "list.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(phrases)
    assert list_phrases(tmp_path / "list.csv") == phrases


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('"Nova Grid"\n"Acme, Inc."\t1\n', [GRID, ACME]),
        ("phrase\tweight\nNova Grid\t2", [HEAVY]),
        ("Nova Grid\n\ufeff# more\nAcme, Inc.\ufeffNova Grid\t2", [GRID, ACME, HEAVY]),
        ('10,000 Maniacs\n"Weird Al" Yankovic', [("10,000 Maniacs",), ('"Weird Al" Yankovic',)]),
        ("Nova Grid,2\t1", [Phrase("Nova Grid,2")]),
    ],
)
def test_text(read, content, expected):
    assert read(content, "list.txt") == [Phrase(*phrase) for phrase in expected]


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        *(
            ("list.txt", line, "spreadsheet's row")
            for line in ("Nova Grid,2", "Nova Grid; 2", "Nova Grid,", "Nguyen,,win", '"a",2', "a,b")
        ),
        ("list.txt", '"Nova Grid","2"', "quotes inside quotes"),
        ("list.txt", '"Nova\nGrid"\t2', "opens a quote"),
        ("list.txt", '["Nova Grid"]', "is JSON"),
        ("list.txt", "\t2", "a weight without a phrase"),
        ("list.txt", "Nova Grid\t1,5", "'1,5' in its second cell"),
        ("list.csv", ",2", "a weight without a phrase"),
        ("list.csv", "Acme, Inc.", "'Inc.' in its second cell"),
        ("list.csv", "a,1,b,c", "more cells"),
        ("list.csv", "a,2\nb;3", "spreadsheet's row"),
        ("list.csv", '"Nova Grid,2\nb', "not CSV"),
    ],
)
def test_a_row_in_doubt_is_named(read, name, line, cause):
    first = '"two\nlines"' if name.endswith("csv") else "two\nlines"
    with pytest.raises(ValueError, match=f"{name}, line 3: .*{cause}"):
        read(f"{first}\n{line}\n", name)


def test_lines_that_the_caller_read_leave_no_byte_order_mark():
    transcript = Decoder(LETTERS).decode(spoken("nova grid"), boost=["\ufeffNova Grid"])
    assert transcript.text == "Nova Grid"


def test_notes_are_not_taken_for_spoken_forms(read):
    with pytest.raises(ValueError, match="line 1"):
        read("phrase,weight,notes\nNova Grid,2,a client", "list.csv")
