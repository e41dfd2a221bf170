"""Promises of the manual, the changelog and the C header that no other test holds."""

import math
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import verbeam
from synthetic import LETTERS, details, noisy_speech, spoken
from test_interrupts import is_interrupted_once_long_enough
from verbeam import Phrase, Transcript, Word
from verbeam.formatting.subtitles import cues
from verbeam.normalization.scoring import score


def test_without_limits_of_time_a_cue_starts_with_its_first_word():
    chance = random.Random(0)
    words, time = [], 1.0
    for _ in range(300):
        text = "x" * chance.randint(1, 12) + chance.choice(["", "", "."])
        words.append(Word(text, round(time, 2), round(time + 0.1, 2)))
        time += chance.choice([0.1, 0.1, 0.3, 3])
    transcript = Transcript.from_words(words)

    def leads(**limits):
        said = iter(words)
        for cue in cues(transcript, **limits):
            first, *_ = [next(said) for _ in " ".join(cue.lines).split()]
            yield first.start - cue.start

    assert max(leads()) > 0.1
    assert set(leads(min_duration=0, reading_speed=math.inf)) == {0}


def test_a_spoken_form_sets_capitals_in_any_list():
    decoder, speech = verbeam.Decoder(LETTERS), spoken("it is goldman sachs")
    names = {"IT": "it", "GOLDMAN SACHS": "goldman sachs"}
    assert decoder.decode(speech, list(names)).text == "it is goldman sachs"
    insisting = [Phrase(name, spoken=said) for name, said in names.items()]
    assert decoder.decode(speech, insisting).text == "IT is GOLDMAN SACHS"


def test_plain_words_wait_for_at_most_eight_more():
    words = "well so i think that we should go home now and then see what they say to her".split()  # noqa: SIM905
    live, final = verbeam.Formatter().stream(), 0
    for fed, word in enumerate(words * 3, 1):
        final += len(live.feed([word]))
        assert fed - final <= 8


def test_thresholds_past_200_act_as_200(word_lm):
    speech = noisy_speech(0, words=4)
    found = [
        verbeam.Decoder(LETTERS, word_lm, beam_threshold=width, token_threshold=width).decode(
            speech
        )
        for width in (200, 1e9, math.inf)
    ]
    assert details(found[0]) == details(found[1]) == details(found[2])


def test_a_phrase_past_its_limit_is_refused():
    with pytest.raises(ValueError, match="12 words"):
        score(["a"], ["a"], equivalents=[("a " * 13, "b")])
    with pytest.raises(ValueError, match="1000 bytes"):
        verbeam.Formatter(replacements={"a" * 1001: "b"})


@pytest.mark.parametrize(
    ("shape", "rate", "message"),
    [((100,), 999, "999"), ((100,), 1_000_001, "1,000,001"), ((100, 65), 16_000, "65")],
)
def test_samples_past_a_limit_are_refused(shape, rate, message):
    recording = pytest.importorskip("verbeam.audio.recording")
    with pytest.raises(ValueError, match=message):
        recording.SampleArray(np.zeros(shape, np.float32), rate)


def test_ctrl_c_stops_an_alignment():
    decoder, text = verbeam.Decoder(LETTERS), "the cat sat on the mat "
    speech = spoken(text.strip())
    before = decoder.align(speech, text).words
    assert is_interrupted_once_long_enough(
        lambda turns: decoder.align(np.tile(speech, (turns, 1)), text * turns),
        lambda scale: 1000 * scale,
    )
    assert decoder.align(speech, text).words == before


def test_a_c_stream_outlives_its_decoder_boost_and_chunks(word_lm):
    import c_library

    speech, phrases = noisy_speech(0), ["Nova Grid", "The Cat"]
    decoder = c_library.Decoder(LETTERS, word_lm)
    stream = decoder.stream(decoder.compile_boost(phrases))
    del decoder
    for chunk in np.array_split(speech.copy(), 5):
        stream.feed(chunk)
        chunk[:] = np.nan
    assert stream.finish() == verbeam.Decoder(LETTERS, word_lm).decode(speech, phrases)


def test_threads_share_a_logits_processor():
    torch = pytest.importorskip("torch")
    from compat.test_transformers import START, TEXT, tokenizer_of
    from verbeam.compat.transformers import BoostLogitsProcessor

    processor = BoostLogitsProcessor(tokenizer_of(TEXT), ["Nova Grid", "Zorblat"])

    def steps(seed):
        ids = [START, *random.Random(seed).choices(range(len(TEXT)), k=20)]
        scores = torch.zeros(1, START + 1)
        return [processor(torch.tensor([ids[:end]]), scores).tolist() for end in range(1, 21)]

    alone = list(map(steps, range(12)))
    assert alone[0] != alone[1]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(steps, range(12))) == alone
