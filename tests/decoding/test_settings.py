import argparse
import dataclasses
import inspect
import math

import pytest
from synthetic import LETTERS, PIECES
from verbeam import Decoder
from verbeam.cli.decoder_options import add_search_arguments, decoder_keywords
from verbeam.decoding.settings import KINDS, SEARCH_KINDS, Settings, write_settings

STORED_1 = (
    '{"format": "verbeam-settings", "version": 1, "settings": {"lm_weight": 0.9, "beam_size": 7}}'
)


def test_defaults_follow_the_tokens(word_lm):
    assert (
        Decoder(PIECES, word_lm).settings.lm_weight < Decoder(LETTERS, word_lm).settings.lm_weight
    )


def test_the_types_keywords_and_flags_follow_the_cores_list():
    assert {field.name: field.type for field in dataclasses.fields(Settings)} == SEARCH_KINDS
    keywords = inspect.signature(Decoder).parameters
    assert all(keywords[name].annotation == kind | None for name, kind in KINDS.items())
    add_search_arguments(parser := argparse.ArgumentParser())
    for name, kind in SEARCH_KINDS.items():
        flag = ["--" + name.replace("_", "-"), *([] if kind is bool else ["1"])]
        ((found, value),) = decoder_keywords(parser.parse_args(flag)).items()
        assert (found, type(value)) == (name, kind)


def test_keywords_win_over_the_file(tmp_path):
    (tmp_path / "tuned.json").write_text(STORED_1)
    settings = Decoder(LETTERS, settings=tmp_path / "tuned.json", beam_size=9).settings
    assert (settings.lm_weight, settings.beam_size) == (0.9, 9)


def test_file_round_trip(tmp_path, word_lm):
    write_settings(tmp_path / "tuned.json", {"word_score": -0.25, "unk_score": -math.inf})
    settings = Decoder(LETTERS, word_lm, settings=tmp_path / "tuned.json").settings
    assert (settings.word_score, settings.open_vocabulary) == (-0.25, False)


@pytest.mark.parametrize(
    ("old", "new"),
    [("1,", "2,"), ("lm_weight", "alpha"), ("0.9", '"high"'), ("}}", ""), ("verbeam-", "")],
)
def test_bad_file_is_named(tmp_path, old, new):
    (tmp_path / "tuned.json").write_text(STORED_1.replace(old, new))
    with pytest.raises(ValueError, match=r"tuned\.json"):
        Decoder(LETTERS, settings=tmp_path / "tuned.json")


def test_replace_leaves_the_original(word_lm):
    original = Decoder(LETTERS, word_lm, beam_size=5)
    changed = original.replace(lm_weight=3)
    assert (changed.settings.beam_size, changed.settings.lm_weight) == (5, 3)
    assert original.settings == Decoder(LETTERS, word_lm, beam_size=5).settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("beam_size", 0),
        ("beam_size", 2.5),
        ("beam_threshold", -1),
        ("lm_weight", math.nan),
        ("word_score", math.inf),
        ("log_add", "yes"),
        ("threads", 0),
        ("frame_seconds", 0),
        ("backend", "tpu"),
    ],
)
def test_bad_value_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        Decoder(LETTERS, **{name: value})
