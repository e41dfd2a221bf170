import itertools
import json

import jiwer
import numpy as np
import pytest
import verbeam
from synthetic import LETTERS, spoken, write_lm
from verbeam.cli.main import main
from verbeam.decoding.settings import write_settings
from verbeam.training.tuning import LADDERS, tune

# Each needs the weights on one side of a line, and the defaults are on the wrong side of some.
SPEECH = {
    "lm": ("the cat sat", spoken("the Xat sat", X={"c": -3.5, "m": 0})),
    "not-too-much-lm": ("the mat sat", spoken("the Xat sat", X={"c": -6, "m": 0})),
    "name": ("pass the salk", spoken("pass the salX", X={"k": 0, "t": -5})),
    "plain": ("we met at noon", spoken("we met at noon")),
}
EMISSIONS = {key: matrix for key, (_, matrix) in SPEECH.items()}
REFERENCES = {key: text for key, (text, _) in SPEECH.items()}


def wer(decoder):
    texts = [best.text for best in decoder.decode_batch(list(EMISSIONS.values()))]
    return 100 * jiwer.wer(list(REFERENCES.values()), texts)


@pytest.fixture
def decoder(word_lm):
    return verbeam.Decoder(LETTERS, word_lm, lm_weight=0.1, unk_score=-10, token_threshold=8)


def test_it_finds_the_best_of_the_whole_grid_and_saves_it(decoder, word_lm, tmp_path):
    tuning = tune(decoder, EMISSIONS, REFERENCES)
    grid = itertools.product(*(ladder[::2] for ladder in LADDERS.values()))
    lowest = min(wer(decoder.replace(**dict(zip(LADDERS, p, strict=True)))) for p in grid)
    assert tuning.rate <= lowest + 1e-9 < tuning.start_rate == pytest.approx(wer(decoder))

    tuning.save(tmp_path / "tuned.json")
    loaded = verbeam.Decoder(LETTERS, word_lm, settings=tmp_path / "tuned.json")
    assert wer(loaded) == pytest.approx(tuning.rate)
    assert loaded.settings.token_threshold == 8
    assert np.min(tuning.plane()) == min(tuning.unknown_line()) == tuning.rate


def test_weights_that_cannot_be_bettered_stay(decoder):
    tuning = tune(decoder, {"a": EMISSIONS["plain"]}, {"a": "We met, at noon."})
    assert (tuning.best, tuning.rate) == (tuning.start, 0)


def test_a_closed_vocabulary_stays_closed(decoder, tmp_path):
    tuning = tune(decoder.replace(unk_score=-np.inf), EMISSIONS, REFERENCES)
    tuning.save(tmp_path / "tuned.json")
    saved = json.loads((tmp_path / "tuned.json").read_text())["settings"]
    assert saved["open_vocabulary"] is False
    assert "unk_score" not in saved


def test_a_script_without_spaces_is_scored_by_character(tmp_path):
    tokens = ["<blank>", *"今日は晴雨です"]
    lm = write_lm(tmp_path / "lm.arpa", ["今 日 は 晴 で す"])
    emissions = {"a": spoken("今日は雨です", tokens)}
    tuning = tune(verbeam.Decoder(tokens, lm), emissions, {"a": "今日は晴です。"})
    assert (tuning.metric, tuning.rate) == ("CER", pytest.approx(100 / 6))


@pytest.mark.parametrize(
    ("emissions", "references", "message"),
    [
        (EMISSIONS, {"lm": "a", "x": "b"}, "references lack 3 ids: not.*emissions lack the id x"),
        ({}, {}, "no utterances"),
        (EMISSIONS, dict.fromkeys(SPEECH, ""), "have no words"),
        (EMISSIONS, dict.fromkeys(SPEECH, "other speech"), "do not match the emissions"),
        (EMISSIONS | {"name": EMISSIONS["name"] * np.nan}, REFERENCES, "utterance name: frame 0"),
    ],
)
def test_bad_input(decoder, emissions, references, message):
    with pytest.raises(ValueError, match=message):
        tune(decoder, emissions, references)


@pytest.fixture
def command(tmp_path, word_lm, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("speech.npz", **EMISSIONS)
    (tmp_path / "tokens.txt").write_text("\n".join(LETTERS))
    lines = [f"{key}\t{text.upper()}\r\n\r\n" for key, text in reversed(REFERENCES.items())]
    (tmp_path / "text").write_text("".join(lines), "utf-8-sig")
    return ["tune", "speech.npz", "text", "--tokens", "tokens.txt", "--lm", str(word_lm)]


def test_the_command_saves_what_decode_loads(command, tmp_path, capsys):
    pytest.importorskip("matplotlib")
    write_settings("tuned.json", {"lm_weight": 0.1, "unk_score": -10, "token_threshold": 8})
    flags = ["--settings", "tuned.json", "--word-score", "0.25", "--plot", "wer.svg"]
    assert main([*command, *flags, "-o", "tuned.json"]) == 0
    *table, _, before, after = capsys.readouterr().out.splitlines()
    assert table[1].split() == ["0.25"]
    assert "word_score 0.25" in after
    assert json.loads((tmp_path / "tuned.json").read_text())["settings"]["word_score"] == 0.25
    assert after.removeprefix("after:  ") in (tmp_path / "wer.svg").read_text()

    assert main(["decode", "speech.npz", *command[3:], "--settings", "tuned.json"]) == 0
    texts = [line.split(maxsplit=1)[1] for line in capsys.readouterr().out.splitlines()]
    assert f"WER {100 * jiwer.wer(list(REFERENCES.values()), texts):.2f}%" in after
    assert after.split()[2] != before.split()[2]


def test_the_command_can_print_the_settings(command, capsys):
    pytest.importorskip("matplotlib")
    assert main([*command, "-o", "-", "--no-open-vocabulary", "--plot", "wer.PNG"]) == 0
    assert json.loads(capsys.readouterr().out)["settings"]["open_vocabulary"] is False


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--lm", "none"], "without a language model"),
        (["--lm-weight", "1", "--word-score", "0", "--unk-score", "0"], "every weight is fixed"),
        (["--plot", "wer.doc"], ".png, .svg or .pdf"),
        (["--plot", "nowhere/wer.png"], "there is no folder"),
        (["-o", "./text"], "would overwrite the input"),
        (["-o", "wer.png", "--plot", "./wer.png"], "cannot both go"),
    ],
)
def test_the_command_refuses_before_it_writes(command, tmp_path, capsys, flags, message):
    if "--plot" in flags:
        pytest.importorskip("matplotlib")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    words = command[:-2] if "--lm" in flags else command
    output = [] if "-o" in flags else ["-o", "tuned.json"]
    assert main([*words, *output, *flags]) == 1
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
