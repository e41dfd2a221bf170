import gzip
import json
import shutil

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from toy_corpus import google_file, sentences
from transformers import BertTokenizer, DistilBertConfig, DistilBertModel
from verbeam import Formatter
from verbeam.cli.main import main
from verbeam.formatting.model_folder import read_model
from verbeam.training.tagger import starting_point
from verbeam.training.tagger.trainer import Trainer

TEXT = "Where is my iPhone? Yes, Paris has 25. We paid $31.\n" * 60


@pytest.fixture(autouse=True)
def small_network(monkeypatch):
    sizes = {"piece_width": 32, "pair_width": 16, "pair_buckets": 101, "hidden": 32, "width": 64}
    monkeypatch.setattr(starting_point, "COMPACT", starting_point.COMPACT | sizes)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def tagger(*words):
    return main(["tagger", *map(str, words)])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    corpus = google_file(folder / "corpus.tsv", sentences(1500))
    (folder / "text.txt").write_text(TEXT)
    aligned, vocab = folder / "aligned.tsv", folder / "vocab.txt"
    assert tagger("align", corpus, "-o", aligned) == 0
    assert tagger("vocab", aligned, "-o", vocab) == 0
    assert (
        tagger("label", corpus, "--alignments", aligned, "--vocab", vocab, "-o", folder / "rows")
        == 0
    )
    return folder


def test_the_steps_make_a_tagger_that_formats(data, tmp_path, capsys):
    model = tmp_path / "model"
    schedule = "--words", 30_000, "--step-words", 200, "--rate", 0.015
    assert tagger("train", "--rows", data / "rows", *schedule, "-o", model) == 0
    spoken = ["we paid forty two dollars", "yes paris has seventeen", "where is my iphone"]
    written = ["We paid $42.", "Yes, Paris has 17.", "Where is my iPhone?"]
    assert Formatter(model).format_batch(spoken) == written

    unseen = google_file(tmp_path / "unseen.tsv", sentences(50, seed=1))
    (tmp_path / "unseen.txt").write_text("Where is my iPhone?\n")
    capsys.readouterr()
    assert (
        tagger("evaluate", unseen, "--text", tmp_path / "unseen.txt", "--model", model, "--json")
        == 0
    )
    figures = json.loads(capsys.readouterr().out)
    assert figures["sentence_accuracy"] >= 96
    assert (figures["wrong_digits"], figures["punctuation_f1"], figures["case_f1"]) == (0, 100, 100)

    # A further run keeps what it does not train, and adds the new text's words.
    (tmp_path / "more.txt").write_text("Where is my zebra?\n" * 30)
    more = "--text", tmp_path / "more.txt", "--words", 20, "--step-words", 20, "--rate", 1e-5
    assert tagger("train", "--init", model, *more, "-o", tmp_path / "more") == 0
    assert Formatter(tmp_path / "more").format_batch(spoken) == written
    assert "zebra" in read_model(tmp_path / "more").vocabulary.split()


def test_a_run_without_numbers_keeps_only_marks_and_case(data, tmp_path, capsys):
    run = "--words", 20, "--step-words", 20, "--rate", 1e-6, "--init", "en", "--no-numbers"
    assert tagger("train", "--rows", data / "rows", *run, "-o", tmp_path / "model") == 0
    model = read_model(tmp_path / "model")
    assert {name.split(".")[1] for name in model.tensors if "heads" in name} == {"marks", "cases"}
    assert Formatter(tmp_path / "model").format("where is paris") == "Where is Paris?"

    shutil.copytree(data / "rows", tmp_path / "rows", ignore=shutil.ignore_patterns("styles.txt"))
    assert tagger("train", "--rows", tmp_path / "rows", "--no-numbers", "-o", tmp_path / "no") == 1
    assert "nothing to train but numbers" in capsys.readouterr().err


def test_a_resumed_run_ends_with_the_same_weights(data, tmp_path, capsys):
    run = "train", "--rows", data / "rows", "--text", f"{data / 'text.txt'}:0.5"
    run += "--words", 600, "--step-words", 100
    assert tagger(*run, "-o", tmp_path / "whole") == 0
    for _ in range(2):
        assert tagger(*run, "--minutes", 0, "-o", tmp_path / "spells") == 0
        assert "run this again" in capsys.readouterr().err
    assert tagger(*run, "-o", tmp_path / "spells") == 0
    whole, spells = read_model(tmp_path / "whole"), read_model(tmp_path / "spells")
    np.testing.assert_equal(spells.tensors, whole.tensors)

    assert tagger(*run, "--seed", 1, "-o", tmp_path / "spells") == 1
    assert "other data or settings" in capsys.readouterr().err


@pytest.mark.parametrize("sizes", [{"layers": 2}, {"layers": 4}, {"pair_buckets": 211}])
def test_a_checkpoint_of_another_shape_is_kept_and_can_be_trained_on(
    data, tmp_path, capsys, monkeypatch, sizes
):
    run, earlier = ("train", "--text", data / "text.txt", "--step-words", 50), tmp_path / "earlier"
    with monkeypatch.context() as patch:
        patch.setattr(starting_point, "COMPACT", starting_point.COMPACT | sizes)
        assert tagger(*run, "--words", 50, "-o", earlier) == 0
    before = {path: path.read_bytes() for path in earlier.iterdir()}
    assert tagger(*run, "--words", 200, "-o", earlier) == 1
    refusal = capsys.readouterr().err
    assert "another shape" in refusal
    assert f"--init {earlier}" in refusal
    assert {path: path.read_bytes() for path in earlier.iterdir()} == before

    assert tagger(*run, "--words", 50, "--init", earlier, "-o", tmp_path / "later") == 0
    assert read_model(tmp_path / "later").encoder == read_model(earlier).encoder


def test_one_command_from_written_text_alone(data, tmp_path, capsys):
    run = "all", "--text", data / "text.txt", "--invented", 50, "--words", 500, "--step-words", 250
    assert tagger(*run, "--minutes", 0, "-o", tmp_path / "model") == 0
    assert "sentences to label" in capsys.readouterr().err
    assert tagger(*run, "-o", tmp_path / "model") == 0
    printed = capsys.readouterr()
    assert "sentences to label" not in printed.err
    assert "MONEY" in printed.out
    assert "punctuation F1" in printed.out
    assert "DELETE|_$<<" in read_model(tmp_path / "model").heads["tags"]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        "where",
        "is",
        "my",
        "i",
        "##phone",
        "rome",
    ]
    BertTokenizer({piece: at for at, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"dim": 16, "hidden_dim": 16, "n_heads": 2, "n_layers": 1}
    torch.manual_seed(0)
    DistilBertModel(DistilBertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return folder


def test_a_hugging_face_encoder(data, encoder, tmp_path):
    run = "train", "--rows", data / "rows", "--words", 4000, "--step-words", 100, "--rate", 0.02
    assert tagger(*run, "--encoder", encoder, "-o", tmp_path / "model") == 0
    assert Formatter(tmp_path / "model").format("where is my iphone") == "Where is my iPhone?"


def test_an_adapter_learns_and_then_teaches_a_compact_tagger(encoder, tmp_path, capsys):
    (tmp_path / "questions.txt").write_text("Where is my Rome?\n\n" * 50)
    run = "--words", 3000, "--step-words", 100
    adapter = "--encoder", encoder, "--adapter", 2, "--rate", 0.02, "-o", tmp_path / "large"
    assert tagger("train", "--text", tmp_path / "questions.txt", *run, *adapter) == 0
    assert Formatter(tmp_path / "large").format("where is my rome") == "Where is my Rome?"
    assert not [name for name in read_model(tmp_path / "large").tensors if "embedding" in name]

    # The teacher outweighs this text's own marks.
    (tmp_path / "statements.txt").write_text("Where is my Rome.\n\n" * 50)
    lesson = tmp_path / "lesson"
    teacher = "--teacher", tmp_path / "large"
    assert tagger("teach", tmp_path / "statements.txt", *teacher, "-o", lesson) == 0
    assert tagger("train", "--lessons", lesson, *run, "-o", tmp_path / "small") == 0
    assert Formatter(tmp_path / "small").format("where is my rome") == "Where is my Rome?"

    assert tagger("teach", tmp_path / "statements.txt", "--teacher", "en", "-o", lesson) == 1
    assert "cannot teach" in capsys.readouterr().err


def test_an_adapter_resumes_only_on_its_own_base(data, encoder, tmp_path, capsys):
    other = shutil.copytree(encoder, tmp_path / "other")
    DistilBertModel(DistilBertConfig.from_pretrained(encoder)).save_pretrained(other)
    run = "train", "--text", data / "text.txt", "--step-words", 50, "-o", tmp_path / "model"
    assert tagger(*run, "--encoder", encoder, "--adapter", 2, "--words", 50) == 0
    run += "--words", 200
    assert tagger(*run, "--encoder", other, "--adapter", 2) == 1
    assert "other data or settings" in capsys.readouterr().err
    assert tagger(*run, "--encoder", encoder, "--adapter", 3) == 1
    assert "another shape" in capsys.readouterr().err
    assert tagger(*run, "--encoder", encoder, "--adapter", 2) == 0


def test_pretrained_words_join_the_compact_vocabulary(data, encoder, tmp_path):
    start = "--embeddings-from", encoder, "--cased-tokenizers", encoder
    assert (
        tagger("train", "--text", data / "text.txt", *start, "--words", 50, "-o", tmp_path / "m")
        == 0
    )
    model = read_model(tmp_path / "m")
    assert "rome" in model.vocabulary.split()
    assert np.isfinite(model.weight("encoder.pieces.weight")).all()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train"], "nothing to train on"),
        (["train", "--text", "text.txt", "--device", "abacus"], "'abacus'"),
        (["train", "--rows", "missing"], "label_map.txt"),
        (["train", "--text", "text.txt", "--init", "rows"], "no tagger.json"),
        (["train", "--lessons", "text.txt"], "not an output of"),
        (["all", "--text", "/dev/null"], "must be a file"),
        (["align", "text.txt"], "text.txt, line 1"),
        (["vocab", "corpus.tsv"], "corpus.tsv, line 1"),
    ],
)
def test_bad_input_writes_nothing(data, tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(data)
    assert tagger(*words, "-o", tmp_path / "out") == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("step", "name"), [("pairs", "text.txt"), ("align", "corpus.tsv"), ("vocab", "aligned.tsv")]
)
def test_an_input_is_not_overwritten(data, tmp_path, capsys, step, name):
    (path := tmp_path / name).write_bytes(content := (data / name).read_bytes())
    assert tagger(step, path, "-o", path) == 1
    assert "would overwrite the input" in capsys.readouterr().err
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("name", "content"),
    [("in.tsv", b"MONEY\t$5\tfive dollars\n"), ("in.jsonl", b'{"written": "It is $5."}\n')],
)
def test_compressed_pairs_keep_their_format(tmp_path, capsys, name, content):
    outputs = []
    for path, packed in (name, content), (f"{name}.gz", gzip.compress(content)):
        (tmp_path / path).write_bytes(packed)
        assert tagger("pairs", tmp_path / path, "--invented", 0, "-o", "-") == 0
        outputs.append(capsys.readouterr().out)
    assert outputs[0] == outputs[1] != ""


def test_a_bad_folder_fails_before_training(data, monkeypatch, capsys):
    monkeypatch.delattr(Trainer, "_step")
    assert tagger("train", "--text", data / "text.txt", "-o", data / "text.txt") == 1
    assert "File exists" in capsys.readouterr().err


def test_a_run_that_diverges_keeps_its_last_checkpoint(data, tmp_path, capsys):
    run = "train", "--text", data / "text.txt", "--step-words", 50, "-o", tmp_path
    assert tagger(*run, "--words", 50) == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert tagger(*run, "--words", 5000, "--rate", 100_000) == 1
    assert "try a lower --rate" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
