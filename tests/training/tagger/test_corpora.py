import numpy as np
import pytest

pytest.importorskip("torch")

from verbeam.formatting.model_folder import CASES, MARKS, TaggerModel
from verbeam.training.tagger.batches import MAX_RUN_WORDS, Batcher
from verbeam.training.tagger.corpus import mixed_case_list
from verbeam.training.tagger.rows import read_heads, read_rows, settle_kept_words
from verbeam.training.tagger.written_text import read_text


def corpus_of(tmp_path, text):
    (tmp_path / "text.txt").write_text(text, encoding="utf-8")
    return read_text(tmp_path / "text.txt")


def marked(corpus):
    pairs = zip(corpus.text, corpus.labels["marks"], strict=True)
    return " ".join(corpus.words[word] + MARKS[mark] for word, mark in pairs)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('He said: "Go!" Why? <laugh> It’s late', "he said, go. why? it's late."),
        ("Well... maybe -- no... Yes; fine.", "well, maybe, no. yes. fine."),
        ("The U.S. army, e.g., [noise] paid 1,200.50.", "the u.s army, e.g, paid 1,200.50."),
        ("... ¿Dónde está él?\n\n-\nДа , конечно .", "dónde está él? да, конечно."),
    ],
)
def test_marks(tmp_path, text, expected):
    assert marked(corpus_of(tmp_path, text)) == expected


def test_a_first_word_takes_the_case_it_has_elsewhere(tmp_path):
    corpus = corpus_of(tmp_path, "The iPhone in Paris. Paris has the iPhone. Zed likes NASA.")
    cases = [[*CASES, "?"][case] for case in corpus.labels["cases"]]
    assert " ".join(cases) == "lower mixed lower capital capital lower lower mixed ? lower upper"
    assert mixed_case_list([corpus]) == ["iPhone"]


def test_a_slip_of_the_shift_key_is_no_spelling(tmp_path):
    corpus = corpus_of(tmp_path, "It is NEw on eBay. " * 2 + "It is new. " * 30)
    assert mixed_case_list([corpus]) == ["eBay"]


def test_text_without_words(tmp_path):
    with pytest.raises(ValueError, match="has no words"):
        corpus_of(tmp_path, "\n... !\n")


def test_a_pass_reads_each_word_once_and_keeps_documents_apart(tmp_path):
    sizes = np.random.default_rng(0).integers(1, 30, 300)
    lines = ["a " * size + "b.\n" + "\n" * int(size % 3 == 0) for size in [*sizes, 500]]
    corpus = corpus_of(tmp_path, "".join(lines))
    model = TaggerModel({"type": "compact"}, {"marks": MARKS}, "[NONE] [ENDING] a b")
    runs = [
        (at, n) for starts, n in Batcher([corpus], model, "cpu").one_pass(64, [0]) for at in starts
    ]
    assert sorted(at + i for at, n in runs for i in range(n)) == list(range(len(corpus.text)))
    assert max(n for _, n in runs) == MAX_RUN_WORDS
    assert {at + n for at, n in runs} >= set(corpus.sentence_ends[corpus.document_ends])


def rows_folder(path, rows):
    (path / "label_map.txt").write_text("KEEP\nDELETE\nDELETE|_20_\n")
    (path / "semiotic_classes.txt").write_text("CARDINAL\nPLAIN\n")
    (path / "rows.tsv").write_text(rows)
    return read_rows(path, read_heads([path], with_spans=True))


def test_a_number_spelled_out_in_text_does_not_teach_keeping_it(tmp_path):
    rows = rows_folder(tmp_path, "about twenty\t<SELF> _20_\tCARDINAL 1 2\n" * 100)
    assert rows.labels.keys() == {"tags", "spans", "classes"}
    text = corpus_of(tmp_path, "About twenty.")
    settle_kept_words([rows, text])
    assert text.labels["tags"].tolist() == [0, -1]
    assert rows.labels["tags"].tolist() == [0, 2] * 100
    assert rows.labels["classes"].tolist() == [0, 1] * 100


def test_titles_teach_no_case(tmp_path):
    (tmp_path / "styles.txt").write_text("The Kitchen Lights\nWe saw the Alps.\n")
    rows = "the kitchen lights\tKEEP KEEP KEEP\nwe saw the alps\tKEEP KEEP KEEP KEEP\n"
    cases = rows_folder(tmp_path, rows).labels["cases"].tolist()
    assert cases[:3] + cases[4:] == [-1, -1, -1, 0, 0, 1]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a b\t<SELF>\t", "2 words have 1 tags"),
        ("a\t_7_\t", "the tag '_7_'"),
        ("a\t_20_\tCARDINAL 0 2", "'CARDINAL 0 2' is not"),
        ("a\t_20_\tDATE 0 1", "the class 'DATE'"),
    ],
)
def test_malformed_rows(tmp_path, row, cause):
    with pytest.raises(ValueError, match=rf"rows\.tsv, line 2: {cause}"):
        rows_folder(tmp_path, f"a\t<SELF>\n{row}\n")
