import pytest
from lm.arpa_reference import CORPUS, FIXTURES, backed_off, read_table, sentences
from verbeam import LanguageModel
from verbeam.training.ngram import build_lm

VOCABULARY = (FIXTURES / "vocabulary.txt").read_text().split()


@pytest.fixture
def build(tmp_path):
    def build_table(text, *arguments, **options):
        build_lm(text, tmp_path / "built.arpa", *arguments, **options)
        return read_table(tmp_path / "built.arpa")

    return build_table


@pytest.mark.parametrize(
    ("name", "order", "options"),
    [
        ("unigrams.arpa.xz", 1, {}),
        ("whole.arpa.xz", 3, {}),
        ("pruned.arpa", 4, {"prune": [0, 0, 1]}),
        ("order-6.arpa.xz", 6, {"prune": [1, 1, 2]}),
        ("limited.arpa.xz", 3, {"vocabulary": VOCABULARY}),
    ],
)
def test_matches_lmplz(build, name, order, options):
    built, expected = build(CORPUS, order, **options), read_table(FIXTURES / name)
    assert built.keys() == expected.keys()
    for ngram, weights in expected.items():
        assert built[ngram] == pytest.approx(weights, abs=1e-4), ngram


@pytest.mark.parametrize(
    ("text", "order", "options"),
    [
        (["yes"], 5, {}),
        (["a a a a a a"] * 3, 3, {}),
        (CORPUS[:20], 4, {}),
        (CORPUS[:20], 10, {"prune": [0, 1]}),
        (CORPUS[:60], 3, {"vocabulary_size": 12}),
        (["the <unk> sat", "<UNK> cat sat"], 3, {}),
    ],
)
def test_every_context_sums_to_one(build, text, order, options):
    table = build(text, order, **options)
    words = [ngram for ngram in table if len(ngram) == 1 and ngram != ("<s>",)]
    for context in [(), *(ngram for ngram in table if len(ngram) < order)]:
        total = sum(10 ** backed_off(table, context + word) for word in words)
        assert total == pytest.approx(1, abs=1e-5), context


def test_the_vocabulary_size_keeps_the_commonest_allowed_words(build):
    table = build(["a a a a b b b c c d"], 1, vocabulary=["b\n", "c\n", "d\n"], vocabulary_size=2)
    assert {word for (word,) in table} == {"<unk>", "<s>", "</s>", "b", "c"}


def test_spacing_empty_lines_and_sentence_marks_change_nothing(build):
    untidy = ["", "<s> a\tb </s>\r\n", "  ", "b\xa0c </s> <s> \u3000a c\u2009"]
    assert build(untidy, 3) == build(["a b", "b c", "a c"], 3)


def test_text_is_taken_as_it_is(build):
    words = {word for (word,) in build(["\x85 Hi, \xa0 hi"], 1)}
    assert words == {"<unk>", "<s>", "</s>", "Hi,", "hi", "\x85", "\xa0"}


@pytest.mark.parametrize("order", [1, 4, 20])
@pytest.mark.parametrize("name", ["m.arpa.gz", "m.arpa.xz", "m.vlm", "m.packed"])
def test_every_output_format_holds_the_model(name, order, tmp_path):
    counts = build_lm(CORPUS, tmp_path / name, order)
    build_lm(CORPUS, tmp_path / "m.arpa", order)
    model, plain = LanguageModel(tmp_path / name), LanguageModel(tmp_path / "m.arpa")
    assert model.counts == plain.counts == counts
    for sentence in sentences():
        # A packed weight is within 1/32, and a sentence uses at most two for each word.
        tolerance = (len(sentence.split()) + 1) / 16 if name == "m.packed" else 0
        assert model.score(sentence) == pytest.approx(plain.score(sentence), abs=tolerance)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ([], {}, "no words"),
        (["", " \t", "<s> </s>"], {}, "no words"),
        (CORPUS, {"order": 0}, "order must be from 1 to 64, got 0"),
        (CORPUS, {"order": 65}, "order must be"),
        (CORPUS, {"prune": [2, 1]}, "descend"),
        (CORPUS, {"prune": [-1]}, "negative"),
        (CORPUS, {"prune": [0] * 5}, "5 pruning thresholds for a model of order 4"),
        (CORPUS, {"prune": [10**30]}, "leave none"),
        (CORPUS, {"vocabulary": ["THE"]}, "leave none"),
        (CORPUS, {"vocabulary_size": 0}, "at least 1"),
        (["u\0t\0f\0"], {}, "zero byte"),
        (["long " + "x" * 5000], {}, "at 'long xx.* 5000 bytes"),
    ],
)
def test_bad_input_leaves_the_old_output(text, options, message, tmp_path):
    (output := tmp_path / "m.arpa").write_text("old")
    with pytest.raises(ValueError, match=message):
        build_lm(text, output, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_one_string_is_not_taken_for_its_letters(tmp_path):
    with pytest.raises(TypeError, match="not one string"):
        build_lm("corpus.txt", tmp_path / "m.arpa")
