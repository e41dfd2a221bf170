import ctypes as c
import gzip
import math
import re
import shutil
import subprocess

import c_library
import numpy as np
import pytest
from c_library import FILE_ERROR, INVALID, Decoder, Emissions, Failure, call, library
from gpus import real_gpus
from synthetic import LETTERS, spoken
from verbeam import Phrase

FRAMES = spoken("we met")
HEADER = (c_library.PREFIX / "include" / "verbeam" / "verbeam.h").read_text()


def refused(message, work, *arguments, status=INVALID, **keywords):
    with pytest.raises(Failure, match=message) as caught:
        work(*arguments, **keywords)
    assert caught.value.status == status


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"tokens": None}, "no tokens"),
        ({"tokens": []}, "from 1 to 1000000 tokens, not 0"),
        ({"tokens": ["a", None]}, "item 1: `tokens` is NULL"),
        ({"tokens": ["a", "\udce9"]}, r"item 1: `tokens` is not UTF-8: '\\xe9'"),
        ({"tokens": "VOCAB.JSON"}, "only the Python API reads tokens from JSON"),
        ({"tokens": ["<blank>", "<blk>"]}, "could be any of the tokens 0 .*, 1 "),
        ({"blank": "_"}, "'_' is not among the tokens"),
        ({"blank": -1}, "from 0 to 29, not -1"),
        ({"separator": math.nan}, "separator must be a token's index"),
        ({"beam_width": 3}, "'beam_width' is not a setting; there are beam_size"),
        ({"beam_size": 2.5}, "beam_size must be a whole number from 1 to 100000, not 2.5"),
        ({"beam_size": "8"}, "verbeam_options_set_number"),
        ({"lm": 1}, "verbeam_options_set_text"),
        ({"lm_weight": math.nan}, "lm_weight must be a number"),
        ({"log_add": 2}, "true or false"),
        ({"threads": 0}, "threads must"),
        ({"frame_seconds": 0}, "frame_seconds must be a positive number"),
        ({"backend": "flashlight"}, "in Python"),
        ({"open_vocabulary": 0}, "needs a lexicon or a word language model"),
    ],
)
def test_options(keywords, message):
    refused(message, Decoder, **{"tokens": LETTERS, **keywords})


@pytest.mark.parametrize("role", ["tokens", "lm", "lexicon", "boost"])
def test_files(tmp_path, role):
    def load(path):
        if role == "boost":
            return Decoder(LETTERS).compile_boost(path)
        return Decoder(**{"tokens": LETTERS, role: path})

    refused("absent: No such file", load, tmp_path / "absent", status=FILE_ERROR)
    refused("Is a directory", load, tmp_path, status=FILE_ERROR)
    (tmp_path / "wide").write_text("a\nb\n", encoding="utf-16")
    refused("wide", load, tmp_path / "wide")
    (tmp_path / "wide").write_text("a\nb\n", encoding="utf-16-le")
    refused("wide" if role == "lm" else "wide.*save it as UTF-8", load, tmp_path / "wide")
    (tmp_path / "odd").write_text("a\tb\tc\td\nalone\n")
    refused("odd" if role == "lm" else "odd.* line [12]", load, tmp_path / "odd")


def test_spreadsheets(tmp_path):
    for name, message in ("list.CSV", "only the Python API reads CSV"), ("list", "spreadsheet"):
        (tmp_path / name).write_text("Nova Grid,2\n")
        refused(message, Decoder(LETTERS).compile_boost, tmp_path / name)


def test_compressed_files(tmp_path, word_lm):
    (tmp_path / "lm.arpa.gz").write_bytes(gzip.compress(word_lm.read_bytes()))
    refused("only the Python API unpacks", Decoder, LETTERS, tmp_path / "lm.arpa.gz")
    refused("if it is compressed, unpack it", Decoder, LETTERS, lexicon=tmp_path / "lm.arpa.gz")


def test_library_that_was_copied_without_its_model(tmp_path):
    alone = c.CDLL(shutil.copy(c_library.LIBRARY_FILE, tmp_path))
    alone.verbeam_last_error.restype = c.c_char_p
    options = c.c_void_p()
    assert alone.verbeam_options_create(c.byref(options)) == 0
    assert alone.verbeam_options_set_text(options, b"lm", b"en") == INVALID
    assert f"without {tmp_path}/verbeam/lm-en.packed" in alone.verbeam_last_error().decode()
    alone.verbeam_options_free(options)
    assert alone.verbeam_formatter_create(None, c.byref(c.c_void_p())) == INVALID
    assert f"without {tmp_path}/verbeam/tagger-en;" in alone.verbeam_last_error().decode()


def test_model_is_found_after_a_change_of_folder(tmp_path, monkeypatch, word_lm):
    (tmp_path / "verbeam").mkdir()
    shutil.copy(word_lm, tmp_path / "verbeam" / "lm-en.packed")
    shutil.copy(c_library.LIBRARY_FILE, tmp_path / "moved.so")
    monkeypatch.chdir(tmp_path)
    moved = c.CDLL("./moved.so")
    monkeypatch.chdir("/")  # as a daemon does
    options = c.c_void_p()
    assert moved.verbeam_options_create(c.byref(options)) == 0
    assert moved.verbeam_options_set_text(options, b"lm", b"en") == 0
    moved.verbeam_options_free(options)


def test_warnings_are_utf8_whatever_the_path(tmp_path):
    lexicon = tmp_path / "caf\udce9.txt"
    lexicon.write_text("we\tw e |\nx\t?\n")
    (warning,) = Decoder(LETTERS, lexicon=lexicon).warnings()
    assert "caf\ufffd.txt: left out 1" in warning


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"data": None}, "`data` is NULL"),
        ({"columns": 28}, "need 29 columns"),
        ({"frames": -1}, "negative"),
        ({"type": 3}, "type must be"),
        ({"memory": 2}, "memory must be"),
        ({"frame_stride": 29}, "strides are in bytes"),
        ({"frame_stride": 29, "column_stride": 1}, "strides are in bytes"),
        ({"frame_stride": 1, "column_stride": 12}, "strides are in bytes"),
        ({"frames": 1, "frame_stride": 29, "column_stride": 1}, "strides are in bytes"),
        ({"memory": 1, "cuda_device": -1}, "no CUDA device -1"),
        ({"memory": 1, "frame_stride": 118}, "aligned"),
    ],
)
def test_emissions(fields, message):
    dense = {"data": FRAMES.ctypes.data, "frames": len(FRAMES), "columns": len(LETTERS)}
    refused(message, Decoder(LETTERS).decode, Emissions(**dense | fields))


def test_decoding():
    decoder = Decoder(LETTERS)
    refused("nbest must be from 1", decoder.decode, FRAMES, nbest=0)
    refused("item 1: .*NaN", decoder.decode_batch, [FRAMES, FRAMES * np.nan])
    foreign = Decoder(LETTERS).compile_boost(["we"])
    refused("another decoder", decoder.decode, FRAMES, foreign)
    refused("item 1: .*another decoder", decoder.decode_batch, [FRAMES] * 2, [None, foreign])
    refused("another decoder", decoder.stream, foreign)
    refused("weight", decoder.compile_boost, [Phrase("we", math.nan)])
    refused("item 0: `phrases` is not UTF-8", decoder.compile_boost, ["caf\udce9"])
    refused("no number called 'colums'", decoder.number, "colums")


@pytest.mark.skipif(bool(real_gpus()), reason="there is a GPU")
def test_no_gpu():
    refused("CUDA", Decoder, LETTERS, backend="cuda", status=c_library.FAILURE)


def test_a_refused_call_leaves_streams_as_they_were():
    decoder = Decoder(LETTERS)
    streams = [decoder.stream(), decoder.stream()]
    refused("item 1: .*NaN", c_library.feed_batch, streams, [FRAMES, FRAMES * np.nan])
    refused("item 1: .*once in a batch", c_library.feed_batch, streams[:1] * 2, [FRAMES] * 2)
    refused("item 1: `streams` is NULL", c_library.feed_batch, [streams[0], None], [FRAMES] * 2)
    call("stream_feed", streams[0], c.byref(c_library.emissions_of(FRAMES)), None)
    assert streams[0].finish() == decoder.decode(FRAMES)
    refused("finished", streams[0].feed, FRAMES)


def test_every_call_refuses_null_and_clears_its_output():
    declared = re.findall(r"VERBEAM_API ([\w *]+) verbeam_(\w+)\(([^)]*)\)", HEADER)
    assert len(declared) == HEADER.count("\nVERBEAM_API")
    for returned, name, parameters in declared:
        arguments = [
            None if "*" in each else 1.0 if "double" in each else 1
            for each in parameters.split(",")
        ]
        if returned != "verbeam_status":
            getattr(library, f"verbeam_{name}")(*arguments)
            continue
        refused("is NULL", call, name, *arguments)
        # A formatter needs no options.
        if "**" in parameters.split(",")[-1] and len(arguments) > 1 and name != "formatter_create":
            output = c.c_void_p(1)
            refused("is NULL", call, name, *arguments[:-1], c.byref(output))
            assert output.value is None


@pytest.mark.skipif(not shutil.which("nm"), reason="needs binutils")
def test_exports_are_the_headers_functions():
    command = ["nm", "--dynamic", "--defined-only", c_library.LIBRARY_FILE]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    exported = {line.split()[-1] for line in listing.splitlines()}
    assert exported == set(re.findall(r"\nVERBEAM_API [\w *]+ (\w+)\(", HEADER))
