"""With only the required dependencies, each way into an optional feature names its extra."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from synthetic import LETTERS, SENTENCES, spoken

EXAMPLE = Path(__file__).parents[2] / "examples" / "tickets.flac"
STORED = Path(__file__).parents[1] / "stored" / "version-1"
OPTIONAL = """av flashlight huggingface_hub matplotlib nemo_text_processing ray soxr
    tokenizers torch transformers triton yaml"""
WITHOUT_EXTRAS = f"import sys; sys.modules.update(dict.fromkeys({OPTIONAL.split()}))\n"
MAIN = "from verbeam.cli.main import main; sys.exit(main())"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "a.flac").symlink_to(EXAMPLE)
    (tmp_path / "tokens.txt").write_text("\n".join(LETTERS))
    (tmp_path / "text").write_text(f"a {SENTENCES[0]}\n")
    (tmp_path / "tokenizer.json").write_text(
        '{"model": {"type": "Unigram", "vocab": [["<unk>", 0], ["\\u2581a", -1], ["t", -2]]}}'
    )
    np.savez(tmp_path / "e.npz", a=spoken(SENTENCES[0]))

    def error_of(code, *words):
        command = [sys.executable, "-c", WITHOUT_EXTRAS + code, *words]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert result.returncode == 1, result.stderr
        return result.stderr.splitlines()

    return error_of


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("transcribe a.flac", "audio"),
        ("emit a.flac -o out.npz", "audio"),
        ("format text --device cuda", "gpu"),
        (f"format text --model {STORED / 'tagger-bert'}", "large"),
        ("normalize text - --engine nemo", "nemo"),
        ("tune e.npz text --tokens tokens.txt --lm en --plot out.png", "plot"),
        ("decode e.npz --tokens tokens.txt -o out.txt --ray", "ray"),
        ("format --manifest text -o out.txt --ray", "ray"),
        ("lexicon --tokens tokenizer.json --words text -o out.txt", "tokenizers"),
        ("lm build text --tokens tokenizer.json -o out.vlm", "tokenizers"),
        ("tagger train --text text -o out", "train"),
        ("tagger all --text text -o out", "train"),
        ("tagger import-nemo text -o out", "train"),
        ("tagger evaluate --text text --device cuda", "gpu"),
    ],
)
def test_a_command_says_one_line_and_writes_nothing(run, tmp_path, command, extra):
    (line,) = run(MAIN, *command.split())
    assert line.endswith(f"install verbeam with its `{extra}` extra")
    assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize(
    ("code", "remedy"),
    [
        ("verbeam.Formatter(device='cuda')", "`gpu` extra"),
        ("verbeam.Decoder('tokens.txt', backend='flashlight')", "flashlight-text"),
        ("torchaudio.CTCDecoderLM", "flashlight-text"),
        ("torchaudio.ctc_decoder(None, ['-', '|'])(np.full((1, 1, 2), -1.0))", "`audio` extra"),
        ("pyctcdecode.BeamSearchDecoderCTC.load_from_hf_hub('a/b')", "`audio` extra"),
    ],
)
def test_a_call_raises_import_error(run, code, remedy):
    imports = "import numpy as np, verbeam; from verbeam.compat import pyctcdecode, torchaudio\n"
    last = run(imports + code)[-1]
    assert last.startswith("ImportError: ")
    assert remedy in last
