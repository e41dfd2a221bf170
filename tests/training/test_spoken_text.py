import pytest
from verbeam.training.spoken_text import spoken_sentences


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Dr. Lee paid $5. Was it enough? Yes!", "doctor lee paid five dollars/was it enough/yes"),
        ('She said "stop." We left.', "she said stop/we left"),
        ("J. Smith came", "j smith came"),
        ("It’s a 'well-known' café -- isn't it", "it's a well known café isn't it"),
        ("so <inaudible> we <b>go</b>", "so we go"),
        ("co\u00adoperate\u00a0now", "cooperate now"),
        ("किताब, पानी", "किताब पानी"),
    ],
)
def test_written_text_becomes_plain_sentences(written, expected):
    assert list(spoken_sentences(["", written, "..."])) == expected.split("/")


def test_long_texts_keep_their_order():
    assert list(spoken_sentences(["1", "2", "3"] * 2000)) == ["one", "two", "three"] * 2000
