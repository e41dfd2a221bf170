"""`transcribe` and `emit`, with tiny models of random weights."""

import json
import shutil
import string
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from verbeam.cli import transcribe
from verbeam.cli.main import main
from verbeam.decoding.emission_files import EmissionFiles

soundfile = pytest.importorskip("soundfile")
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

EXAMPLE = Path(__file__).parents[2] / "examples" / "tickets.flac"
LETTERS = ["|", *string.ascii_uppercase, "<pad>"]


def save_model(folder, tokens=LETTERS, kind="Wav2Vec2ForCTC", **options):
    folder.mkdir(exist_ok=True)
    torch.manual_seed(0)
    config = transformers.Wav2Vec2Config(
        vocab_size=len(tokens),
        pad_token_id=len(tokens) - 1,
        conv_dim=[8] * 7,
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        num_conv_pos_embeddings=4,
        num_conv_pos_embedding_groups=1,
        initializer_range=2.0,
        **options,
    )
    getattr(transformers, kind)(config).save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    transformers.Wav2Vec2CTCTokenizer(str(folder / "vocab.json")).save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("model"))


@pytest.fixture
def run(capsys, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(name, *words, status=0):
        capsys.readouterr()
        chosen = [] if name == "decode" else ["--model", model]
        assert main([name, *map(str, [*chosen, *words])]) == status
        captured = capsys.readouterr()
        return captured.err if status else captured.out

    return command


def noise(path, seconds, rate=16_000):
    samples = np.random.default_rng(0).uniform(-0.5, 0.5, round(seconds * rate))
    Path(path).parent.mkdir(exist_ok=True)
    soundfile.write(path, samples, rate)
    return path


def test_matches_the_transformers_pipeline(run, model):
    samples, _ = soundfile.read(noise("clip.wav", 2), dtype="float32")
    expected = transformers.pipeline("automatic-speech-recognition", str(model))(samples)["text"]
    assert len(expected) > 20
    assert run("transcribe", "clip.wav").split() == ["clip", *expected.split()]


@pytest.mark.parametrize("flags", [[], ["--nbest", 3]])
def test_emit_then_decode_equals_transcribe(run, flags):
    audio = [EXAMPLE, noise("long.wav", 9, rate=8_000), "--window-seconds", 3]
    run("emit", *audio, "-o", "e.npz", "--dtype", "float32")
    lines = run("transcribe", *audio, "--format", "jsonl", *flags)
    assert lines == run("decode", "e.npz", "--format", "jsonl", *flags)
    assert 8 < json.loads(lines.splitlines()[1])["words"][-1]["end"] <= 9


@pytest.mark.parametrize(
    ("options", "seconds"), [({}, 0.02), ({"add_adapter": True, "num_adapter_layers": 2}, 0.08)]
)
def test_emit_stores_the_frame_rate_and_tokens(run, tmp_path, options, seconds):
    folder = save_model(tmp_path / "other", **options)
    run("emit", noise("a.wav", 20), "--model", folder, "--window-seconds", 4.1, "-o", "e.npz")
    files = EmissionFiles(["e.npz"])
    assert vars(files.header) == {
        "tokens": tuple(LETTERS),
        "blank": 27,
        "separator": 0,
        "frame_seconds": seconds,
    }
    matrix = dict(files)["a"]
    assert len(matrix) == pytest.approx(20 / seconds, abs=1)
    np.testing.assert_allclose(np.exp(matrix.astype(float)).sum(axis=1), 1, atol=0.01)


def test_memory_does_not_grow_with_the_recording(run):
    def peak(seconds):
        noise("a.wav", seconds, rate=8_000)
        tracemalloc.start()
        run("transcribe", "a.wav", "--window-seconds", 5)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(20) + 1e6 > peak(200)


def test_empty_and_tiny_recordings(run):
    audio = noise("empty.wav", 0), noise("tiny.wav", 0.001)
    assert run("transcribe", *audio).split()[:2] == ["empty", "tiny"]
    run("emit", *audio, "-o", "e.npz")
    assert [len(matrix) for _, matrix in EmissionFiles(["e.npz"])] == [0, 1]


def test_ids_are_single_fields_and_never_clash(run):
    audio = [noise(name, 0) for name in ("a/x.wav", "b/x.wav", "my call.wav")]
    assert run("transcribe", *audio).split() == ["a/x.wav", "b/x.wav", "my_call"]
    assert "both have the id x" in run("transcribe", audio[0], audio[0], status=1)


@pytest.mark.parametrize(
    ("card", "tokens", "lm"),
    [
        ("language: en", LETTERS, "en"),
        ("language:\n- en-US", LETTERS, "en"),
        ("language: nl", LETTERS, None),
        ("language: [en, de]", LETTERS, None),
        ("language: en", ["ə", *LETTERS], None),
        ("license: mit", LETTERS, None),
        (None, LETTERS, None),
    ],
)
def test_the_english_lm_is_for_english_models_only(run, tmp_path, monkeypatch, card, tokens, lm):
    folder = save_model(tmp_path / "carded", tokens)
    if card:
        (folder / "README.md").write_text(f"---\n{card}\n---\n")
    defaults = []
    make_decoder = transcribe.make_decoder

    def spy(arguments, header, default_lm):
        defaults.append(default_lm)
        return make_decoder(arguments, header)

    monkeypatch.setattr(transcribe, "make_decoder", spy)
    run("transcribe", noise("a.wav", 0), "--model", folder)
    assert defaults == [lm]


def test_english_models_give_written_text_by_default(run, tmp_path):
    folder = save_model(tmp_path / "english")
    (folder / "README.md").write_text("---\nlanguage: en\n---\n")
    flags = noise("a.wav", 2), "--model", folder, "--lm", "none"
    spoken = run("transcribe", *flags, "--no-written").split(maxsplit=1)[1]
    assert spoken.isupper()
    written = run("transcribe", *flags)
    assert not written[2:].isupper()
    assert written.endswith((".\n", "?\n"))
    assert "00:00:0" in run("transcribe", *flags, "--format", "srt")


def test_unusable_models_are_refused(run, tmp_path, model):
    audio = noise("a.wav", 1)
    headless = save_model(tmp_path / "headless", kind="Wav2Vec2Model")
    assert "no weights for lm_head" in run("transcribe", audio, "--model", headless, status=1)
    weights = shutil.copytree(model, tmp_path / "broken") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    assert "cannot load broken" in run("transcribe", audio, "--model", "broken", status=1)
    weights.rename(weights.with_name("pytorch_model.bin"))
    assert "model.safetensors" in run("transcribe", audio, "--model", "broken", status=1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["transcribe", "a.wav", "absent.wav"], "absent.wav"),
        (["transcribe", "a.wav", "--window-seconds", 0], "at least 2 seconds"),
        (["transcribe", "a.wav", "--model", "./absent"], "no model folder ./absent"),
        (["transcribe", "a.wav", "--device", "abacus"], "cannot use the device abacus"),
        (["transcribe", "a.wav", "-o", "a.wav"], "named like an input"),
        (["emit", "a.wav", "-o", "a.wav"], "must end in .npz"),
    ],
)
def test_bad_requests(run, words, message):
    noise("a.wav", 1)
    assert message in run(*words, status=1)
    assert soundfile.info("a.wav").duration == 1
