"""Files that releases wrote still open and give their results. Never write them again."""

from pathlib import Path

import numpy as np
import pytest
from lm.arpa_reference import FIXTURES
from synthetic import LETTERS, spoken
from verbeam import Decoder, Formatter
from verbeam.cli.main import main
from verbeam.decoding.emission_files import EmissionFiles, EmissionHeader
from verbeam.formatting.base_models import BASE_VARIABLE

STORED = Path(__file__).parent / "version-1"
SECOND = STORED.with_name("version-2")


def test_emissions():
    files = EmissionFiles([STORED / "emissions.npz"])
    assert files.header == EmissionHeader(tuple(LETTERS), 0, 1, 0.02)
    assert files.ids == ["doubtful", "é"]
    np.testing.assert_array_equal(dict(files)["é"], spoken("we saw"))


def test_tuned_settings():
    settings = Decoder(LETTERS, FIXTURES / "stored-1.vlm", settings=STORED / "tuned.json").settings
    assert (settings.lm_weight, settings.word_score, settings.beam_size) == (0.8, -0.25, 16)
    assert (settings.log_add, settings.open_vocabulary) == (True, False)


@pytest.mark.parametrize(
    ("name", "scores"),
    [("stored-1.vlm", [-2.84602, -3.23795]), ("stored-1.packed", [-2.79999, -3.25])],
)
def test_language_models(name, scores):
    decoder = Decoder(LETTERS, FIXTURES / name, settings=STORED / "tuned.json")
    found = [decoder.decode(frames) for _, frames in EmissionFiles([STORED / "emissions.npz"])]
    assert [transcript.text for transcript in found] == ["the cat", "we saw"]
    assert [transcript.score for transcript in found] == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "tags", "written"),
    [
        (
            "tagger-compact",
            "s_ _2 s_ _1_ _1_ s_ _5 _1_ s_",
            "The, u S? And TWENTY, five, É, 語 paying?",
        ),
        (
            "tagger-bert",
            "_$<< _2 _2_ _3_> _$<< _2_ _2_ _2_ _2_",
            "The, U, s and, twenty, five é, 語 paying?",
        ),
    ],
)
def test_taggers(name, tags, written):
    text = "the u s and twenty five é 語 paying"
    assert Formatter(STORED / name).explain([text])[0].tags == tags.split()
    assert Formatter(STORED / name, itn=False).format(text) == written


def test_emissions_of_a_call(capsys):
    assert main(["decode", str(SECOND / "emissions.npz")]) == 0
    assert capsys.readouterr().out == "call [speaker:2] we saw [speaker:1] the cat\nmono we\n"


def test_a_tagger_of_spans():
    """It learned these three texts by heart."""
    spoken = ["we paid at two ten", "we paid two ten", "room two ten"]
    written = Formatter(SECOND / "tagger-compact").format_batch(spoken)
    assert written == ["We paid at 2:10.", "We paid 2.10.", "Room 210?"]


def test_an_adapter(monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.setenv(BASE_VARIABLE, str(SECOND / "base"))
    # This tiny model has near ties, which int8 would break by processor.
    monkeypatch.setattr("verbeam.formatting.voting.has_int8", lambda: False)
    formatter = Formatter(SECOND / "tagger-adapter", itn=False)
    assert formatter.format("dollars twenty five one") == "Dollars Twenty five One."
    assert formatter.format("one twenty hundred third") == "One Twenty hundred Third."


def test_a_lesson():
    pytest.importorskip("torch")
    from verbeam.training.tagger.lessons import read_lesson

    lesson = read_lesson(STORED / "lesson.safetensors")
    said = " ".join(lesson.words[at] for at in lesson.text)
    assert said == "we paid five dollars on may third and the us"
    assert lesson.labels["marks"].tolist() == [0, 0, 0, 1, 0, 0, 2, 0, 0, 3]
    assert lesson.sentence_ends.tolist() == [7, 10]
    assert lesson.advice["marks"][0] == pytest.approx([0.524, 0.075, 0.141, 0.06], abs=1e-3)
