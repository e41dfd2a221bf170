import os
import threading

import numpy as np
import pytest
from verbeam.audio.recording import Recording

soundfile = pytest.importorskip("soundfile")
pytest.importorskip("soxr")


def tone(rate, seconds=5.0):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(round(rate * seconds)) / rate)


def read(path, channel=None):
    return np.concatenate(list(Recording(str(path), channel).blocks(16_000)))


@pytest.mark.parametrize("rate", [8_000, 16_000, 22_050, 44_100, 96_000])
@pytest.mark.parametrize("suffix", ["wav", "flac"])
def test_any_rate_gives_the_same_sound(tmp_path, rate, suffix):
    path = tmp_path / f"tone.{suffix}"
    soundfile.write(path, tone(rate), rate)
    assert Recording(str(path)).seconds == 5
    np.testing.assert_allclose(read(path)[200:-200], tone(16_000)[200:-200], atol=2e-3)


def test_channels_are_averaged_or_chosen(tmp_path):
    path = tmp_path / "call.wav"
    soundfile.write(path, np.outer(tone(16_000), [0, 1, 0.5]), 16_000)
    np.testing.assert_allclose(read(path), tone(16_000) / 2, atol=1e-4)
    np.testing.assert_allclose(read(path, channel=2), tone(16_000), atol=1e-4)
    for channel in (0, 4):
        with pytest.raises(ValueError, match=f"no channel {channel}: it has 3"):
            Recording(str(path), channel)


def test_reads_a_pipe(tmp_path):
    soundfile.write(tmp_path / "tone.wav", tone(16_000), 16_000)
    os.mkfifo(pipe := tmp_path / "pipe")
    content = (tmp_path / "tone.wav").read_bytes()
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    np.testing.assert_allclose(read(pipe), tone(16_000), atol=1e-4)


def test_bad_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        Recording(str(tmp_path / "absent.wav"))
    (tmp_path / "notes.wav").write_text("not audio")
    with pytest.raises(ValueError, match=r"cannot read .*notes\.wav as WAV"):
        Recording(str(tmp_path / "notes.wav"))
    soundfile.write(tmp_path / "nan.wav", [0.0, np.nan], 16_000, subtype="FLOAT")
    with pytest.raises(ValueError, match=r"nan\.wav holds samples that are not finite"):
        read(tmp_path / "nan.wav")
