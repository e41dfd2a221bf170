import os
import threading

import numpy as np
import pytest
from tiny_media import encode
from verbeam.audio.recording import Recording, SampleArray, resampled

soundfile = pytest.importorskip("soundfile")
pytest.importorskip("soxr")


def tone(rate, seconds=5.0):
    """Its pitch rises, so that no shift in time goes unseen."""
    time = np.arange(round(rate * seconds)) / rate
    return 0.5 * np.sin(2 * np.pi * (300 + 40 * time) * time)


def whole(sound):
    return np.concatenate([np.empty((0, sound.channels)), *sound.blocks()])


def read(path, *part):
    recording = Recording(str(path), *part)
    first = (block[:, 0] for block in recording.blocks())
    return np.concatenate(list(resampled(first, recording.rate, 16_000)))


@pytest.mark.parametrize("rate", [8_000, 16_000, 22_050, 44_100, 96_000])
@pytest.mark.parametrize("suffix", ["wav", "flac"])
def test_any_rate_gives_the_same_sound(tmp_path, rate, suffix):
    path = tmp_path / f"tone.{suffix}"
    soundfile.write(path, tone(rate), rate)
    assert Recording(str(path)).seconds == 5
    np.testing.assert_allclose(read(path)[200:-200], tone(16_000)[200:-200], atol=2e-3)


@pytest.mark.parametrize(
    ("suffix", "subtype", "channels"),
    [
        *(("wav", name, 2) for name in ("PCM_U8", "PCM_24", "DOUBLE", "ULAW", "ALAW")),
        ("wav", "PCM_16", 10),
        ("flac", "PCM_24", 8),
        *((suffix, "PCM_16", 2) for suffix in ("aiff", "au", "caf", "w64", "nist", "rf64")),
    ],
)
def test_samples_equal_libsndfiles(tmp_path, suffix, subtype, channels):
    path = tmp_path / f"a.{suffix}"
    soundfile.write(path, np.random.default_rng(0).uniform(-1, 1, (9000, channels)), 8000, subtype)
    np.testing.assert_allclose(whole(Recording(str(path))), soundfile.read(path)[0], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.m4a", "aac"),
        ("a.mp4", "aac"),
        ("a.mp3", "mp3"),
        ("a.opus", "libopus"),
        ("a.flac", "flac"),
    ],
)
def test_compressed_files_keep_their_timing_whole_and_in_parts(tmp_path, name, codec):
    path = encode(tmp_path / name, tone(48_000), 48_000, codec, picture=name == "a.mp4")
    samples = read(path)
    assert len(samples) == pytest.approx(80_000, abs=400)
    assert np.corrcoef(samples[:78_000], tone(16_000)[:78_000])[0, 1] > 0.98
    part = read(path, 3.25, 1.0)
    assert len(part) == 16_000
    assert np.corrcoef(part, samples[52_000:68_000])[0, 1] > 0.98
    with pytest.raises(ValueError, match=r"ends at 5.* before the offset 90"):
        read(path, 90)


def test_sound_that_starts_late_or_stops_keeps_the_pictures_clock(tmp_path):
    starts = {0: 1.5, 32_000: 10}
    path = encode(
        tmp_path / "a.mkv", tone(16_000), 16_000, "pcm_f32le", picture=True, starts=starts
    )
    first, rest = np.split(tone(16_000), [32_000])
    expected = np.concatenate([np.zeros(24_000), first, np.zeros(104_000), rest])
    np.testing.assert_allclose(read(path), expected, atol=1e-6)


def test_a_tag_need_not_be_utf8(tmp_path):
    path = encode(tmp_path / "a.wav", tone(16_000), 16_000, "pcm_s16le")
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"caf\xe9"))
    assert len(read(path)) == 80_000


@pytest.mark.filterwarnings("ignore:passed over", "ignore:.*unless it misstates")
def test_joined_files_are_read_to_the_end(tmp_path):
    first = encode(tmp_path / "a.mp3", tone(16_000), 16_000, "mp3")
    second = encode(tmp_path / "b.mp3", np.outer(tone(48_000), [1, 1]), 48_000, "mp3", "stereo")
    (tmp_path / "both.mp3").write_bytes(first.read_bytes() + second.read_bytes())
    assert len(read(tmp_path / "both.mp3")) / 16_000 == pytest.approx(10, abs=0.3)


@pytest.mark.parametrize(
    ("suffix", "codec"), [("flac", "flac"), ("webm", "libopus"), ("mp3", "mp3")]
)
def test_a_file_that_is_cut_short_does_not_pass_for_whole(tmp_path, suffix, codec):
    path = encode(tmp_path / f"a.{suffix}", tone(16_000, 8), 16_000, codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    expected = pytest.warns if suffix == "mp3" else pytest.raises
    with expected(
        UserWarning if suffix == "mp3" else ValueError, match="cut short: it has . of its 8 seconds"
    ):
        read(path)


def test_a_pipe_can_be_read_twice_whatever_it_holds(tmp_path):
    path = encode(tmp_path / "a.m4a", tone(16_000), 16_000, "aac")
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[path.read_bytes()], daemon=True).start()
    recording = Recording(str(pipe))
    for _ in range(2):
        np.testing.assert_array_equal(whole(recording)[:, 0], read(path))


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("tone.wav", tone(16_000), 16_000)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile tone.wav\n")
    with pytest.raises(ValueError, match=r"cannot read list\.wav as audio"):
        read("list.wav")
    soundfile.write("concat:tone.wav", tone(16_000, 1), 16_000)
    assert len(read("concat:tone.wav")) == 16_000


@pytest.mark.parametrize("suffix", ["wav", "mp3", "m4a", "flac", "txt"])
@pytest.mark.parametrize("content", ["", "not audio", "not audio\n" * 500])
def test_other_files_are_named(tmp_path, suffix, content):
    (path := tmp_path / f"notes.{suffix}").write_text(content)
    with pytest.raises(ValueError, match=rf"cannot read .*notes\.{suffix} as audio"):
        Recording(str(path))


def test_bad_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        Recording(str(tmp_path / "absent.wav"))
    soundfile.write(tmp_path / "nan.wav", [0.0, np.nan], 16_000, subtype="FLOAT")
    with pytest.raises(ValueError, match=r"nan\.wav holds samples that are not finite"):
        read(tmp_path / "nan.wav")
    soundfile.write(tmp_path / "slow.wav", [0.0] * 9, 1)
    with pytest.raises(ValueError, match=r"slow\.wav has 1 samples a second"):
        read(tmp_path / "slow.wav")


def test_arrays_may_have_either_order_and_whole_numbers():
    samples = np.outer(tone(16_000), [1, -0.5])
    for form in samples, samples.T, (samples * 2**15).astype(np.int16):
        np.testing.assert_allclose(whole(SampleArray(form, 16_000)), samples, atol=1e-4)
    with pytest.raises(TypeError, match="file, or samples"):
        SampleArray(b"RIFF", 16_000)
    for shape in (), (2, 2, 2), (100, 100):
        with pytest.raises(ValueError, match="expected samples"):
            SampleArray(np.zeros(shape), 16_000)
