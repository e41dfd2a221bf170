"""The C API through ctypes, with results in the shape of Python's."""

import ctypes as c
import math
import os

import numpy as np
import verbeam

INVALID, FILE_ERROR, OUT_OF_MEMORY, FAILURE, MISMATCH = 1, 2, 3, 4, 5
UNTIMED = 2**32 - 1
PREFIX = verbeam.cmake_dir().parents[2]
LIBRARY_FILE = next((PREFIX / "lib").glob("libverbeam.*"))


def _struct(name, **fields):
    return type(name, (c.Structure,), {"_fields_": list(fields.items())})


Emissions = _struct(
    "Emissions",
    data=c.c_void_p,
    frames=c.c_size_t,
    columns=c.c_size_t,
    type=c.c_int32,
    frame_stride=c.c_ssize_t,
    column_stride=c.c_ssize_t,
    memory=c.c_int32,
    cuda_device=c.c_int32,
    cuda_stream=c.c_void_p,
)
_Word = _struct(
    "Word",
    text=c.c_char_p,
    start=c.c_double,
    end=c.c_double,
    start_frame=c.c_uint32,
    end_frame=c.c_uint32,
    confidence=c.c_float,
    boosted=c.c_int32,
)
_Transcript = _struct(
    "Transcript",
    text=c.c_char_p,
    score=c.c_double,
    words=c.POINTER(_Word),
    word_count=c.c_size_t,
    tokens=c.POINTER(c.c_uint32),
    timesteps=c.POINTER(c.c_uint32),
    token_count=c.c_size_t,
    next=c.c_void_p,
)
_Update = _struct(
    "Update",
    final=c.POINTER(_Word),
    final_count=c.c_size_t,
    tentative=c.POINTER(_Word),
    tentative_count=c.c_size_t,
    trailing_silence=c.c_uint32,
)
_Written = _struct(
    "Written",
    text=c.c_char_p,
    words=c.POINTER(_Word),
    kinds=c.POINTER(c.c_char_p),
    word_count=c.c_size_t,
    speakers=c.POINTER(c.c_char_p),
)

library = c.CDLL(str(LIBRARY_FILE))
library.verbeam_last_error.restype = c.c_char_p
library.verbeam_version.restype = c.c_char_p
library.verbeam_decoder_warnings.restype = c.c_char_p
library.verbeam_formatter_warnings.restype = c.c_char_p
library.verbeam_boost_unspellable.restype = c.POINTER(c.c_char_p)


class Failure(Exception):
    def __init__(self, status):
        super().__init__(library.verbeam_last_error().decode())
        self.status = status


def call(name, *arguments):
    """A Python int goes as a size_t, a float as a double, and a str or a path as a string."""
    if status := getattr(library, f"verbeam_{name}")(*map(_converted, arguments)):
        raise Failure(status)


def _converted(value):
    if isinstance(value, str | os.PathLike):
        return os.fsencode(value)
    return {int: c.c_size_t, float: c.c_double}.get(type(value), lambda same: same)(value)


def array_of(kind, items):
    return (kind * len(items))(*items)


def strings(texts):
    return array_of(c.c_char_p, [None if text is None else os.fsencode(text) for text in texts])


def emissions_of(matrix):
    """A matrix of uint16 stands for bfloat16."""
    kind = [np.float32, np.float16, np.uint16].index(matrix.dtype)
    described = Emissions(matrix.ctypes.data, *matrix.shape, kind, *matrix.strides)
    described.kept_alive = matrix
    return described


class Handle:
    """Made by a call that gives it through its last argument."""

    def __init__(self, kind, maker, *arguments):
        self._as_parameter_ = c.c_void_p()
        self._free = getattr(library, f"verbeam_{kind}_free")
        call(maker, *arguments, c.byref(self._as_parameter_))

    def __del__(self):
        self._free(self)


def _words(words, count):
    def known(value):
        return None if math.isnan(value) else value

    return [
        verbeam.Word(
            word.text.decode(),
            known(word.start),
            known(word.end),
            known(word.confidence),
            None if word.start_frame == UNTIMED else word.start_frame,
            None if word.end_frame == UNTIMED else word.end_frame,
            bool(word.boosted),
        )
        for word in words[:count]
    ]


def _transcript(address):
    """Frees it, as `_update` does."""
    ranked, each = [], address
    while each:
        found = _Transcript.from_address(each)
        columns = found.tokens[: found.token_count], found.timesteps[: found.token_count]
        words = _words(found.words, found.word_count)
        ranked.append((found.text.decode(), found.score, *columns, words))
        each = found.next
    library.verbeam_transcript_free(c.c_void_p(address))
    return verbeam.Transcript(*ranked[0], [verbeam.Transcript(*other) for other in ranked[1:]])


def _update(address):
    found = _Update.from_address(address)
    fields = (
        _words(found.final, found.final_count),
        _words(found.tentative, found.tentative_count),
        found.trailing_silence,
    )
    library.verbeam_update_free(c.c_void_p(address))
    return fields


def _results(read, name, *arguments, count=1):
    addresses = (c.c_void_p * count)()
    call(name, *arguments, addresses)
    return list(map(read, addresses))


def _pointers(handles):
    return array_of(c.c_void_p, [handle and handle._as_parameter_ for handle in handles])


def options_of(tokens=None, lm=None, lexicon=None, **keywords):
    options = Handle("options", "options_create")
    for name, value in {"tokens": tokens, "lm": lm, "lexicon": lexicon, **keywords}.items():
        if isinstance(value, list):
            call("options_set_tokens", options, strings(value), len(value))
        elif isinstance(value, str | os.PathLike):
            call("options_set_text", options, name, value)
        elif value is not None:
            call("options_set_number", options, name, float(value))
    return options


class Decoder(Handle):
    def __init__(self, *arguments, **keywords):
        self._free = lambda _: None
        super().__init__("decoder", "decoder_create", options_of(*arguments, **keywords))

    def number(self, name):
        value = c.c_double()
        call("decoder_get_number", self, name, c.byref(value))
        return value.value

    def warnings(self):
        return library.verbeam_decoder_warnings(self).decode().splitlines()

    def decode(self, matrix, boost=None, nbest=1):
        described = matrix if isinstance(matrix, Emissions) else emissions_of(matrix)
        return _results(_transcript, "decode", self, c.byref(described), boost, nbest)[0]

    def decode_batch(self, batch, boosts=None, nbest=1):
        items = array_of(Emissions, [emissions_of(matrix) for matrix in batch])
        arguments = self, items, boosts and _pointers(boosts), len(batch), nbest
        return _results(_transcript, "decode_batch", *arguments, count=len(batch))

    def align(self, matrix, text):
        return _results(_transcript, "align", self, c.byref(emissions_of(matrix)), text)[0]

    def align_batch(self, batch, texts):
        items = array_of(Emissions, [emissions_of(matrix) for matrix in batch])
        arguments = self, items, strings(texts), len(batch)
        return _results(
            lambda at: at and _transcript(at), "align_batch", *arguments, count=len(batch)
        )

    def compile_boost(self, source):
        if not isinstance(source, list):
            return Boost("boost", "boost_read", self, source)
        phrases = [verbeam.Phrase(item) if isinstance(item, str) else item for item in source]
        texts, spoken = strings([p.text for p in phrases]), strings([p.spoken for p in phrases])
        weights = array_of(c.c_double, [phrase.weight for phrase in phrases])
        return Boost("boost", "boost_create", self, texts, weights, spoken, len(phrases))

    def stream(self, boost=None, keep_history=True):
        return Stream("stream", "stream_create", self, boost, c.c_int(keep_history))


class Boost(Handle):
    @property
    def unspellable(self):
        texts = iter(library.verbeam_boost_unspellable(self))
        return [text.decode() for text in iter(texts.__next__, None)]


class Stream(Handle):
    def feed(self, chunk):
        return _results(_update, "stream_feed", self, c.byref(emissions_of(chunk)))[0]

    def flush(self):
        return _results(_update, "stream_flush", self)[0]

    def finish(self):
        return _results(_transcript, "stream_finish", self)[0]


def feed_batch(streams, chunks):
    items = array_of(Emissions, [emissions_of(chunk) for chunk in chunks])
    arguments = _pointers(streams), items, len(streams)
    return _results(_update, "stream_feed_batch", *arguments, count=len(streams))


def words_of(words):
    def fields(word):
        text = None if word.text is None else os.fsencode(word.text)
        start, end, confidence = (math.nan if value is None else value for value in word[1:4])
        return (
            text,
            start,
            end,
            word.start_frame or 0,
            word.end_frame or 0,
            confidence,
            word.boosted,
        )

    return array_of(_Word, [_Word(*fields(word)) for word in words])


def _written(address):
    found = _Written.from_address(address)
    kinds, speakers = (
        [name and name.decode() for name in names[: found.word_count]]
        for names in (found.kinds, found.speakers)
    )
    rows = zip(_words(found.words, found.word_count), kinds, speakers, strict=True)
    words = [word._replace(kind=kind, speaker=speaker) for word, kind, speaker in rows]
    transcript = verbeam.Transcript(found.text.decode(), words=words)
    library.verbeam_written_free(c.c_void_p(address))
    return transcript


class Formatter(Handle):
    def __init__(self, mark_bonuses=None, **keywords):
        self._free = lambda _: None
        options = Handle("formatter_options", "formatter_options_create")
        for name, value in keywords.items():
            if isinstance(value, dict):
                for pair in value.items():
                    call("formatter_options_add_replacement", options, *pair)
            elif isinstance(value, str | os.PathLike):
                call("formatter_options_set_text", options, name, value)
            else:
                call("formatter_options_set_number", options, name, float(value))
        for mark, bonus in (mark_bonuses or {}).items():
            call("formatter_options_set_bonus", options, mark, bonus)
        chosen = options if keywords or mark_bonuses else None
        super().__init__("formatter", "formatter_create", chosen)

    def warnings(self):
        return library.verbeam_formatter_warnings(self).decode().splitlines()

    def format(self, text):
        return _results(_written, "format", self, text)[0]

    def format_words(self, words):
        return _results(_written, "format_words", self, words_of(words), len(words))[0]

    def format_turns(self, words):
        arguments = self, words_of(words), strings([word.speaker for word in words]), len(words)
        return _results(_written, "format_turns", *arguments)[0]

    def format_batch(self, texts):
        arguments = self, strings(texts), len(texts)
        return _results(_written, "format_batch", *arguments, count=len(texts))

    def format_words_batch(self, batch):
        arrays = list(map(words_of, batch))
        addresses = array_of(c.c_void_p, list(map(c.addressof, arrays)))
        arguments = self, addresses, array_of(c.c_size_t, list(map(len, batch))), len(batch)
        return _results(_written, "format_words_batch", *arguments, count=len(batch))

    def stream(self):
        return Live("live", "live_create", self)


class Live(Handle):
    def feed(self, words):
        return _results(_written, "live_feed", self, words_of(words), len(words))[0].words

    def feed_update(self, final, tentative, silence, speaker=None):
        update = _Update(words_of(final), len(final), words_of(tentative), len(tentative))
        arguments = self, c.byref(update), float(silence), speaker
        return _results(_written, "live_feed_update", *arguments)[0].words

    @property
    def tentative(self):
        return _results(_written, "live_tentative", self)[0].words

    def finish(self):
        return _results(_written, "live_finish", self)[0].words

    @property
    def pending(self):
        return _results(_written, "live_pending", self)[0].words
