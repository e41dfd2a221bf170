import itertools
import random

import numpy as np
import pytest
from toy_corpus import google_file, plain, spelled
from verbeam.formatting.rendering import render
from verbeam.training.tagger import aligner, alignments
from verbeam.training.tagger.google_format import Token, read_sentences
from verbeam.training.tagger.labelling import label


def tags_by_spoken(tmp_path, tokens):
    aligned = alignments.align([google_file(tmp_path / "corpus.tsv", [tokens])])
    for one in aligned:
        if one.tags:
            assert render(one.spoken.split(), one.tags, [one.kind] * len(one.tags)) == one.written
    return {one.spoken: " ".join(one.tags) for one in aligned}


def numbers(language):
    return [("CARDINAL", str(n), spelled(n, language)) for n in range(1, 400)]


def test_english_fragments_and_moves(tmp_path):
    tokens = numbers("en")
    for n in range(2, 40):
        tokens += [
            ("MONEY", f"${n}", f"{spelled(n)} dollars"),
            ("MONEY", f"${n}.25", f"{spelled(n)} dollars twenty five cents"),
            ("MONEY", f"${n} million", f"{spelled(n)} million dollars"),
            ("DATE", f"19{n + 50}", f"nineteen {spelled(n + 50)}"),
        ]
    tokens += [("LETTERS", "FBI", "f b i"), ("ELECTRONIC", "acme.org", "acme dot org")]
    tags = tags_by_spoken(tmp_path, tokens)
    assert all(tags.values())
    assert tags["nineteen eighty four"] == "_19 8 4_"
    assert tags["five dollars"] == "_5_ _$<<"
    assert tags["five million dollars"] == "_5_ <SELF> _$<<"
    assert tags["six dollars twenty five cents"] == "_6 _$<< .2 5_ <DELETE>"
    assert tags["f b i"] == "_f b i_"
    assert tags["acme dot org"] == "<SELF> . <SELF>"


def test_a_language_that_says_units_before_tens(tmp_path):
    german = [
        (k, w, s.replace("und", " und ").replace("h und ert", " hundert "))
        for k, w, s in numbers("de")
    ]
    tags = tags_by_spoken(tmp_path, [(k, w, " ".join(s.split())) for k, w, s in german])
    assert sum(map(bool, tags.values())) > 0.98 * len(tags)
    assert tags["drei und vierzig"] == "3_> <DELETE> _4"


def test_lattice_sums_and_maxima_match_enumeration():
    words, units, sizes = 3, 4, 4
    weights = np.random.default_rng(0).random((1, words, units + 1, sizes))
    weights[..., np.arange(units + 1)[:, None] < np.arange(sizes)] = 0
    paths = {}
    for cut in itertools.product(range(sizes), repeat=words):
        if sum(cut) == units:
            paths[cut] = weights[0, range(words), np.cumsum(cut), cut].prod()
    forward = aligner._forward(weights, [1])
    assert forward[0, -1, -1] == pytest.approx(sum(paths.values()))
    expected = np.zeros_like(weights)
    for cut, weight in paths.items():
        expected[0, range(words), np.cumsum(cut), cut] += weight
    np.testing.assert_allclose(aligner._edge_uses(weights, forward, np.ones(1)), expected)
    assert tuple(aligner._best_paths(weights)[1][0]) == max(paths, key=paths.get)


def test_pairs_that_cannot_render_are_not_kept(tmp_path):
    chance = random.Random(0)
    endless = "".join(chance.choices("123456789", k=200))
    odd = [("VERBATIM", "_", "underscore"), ("DIGIT", endless, " ".join(map(spelled, endless)))]
    tags = tags_by_spoken(tmp_path, odd + numbers("en")[:9])
    assert sum(map(bool, tags.values())) == 9


def test_google_conventions(tmp_path):
    tokens = [
        ("PLAIN", "Go", "<self>"),
        ("ELECTRONIC", "a-bc.io", "a_letter  _letter b_letter c_letter dot i_letter o_letter"),
        ("TELEPHONE", "1-2 ", "one sil two"),
        ("PUNCT", ".", "sil"),
    ]
    [sentence] = read_sentences([google_file(tmp_path / "a.tsv", [tokens])])
    assert [token.spoken for token in sentence] == ["go", "a bc dot io", "one two", ""]


def test_a_resaved_corpus_reads_the_same(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_bytes(b"\xef\xbb\xbfcardinal\t2\tTwo\t\r\n\r\n<eos>\t<eos>\t\r\nPLAIN\ta\t<self>")
    assert list(read_sentences([path])) == [
        [Token("CARDINAL", "2", "two")],
        [Token("PLAIN", "a", "a")],
    ]


@pytest.mark.parametrize("row", ["DATE\t1984", "DATE 1984 nineteen", "DATE\t\tone", "A\tb\tc\td"])
def test_a_malformed_row_names_its_file_and_line(tmp_path, row):
    (tmp_path / "bad.tsv").write_text(f"PLAIN\ta\t<self>\n<eos>\t<eos>\n{row}\n")
    with pytest.raises(ValueError, match=r"bad\.tsv, line 3"):
        list(read_sentences([tmp_path / "bad.tsv"]))


def test_vocabulary_and_labels(tmp_path):
    aligned = [
        alignments.Alignment("MONEY", 9, "five dollars", "$5", ["_5_", "_$<<"]),
        alignments.Alignment("MEASURE", 5, "five kilowatts", "5 kw", ["_5_", "_kw_"]),
        alignments.Alignment("MONEY", 1, "six dollars", "$6", ["_6_", "_$<<"]),
    ]
    alignments.write_alignments(aligned, tmp_path / "aligned.tsv")
    assert list(alignments.read_alignments(tmp_path / "aligned.tsv")) == aligned
    fragments = alignments.commonest_fragments(aligned, per_class=2, min_count=1)
    assert fragments == ["_5_", "_$<<", "_kw_"]
    assert alignments.coverage(aligned, fragments).splitlines()[2].split() == [
        "MONEY",
        "2",
        "10",
        "90.0%",
    ]

    first = [
        ("PLAIN", "Dr", "doctor"),
        *plain("Who ,"),
        ("MONEY", "$5", "five dollars"),
        *plain("for"),
        ("MEASURE", "5 kW", "five kilowatts"),
        *plain("?"),
    ]
    corpus = google_file(tmp_path / "a.tsv", [first, [("MONEY", "$6", "six dollars")]])
    assert label([corpus], aligned, fragments, tmp_path / "out") == (1, 1)
    written = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert written["rows.tsv"].split("\t") == [
        "doctor who five dollars for five kilowatts",
        "<SELF> <SELF> _5_ _$<< <SELF> _5_ _kw_",
        "MONEY 2 4;MEASURE 5 7\n",
    ]
    assert written["styles.txt"] == "Doctor Who, _ _ for _ kW?\n"
    assert written["label_map.txt"] == "KEEP\nDELETE\nDELETE|_5_\nDELETE|_$<<\nDELETE|_kw_\n"
    assert len(written["semiotic_classes.txt"].split()) == 16
