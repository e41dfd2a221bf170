import gzip
import math
import os
import random
import threading

import pytest
from lm.arpa_reference import (
    BIGRAMS,
    CORPUS,
    FIXTURES,
    backed_off,
    read_table,
    sentences,
    write_table,
)
from verbeam import LanguageModel
from verbeam.cli.main import main
from verbeam.training.mixing import mix_lms
from verbeam.training.ngram import build_lm

PRUNED = FIXTURES / "pruned.arpa"
DOMAIN = ["the net margin rose", "the margin fell", "net sales rose and the margin rose"]


@pytest.fixture
def domain(tmp_path):
    build_lm(DOMAIN, tmp_path / "domain.arpa", 3)
    return tmp_path / "domain.arpa"


@pytest.fixture
def mixed(tmp_path):
    def mixed_table(*models, **options):
        mix_lms(models, tmp_path / "mixed.arpa", **options)
        return read_table(tmp_path / "mixed.arpa")

    return mixed_table


def predicted(table):
    return [ngram[0] for ngram in table if len(ngram) == 1 and ngram != ("<s>",)]


def distribution(table, context, with_unknown):
    words = [word for word in predicted(table) if with_unknown or word != "<unk>"]
    raw = {word: 10 ** backed_off(table, (*context, word)) for word in words}
    total = sum(raw.values())
    return {word: probability / total for word, probability in raw.items()}


def random_table(generator, words, order):
    """Not normalized, with positive back-offs, and with contexts and suffixes missing."""
    ngrams = {(word,) for word in ("<unk>", "<s>", "</s>", *words)}
    for n in range(2, order + 1):
        for _ in range(12):
            first = generator.choice(["<s>", *words])
            middle = generator.choices(words, k=n - 2)
            ngrams.add((first, *middle, generator.choice(["</s>", *words])))

    def backoff(ngram):
        return generator.choice([0, generator.uniform(-1, 0.5)]) if len(ngram) < order else 0

    return {ngram: (generator.uniform(-2, 0), backoff(ngram)) for ngram in sorted(ngrams)}


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_random_models_mix_as_in_plain_python(tmp_path, mixed, seed, compiled):
    generator = random.Random(seed)
    sizes = generator.sample(range(2, 8), generator.randint(2, 3))
    tables = [
        random_table(generator, generator.sample("abcdefgh", size), generator.randint(1, 5))
        for size in sizes
    ]
    weights = [generator.uniform(0.1, 3) for _ in tables]
    paths = [write_table(table, tmp_path / f"{i}.lm") for i, table in enumerate(tables)]
    for path in paths if compiled else ():
        LanguageModel(path).save(path)
    result = mixed(*paths, weights=weights)

    listed = {ngram for table in tables for ngram in table}
    parts = {each[a:b] for each in listed for b in range(len(each) + 1) for a in range(b)}
    assert result.keys() == parts
    for *context, word in result.keys() - {("<s>",)}:
        expected = sum(
            weight * distribution(table, context, size == max(sizes)).get(word, 0)
            for weight, table, size in zip(weights, tables, sizes, strict=True)
        )
        found = 10 ** result[(*context, word)][0]
        assert found == pytest.approx(expected / sum(weights), rel=1e-4)
    for context in [(), *result]:
        total = sum(10 ** backed_off(result, (*context, word)) for word in predicted(result))
        assert total == pytest.approx(1, abs=1e-4)


def test_every_context_sums_to_one_in_kenlm(tmp_path, mixed, domain):
    kenlm = pytest.importorskip("kenlm")
    table = mixed(PRUNED, domain, FIXTURES / "unigrams.arpa.xz", weights=[5, 2, 1])
    model, words = kenlm.Model(str(tmp_path / "mixed.arpa")), predicted(table)
    for context in [(), *(ngram for ngram in table if len(ngram) < model.order)]:
        model.NullContextWrite(state := kenlm.State())
        for word in context:
            model.BaseScore(state, word, state := kenlm.State())
        total = sum(10 ** model.BaseScore(state, word, kenlm.State()) for word in words)
        assert total == pytest.approx(1, abs=1e-4), context
    mix_lms([PRUNED, domain, FIXTURES / "unigrams.arpa.xz"], tmp_path / "mixed.vlm", [5, 2, 1])
    compiled = LanguageModel(tmp_path / "mixed.vlm")
    for sentence in [*sentences(), *DOMAIN]:
        assert compiled.score(sentence) == pytest.approx(model.score(sentence), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        *((name, 1e-4) for name in ("probing.bin", "trie.bin", "trie-array.bin", "stored-1.vlm")),
        ("stored-1.packed", 0.15),
    ],
)
def test_every_format_gives_the_same(tmp_path, mixed, domain, name, tolerance):
    build_lm(CORPUS, tmp_path / "stored.arpa", 3, prune=[2])
    source = tmp_path / "stored.arpa" if name.startswith("stored") else PRUNED
    expected, found = mixed(source, domain), mixed(FIXTURES / name, domain)
    assert found.keys() == expected.keys()
    for ngram, (probability, _) in expected.items():
        assert found[ngram][0] == pytest.approx(probability, abs=tolerance), ngram


def test_files_as_users_save_them(tmp_path, mixed, domain):
    expected = mixed(PRUNED, domain)
    content = b"\xef\xbb\xbf" + PRUNED.read_bytes().replace(b"\t", b"  ").replace(b"\n", b"\r\n")
    (tmp_path / "odd.gz").write_bytes(gzip.compress(content.replace(b"<unk>", b"<UNK>")))
    assert mixed(tmp_path / "odd.gz", domain) == expected
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert mixed(pipe, domain) == expected


def test_a_large_vocabulary_is_found_in_a_compiled_file(tmp_path, mixed, domain):
    generator = random.Random(0)
    text = [" ".join(f"w{generator.randrange(700)} the" for _ in range(5)) for _ in range(400)]
    for name in ("large.arpa", "large.vlm"):
        build_lm(text, tmp_path / name, 3)
    assert mixed(tmp_path / "large.vlm", domain) == mixed(tmp_path / "large.arpa", domain)


def test_capitals_are_lowered_unless_all_models_have_them(tmp_path, mixed, domain):
    build_lm(map(str.upper, DOMAIN), upper := tmp_path / "upper.arpa", 3)
    assert mixed(upper, PRUNED) == mixed(domain, PRUNED)
    assert ("THE", "MARGIN") in mixed(upper, upper)


def test_fitted_weights_make_the_text_likeliest(tmp_path, domain):
    text = [*CORPUS[:6], *DOMAIN, "the quillofar rose"]
    tables = read_table(PRUNED), read_table(domain)
    likelihoods = []
    for line in text:
        words = ("<s>", *line.split(), "</s>")
        for end in range(2, len(words) + 1):
            last = words[end - 1 : end]
            likelihoods.append([last in t and 10 ** backed_off(t, words[:end]) for t in tables])

    def log_likelihood(weight):
        return sum(math.log(weight * a + (1 - weight) * b) for a, b in likelihoods if a or b)

    best = max((step / 1000 for step in range(1, 1000)), key=log_likelihood)
    for given in (text, map(str.upper, text)):
        weights = mix_lms([PRUNED, domain], tmp_path / "mixed.vlm", fit=given).weights
        assert weights == pytest.approx([best, 1 - best], abs=2e-3)


def test_a_model_that_the_text_does_not_need_keeps_its_words(tmp_path, domain):
    mix_lms([PRUNED, domain], tmp_path / "mixed.vlm", fit=CORPUS)
    assert LanguageModel(tmp_path / "mixed.vlm").score("margin", bos=False, eos=False) > -5


def test_the_command_mixes_the_embedded_model(tmp_path, capsys, domain):
    (text := tmp_path / "dev.txt").write_text("The net margin rose. We sold 5 of them.\n")
    output = tmp_path / "mixed.vlm"
    assert main(f"lm mix en {domain} --fit {text} --spoken -o {output}".split()) == 0
    assert capsys.readouterr().err.startswith("weights: 0.")
    english, model = LanguageModel("en"), LanguageModel(output)
    assert all(ours >= theirs for ours, theirs in zip(model.counts, english.counts, strict=True))
    assert model.score(DOMAIN[0]) > english.score(DOMAIN[0]) + 3
    assert model.score("a piece of cake") > model.score("a peace of cake") + 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("a.arpa -o out.vlm", "two or more"),
        ("a.arpa b.arpa -o out.vlm", "b.arpa"),
        ("a.arpa dev.txt -o out.vlm", "dev.txt: not an ARPA"),
        ("a.arpa a.arpa -o a.arpa", "overwrite"),
        ("a.arpa a.arpa -o dev.txt --fit dev.txt", "overwrite"),
        ("a.arpa a.arpa -o out.packed", "packed"),
        ("a.arpa a.arpa -o out.vlm --weights 1", "2 models but 1 weights"),
        *((f"a.arpa a.arpa -o out.vlm --weights 1 {x}", "positive") for x in (0, -1, "nan", "inf")),
        ("a.arpa a.arpa -o out.vlm --fit dev.txt", "know only 1 of the 3 words"),
        ("a.arpa a.arpa -o out.vlm --fit /dev/null", "no words"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    files = {"a.arpa": BIGRAMS, "dev.txt": "go nach hause\n"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert main(["lm", "mix", *flags.split()]) == 1
    assert message in capsys.readouterr().err
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == files
