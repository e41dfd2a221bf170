"""A word LM that lacks most of the speech."""

import numpy as np
import pytest
from lm.arpa_reference import write_table
from synthetic import PIECES, SENTENCES, details, frames_of, lm_table, spoken

FOREIGN = "how much was it you ask for five of"


@pytest.fixture(params=["with <unk>", "without"])
def small_lm(request, tmp_path):
    table = lm_table(SENTENCES)
    if request.param == "without":
        del table["<unk>",]
    return write_table(table, tmp_path / "small.arpa")


def doubtful(text):
    """Each gap could be skipped at a small cost."""
    return spoken(text.replace(" ", "X"), X={"|": 0.0, None: -2.0})


def test_words_that_the_lm_lacks_stay_apart(decoder, small_lm):
    assert decoder(lm=small_lm).decode(doubtful(FOREIGN)).text == FOREIGN


def test_pieces_stay_apart(decoder, small_lm):
    frames = frames_of(
        ["▁no", "va", {"▁s": 0.0, "s": -1.0}, "o", {"▁c": 0, "c": -1}, "at", "s"], PIECES
    )
    assert decoder(PIECES, small_lm).decode(frames).text == "nova so cats"


def test_the_lm_helps_again_after_them(decoder, small_lm):
    frames = spoken(f"{FOREIGN} the cXt sat on the mat", X={"u": 0.0, "a": -1.0})
    assert decoder(lm=small_lm).decode(frames).text == f"{FOREIGN} the cat sat on the mat"


def test_a_word_among_them_keeps_the_lexicons_spelling(decoder, word_lm):
    search = decoder(lm=word_lm, lexicon={"Ox": ["ox|"], "the": ["the|"]})
    assert search.decode(spoken("how much ox was it")).text == "how much Ox was it"


def test_boosts_reach_them(decoder, small_lm):
    frames = spoken("how much zorbX was it", X={"o": 0.0, "a": -3.0})
    search = decoder(lm=small_lm)
    assert search.decode(frames, boost=["Zorba"]).text == "how much Zorba was it"
    assert search.decode(frames, boost={"zorbo": -1}).text == "how much zorba was it"


def test_a_stream_settles_among_them(decoder, small_lm):
    search, frames = decoder(lm=small_lm), doubtful(" ".join([FOREIGN] * 4))
    stream = search.stream()
    updates = [stream.feed(chunk) for chunk in np.array_split(frames, 30)]
    assert sum(len(update.final) for update in updates) > 30
    assert details(stream.finish()) == details(search.decode(frames))
