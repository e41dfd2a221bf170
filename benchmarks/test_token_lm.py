"""Lexicon-free search with a 6-gram over parakeet's pieces, in NeMo's encoding."""

import pytest
from contenders import FLASHLIGHT_BEAM, FLASHLIGHT_NARROW, FlashlightLexiconFree, Verbeam
from speech_sets import load_speech


@pytest.mark.parametrize(
    ("kind", "settings", "rounds"),
    [
        pytest.param(Verbeam, {}, 9, id="verbeam"),
        pytest.param(FlashlightLexiconFree, FLASHLIGHT_BEAM, 1, id="flashlight"),
        pytest.param(
            FlashlightLexiconFree, FLASHLIGHT_NARROW["token LM"], 5, id="flashlight-narrowed"
        ),
    ],
)
def test_token_lm(measure, data, kind, settings, rounds):
    speech = load_speech(data, "parakeet")
    decoder = kind(speech.folder, speech.folder / "token-6gram.arpa")
    measure("token LM", speech, lambda: decoder.texts(speech, **settings), rounds)
