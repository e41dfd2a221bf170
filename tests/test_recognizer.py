import io
import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from tiny_audio import PIECES, noise, save_model, save_transducer, soundfile, torch, transformers
from tiny_media import talk
from verbeam import Decoder, Formatter, Recognizer
from verbeam.cli.main import main
from verbeam.pipeline import left_to_model
from verbeam.transducer_recording import search_recording
from verbeam.transducers import ParakeetTransducer


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def recognizer(model):
    return Recognizer(model, lm=None)


def test_paths_arrays_and_tensors_give_the_models_own_text(model, recognizer, tmp_path):
    samples, _ = soundfile.read(path := noise(tmp_path / "a.wav", 2), dtype="float32")
    expected = transformers.pipeline("automatic-speech-recognition", str(model))(samples)["text"]
    whole_numbers = soundfile.read(path, dtype="int16")[0]
    files = path, str(path), path.read_bytes(), io.BytesIO(path.read_bytes())
    for audio in *files, samples, torch.from_numpy(samples)[None], whole_numbers:
        assert recognizer.transcribe(audio).text.split() == expected.split()


def test_samples_at_another_rate_equal_their_file(recognizer, tmp_path):
    samples, rate = soundfile.read(path := noise(tmp_path / "a.wav", 2, rate=8_000))
    assert recognizer.transcribe(samples, sample_rate=rate) == recognizer.transcribe(path)
    with pytest.raises(ValueError, match="a file states its own"):
        recognizer.transcribe(path, sample_rate=rate)


def test_the_command_gives_the_same_words(model, tmp_path, capsys):
    soundfile.write(
        path := tmp_path / "a.wav", np.c_[talk(1, [(0, 2)], 4), talk(2, [(2, 4)], 4)], 16_000
    )
    flags = "--lm", "en", "--beam-size", "3", "--tagger", "en", "--format", "jsonl"
    assert main(["transcribe", str(path), "--model", str(model), *flags]) == 0
    words = json.loads(capsys.readouterr().out)["words"]
    shares = []
    recognizer = Recognizer(model, "en", Formatter(), beam_size=3)
    found = recognizer.transcribe(path, progress=shares.append).words
    assert [(w.text, w.speaker) for w in found] == [(w["text"], w["speaker"]) for w in words]
    assert {word.speaker for word in found} == {"1", "2"}
    assert sum(shares) == pytest.approx(1)


def test_a_boost_changes_the_text(recognizer):
    samples = talk(1, [(0, 1)], 1)
    best, other, *_ = recognizer.transcribe(samples, nbest=5).alternatives
    (word,) = set(other.text.split()) - set(best.text.split())
    assert word in recognizer.transcribe(samples, {word: 3}).text.split()


def test_threads_may_share_it(recognizer):
    clips = [talk(seed, [(0, 1)], 1) for seed in range(6)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(recognizer.transcribe, clips)) == [*map(recognizer.transcribe, clips)]


def test_english_is_not_forced_on_other_models(model, recognizer):
    with pytest.warns(UserWarning, match="not marked as English only"):
        plain = Recognizer(model)
    assert (plain.decoder.lm, plain.formatter) == (None, None)
    samples = talk(1, [(0, 1)], 1)
    written = Recognizer(model, None, {"model": "en"}).transcribe(samples)
    assert written == Formatter().format(recognizer.transcribe(samples))


@pytest.mark.parametrize(
    ("tokens", "steps"),
    [
        ("abcAB0123456789", []),
        ("abc.,", ["punctuation"]),
        ("abcAB.,", ["punctuation", "casing"]),
        ("abcAB.,0123456789", ["punctuation", "casing", "itn"]),
    ],
)
def test_what_a_model_writes_itself_is_left_to_it(tokens, steps):
    assert left_to_model(tokens) == steps


def test_bad_requests(model, recognizer):
    with pytest.raises(TypeError, match="written must be"):
        Recognizer(model, None, "en")
    with pytest.raises(ValueError, match="threads"):
        Recognizer(model, threads=0)
    for audio in (np.zeros(10), 16_000), ["a.wav"], {"array": [0.0]}:
        with pytest.raises(TypeError, match="audio must be a file, or samples"):
            recognizer.transcribe(audio)
    with pytest.raises(ValueError, match="not finite"):
        recognizer.transcribe(np.array([0, np.nan]))
    with pytest.raises(ValueError, match="nbest"):
        recognizer.transcribe(np.zeros(10), nbest=0)
    assert recognizer.transcribe([]).text == ""


@pytest.fixture(scope="module")
def tdt(tmp_path_factory):
    return save_transducer(tmp_path_factory.mktemp("tdt"))


@pytest.mark.parametrize("kind", ["TDT", "RNNT"])
def test_a_transducer_decodes_its_encoders_output(tmp_path, kind, recwarn):
    folder = save_transducer(tmp_path, kind)
    network = getattr(transformers, f"ParakeetFor{kind}").from_pretrained(folder)
    samples = talk(1, [(0, 4)], 4)
    inputs = transformers.ParakeetFeatureExtractor()(samples, return_tensors="pt")
    # With gradients, torch takes other kernels, which round otherwise.
    with torch.inference_mode():
        encoded = network.encoder(**inputs)
    chunks = [encoded.last_hidden_state[0, encoded.attention_mask[0].bool()].numpy()]
    decoder = Decoder(PIECES, frame_seconds=0.08)
    recognizer = Recognizer(folder, device="cpu")
    for nbest in 1, 3:
        expected = search_recording(decoder, ParakeetTransducer(network), chunks, ["abba"], nbest)
        assert recognizer.transcribe(samples, ["abba"], nbest=nbest) == expected
        assert expected.words
        assert recognizer.transcribe([], nbest=nbest).text == ""
    assert not [warning for warning in recwarn if "language model" in str(warning.message)]


def test_a_transducers_own_marks_and_numbers_are_left_alone(tdt):
    text = "The one five we. 15, we paid five dollars"
    recognizer = Recognizer(tdt, written={"itn": True, "punctuation": True})
    assert recognizer.decoder.lm is None
    assert recognizer.formatter.format(text) == text


def test_a_transducers_memory_does_not_grow_with_the_recording(tdt, tmp_path, monkeypatch):
    for module in "transducer_recording", "audio.kept_audio":
        monkeypatch.setattr(f"verbeam.{module}._BYTES_IN_MEMORY", 1000)
    recognizer = Recognizer(tdt, window_seconds=5)

    def peak(seconds):
        noise(path := tmp_path / "a.wav", seconds)
        tracemalloc.start()
        transcript = recognizer.transcribe(path)
        kept, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert seconds - 5 < transcript.words[-1].end <= seconds + 0.4
        return most - kept

    assert peak(20) + 1e6 > peak(100)


@pytest.mark.parametrize("config", ['{"model_type": "whisper"}', '{"lang_ids": []}'])
def test_another_kind_of_model_is_pointed_elsewhere(tmp_path, capsys, config):
    (tmp_path / "config.json").write_text(config)
    assert main(["transcribe", str(noise(tmp_path / "a.wav", 1)), "--model", str(tmp_path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    for name in "CTC", "Parakeet TDT", "compat.transformers.BoostLogitsProcessor", "verbeam format":
        assert name in line


def test_what_needs_emissions_refuses_a_transducer(tdt, tmp_path, capsys):
    audio = str(noise(tmp_path / "a.wav", 1))
    (script := tmp_path / "a.txt").write_text("we")
    for words in ["emit", audio, "-o", str(tmp_path / "e.npz")], ["align", audio, str(script)]:
        assert main([*words, "--model", str(tdt)]) == 1
        assert "is a transducer: use one such as facebook/" in capsys.readouterr().err
    with pytest.raises(ValueError, match="alignment needs a CTC model"):
        Recognizer(tdt).align(audio, "we")
    assert main(["transcribe", audio, "--model", str(tdt)]) == 0


def test_audio_and_its_stored_emissions_align_alike(
    model, recognizer, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    heard = recognizer.transcribe(noise("a.wav", 3))
    Path("a.txt").write_text(text := heard.text.capitalize())
    aligned = recognizer.align("a.wav", text)
    assert [word.start for word in aligned.words] == pytest.approx(
        [word.start for word in heard.words], abs=0.15
    )
    assert main(["emit", "a.wav", "--model", str(model), "--dtype", "float32", "-o", "a.npz"]) == 0
    assert recognizer.align("a.npz", Path("a.txt")) == aligned
    Path("a.srt").write_text(f"1\n00:01:00,000 --> 00:01:01,000\n{text}\n")
    assert main(["align", "a.wav", "a.srt", "--model", str(model)]) == 0
    assert capsys.readouterr().out == recognizer.retime("a.wav", Path("a.srt"))
    assert recognizer.retime("a.wav", Path("a.srt").read_text()).startswith("1\n00:00:00,")
    with pytest.raises(ValueError, match="SRT or WebVTT"):
        recognizer.retime("a.wav", "a.srt")
