"""With nothing pruned, the search must agree with scoring every path in plain Python."""

import numpy as np
import pytest
import verbeam
from decoding.test_against_brute_force import (
    CHARACTERS,
    EXHAUSTIVE,
    PIECES,
    WEIGHTS,
    WORDS,
    assert_ranks,
    language_scores,
    ranking,
    text_of,
)
from lm.arpa_reference import reference_score, write_table
from synthetic import LETTERS, frames_of, lm_table, spoken
from toy_transducers import RandomTransducer, ScriptedTransducer, every_path, greedy

KINDS = pytest.mark.parametrize("durations", [(), (0, 1, 2, 3)], ids=["rnnt", "tdt"])
SCHEMES = pytest.mark.parametrize("tokens", [CHARACTERS, PIECES], ids=["characters", "pieces"])


def cases(tokens, durations):
    """Each model, its frames, and every path's tokens, steps and score."""
    letters = {index for index, token in enumerate(tokens) if token.strip("|▁") and index}
    for seed in range(4):
        model = RandomTransducer(seed, tokens, durations)
        # The search opens as the greedy one does, so that must open at once.
        candidates = (
            model.frames(other, 4 if durations else 2 + (seed == 3)) for other in range(99)
        )
        frames = next(each for each in candidates if {*greedy(model, each[:1])[0][:1]} & letters)
        paths = every_path(model, frames, letters)
        yield model, frames, [([tokens[t] for t, _ in path if t], path, s) for path, s in paths]


def follows_best_tokens(path, tokens):
    """For each word, whether its steps, up to the next word, all take their likeliest token."""
    follows, between_words = [], True
    for token, best in path:
        between_words |= tokens[token][0] in "|▁"
        if token and between_words and tokens[token] not in "|▁":
            follows.append(True)
            between_words = False
        if follows and not best:
            follows[-1] = False
    return follows


@KINDS
@SCHEMES
def test_word_lm(tmp_path, tokens, durations):
    table = lm_table(WORDS)
    lm = write_table(table, tmp_path / "lm.arpa")
    decoder = verbeam.Decoder(tokens, lm, **WEIGHTS, **EXHAUSTIVE)
    for model, frames, paths in cases(tokens, durations):
        heard = ranking(
            (((text_of(e), *follows_best_tokens(path, tokens)), s) for e, path, s in paths), False
        )
        scored = (
            (text, score + language)
            for (text, *follows), score in heard.items()
            for language in language_scores(table, text, False, follows)
        )
        expected = ranking(scored, False)
        for nbest in (1, 10):
            assert_ranks(decoder.decode_transducer(model, frames, nbest=nbest), expected, nbest)


@KINDS
def test_token_lm(tmp_path, durations):
    table = lm_table(["a | a b | b", "a b b | a", "b | b a"], order=4)
    lm = write_table(table, tmp_path / "lm.arpa")
    decoder = verbeam.Decoder(CHARACTERS, lm, lm_weight=0.7, word_score=0.2, **EXHAUSTIVE)
    for model, frames, paths in cases(CHARACTERS, durations):
        heard = ranking(((tuple(e), s) for e, _, s in paths), False)
        scored = (
            (text_of(e), s + 0.7 * reference_score(table, " ".join(e)) + 0.2 * len(e))
            for e, s in heard.items()
        )
        assert_ranks(decoder.decode_transducer(model, frames, nbest=5), ranking(scored, False), 5)


@KINDS
@SCHEMES
def test_boosts(tokens, durations):
    weights = {"a b": 1.5, "b": 2.0, "b a": 2.5, "ab": 1.25, "a a": 3.0}
    decoder = verbeam.Decoder(tokens, **EXHAUSTIVE)

    def earned(text):
        # These phrases are too short or common to earn more than their weights' least.
        return sum(
            2 * (weight - 1) * f" {text} ".startswith(f" {phrase} ", at)
            for phrase, weight in weights.items()
            for at in range(len(text))
        )

    for model, frames, paths in cases(tokens, durations):
        heard = ranking(((text_of(e), s) for e, _, s in paths), False)
        assert_ranks(decoder.decode_transducer(model, frames, nbest=8), heard, 8)
        expected = {text: score + earned(text) for text, score in heard.items()}
        for nbest in (1, 8):
            assert_ranks(decoder.decode_transducer(model, frames, weights, nbest), expected, nbest)


@KINDS
@pytest.mark.parametrize("seed", range(4))
def test_the_best_path_is_greedy_unless_something_leads_away(word_lm, durations, seed):
    model = RandomTransducer(seed, LETTERS, durations, max_symbols=3)
    frames = model.frames(seed, 100)
    tokens, timesteps = greedy(model, frames)
    plain = verbeam.Decoder(LETTERS)
    for found in (
        plain.decode_transducer(model, frames),
        plain.decode_transducer(model, frames, nbest=3),
        plain.replace(beam_size=1).decode_transducer(model, frames),
        verbeam.Decoder(LETTERS, word_lm, beam_size=1).decode_transducer(model, frames),
    ):
        assert (found.tokens, found.timesteps) == (tokens, timesteps)
        assert found.text == text_of(LETTERS[token] for token in tokens)


def test_a_tie_goes_the_greedy_way():
    frames = frames_of([{"b": 0.0, "a": 0.0}, {"c": 0.0, None: 0.0}])
    found = verbeam.Decoder(LETTERS).decode_transducer(ScriptedTransducer(LETTERS), frames, nbest=4)
    assert found.text == "a"
    assert {each.text for each in found.alternatives} == {"a", "b", "ac", "bc"}


@KINDS
def test_a_text_is_empty_only_where_the_greedy_one_is(word_lm, durations):
    deleting = verbeam.Decoder(LETTERS, word_lm, lm_weight=5, word_score=-20)
    inventing = verbeam.Decoder(LETTERS, word_score=20)
    empty = []
    for seed in range(40):
        model = RandomTransducer(seed, LETTERS, durations)
        model.bias[0] = 4
        frames = model.frames(seed, 3)
        empty.append(not text_of(LETTERS[token] for token in greedy(model, frames)[0]))
        for decoder, boost in (deleting, None), (inventing, {"a": 20, "go": 20}):
            assert (decoder.decode_transducer(model, frames, boost).text == "") == empty[-1]
    assert 5 < sum(empty) < 35


def test_boosts_and_an_lm_mend_words_at_the_default_settings(word_lm):
    model = ScriptedTransducer(LETTERS)
    frames = spoken("go hoXe to nova grYt", X={"n": 0, "m": -1}, Y={"i": 0, "a": -3})
    assert verbeam.Decoder(LETTERS).decode_transducer(model, frames).text == "go hone to nova grit"
    decoder = verbeam.Decoder(LETTERS, word_lm)
    found = decoder.decode_transducer(model, frames, boost=["Nova Grat"])
    assert found.text == "go home to Nova Grat"
    assert [word.boosted for word in found.words] == [False, False, False, True, True]
    suppressed = verbeam.Decoder(LETTERS).decode_transducer(model, frames, boost={"grit": -1})
    assert suppressed.text == "go hone to nova grat"


def test_a_phrase_reaches_far_for_a_word_that_is_said_but_not_into_a_pause():
    tokens = ["<blank>", "▁go", "▁quill", "▁quillofar"]
    decoder, model = verbeam.Decoder(tokens), ScriptedTransducer(tokens)
    for heard, text in ("▁quill", "go quillofar"), (None, "go"):
        frames = frames_of(["▁go", {heard: 0, "▁quillofar": -8}], tokens)
        assert decoder.decode_transducer(model, frames, ["quillofar"]).text == text


def test_an_lm_cannot_gain_by_silencing_the_model(word_lm):
    class Shy(ScriptedTransducer):
        """It says no more after an apostrophe."""

        def predict(self, tokens, states):
            return np.maximum(states, tokens[:, None] == LETTERS.index("'"))

        def join(self, frames, states):
            return super().join(np.where(states, frames_of([None]), frames), states)

    frames = spoken("we met X xa xb xc the salt", X={None: 0, "'": -0.5})
    decoder = verbeam.Decoder(LETTERS, word_lm)
    assert decoder.decode_transducer(Shy(LETTERS), frames).text == "we met xa xb xc the salt"
    unpruned = decoder.replace(beam_threshold=np.inf)
    assert unpruned.decode_transducer(Shy(LETTERS), frames).text == "we met '"


def test_a_heavy_phrase_cannot_take_over_the_text():
    tokens = ["<blank>", "▁go", "▁quillofar"]
    decoder, model = verbeam.Decoder(tokens), ScriptedTransducer(tokens)

    def text(lag, words):
        frames = frames_of([{"▁go": 0, "▁quillofar": -lag}] * words, tokens)
        return decoder.decode_transducer(model, frames, {"quillofar": 20}).text.split()

    assert (text(12, 1), text(20, 1)) == (["quillofar"], ["go"])
    assert "quillofar quillofar" not in " ".join(text(12, 9))


class Swayed(ScriptedTransducer):
    """A frame holds two rows of logits: the second is for a text that has had a comma."""

    def __init__(self, tokens):
        super().__init__(tokens)
        self.comma = tokens.index(",")

    def predict(self, tokens, states):
        return np.maximum(states, tokens[:, None] == self.comma)

    def join(self, frames, states):
        return super().join(np.where(states, *np.hsplit(frames, 2)[::-1]), states)


@pytest.mark.parametrize(
    ("plain", "swayed", "text"),
    [
        (["▁go", {None: 0, ",": -1}, "▁go"], [None, None, "▁quillofar"], "go go"),
        (
            ["▁go", {".": 0, ",": -1}, None, None, None, None],
            [None, None, "▁go", "▁go", "▁go", "▁quillofar"],
            "go.",
        ),
    ],
    ids=["a mark", "talk in a silence"],
)
def test_a_phrase_is_not_reached_by_inventing(plain, swayed, text):
    tokens = ["<blank>", "▁go", "▁quillofar", ",", "."]
    frames = np.hstack([frames_of(plain, tokens), frames_of(swayed, tokens)])
    decoder = verbeam.Decoder(tokens)
    assert decoder.decode_transducer(Swayed(tokens), frames, ["quillofar"]).text == text


def test_a_name_that_is_also_a_word_keeps_the_models_case():
    tokens = ["<blank>", "▁mark", "▁Mark", "▁quillofar", "▁We", "."]
    frames = frames_of(["▁We", "▁mark", "▁quillofar", "▁Mark", "."], tokens)
    found = verbeam.Decoder(tokens).decode_transducer(
        ScriptedTransducer(tokens), frames, ["Mark", "Quillofar"]
    )
    assert found.text == "We mark Quillofar Mark."


def test_times_and_confidence():
    class Slow(ScriptedTransducer):
        durations = (3,)

    frames = np.repeat(frames_of(["g", "o", "|", None, {"o": 0, "a": -0.5}, "n"]), 3, axis=0)[:-1]
    found = verbeam.Decoder(LETTERS, frame_seconds=0.08).decode_transducer(Slow(LETTERS), frames)
    go, on = found.words
    assert (go.text, go.start, go.end) == ("go", 0, 0.48)
    assert (on.text, on.start_frame, on.end_frame) == ("on", 12, len(frames))
    assert 0.5 < on.confidence < go.confidence < 1


def test_the_predictor_runs_once_for_a_sequence():
    class Counting(ScriptedTransducer):
        def predict(self, tokens, states):
            sequences.extend(later := states[:, 0] * 29 + tokens)
            return later[:, None]

    sequences = []
    frames = frames_of(["a", *[{None: 0, "b": -1}] * 3, "c"])
    verbeam.Decoder(LETTERS).decode_transducer(Counting(LETTERS), frames, nbest=4)
    assert len(set(sequences)) == len(sequences) > 4
