"""The decoders under comparison. The peers are called directly through their own packages.

Each has `texts(speech, **settings)`, which is the part that is timed. The peers' weights come from
a grid search on LibriSpeech, the set that they are scored on.
"""

import itertools
import json
import math
import subprocess
from pathlib import Path

import ctc_beam_decoder
import verbeam
from flashlight.lib.text import decoder as flashlight
from flashlight.lib.text.decoder.kenlm import KenLM
from flashlight.lib.text.dictionary import Dictionary, create_word_dict, load_words
from verbeam.files import read_lines

FLASHLIGHT_BEAM = {"beam_size": 32, "beam_size_token": 32, "beam_threshold": 25.0}
FLASHLIGHT_WEIGHTS = {
    "wav2vec2": {"lm_weight": 1.6, "word_score": 0.0},
    "parakeet": {"lm_weight": 0.6, "word_score": 0.0},
}
# Much faster than FLASHLIGHT_BEAM at about the same WER.
FLASHLIGHT_NARROW = {
    "wav2vec2": {"beam_size": 32, "beam_size_token": 4, "beam_threshold": 15.0},
    "parakeet": {"beam_size": 8, "beam_size_token": 4, "beam_threshold": 10.0},
    "token LM": {"beam_size": 2, "beam_size_token": 2, "beam_threshold": 5.0},
}
FLASHLIGHT_TOKEN_LM_WEIGHT = 0.2
# pyctcdecode shares them: ctc-beam-decoder is a port of it.
ALPHA_BETA = {"wav2vec2": {"alpha": 0.7, "beta": 1.0}, "parakeet": {"alpha": 0.2, "beta": 0.5}}


def read_tokens(folder):
    return list(read_lines(folder / "tokens.txt"))


def alphabet(folder):
    """The tokens in pyctcdecode's spelling."""
    return [{"<pad>": "", "|": " "}.get(token, token) for token in read_tokens(folder)]


class Verbeam:
    """Ours, in the same shape."""

    def __init__(self, folder, lm, threads=1, **keywords):
        self.decoder = verbeam.Decoder(folder / "tokens.txt", lm=lm, threads=threads, **keywords)

    def texts(self, speech, **settings):
        decoder = self.decoder.replace(**settings) if settings else self.decoder
        return [decoder.decode(matrix).text for matrix in speech.emissions]


class FlashlightLexicon:
    def __init__(self, folder, lm):
        self.weights = FLASHLIGHT_WEIGHTS[folder.name]
        columns = {token: column for column, token in enumerate(read_tokens(folder))}
        self.blank = columns["<pad>"]
        self.separator = columns.get("|", self.blank)
        lexicon = load_words(str(folder / "lexicon.txt"))
        self.words = create_word_dict(lexicon)
        self.lm = KenLM(str(lm), self.words)
        self.trie = flashlight.Trie(len(columns), self.separator)
        start = self.lm.start(False)
        for word, spellings in lexicon.items():
            index = self.words.get_index(word)
            _, score = self.lm.score(start, index)
            for spelling in spellings:
                self.trie.insert([columns[token] for token in spelling], index, score)
        self.trie.smear(flashlight.SmearingMode.MAX)

    def texts(self, speech, **settings):
        options = flashlight.LexiconDecoderOptions(
            **{**FLASHLIGHT_BEAM, **self.weights, **settings},
            unk_score=-math.inf,
            sil_score=0.0,
            log_add=False,
            criterion_type=flashlight.CriterionType.CTC,
        )
        unknown = self.words.get_index("<unk>")
        decoder = flashlight.LexiconDecoder(
            options, self.trie, self.lm, self.separator, self.blank, unknown, [], False
        )
        return [
            " ".join(self.words.get_entry(word) for word in best.words if word >= 0)
            for best in _best_results(decoder, speech)
        ]


class FlashlightLexiconFree:
    """Pieces with a token LM in NeMo's encoding."""

    def __init__(self, folder, lm):
        self.tokens = read_tokens(folder)
        self.blank = self.tokens.index("<pad>")
        self.lm = KenLM(str(lm), Dictionary([chr(100 + i) for i in range(len(self.tokens))]))

    def texts(self, speech, **settings):
        options = flashlight.LexiconFreeDecoderOptions(
            **{**FLASHLIGHT_BEAM, "lm_weight": FLASHLIGHT_TOKEN_LM_WEIGHT, **settings},
            sil_score=0.0,
            log_add=False,
            criterion_type=flashlight.CriterionType.CTC,
        )
        decoder = flashlight.LexiconFreeDecoder(options, self.lm, self.blank, self.blank, [])
        return [self._text(best.tokens) for best in _best_results(decoder, speech)]

    def _text(self, path):
        pieces = [self.tokens[token] for token, _ in itertools.groupby(path) if token != self.blank]
        return "".join(pieces).replace("▁", " ").strip()


def _best_results(decoder, speech):
    # Not `decode`, which also copies out every other hypothesis.
    for matrix in speech.emissions:
        decoder.decode_begin()
        decoder.decode_step(matrix.ctypes.data, *matrix.shape)
        decoder.decode_end()
        yield decoder.get_best_hypothesis()


class CtcBeamDecoder:
    def __init__(self, folder, lm):
        self.decoder = ctc_beam_decoder.build_ctcdecoder(
            alphabet(folder), lm, **ALPHA_BETA[folder.name]
        )

    def texts(self, speech, hotwords=None, beam_width=32, **settings):
        lists = hotwords or [None] * len(speech.emissions)
        return [
            self.decoder.decode(matrix, beam_width=beam_width, hotwords=words, **settings)
            for matrix, words in zip(speech.emissions, lists, strict=True)
        ]


class Pyctcdecode:
    """It needs NumPy 1, so it runs in another Python. A timed call moves only text."""

    def __init__(self, python, folder, lm):
        worker = Path(__file__).with_name("pyctcdecode_worker.py")
        self.process = subprocess.Popen(
            [python, "-I", worker], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._ask("build", labels=alphabet(folder), lm=str(lm), **ALPHA_BETA[folder.name])

    def load(self, speech):
        self._ask("load", path=str(speech.folder / f"{speech.corpus}.npz"), ids=speech.ids)
        self.loaded = speech

    def texts(self, speech, beam_width=32, **settings):
        assert speech is self.loaded
        return self._ask("decode", beam_width=beam_width, **settings)

    def close(self):
        self.process.communicate()

    def _ask(self, request, **keywords):
        print(json.dumps([request, keywords]), file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        if not reply:
            raise RuntimeError("pyctcdecode's process ended; its error is on standard error")
        return json.loads(reply)
