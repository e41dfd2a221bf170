import numpy as np
import pytest
from verbeam import Decoder
from verbeam.audio.kept_audio import KeptAudio
from verbeam.transducer_recording import search_recording

TOKENS = ["<blank>", "▁We", "▁met", "▁Yes", "▁No", "ted", ".", ","]
BLANK, STOP = 0, TOKENS.index(".")


class Forgetful:
    """A frame names its token, and whether a text that has had a full stop still hears it.

    A new text also hears the token of a third column. The state is the last token, and whether
    there has been a stop.
    """

    blank, state_size, durations = BLANK, 2, (1,)

    def predict(self, tokens, states):
        return np.stack([tokens, np.maximum(states[:, 1], tokens == STOP)], axis=1)

    def join(self, frames, states):
        token, sure, early = frames.T.astype(int)
        token = np.where((states[:, 1] == 0) | (sure == 1), token, BLANK)
        token = np.where((states[:, 0] == BLANK) & (early > 0), early, token)
        token = np.where(token == states[:, 0], BLANK, token)
        return 20.0 * np.eye(len(TOKENS) + 1)[token]


def frames(*parts):
    """Numbers are silences. Tokens in a list are heard whatever came before."""
    rows = []
    for part in parts:
        if isinstance(part, int):
            rows += [[BLANK, 1, 0]] * part
        else:
            rows += [[TOKENS.index(token), isinstance(part, list), 0] for token in part]
    return np.array(rows, np.float32)


def search(encoded, nbest=1):
    decoder = Decoder(TOKENS, frame_seconds=0.08)
    return search_recording(decoder, Forgetful(), np.array_split(encoded, 3), None, nbest)


@pytest.mark.parametrize("nbest", [1, 2])
def test_sentences_that_the_predictor_passes_over_are_found(nbest):
    skipped = ("▁No", "ted", "."), 600, ("▁We", "▁met", "."), 12
    encoded = frames(["▁We", "▁met", "."], 5, *skipped, ["▁Yes", "."], 20, ("▁No", "."))
    assert Decoder(TOKENS).decode_transducer(Forgetful(), encoded).text == "We met. Yes."
    found = search(encoded, nbest)
    assert found.text == "We met. Noted. We met. Yes. No."
    assert found.timesteps == np.flatnonzero(encoded[:, 0]).tolist()
    assert found.tokens == encoded[found.timesteps, 0].tolist()
    assert [word.start_frame for word in found.words] == [0, 1, 8, 611, 612, 626, 648]
    assert found.words[3].start == pytest.approx(611 * 0.08)


@pytest.mark.parametrize("early", [1, 2, 3])
def test_a_word_that_a_new_text_hears_sooner_is_not_doubled(early):
    encoded = frames(["▁We", "."], 20, ["▁No", "ted", "."])
    encoded[22 - early, 2] = TOKENS.index("▁No")
    assert search(encoded).text == "We. Noted."


def test_silence_changes_nothing():
    encoded = frames(30, ["▁We", "▁met"], 40, ["▁Yes", "."], 700)
    assert search(encoded) == Decoder(TOKENS, frame_seconds=0.08).decode_transducer(
        Forgetful(), encoded
    )


def test_a_predictor_that_never_wakes_loses_nothing_and_takes_linear_time():
    class Counting(Forgetful):
        def join(self, frames, states):
            self.rows += len(frames)
            return super().join(frames, states)

    def rows_for(sentences):
        model, encoded = Counting(), frames(*[("▁We", "▁met", "."), 400] * sentences)
        model.rows = 0
        found = search_recording(Decoder(TOKENS), model, [encoded])
        assert found.text == " ".join(["We met."] * sentences)
        return model.rows

    assert rows_for(12) < 2.5 * rows_for(6)


class Waiting(Forgetful):
    """A new text hears nothing. A frame's fourth column is its token's lead over another."""

    def join(self, frames, states):
        logits = super().join(frames[:, :3], states)
        logits[:, TOKENS.index("▁Yes")] = np.where(logits[:, BLANK], 0, 20 - frames[:, 3])
        logits[states[:, 0] == BLANK, BLANK] = 40
        return logits


SENTENCE = ["▁We", "▁met", "▁No", "ted", "."]


@pytest.mark.parametrize(
    ("said", "leads", "text"),
    [
        (SENTENCE, [9], "We met Noted."),
        (["▁met", *SENTENCE], [9], "Met We met Noted."),
        (["▁We", "."], [9], ""),
        (SENTENCE, [1], ""),
        (SENTENCE * 3, [1, 9, 1], "We met Noted."),
    ],
)
def test_what_only_a_predictor_in_mid_sentence_hears_counts_if_it_is_sure(said, leads, text):
    column = np.pad(np.repeat(leads, len(said) // len(leads)), 15, constant_values=9)
    encoded, decoder = np.c_[frames(15, said, 15), column], Decoder(TOKENS)
    assert decoder.decode_transducer(Waiting(), encoded).text == ""
    found = search_recording(decoder, Waiting(), [encoded])
    assert found.text == text
    assert "".join(TOKENS[token] for token in found.tokens).lower().split("▁")[1:] == (
        text.lower().split()
    )


def test_what_the_encoder_drops_is_heard_again_by_itself():
    """A sample is a token, and the encoder drops the middle of anything long."""

    def encoder(blocks):
        encoded = np.c_[tokens := np.concatenate(list(blocks)), np.ones_like(tokens), 0 * tokens]
        lengths.append(len(encoded))
        if len(encoded) > 60:
            encoded[10:-10, 0] = BLANK
        yield np.pad(encoded, [(0, 1), (0, 0)])

    lengths, samples = [], frames(SENTENCE, 25, SENTENCE, 25, SENTENCE)[:, 0]
    heard = KeptAudio(np.array_split(samples, 4), encoder, encoder, stride=1)
    found = search_recording(Decoder(TOKENS), Forgetful(), heard)
    assert found.text == "We met Noted. We met Noted. We met Noted."
    assert found.timesteps == np.flatnonzero(samples).tolist()
    assert lengths == [65, 56]


def test_an_unsure_noise_does_not_end_the_search_of_its_gap():
    encoded = frames(15, ["▁met"], 1500, SENTENCE, 15)
    leads = np.where(np.arange(len(encoded)) < 20, 1, 9)
    found = search_recording(Decoder(TOKENS), Waiting(), [np.c_[encoded, leads]])
    assert found.text == "We met Noted."
    assert found.timesteps == list(range(1516, 1521))


def test_an_alternative_that_only_skips_a_sentence_is_not_listed_twice():
    class Doubting(Forgetful):
        def join(self, frames, states):
            logits = super().join(frames, states)
            logits[frames[:, 0] == TOKENS.index("▁Yes"), BLANK] = 19
            return logits

    encoded, decoder = frames(["▁We", "▁met", "."], 15, ["▁Yes"], 15), Decoder(TOKENS)
    ranked = decoder.decode_transducer(Doubting(), encoded, nbest=2).alternatives
    assert [t.text for t in ranked] == ["We met. Yes", "We met."]
    ranked = search_recording(decoder, Doubting(), [encoded], nbest=2).alternatives
    assert [t.text for t in ranked] == ["We met. Yes"]


def test_a_stretch_that_is_dropped_again_is_heard_by_phrases():
    """A frame is a token and its loudness. The encoder drops all of a clip with two voices."""

    def encoder(blocks):
        tokens, loudness = np.concatenate(list(blocks)).reshape(-1, 2).T
        has_one_voice = len(set(loudness) - {0}) == 1
        yield np.c_[tokens * has_one_voice, np.ones_like(tokens), 0 * tokens]

    tokens = frames(SENTENCE, 65, SENTENCE, 25)[:, 0]
    loudness = np.repeat([1, 0, 2], [30, 30, len(tokens) - 60])
    samples = np.c_[tokens, loudness].ravel().astype(np.float32)
    found = search_recording(Decoder(TOKENS), Forgetful(), KeptAudio([samples], *[encoder] * 2, 2))
    assert found.text == "We met Noted. We met Noted."
    assert found.timesteps == np.flatnonzero(tokens).tolist()
