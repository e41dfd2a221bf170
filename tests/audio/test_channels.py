import numpy as np
import pytest
from tiny_media import encode, talk
from verbeam.audio.channels import tracks
from verbeam.audio.recording import Recording, SampleArray

ANN, BOB = talk(1, [(0, 4), (9, 12)]), talk(2, [(3.5, 8)])
HISS, OTHER_HISS = talk(3, []), talk(4, [])


def heard(*channels, channel="auto"):
    found = tracks(SampleArray(np.stack(channels), 16_000), channel)
    return {track.speaker: np.concatenate(list(track.blocks())) for track in found}


@pytest.mark.parametrize(
    "channels",
    [
        (ANN, BOB),
        (ANN, BOB / 20),
        (talk(1, [(0, 12)]), talk(2, [(0, 12)])),
        (talk(1, [(0, 5), (6, 12)]), talk(2, [(0, 12)]) / 10),
        (talk(1, [(0, 12)]), talk(2, [(5, 5.5)])),
        (ANN, HISS, BOB),
    ],
    ids=["turns", "one faint", "at once", "at once and faint", "one brief", "three channels"],
)
def test_a_calls_channels_are_heard_apart_and_untouched(channels):
    found = heard(*channels)
    assert list(found) == [str(number + 1) for number in range(len(channels))]
    np.testing.assert_array_equal(list(found.values()), channels)


@pytest.mark.parametrize(
    "channels",
    [
        (ANN, ANN),
        (ANN + HISS, np.roll(ANN, 30) / 2 + OTHER_HISS),
        (ANN + BOB / 2, BOB + ANN / 2),
        (ANN, HISS),
        (0 * ANN, ANN),
        (ANN, ANN / 30),
        (0 * ANN, 0 * ANN),
    ],
    ids=["copies", "two microphones", "panned", "hiss", "dead", "echo alone", "silence"],
)
def test_other_stereo_is_heard_once(channels):
    ((speaker, samples),) = heard(*channels).items()
    assert speaker is None
    np.testing.assert_allclose(samples, np.mean(channels, axis=0), atol=1e-7)


def test_channels_that_cancel_are_not_averaged():
    np.testing.assert_array_equal(heard(ANN, -ANN)[None], ANN)


@pytest.mark.parametrize(("loss", "lag"), [(8, 0), (20, 0.02), (20, 0.33)])
def test_an_echo_of_the_other_speaker_is_muted(loss, lag):
    echoed = [
        own + np.roll(other, round(lag * 16_000)) / loss for own, other in [(ANN, BOB), (BOB, ANN)]
    ]
    first, second = heard(*echoed).values()
    assert np.abs(first[5 * 16_000 : 8 * 16_000]).max() < 1e-3
    assert np.abs(second[16_000 : 3 * 16_000]).max() < 1e-3
    np.testing.assert_array_equal(first[: 4 * 16_000], echoed[0][: 4 * 16_000])
    np.testing.assert_array_equal(second[60_000:128_000], echoed[1][60_000:128_000])


def test_a_surround_mix_is_heard_once(tmp_path):
    samples = np.stack([ANN, ANN * 0, BOB, *[ANN * 0] * 3], axis=1)
    path = encode(tmp_path / "film.wav", samples, 16_000, "pcm_s16le", "5.1")
    assert [track.speaker for track in tracks(Recording(str(path)))] == [None]


def test_a_choice_is_obeyed():
    np.testing.assert_array_equal(heard(ANN, BOB, channel=2)[None], BOB)
    np.testing.assert_allclose(heard(ANN, BOB, channel="mix")[None], (ANN + BOB) / 2)
    np.testing.assert_array_equal(list(heard(ANN, ANN, channel="each").values()), [ANN, ANN])
    assert list(heard(ANN, channel="each")) == ["1"]
    for channel, message in (0, "no channel 0: it has 2"), (3, "no channel 3"), ("left", "each"):
        with pytest.raises(ValueError, match=message):
            heard(ANN, BOB, channel=channel)
