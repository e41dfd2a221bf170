import gzip
import itertools
import lzma
import os
import pickle
import random
import threading

import pytest
from lm.arpa_reference import (
    BIGRAMS,
    CORPUS,
    FIXTURES,
    read_table,
    reference_score,
    sentences,
    write_table,
)
from verbeam import LanguageModel
from verbeam.training.ngram import build_lm

PRUNED = FIXTURES / "pruned.arpa"
BINARIES = sorted(path.name for path in FIXTURES.glob("*.bin"))


def scores(model):
    return [model.score(sentence) for sentence in sentences()]


def expected_scores(table, tolerance=1e-4):
    return pytest.approx([reference_score(table, s) for s in sentences()], abs=tolerance)


def load_text(tmp_path, text):
    path = tmp_path / "model.arpa"
    path.write_bytes(text.encode())
    return LanguageModel(path)


@pytest.mark.filterwarnings("ignore:.*listed again")
@pytest.mark.parametrize("name", ["pruned.arpa", "order-6.arpa.xz", "whole.arpa.xz", *BINARIES])
def test_scores_match_kenlm(name, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    path = FIXTURES / name
    model = LanguageModel(path)
    if path.suffix == ".xz":
        path = tmp_path / "plain.arpa"
        path.write_bytes(lzma.decompress(model.path.read_bytes()))
    oracle = kenlm.Model(str(path))
    assert model.order == oracle.order
    for sentence, bos, eos in itertools.product(sentences(), [True, False], [True, False]):
        expected = sum(score for score, _, _ in oracle.full_scores(sentence, bos, eos))
        assert model.score(sentence, bos, eos) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["pruned.arpa", "probing.bin", "trie.bin", "trie-array.bin"])
def test_lossless_formats_hold_one_model(name):
    model, table = LanguageModel(FIXTURES / name), read_table(PRUNED)
    assert scores(model) == expected_scores(table)
    assert model.counts == [sum(len(ngram) == n for ngram in table) for n in (1, 2, 3, 4)]
    words = {word for line in CORPUS for word in line.split()}
    assert sorted(model.words()) == sorted(words)
    assert model.word_count == len(words)
    ranked = sorted(words, key=lambda word: (-table[word,][0], word))
    assert model.commonest(10) == ranked[:10]
    assert model.commonest(10**6) == ranked
    queries = ["zoë", "<s>", "</s>", "<unk>", "zo", "cats", ""]
    assert [word for word in queries if word in model] == ["zoë", "<s>", "</s>"]


@pytest.mark.parametrize("order", [1, 2, 3, 6, 10, 12])
@pytest.mark.parametrize("kept_share", [1.0, 0.6])
def test_any_order_with_contexts_and_suffixes_pruned_away(order, kept_share, tmp_path):
    generator = random.Random(order)
    table = {("<unk>",): (-5.0, 0.0)}
    for line in CORPUS:
        words = ("<s>", *line.split(), "</s>")
        for start, n in itertools.product(range(len(words)), range(1, order + 1)):
            if n == 1 or generator.random() < kept_share:
                # A back-off of zero must not make the model forget a context.
                backoff = generator.choice([0.0, -0.0, generator.uniform(-1, 0.3)])
                table[words[start : start + n]] = (
                    generator.uniform(-4, 0),
                    backoff if len(words[start : start + n]) < order else 0.0,
                )
    model = LanguageModel(write_table(table, tmp_path / "model.arpa"))
    assert model.order == order
    assert scores(model) == expected_scores(table)
    model.save(tmp_path / "model.vlm")
    assert scores(LanguageModel(tmp_path / "model.vlm")) == scores(model)


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
@pytest.mark.parametrize("name", ["pruned.arpa", "trie.bin", "stored-1.vlm"])
def test_compression_is_told_by_content(compress, name, tmp_path):
    path = tmp_path / "model"
    path.write_bytes(compress((FIXTURES / name).read_bytes()))
    assert scores(LanguageModel(path)) == scores(LanguageModel(FIXTURES / name))


def test_reads_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=[PRUNED.read_bytes()])
    writer.start()
    assert scores(LanguageModel(pipe)) == scores(LanguageModel(PRUNED))
    writer.join()


@pytest.mark.parametrize(
    "text",
    [
        BIGRAMS.replace("\n", "\r\n"),
        "\ufeff" + BIGRAMS,
        BIGRAMS.replace("\t", "  "),
        BIGRAMS.replace(" ", "\t"),
        BIGRAMS.replace("\n", " \n\n "),
        BIGRAMS.replace("\n\n", "\n").rstrip(),
        BIGRAMS.replace("=", " =   "),
        BIGRAMS.replace("\t0\n", "\n").replace("-0.25", "-2.5E-1"),
        BIGRAMS.replace("-99", "-inf").replace("<unk>", "<UNK>"),
        BIGRAMS.replace("-99", "-1e60").replace("\t0\n", "\t+1e-60\n"),
        BIGRAMS.replace("data", "DATA").replace("gram", "GRAM"),
        "Made by some tool.\n\n" + BIGRAMS + "Goodbye.\n",
    ],
)
def test_arpa_as_other_tools_and_editors_write_it(text, tmp_path):
    model = load_text(tmp_path, text)
    assert model.score("go home") == -0.4375
    assert model.score("home now go") == -5.125


def test_unicode_spaces_are_words(tmp_path):
    model = load_text(tmp_path, BIGRAMS.replace("go", "\x85").replace("home", "\xa0"))
    assert model.words() == ["\x85", "\xa0"]
    assert model.score("\x85 \xa0") == -0.4375


def test_words_that_are_not_utf8_survive(tmp_path):
    (path := tmp_path / "model.arpa").write_bytes(BIGRAMS.replace("go", "gé").encode("latin-1"))
    model = LanguageModel(path)
    assert model.score(" ".join(model.words())) == -0.4375


@pytest.mark.parametrize("claimed", [5, 6])
def test_minus_infinity_and_a_repeated_end_mark(claimed, tmp_path):
    text = BIGRAMS.replace("-99", "-inf").replace("1=5", f"1={claimed}")
    with pytest.warns(UserWarning, match=r"model\.arpa: line 9: the word </s> is listed again"):
        model = load_text(tmp_path, text.replace("-0.5\tgo", "-3\t</s>\n-0.5\tgo"))
    assert model.score("") == -1.5
    assert model.score("<s>", bos=False, eos=False) == -100


def test_a_repeated_ngram_keeps_its_best_entry(tmp_path):
    text = BIGRAMS.replace("2=3", "2=4").replace("-0.25\t<s>", "-3\tgo home\n-0.25\t<s>")
    with pytest.warns(UserWarning, match="1 of the 2-grams are repeats"):
        assert load_text(tmp_path, text).score("go home") == -0.4375


def test_a_missing_unknown_word_scores_as_in_kenlm(tmp_path):
    model = load_text(tmp_path, BIGRAMS.replace("-2\t<unk>\t0\n", "").replace("1=5", "1=4"))
    assert model.score("away", bos=False, eos=False) == -100


@pytest.mark.parametrize(("name", "tolerance"), [("stored-1.vlm", 1e-4), ("stored-1.packed", 0.4)])
def test_files_of_version_1_still_open(name, tolerance, tmp_path):
    build_lm(CORPUS, tmp_path / "model.arpa", 3, prune=[2])
    table = read_table(tmp_path / "model.arpa")
    assert scores(LanguageModel(FIXTURES / name)) == expected_scores(table, tolerance)


def test_compiling_is_reproducible_and_safe_for_a_model_in_use(tmp_path):
    path = tmp_path / "model.vlm"
    LanguageModel(PRUNED).save(path)
    content, in_use = path.read_bytes(), LanguageModel(path)
    in_use.save(path)
    assert path.read_bytes() == content
    load_text(tmp_path, BIGRAMS).save(path)
    assert scores(in_use) == scores(LanguageModel(PRUNED))


def test_pickles_by_absolute_path(monkeypatch, tmp_path):
    monkeypatch.chdir(FIXTURES)
    model = LanguageModel("trie.bin")
    monkeypatch.chdir(tmp_path)
    assert scores(pickle.loads(pickle.dumps(model))) == scores(model)


@pytest.mark.parametrize("order", [2, 3, 6, 10])
def test_takes_no_more_memory_than_kenlms_probing_layout(order, tmp_path):
    generator = random.Random(0)
    words = [f"word{i}" for i in range(2000)]
    text = [" ".join(generator.choices(words, k=20)) for _ in range(1500)]
    first, *middle, last = build_lm(text, tmp_path / "model.arpa", order)
    model = LanguageModel(tmp_path / "model.arpa")
    assert model.memory_bytes <= 26 * first + 24 * sum(middle) + 18 * last
    oracle = read_table(tmp_path / "model.arpa")
    expected = [reference_score(oracle, line) for line in text[:200]]
    assert [model.score(line) for line in text[:200]] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("other", [b"", b"\xff" * 1_000_000], ids=["cut", "replaced"])
def test_a_compiled_file_may_be_overwritten_while_in_use(tmp_path, word_lm, other):
    path = tmp_path / "lm.vlm"
    LanguageModel(word_lm).save(path)
    model = LanguageModel(path)
    path.write_bytes(other)
    assert model.score("the cat sat on the salt") == LanguageModel(word_lm).score(
        "the cat sat on the salt"
    )
    assert model.words() == LanguageModel(word_lm).words()
