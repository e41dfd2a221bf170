"""`transcribe` and `emit`, with tiny models of random weights."""

import json
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from tiny_audio import LETTERS, noise, save_model, soundfile, transformers
from tiny_base import embed_large_tagger
from tiny_media import encode, talk
from verbeam import recognizer
from verbeam.audio.recording import Recording
from verbeam.cli.main import main
from verbeam.decoding.emission_files import EmissionFiles
from verbeam.formatting import base_models

pytestmark = pytest.mark.filterwarnings("ignore:using no language model")

EXAMPLE = Path(__file__).parents[2] / "examples" / "tickets.flac"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield embed_large_tagger(tmp_path_factory.mktemp("large"), monkeypatch)


@pytest.fixture
def run(capsys, model, base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(name, *words, status=0):
        capsys.readouterr()
        chosen = [] if name == "decode" or "--model" in words else ["--model", model]
        assert main([name, *map(str, [*chosen, *words])]) == status
        captured = capsys.readouterr()
        return captured.err if status else captured.out

    return command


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
    assert "both have the id a/x.wav" in run("transcribe", audio[0], audio[0], status=1)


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
    make_decoder = recognizer.make_decoder

    def spy(keywords, header, threads):
        defaults.append(keywords["lm"])
        return make_decoder({}, header, threads)

    monkeypatch.setattr(recognizer, "make_decoder", spy)
    run("transcribe", noise("a.wav", 0), "--model", folder)
    assert defaults == [lm]


def test_english_models_give_written_text_by_default(run, tmp_path):
    folder = save_model(tmp_path / "english")
    (folder / "README.md").write_text("---\nlanguage: en\n---\n")
    flags = noise("a.wav", 2), "--model", folder, "--lm", "none"
    spoken = run("transcribe", *flags, "--no-written").split(maxsplit=1)[1]
    assert spoken.isupper()
    written = run("transcribe", *flags)
    assert written == run("transcribe", *flags, "--tagger", "en-large")
    assert written.lower().split()[1:] == [f"{word}?" for word in spoken.lower().split()]
    assert written != run("transcribe", *flags, "--tagger", "en")
    assert "00:00:0" in run("transcribe", *flags, "--format", "srt")


def test_without_its_base_a_whole_job_uses_the_compact_tagger(run, monkeypatch, recwarn):
    Path("junk.wav").write_text("not audio")
    rows = [{"audio_filepath": name} for name in (noise("a.wav", 2), "junk.wav", noise("b.wav", 1))]
    flags = *write_rows(*rows), "--written", "--lm", "none", "-o", "out.txt"
    run("transcribe", *flags, status=1)
    large = Path("out.txt").read_text()
    noise("junk.wav", 1)
    monkeypatch.setenv(base_models.BASE_VARIABLE, "./absent")
    run("transcribe", *flags)
    (warning,) = (str(w.message) for w in recwarn if "tagger" in str(w.message))
    assert warning.startswith("using the compact tagger")
    resumed = Path("out.txt").read_text()
    run("transcribe", *flags, "--tagger", "en")
    assert resumed == Path("out.txt").read_text()
    assert resumed.splitlines()[0] != large.splitlines()[0]
    error = run("transcribe", *flags, "--tagger", "en-large", status=1)
    assert "model.safetensors of nobody/tiny-base" in error


@pytest.mark.parametrize("flags", [["--written", "--no-punctuation", "--no-casing"], []])
def test_the_base_is_not_sought_unless_it_is_needed(run, monkeypatch, recwarn, flags):
    monkeypatch.setenv(base_models.BASE_VARIABLE, "./absent")
    run("transcribe", noise("a.wav", 1), *flags)
    assert not [warning for warning in recwarn if "tagger" in str(warning.message)]


def test_a_model_with_marks_and_capitals_keeps_its_own(run, tmp_path, monkeypatch, recwarn):
    folder = save_model(tmp_path / "marking", ["|", *"bcdfgjBQ.,", "<pad>"])
    monkeypatch.setenv(base_models.BASE_VARIABLE, "./absent")
    flags = noise("a.wav", 2), noise("b.wav", 0.1), "--model", folder
    heard = run("transcribe", *flags, "--no-written")
    assert run("transcribe", *flags, "--written") == heard
    assert not [warning for warning in recwarn if "tagger" in str(warning.message)]
    run("emit", *flags, "-o", "e.npz", "--dtype", "float32")
    assert run("decode", "e.npz", "--written") == heard
    assert run("transcribe", *flags, "--tagger", "en") != heard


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


def write_rows(*rows):
    Path("calls.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return "--manifest", "calls.jsonl"


def test_a_manifests_parts_are_heard_as_files_of_their_own(run):
    samples, rate = soundfile.read(noise("call.wav", 3, rate=8_000))
    soundfile.write("middle.wav", samples[rate : 2 * rate], rate)
    soundfile.write("end.wav", samples[2 * rate :], rate)
    manifest = write_rows(
        {"audio_filepath": "call.wav", "offset": 1, "duration": "1.0"},
        {"audio_filepath": "call.wav", "offset": 2.0},
        {"audio_filepath": "call.wav", "duration": 2},
        {"audio_filepath": "call.wav", "offset": 2, "duration": 0, "id": "rest"},
    )
    expected = run(
        "transcribe", "middle.wav", "end.wav", "call.wav", shutil.copy("end.wav", "rest.wav")
    )
    expected = expected.replace("middle", "call-00001000").replace("end", "call-00002000")
    assert run("transcribe", *manifest) == expected
    run("emit", *manifest, "-o", "e.npz", "--dtype", "float32")
    assert run("decode", "e.npz") == expected


def test_bad_recordings_are_named_and_only_they_are_heard_again(run, monkeypatch):
    Path("junk.wav").write_text("not audio")
    names = [noise("a.wav", 1), "junk.wav", noise("b.wav", 0.5)]
    rows = [{"audio_filepath": name} for name in names]
    late = [{"audio_filepath": "a.wav", "offset": offset} for offset in (9, -1)]
    errors = run("transcribe", *write_rows(*rows, *late), "-o", "out.txt", status=1)
    assert "calls.jsonl, line 2: utterance junk: cannot read junk.wav" in errors
    assert "line 4: utterance a-00009000: a.wav ends at 1 seconds" in errors
    assert '"offset" must be a number of seconds, not -1' in errors
    assert "junk.wav" in run("emit", *write_rows(*rows), "-o", "e.npz", status=1)
    run("transcribe", *write_rows(*rows), "-o", "out.txt", status=1)
    assert Path("out.txt.partial").read_text() == run("transcribe", "a.wav", "b.wav")

    expected = run("transcribe", "a.wav", noise("junk.wav", 0.7), "b.wav")
    heard = []
    blocks = Recording.blocks
    monkeypatch.setattr(Recording, "blocks", lambda *a: heard.append(a[0].name) or blocks(*a))
    run("transcribe", "--manifest", "calls.jsonl", "-o", "out.txt")
    assert (heard, Path("out.txt").read_text()) == (["junk.wav"], expected)


def test_a_build_without_models_still_transcribes_english(run, tmp_path, monkeypatch):
    folder = save_model(tmp_path / "english")
    (folder / "README.md").write_text("---\nlanguage: en\n---\n")
    monkeypatch.setattr("verbeam.embedded.FOLDER", tmp_path / "absent")
    with pytest.warns(UserWarning, match="this build has no embedded models"):
        assert run("transcribe", noise("a.wav", 1), "--model", folder)[2:].isupper()


def test_ctm_names_the_chosen_channel(run):
    samples, rate = soundfile.read(noise("right.wav", 1))
    soundfile.write("my call.wav", np.stack([0 * samples, samples], axis=1), rate)
    assert "no channel 3" in run("transcribe", "my call.wav", "--channel", 3, status=1)
    expected = run("transcribe", "right.wav", "--format", "ctm").replace("right 1", "my_call 2")
    assert run("transcribe", "my call.wav", "--channel", 2, "--format", "ctm") == expected != ""


def test_a_folder_stands_for_its_recordings(run):
    Path("calls").mkdir()
    expected = run("transcribe", noise("calls/a.wav", 1), noise("calls/b.WAV", 0.5))
    assert run("transcribe", "calls") == expected
    run("emit", "calls", "--threads", 1, "--dtype", "float32", "-o", "e.npz")
    assert run("decode", "e.npz") == expected
    encode("calls/c.m4a", talk(0, [(0, 1)], 1), 16_000, "aac")
    assert run("transcribe", "calls").splitlines()[2].startswith("c ")
    Path("calls/c.m4a").write_text("not audio")
    assert "cannot read calls/c.m4a" in run("transcribe", "calls", status=1)


@pytest.mark.filterwarnings("ignore:calls.jsonl is empty")
def test_an_empty_manifest_leaves_stored_emissions(run):
    Path("e.npz").write_text("earlier")
    assert "no recordings" in run("emit", *write_rows(), "-o", "e.npz", status=1)
    assert Path("e.npz").read_text() == "earlier"


@pytest.fixture
def call(run):
    channels = np.stack([talk(1, [(0, 2)], 4), talk(2, [(1.5, 4)], 4)], axis=1)
    soundfile.write("call.wav", channels, 16_000)
    return "call.wav"


def test_a_call_is_each_channels_words_in_turns(run, call):
    record = json.loads(run("transcribe", call, "--format", "jsonl"))
    assert record == json.loads(run("transcribe", call, "--format", "jsonl", "--channel", "each"))
    rows = ""
    for speaker in "12":
        alone = json.loads(run("transcribe", call, "--format", "jsonl", "--channel", speaker))
        own = [word for word in record["words"] if word["speaker"] == speaker]
        assert own == [word | {"speaker": speaker} for word in alone["words"]] != []
        rows += run("transcribe", call, "--format", "ctm", "--channel", speaker)
    assert run("transcribe", call, "--format", "ctm") == rows
    line = " ".join(f"[speaker:{turn['speaker']}] {turn['text']}" for turn in record["turns"])
    assert run("transcribe", call) == f"call {line}\n"
    nemo = json.loads(run("transcribe", call, "--format", "nemo"))
    assert [nemo[name] for name in ("pred_text", "words", "turns")] == [
        record[name] for name in ("text", "words", "turns")
    ]
    assert "speaker" not in run("transcribe", call, "--format", "jsonl", "--channel", "mix")


@pytest.mark.parametrize("flags", [["--nbest", 3], ["--written", "--tagger", "en"]])
def test_stored_emissions_keep_a_calls_channels(run, call, flags):
    audio = call, noise("mono.wav", 1), "--window-seconds", 3
    run("emit", *audio, "-o", "e.npz", "--dtype", "float32")
    lines = run("transcribe", *audio, "--format", "jsonl", *flags)
    assert run("decode", "e.npz", "--format", "jsonl", *flags) == lines
    assert ["turns" in json.loads(line) for line in lines.splitlines()] == [True, False]
    assert EmissionFiles(["e.npz"]).ids == ["call-1", "call-2", "mono"]
