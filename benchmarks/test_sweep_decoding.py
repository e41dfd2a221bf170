"""The sweep of all that takes emissions or an encoder's output, from Python and from C."""

import functools
import random

import c_library
import ctc_beam_decoder
import numpy as np
import pytest
import sweep_inputs
import verbeam
from c_loops import bound, described
from speech_sets import MODELS
from sweep import features, run
from text_accuracy import score_file
from verbeam.compat import nemo, pyctcdecode, torchaudio
from verbeam.training.ngram import build_lm

CHUNK_FRAMES = 20
PAUSE_FRAMES = 10
CAPTION_FRAMES = 10_000
# Tokens, frames, and how far the right token stands out of the noise.
INVENTED = {
    f"{size} tokens, {kind}": (size, frames, peak)
    for size in (5, 29, 500, 5000, 50_000)
    for kind, frames, peak in (("clear", 400, 9 + np.log(size) / 2), ("flat", 100, 0))
}
RECORDED = [f"{model}, {name}" for model in MODELS for name in sweep_inputs.ARRANGEMENTS]


@pytest.fixture(scope="module")
def lm(data):
    return verbeam.LanguageModel(data / "lm" / "3gram-small.arpa")


@pytest.fixture(scope="module", params=[*INVENTED, *RECORDED])
def sound(request, data, lm):
    if request.param in INVENTED:
        text = " ".join(score_file(data, "ted.in")).encode("ascii", "ignore").decode()
        words = lm.commonest(lm.word_count)
        return request.param, sweep_inputs.invented(*INVENTED[request.param], words, text)
    model, name = request.param.split(", ")
    return request.param, sweep_inputs.recorded(data, model, sweep_inputs.ARRANGEMENTS[name])


class Decoding:
    def __init__(self, sound, lm, folder):
        self._sound, self._matrices, self._lm, self._folder = sound, sound.matrices, lm, folder

    def _decoder(self, **keywords):
        keywords = {"lm": self._lm, "threads": 1, **keywords}
        return verbeam.Decoder(self._sound.tokens, **keywords)

    def _in_c(self, loop, *more):
        self._lm.save(self._folder / "words.lm")
        options = {"threads": 1, "frame_seconds": 0.02}
        decoder = c_library.Decoder(self._sound.tokens, self._folder / "words.lm", **options)
        return bound(loop, decoder, *described(self._matrices), *more)

    def _phrases(self):
        letters = set("".join(self._sound.tokens[1:]).lower())
        return [word for word in self._lm.commonest(50_000) if letters.issuperset(word)][-200:]

    def _scripts(self):
        return [found.text or "a" for found in self._decoder().decode_batch(self._matrices)]

    def _transducer(self, search, **keywords):
        return functools.partial(search, sweep_inputs.Transducer(self._sound.tokens), **keywords)

    def _streamed(self, start_stream, after_chunk=lambda stream: None):
        def feed(matrix):
            stream = start_stream()
            for start in range(0, len(matrix), CHUNK_FRAMES):
                stream.feed(matrix[start : start + CHUNK_FRAMES])
                after_chunk(stream)
            return stream.finish()

        return self._each(feed)

    def _each(self, decode, **keywords):
        return lambda: [decode(matrix, **keywords) for matrix in self._matrices]

    def _labels(self):
        return [{"<pad>": "", "|": " "}.get(token, token) for token in self._sound.tokens]

    def decode(self):
        return self._each(self._decoder().decode)

    def decode_c(self):
        return self._in_c("one_by_one")

    def peer(self):
        decoder = ctc_beam_decoder.build_ctcdecoder(self._labels(), self._lm.path)
        return self._each(decoder.decode, beam_width=32)

    def batch(self):
        return functools.partial(
            self._decoder().decode_batch, self._sound.batch, self._sound.lengths
        )

    def words(self):
        decoder = self._decoder(frame_seconds=0.02)
        return self._each(lambda matrix: decoder.decode(matrix).words)

    def ten_best(self):
        return self._each(self._decoder().decode, nbest=10)

    def log_add(self):
        return self._each(self._decoder(log_add=True).decode)

    def closed(self):
        return self._each(self._decoder(open_vocabulary=False).decode)

    def token_lm(self):
        rng, names = random.Random(0), self._sound.tokens[1:]
        lines = [" ".join(names), *(" ".join(rng.choices(names, k=20)) for _ in range(1000))]
        build_lm(lines, self._folder / "tokens.lm")
        return self._each(self._decoder(lm=self._folder / "tokens.lm").decode)

    def boost(self):
        decoder = self._decoder()
        return self._each(decoder.decode, boost=decoder.compile_boost(self._phrases()))

    def stream(self):
        return self._streamed(self._decoder().stream)

    def flush(self):
        return self._streamed(self._decoder().stream, lambda stream: stream.flush())

    def captions(self):
        decoder, formatter = self._decoder(frame_seconds=0.02), verbeam.Formatter(threads=1)

        def show(matrix):
            stream, live, shown = decoder.stream(keep_history=False), formatter.stream(), []
            for start in range(0, len(matrix), CHUNK_FRAMES):
                update = stream.feed(matrix[start : start + CHUNK_FRAMES])
                final = live.feed(update)
                if update.trailing_silence > PAUSE_FRAMES:
                    final += live.feed(stream.flush())
                shown.append((final, live.tentative))
            return shown, live.feed(stream.flush()) + live.finish()

        return self._each(show)

    def captions_c(self):
        return self._in_c("captioned", c_library.Formatter(threads=1), CHUNK_FRAMES, PAUSE_FRAMES)

    def align(self):
        return functools.partial(self._decoder().align_batch, self._matrices, self._scripts())

    def align_c(self):
        return self._in_c("aligned", c_library.strings(self._scripts()))

    def transducer(self):
        return self._each(self._transducer(self._decoder().decode_transducer))

    def transducer_c(self):
        return self._in_c("transduced", self._sound.tokens.index("<pad>"))

    def transducer_batch(self):
        decode = self._transducer(self._decoder().decode_transducer_batch)
        return functools.partial(decode, self._sound.batch, self._sound.lengths)

    def transducer_boost(self):
        decoder = self._decoder(lm=None)
        boost = decoder.compile_boost(self._phrases())
        return self._each(self._transducer(decoder.decode_transducer, boost=boost))

    def transducer_stream(self):
        return self._streamed(self._transducer(self._decoder().transducer_stream))

    def pyctcdecode(self):
        return self._each(pyctcdecode.build_ctcdecoder(self._labels(), self._lm).decode)

    def pyctcdecode_beams(self):
        return self._each(pyctcdecode.build_ctcdecoder(self._labels(), self._lm).decode_beams)

    def torchaudio(self):
        silence = "|" if "|" in self._sound.tokens else "<pad>"
        marks = {"blank_token": "<pad>", "sil_token": silence}
        decoder = torchaudio.ctc_decoder(None, self._sound.tokens, self._lm, **marks)
        return self._each(lambda matrix: decoder([matrix]))

    def nemo(self):
        labels = self._labels()
        order = sorted(range(len(labels)), key=lambda column: not labels[column])
        self._matrices = [np.ascontiguousarray(matrix[:, order]) for matrix in self._matrices]
        vocabulary = [labels[column] for column in order[:-1]]
        return self._each(nemo.FlashLightKenLMBeamSearchDecoder(self._lm.path, vocabulary))

    def flashlight(self):
        return self._each(self._decoder(lm=None, backend="flashlight").decode)


@pytest.mark.parametrize("feature", features(Decoding))
def test_decoding(benchmark, sound, lm, tmp_path, feature):
    name, sound = sound
    layout = name.endswith(("float16", "float64", "transposed", "padded"))
    if layout and feature not in ("decode", "batch", "stream", "pyctcdecode"):
        pytest.skip("it reads emissions as the others do")
    if feature in ("peer", "flashlight") and name.endswith(("hour", "items")):
        pytest.skip("it takes too long")
    if feature.startswith("captions"):
        # Each chunk costs whole passes of the tagger.
        sound = sweep_inputs.Sound(sound.tokens, [m[:CAPTION_FRAMES] for m in sound.matrices])
    work = getattr(Decoding(sound, lm, tmp_path), feature)()
    run(benchmark, name, work, sum(map(len, sound.matrices)), "frame")


def test_unspaced_stream(benchmark, lm):
    """An hour of letters with no separator."""
    tokens = sweep_inputs.invented_tokens(29, [])
    logits = np.random.default_rng(0).standard_normal((180_000, 29), np.float32)
    logits[np.arange(len(logits)), np.arange(len(logits)) % 26 + 2] += 12
    logits[3, 1] = logits[3].max()
    work = Decoding(sweep_inputs.Sound(tokens, [logits]), lm, None).stream()
    run(benchmark, "unspaced", work, len(logits), "frame")
