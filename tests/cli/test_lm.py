import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from lm.arpa_reference import BIGRAMS, CORPUS, FIXTURES, sentences
from verbeam import Decoder, LanguageModel
from verbeam.cli.main import main

LETTERS = ["<pad>", "|", *"abcdefghijklmnopqrstuvwxyz"]
PIECES = ["▁the", "▁sal", "▁pass", "k", "t", "<blank>"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FIXTURES / "corpus.txt", tmp_path)
    Path("letters.txt").write_text("\n".join(LETTERS))
    Path("pieces.txt").write_text("\n".join(PIECES), encoding="utf-8")
    Path("salt.txt").write_text("pass the salt\n" * 5)
    Path("empty.txt").write_text("\n \n")


def run(command):
    assert main(command.split()) == 0


def near_tie(tokens, spelling):
    """Frames whose last token is k by a little, and t otherwise."""
    frames = np.full((len(spelling) + 1, len(tokens)), -20, np.float32)
    frames[range(len(spelling)), [tokens.index(token) for token in spelling]] = 0
    frames[-1, [tokens.index("k"), tokens.index("t")]] = -0.6, -0.8
    return frames


def test_build_from_several_files_and_compile(capsys):
    Path("a.txt").write_text("\n".join(CORPUS[:50]), encoding="utf-8-sig", newline="\r\n")
    Path("b.txt").write_text("\n\n".join(CORPUS[50:]), encoding="utf-8")
    run("lm build a.txt b.txt --order 4 --prune 0 0 1 -o lm.arpa")
    assert "lm.arpa: 98 1-grams" in capsys.readouterr().err
    run("lm compile lm.arpa -o lm.vlm")
    built, expected = LanguageModel("lm.vlm"), LanguageModel(FIXTURES / "pruned.arpa")
    for sentence in sentences():
        assert built.score(sentence) == pytest.approx(expected.score(sentence), abs=1e-3)


def test_build_in_a_pipeline():
    command = [sys.executable, "-m", "verbeam", "lm", "build", "-", "-o", "-"]
    run("lm build corpus.txt -o lm.arpa")
    piped = subprocess.check_output(command, input=Path("corpus.txt").read_bytes())
    assert piped == Path("lm.arpa").read_bytes()


def test_build_spoken_with_a_vocabulary():
    Path("written.txt").write_text("It cost $5. It cost a lot!")
    Path("words.txt").write_text("it five\r\ndollars\r\n")
    run("lm build written.txt --spoken --vocabulary words.txt --vocabulary-size 2 -o lm.vlm")
    assert LanguageModel("lm.vlm").words() == ["it", "dollars"]


@pytest.mark.parametrize(
    ("options", "tokens", "spelling"),
    [
        ("", LETTERS, "the|sal"),
        ("--tokens letters.txt", LETTERS, "the|sal"),
        ("--tokens pieces.txt", PIECES, ["▁the", "▁sal"]),
        ("--tokens pieces.txt --nemo-encoding", PIECES, ["▁the", "▁sal"]),
    ],
)
def test_a_built_model_flips_a_near_tie(options, tokens, spelling):
    run(f"lm build salt.txt -o lm.arpa {options}")
    frames = near_tie(tokens, spelling)
    assert Decoder(tokens).decode(frames).text == "the salk"
    assert Decoder(tokens, lm="lm.arpa").decode(frames).text == "the salt"


def test_the_embedded_model_flips_a_near_tie():
    assert Decoder(LETTERS, lm="en").decode(near_tie(LETTERS, "the|sal")).text == "the salt"


def test_lexicon_of_a_text_and_of_a_model(capsys):
    run("lexicon --tokens pieces.txt --words salt.txt")
    assert capsys.readouterr().out == "pass\t▁pass\nthe\t▁the\nsalt\t▁sal t\n"
    run("lm build corpus.txt -o lm.vlm")
    with pytest.warns(UserWarning, match="cannot spell 4 of 95 words.*can't"):
        run("lexicon --tokens letters.txt --lm lm.vlm -o lexicon.txt")
    assert "salt\ts a l t |\n" in Path("lexicon.txt").read_text()
    decoder = Decoder(LETTERS, lexicon="lexicon.txt", open_vocabulary=False)
    assert decoder.decode(near_tie(LETTERS, "the|sal")).text == "the salt"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("lm build empty.txt -o out", "no words"),
        ("lm build empty.txt --tokens letters.txt -o out", "no words"),
        ("lm build salt.txt absent.txt -o out", "absent.txt"),
        ("lm build salt.txt -o absent/out", "no folder"),
        ("lm build salt.txt -o ./salt.txt", "would overwrite the input salt.txt"),
        ("lm build salt.txt --nemo-encoding -o out", "need --tokens"),
        ("lm build salt.txt --tokens letters.txt --vocabulary-size 5 -o out", "cannot be limited"),
        ("lm compile salt.txt -o out", "salt.txt: not an ARPA"),
        ("lm compile tokens.vlm -o out.arpa", "no name for a compiled model"),
        ("lm compile tokens.vlm -o out.packed", "no name for a compiled model"),
        ("lexicon --tokens pieces.txt --lm tokens.vlm -o out", "needs no lexicon"),
        ("lexicon --tokens pieces.txt --words empty.txt -o out", "no words"),
        ("lexicon --tokens pieces.txt --words salt.txt -o salt.txt", "would overwrite"),
    ],
)
def test_bad_input_changes_no_file(command, message, capsys, tmp_path):
    run("lm build salt.txt --tokens pieces.txt -o tokens.vlm")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(command.split()) == 1
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_compiled_pruned_6gram_flips_a_near_tie():
    run(f"lm compile {shutil.copy(FIXTURES / 'order-6.arpa.xz', '.')} -o lm.vlm")
    assert Decoder(LETTERS, lm="lm.vlm").decode(near_tie(LETTERS, "the|sal")).text == "the salt"


@pytest.mark.parametrize("lm_weight", [0, 1])
def test_minus_infinity_in_a_model_gives_finite_scores(lm_weight):
    Path("lm.arpa").write_text(BIGRAMS.replace("-99", "-inf").replace("-2\t", "-inf\t"))
    transcript = Decoder(LETTERS, lm="lm.arpa", lm_weight=lm_weight).decode(
        near_tie(LETTERS, "go|sal")
    )
    assert np.isfinite(transcript.score)


def test_punctuated_text_needs_a_choice(capsys):
    Path("prose.txt").write_text("Pass the salt, please.\nThe salt is here.\n")
    assert main(["lm", "build", "prose.txt", "-o", "lm.vlm"]) != 0
    assert "'salt,' would be a word of its own" in capsys.readouterr().err
    assert not Path("lm.vlm").exists()
    for option, has_marks in ("--as-is", True), ("--spoken", False):
        run(f"lm build prose.txt {option} -o lm.vlm")
        assert ("salt," in LanguageModel("lm.vlm")) == has_marks


def test_text_without_spaces_is_refused(capsys):
    Path("zh.txt").write_text("我们明天在深圳办一张新的卡\n好\n", encoding="utf-8")
    assert main(["lm", "build", "zh.txt", "-o", "lm.vlm"]) != 0
    assert "no spaces between its words" in capsys.readouterr().err
    Path("zh.txt").write_text("我们 明天 在 深圳 办 一张 新的 卡\n好\n", encoding="utf-8")
    run("lm build zh.txt -o lm.vlm")
    assert "深圳" in LanguageModel("lm.vlm")
