"""`backend="flashlight"`: flashlight-text's decoders behind our interface."""

import importlib
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from verbeam import _core
from verbeam.decoding.custom_lm import FlashlightLM
from verbeam.decoding.flashlight_paths import PathReader
from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.settings import Settings
from verbeam.decoding.splitting import WordSplitter
from verbeam.decoding.token_lm import lm_form, token_lm_words
from verbeam.decoding.tokens import TokenSet
from verbeam.decoding.transcript import Transcript, Update

UNKNOWN = "<unk>"
# flashlight's trie keeps this many words for one spelling.
MAX_HOMOPHONES = 6
# Stands in for -inf, which flashlight's sums turn into NaN.
IMPOSSIBLE = -1e9


class FlashlightTables:
    """The LM and the trie, shared by decoders that differ only in their settings."""

    def __init__(
        self,
        token_set: TokenSet,
        lm: LanguageModel | FlashlightLM | None,
        listed: list[_core.Spelling] | None,
        spelling: _core.KeyStyle,
    ) -> None:
        self.token_set = token_set
        # flashlight reads raw memory and checks nothing. A greedy pass refuses bad input first.
        self.checker = _greedy_decoder(token_set)
        # flashlight needs a silence token. Where there is none, it gets one that never sounds.
        self.silence = len(token_set) if token_set.separator is None else token_set.separator
        token_words = token_lm_words(token_set, lm) if isinstance(lm, LanguageModel) else None
        self.token_lm = token_words is not None
        word_lm = lm if isinstance(lm, LanguageModel) and not self.token_lm else None

        # A word from the user's lexicon comes out as it is there; any other as the tokens write it.
        self.written_as_listed = listed is not None
        lexicon = None if listed is None else [(row.word, row.tokens) for row in listed]
        if word_lm and lexicon is None:
            splitter = WordSplitter(token_set, spelling)
            lexicon = [(word, split) for word in word_lm.words() for split in splitter.splits(word)]
        self.words = list(dict.fromkeys([*(word for word, _ in lexicon or ()), UNKNOWN]))
        self.unknown = self.words.index(UNKNOWN)

        if isinstance(lm, FlashlightLM):
            if not isinstance(lm.model, flashlight_module("decoder").LM):
                raise TypeError(f"{lm.model!r} is not a flashlight.lib.text.decoder.LM")
            self.lm = lm.model
            if lm.words is not None:
                self.words = [*lm.words] if UNKNOWN in lm.words else [*lm.words, UNKNOWN]
                self.unknown = self.words.index(UNKNOWN)
        elif lm is None:
            self.lm = flashlight_module("decoder").ZeroLM()
        elif token_words is not None and "" in token_words:
            raise ValueError(f"flashlight scores every token, but {lm.path} lacks the separator")
        elif token_words is not None:
            self.lm = _load_kenlm(lm, [*token_words, UNKNOWN])
        else:
            self.lm = _load_kenlm(lm, [lm_form(word, lm) or word for word in self.words])
        self.trie = None if lexicon is None else self._build_trie(lexicon)
        self.ends_with_separator = any(split[-1] == self.silence for _, split in lexicon or ())

    def _build_trie(self, lexicon: list[tuple[str, list[int]]]) -> Any:
        labels = {word: label for label, word in enumerate(self.words)}
        homophones: dict[tuple[int, ...], dict[int, float]] = defaultdict(dict)
        start = self.lm.start(False)
        for word, split in lexicon:
            if word not in labels:
                raise ValueError(f"the lexicon's word {word!r} is not among the custom LM's words")
            score = 0.0 if self.token_lm else self.lm.score(start, labels[word])[1]
            homophones[tuple(split)][labels[word]] = score

        flashlight = flashlight_module("decoder")
        trie = flashlight.Trie(len(self.token_set) + 1, self.silence)
        left_out = []
        for tokens, scores in homophones.items():
            ranked = sorted(scores, key=scores.__getitem__, reverse=True)
            for label in ranked[:MAX_HOMOPHONES]:
                trie.insert(tokens, label, scores[label])
            left_out += [self.words[label] for label in ranked[MAX_HOMOPHONES:]]
        if left_out:
            warnings.warn(
                f"flashlight holds {MAX_HOMOPHONES} words for one spelling, so {len(left_out)} of"
                f" the rarest are left out, such as {left_out[:5]}",
                stacklevel=2,
            )
        trie.smear(flashlight.SmearingMode.MAX)
        return trie


class FlashlightSearch:
    """A `Search`. `given` holds the settings that the caller chose."""

    def __init__(
        self,
        tables: FlashlightTables,
        settings: Settings,
        given: Mapping[str, Any],
        frame_seconds: float | None,
    ) -> None:
        if given.get("token_threshold", np.inf) != np.inf:
            raise ValueError("flashlight has no token_threshold; it prunes by beam_size_token")
        if tables.trie is None and given.get("word_score"):
            raise ValueError("flashlight's lexicon-free decoder has no word_score")
        if tables.trie is None and not settings.open_vocabulary:
            raise ValueError("open_vocabulary=False needs a lexicon or a word language model")
        self._tables = tables
        self._settings = settings
        self._reader = PathReader(
            tables.token_set,
            None if tables.trie is None else tables.words,
            tables.unknown,
            tables.written_as_listed,
            settings.open_vocabulary,
            frame_seconds,
        )

    def decode(self, emissions: Any, boost: object, nbest: int) -> Transcript:
        self._tables.checker.decode(emissions, None, nbest)
        return self._search(emissions, nbest)

    def decode_batch(self, batch: Any, lengths: Any, boost: object, nbest: int) -> list[Transcript]:
        """On one thread, since flashlight holds the GIL."""
        self._tables.checker.decode_batch(batch, lengths, None, nbest)
        if lengths is not None:
            batch = [item[: int(length)] for item, length in zip(batch, lengths, strict=True)]
        return [self._search(item, nbest) for item in batch]

    def compile_boost(self, *_: object) -> NoReturn:
        raise ValueError('backend="flashlight" cannot boost phrases; use the default back end')

    def stream(self, *_: object) -> NoReturn:
        raise ValueError('backend="flashlight" has no streams; use the default back end')

    feed_batch = stream

    def _search(self, emissions: Any, nbest: int) -> Transcript:
        if hasattr(emissions, "detach"):
            emissions = emissions.detach().float().cpu()
        matrix = np.maximum(np.asarray(emissions, np.float32), IMPOSSIBLE)
        padded = self._padded(matrix)
        # A flashlight decoder holds its hypotheses, so each call has its own.
        results = self._new_decoder().decode(padded.ctypes.data, *padded.shape)

        found: dict[str, Transcript] = {}
        for result in sorted(results, key=lambda result: -result.score):
            # flashlight adds a step before the first frame and one after the last.
            tokens, labels = result.tokens[1:-1], result.words[1:-1]
            added_separator = tokens[len(matrix) :] == [self._tables.silence]
            score = result.score - added_separator * self._settings.sil_score
            transcript = self._reader.transcript(matrix, tokens, labels, score)
            found.setdefault(transcript.text, transcript)
            if len(found) == nbest:
                break
        best, *others = found.values()
        return Transcript(best.text, best.score, best.tokens, best.timesteps, best.words, others)

    def _padded(self, matrix: NDArray[np.float32]) -> NDArray[np.float32]:
        """flashlight drops a last word that no separator follows, so a free frame offers one."""
        tables, (frames, columns) = self._tables, matrix.shape
        shape = frames + tables.ends_with_separator, max(columns, tables.silence + 1)
        padded = np.full(shape, IMPOSSIBLE, np.float32)
        padded[:frames, :columns] = matrix
        padded[frames:, [tables.token_set.blank, tables.silence]] = 0
        return padded

    def _new_decoder(self) -> Any:
        flashlight, tables, settings = flashlight_module("decoder"), self._tables, self._settings
        names = [
            "beam_size",
            "beam_size_token",
            "beam_threshold",
            "lm_weight",
            "sil_score",
            "log_add",
        ]
        shared = {name: getattr(settings, name) for name in names}
        shared["criterion_type"] = flashlight.CriterionType.CTC
        marks = tables.silence, tables.token_set.blank
        if tables.trie is None:
            options = flashlight.LexiconFreeDecoderOptions(**shared)
            return flashlight.LexiconFreeDecoder(options, tables.lm, *marks, [])
        options = flashlight.LexiconDecoderOptions(
            word_score=settings.word_score, unk_score=settings.unk_score, **shared
        )
        return flashlight.LexiconDecoder(
            options, tables.trie, tables.lm, *marks, tables.unknown, [], tables.token_lm
        )


def flashlight_module(name: str) -> Any:
    try:
        return importlib.import_module(f"flashlight.lib.text.{name}")
    except ModuleNotFoundError as error:
        raise ImportError(
            'backend="flashlight" and language models in Python need the flashlight-text package,'
            " which has wheels up to Python 3.12"
        ) from error


def _greedy_decoder(token_set: TokenSet) -> _core.Decoder:
    tables = _core.SearchTables(token_set.native, None, b"", None, False)
    settings = {"beam_size": 1, "token_threshold": 0, "threads": 1}
    return _core.Decoder(tables, settings, "auto", 0, Transcript, Update, None)


def _load_kenlm(lm: LanguageModel, words: Sequence[str]) -> Any:
    # A dictionary refuses repeats, yet "Paris" and "paris" may be one word to the LM. KenLM reads
    # an entry only as far as a NUL.
    entries = [
        f"{word}\0{index}".encode(errors="surrogateescape") for index, word in enumerate(words)
    ]
    try:
        return flashlight_module("decoder.kenlm").KenLM(
            str(lm.path), flashlight_module("dictionary").Dictionary(entries)
        )
    except (RuntimeError, UnicodeDecodeError) as error:
        raise ValueError(
            f"flashlight cannot read {lm.path}: it takes ARPA files (plain or gzip) and KenLM"
            " binaries, of order 2 to 6"
        ) from error
