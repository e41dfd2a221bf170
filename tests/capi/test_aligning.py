import c_library
import pytest
import verbeam
from synthetic import LETTERS, spoken

FRAMES = spoken("um doctor lee paid five dollars")
TEXT, OTHER = "Dr. Lee finally paid $5.", "Turn left and stop."


@pytest.mark.parametrize("frame_seconds", [None, 0.04])
def test_equal_to_python(frame_seconds):
    expected = verbeam.Decoder(LETTERS, frame_seconds=frame_seconds).align(FRAMES, TEXT)
    assert expected.words[2] == verbeam.Word("finally")
    decoder = c_library.Decoder(LETTERS, frame_seconds=frame_seconds)
    assert decoder.align(FRAMES, TEXT) == expected
    assert decoder.align_batch([FRAMES] * 3, [TEXT, OTHER, TEXT]) == [expected, None, expected]


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (OTHER, c_library.MISMATCH, "another recording"),
        (None, c_library.INVALID, "`text` is NULL"),
        (b"\xff", c_library.INVALID, "not UTF-8"),
    ],
)
def test_failures(text, status, message):
    with pytest.raises(c_library.Failure, match=message) as caught:
        c_library.Decoder(LETTERS).align(FRAMES, text)
    assert caught.value.status == status
