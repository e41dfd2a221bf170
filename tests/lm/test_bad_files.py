import contextlib
import gzip
import lzma
import math
import random
import struct

import pytest
from lm.arpa_reference import BIGRAMS, CORPUS, FIXTURES
from verbeam import LanguageModel

KENLM = ["probing.bin", "trie.bin", "trie-array.bin", "trie-quantized-array.bin"]
CHECKSUMMED = ["stored-1.vlm", "stored-1.packed", "order-6.arpa.xz"]
MASK = 2**64 - 1


@pytest.fixture
def load(tmp_path):
    def load_bytes(content):
        (tmp_path / "bad.lm").write_bytes(content)
        return LanguageModel(tmp_path / "bad.lm")

    return load_bytes


def changed(content, position, new):
    return content[:position] + new + content[position + len(new) :]


def checksum(content, seed=0):
    def mix(state, word):
        product = (state ^ word) * 0x9E3779B97F4A7C15 & MASK
        return (product << 29 | product >> 35) & MASK

    whole = len(content) // 64 * 64
    lanes = [0] * 8
    for block in struct.iter_unpack("<8Q", content[:whole]):
        lanes = list(map(mix, lanes, block))
    for word in [len(content), *lanes, *content[whole:]]:
        seed = mix(seed, word)
    return seed


def compiled_arrays(content):
    order, words, _, _, text, nodes, cells = struct.unpack_from("<4I3Q", content, 16)
    names = ["counts", "sections", "unigrams", "starts", "text", "trie", "cells"]
    sizes = [8 * order, 16 * (order - 1), 8 * words, 4 * words + 4, text, 16 * nodes, 4 * cells]
    end, arrays = 56, {}
    for name, size in zip(names, sizes, strict=True):
        start = end + -end % 64
        arrays[name] = (start, end := start + size)
    return arrays


def resealed(content):
    """A changed file of ours, with a checksum that hides the change."""
    if content.startswith(b"verbeam lmz"):
        return changed(content, 16, struct.pack("<Q", checksum(content[24:])))
    total, previous = checksum(content[16:56]), 56
    for start, end in compiled_arrays(content).values():
        total = checksum(content[start:end], checksum(content[previous:start], total))
        previous = end
    return content[:-8] + struct.pack("<Q", total)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-0.5\tgo", "nan\tgo", "line 9: nan is not the logarithm of a probability"),
        ("-0.5\tgo", "0.5\tgo", "line 9: 0.5 is not the logarithm of a probability"),
        ("go\t-0.25", "go\tnan", "line 9: nan is not a back-off"),
        ("go\t-0.25", "go\tinf", "line 9: .* is not a back-off"),
        ("-0.5\tgo", "-0,5\tgo", 'line 9: expected a number, found "-0,5"'),
        ("go home", "go", "line 14: too few words for a 2-gram"),
        ("go home", "go home -1 -1", "line 14: too many fields"),
        ("go home", "go away", 'line 14: the word "away" is not among the unigrams'),
        ("2=3", "2=4", "line 17: found 3 2-grams, but the header claims 4"),
        ("2=3", "2=2", "line 15: there are more than the 2 2-grams"),
        ("2=3", "2=-3", "line 3: expected a number"),
        ("2=3", "3=3", 'line 3: expected "ngram 2=COUNT"'),
        ("2=3", "2=1000000000", "line 3: the file is cut short: .* cannot hold"),
        ("2=3", "2=99999999999999", "line 3: the header claims .* the limit is"),
        ("ngram 1=5\nngram 2=3", "", "line 4: the order is 0"),
        ("2=3", "2=3" + "".join(f"\nngram {n}=0" for n in range(3, 99)), "the order is 65"),
        ("\\2-grams", "\\3-grams", r"line 12: expected \\2-grams:"),
        ("</s>", "stop", "no unigram </s>"),
        ("\\end\\", "", "cut short"),
        ("\\data\\", "", r"no \\data\\ line"),
        ("go home", "go " * 100_000, "line 14: the line is longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_arpa_file_names_the_line_and_the_cause(load, old, new, message):
    with pytest.raises(ValueError, match=rf"bad\.lm: .*{message}"):
        load(BIGRAMS.replace(old, new).encode())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not an ARPA"),
        (BIGRAMS.encode("utf-16"), "UTF-8"),
        (BIGRAMS.encode().replace(b"go home", b"go \xff"), r"\\xff"),
        (b"mmap lm http://kheafield.com/code incomplete\n".ljust(200, b"\0"), "not a finished"),
        (gzip.compress(BIGRAMS.encode())[:-2], "cut short"),
        (gzip.compress(BIGRAMS.encode())[:-8] + bytes(8), "CRC"),
        (lzma.compress(BIGRAMS.replace("2=3", "2=2000000000").encode()), "header"),
    ],
    ids=range(7),
)
def test_other_bad_files(load, content, message):
    with pytest.raises(ValueError, match=rf"bad\.lm: .*{message}"):
        load(content)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.arpa"):
        LanguageModel(tmp_path / "absent.arpa")
    with pytest.raises(IsADirectoryError, match=tmp_path.name):
        LanguageModel(tmp_path)


@pytest.mark.parametrize("name", ["pruned.arpa", *KENLM, *CHECKSUMMED])
def test_a_truncated_file_is_named(load, name):
    content = (FIXTURES / name).read_bytes()
    for size in [*range(0, 200, 3), *range(200, len(content) - 2, 97), len(content) - 2]:
        with pytest.raises(ValueError, match=r"bad\.lm: "):
            load(content[:size])


@pytest.mark.parametrize("name", CHECKSUMMED)
def test_any_flipped_bit_is_caught(load, name):
    content, generator = (FIXTURES / name).read_bytes(), random.Random(0)
    for position in [*range(70), *generator.sample(range(len(content)), 300), len(content) - 1]:
        flipped = content[position] ^ 1 << generator.randrange(8)
        with pytest.raises(ValueError, match=r"bad\.lm: "):
            load(changed(content, position, bytes([flipped])))


@pytest.mark.parametrize("name", KENLM)
@pytest.mark.parametrize("filler", [b"\0", b"\xff", b"Z"])
def test_a_damaged_block_of_a_kenlm_binary_is_caught(load, name, filler):
    content = (FIXTURES / name).read_bytes()
    with pytest.raises(ValueError, match=r"bad\.lm: "):
        load(changed(content, len(content) - 2000, filler * 512))


@pytest.mark.parametrize("name", KENLM)
@pytest.mark.parametrize(
    ("position", "new", "message"),
    [
        (100, b"\0", "holds no words"),
        (96, b"\x09", "unknown KenLM layout 9"),
        (116, struct.pack("<Q", 10**9), "claims more than"),
        (116, struct.pack("<Q", 2**63), "the limit is"),
    ],
)
def test_a_bad_kenlm_header(load, name, position, new, message):
    with pytest.raises(ValueError, match=message):
        load(changed((FIXTURES / name).read_bytes(), position, new))


@pytest.mark.parametrize("name", ["stored-1.vlm", "stored-1.packed"])
def test_a_later_version_is_refused(load, name):
    with pytest.raises(ValueError, match="has version 9"):
        load(changed((FIXTURES / name).read_bytes(), 12, b"\x09"))


@pytest.mark.parametrize(
    ("array", "offset", "new", "part"),
    [
        ("sections", 0, struct.pack("<Q", 2**40), "table"),
        ("sections", 8, struct.pack("<I", 2**30), "table"),
        ("sections", 12, struct.pack("<I", 0), "table"),
        ("cells", -12, bytes(8), "table"),
        ("cells", 8, struct.pack("<f", math.nan), "table"),
        ("unigrams", 28, struct.pack("<f", math.inf), "unigrams"),
        ("starts", 20, struct.pack("<I", 2**30), "words"),
        ("trie", 0, struct.pack("<I", 2**32 - 10), "trie"),
        ("trie", 8, struct.pack("<I", 10**6), "trie"),
        ("trie", 12, struct.pack("<f", math.nan), "trie"),
    ],
)
def test_a_compiled_file_is_not_trusted_for_its_checksum(load, array, offset, new, part):
    content = (FIXTURES / "stored-1.vlm").read_bytes()
    position = compiled_arrays(content)[array][offset < 0] + offset
    with pytest.raises(ValueError, match=f"corrupt in its {part}"):
        load(resealed(changed(content, position, new)))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["pruned.arpa", *KENLM, "stored-1.vlm", "stored-1.packed"])
def test_whatever_loads_after_random_damage_gives_finite_scores(load, name):
    content, generator = (FIXTURES / name).read_bytes(), random.Random(0)
    for _ in range(200):
        position = generator.randrange(len(content) - 4)
        damaged = changed(content, position, generator.randbytes(generator.randint(1, 4)))
        with contextlib.suppress(ValueError):
            model = load(resealed(damaged) if name.startswith("stored") else damaged)
            assert math.isfinite(model.score(" ".join(CORPUS + model.commonest(1000))))
