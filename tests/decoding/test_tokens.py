import json
import pickle
import unicodedata
from functools import partial

import numpy as np
import pytest
from synthetic import frames_of, spoken, write_lm
from verbeam.decoding.tokens import TokenSet


@pytest.mark.parametrize(
    ("tokens", "emitted", "text"),
    [
        (["a", " ", "b"], ["a", " ", "b", " "], "a b"),
        (["a", "<space>", "b"], ["<space>", "a", "<space>", "b"], "a b"),
        (["a", "[SPACE]", "b"], ["a", "[SPACE]", "b"], "a b"),
        (["<unk>", "<s>", "[NOISE]", "|", "a", "b"], ["<s>", "a", "<unk>", "b", "[NOISE]"], "ab"),
        (["▁un", "do", "▁it", "|"], ["▁un", "do", "▁it", "|"], "undo it|"),
        (["un", "##do", "it", "[UNK]", "."], ["un", "##do", "[UNK]", "it", "."], "undo it."),
        (["Ġcaf", "Ã", "©", "Ġ", "a"], ["Ġcaf", "Ã", "©", "Ġ", "a"], "café a"),
        (["▁caf", "<0xC3>", "<0xA9>"], ["▁caf", "<0xC3>", "<0xA9>", "▁caf", "<0xC3>"], "café caf�"),
        (["Ġ", "A", "|"], ["Ġ", "A", "|", "A"], "ĠA A"),
    ],
)
def test_schemes(decoder, tokens, emitted, text):
    transcript = decoder(tokens).decode(frames_of(emitted, tokens))
    assert transcript.text == text
    assert [word.text for word in transcript.words] == text.split()


@pytest.mark.parametrize(
    ("tokens", "blank"),
    [
        (["<pad>", "<s>", "</s>", "|", "a"], 0),
        (["|", "a", "[UNK]", "[PAD]"], 3),
        (["<pad>", "a", "<blk>"], 2),
        (["a", "", " "], 1),
        (["a", "b", "|"], 3),
    ],
)
def test_blank_rule(tokens, blank):
    assert TokenSet(tokens).blank == blank


@pytest.mark.parametrize(
    ("tokens", "keywords", "message"),
    [
        (["<s>", "<pad>", "</s>", "<unk>", "|", "a"], {}, "blank="),
        (["<blank>", "<blk>", "a"], {}, "blank="),
        (["|", " ", "a"], {}, "separator="),
        (["a", "|"], {"blank": "_"}, "not among"),
        (["a", "|"], {"blank": 3}, "from 0 to 2"),
        (["a", "_"], {"blank": 1, "separator": "_"}, "both"),
        ({"a": 0, "b": 2}, {}, "count up from 0"),
        ({0: "a", 1: "b"}, {}, "from token to id, but 0 has 'a'"),
        ({"eng": {"a": 0}, "fra": {"a": 0}}, {}, "one for each language"),
        (["hel@@", "lo"], {}, "'hel@@' mark how a word ends"),
        (["hel", "lo</w>"], {}, "mark how a word ends"),
        ([], {}, "from 1 to"),
    ],
)
def test_doubt_is_an_error(tokens, keywords, message):
    with pytest.raises(ValueError, match=message):
        TokenSet(tokens, **keywords)


NAMES = ["<pad>", "|", "é", "1"]
IDS = {name: index for index, name in reversed(list(enumerate(NAMES)))}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tokens.txt", "<pad>\n|\né\n1"),
        ("tokens.txt", "\ufeff<pad>\r\n| \r\n\r\né\t\r\n  \r\n1\r\n\r\n"),
        ("tokens.txt", "é 2\n<pad> 0\n|\t1\n1  3\n#0 4\n"),
        ("pieces.vocab", "<pad>\t0\n|\t-0\né\t-1.5\n1\t-2\n"),
        ("vocab.json", "\ufeff" + json.dumps(IDS)),
        ("VOCAB.JSON", json.dumps(NAMES)),
        ("tokenizer.json", json.dumps({"model": {"vocab": IDS}})),
        (
            "tokenizer.json",
            json.dumps(
                {
                    "model": {"vocab": [[name, -1.0] for name in NAMES[:3]]},
                    "added_tokens": [{"id": 3, "content": "1"}],
                }
            ),
        ),
    ],
)
def test_files(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert TokenSet(tmp_path / name).names == NAMES


@pytest.mark.parametrize("content", ["<blk>\n \na\n", "<blk> 0\n  1\na 2\n"])
def test_space_as_a_token_in_a_file(tmp_path, content):
    (tmp_path / "tokens.txt").write_text(content)
    assert TokenSet(tmp_path / "tokens.txt").names == ["<blk>", " ", "a"]


def test_a_space_with_an_id_keeps_its_column(tmp_path):
    (tmp_path / "tokens.txt").write_text("<blk> 0\n  1\n▁a 2\n", encoding="utf-8")
    assert TokenSet(tmp_path / "tokens.txt").names == ["<blk>", " ", "▁a"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tokens.txt", "\n|\na\n", "line 1 is empty"),
        ("tokens.txt", "| 1\ne 2\n", "count up from 0"),
        ("tokens.txt", "|\na b\n", "line 2"),
        ("vocab.json", '{"eng": {"a": 0}}', "expected a list"),
        ("vocab.json", '{"a": 0', "Expecting"),
    ],
)
def test_bad_files_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        TokenSet(tmp_path / name)


def test_pieces_marked_by_spaces_in_a_file(decoder, tmp_path):
    """As SenseVoice's come, with <unk> for the blank."""
    names = ["<unk>", "<s>", " the", "s", " ", " cat", "a", "|", "<|woitn|>"]
    (tmp_path / "tokens.txt").write_text("\n".join(names) + "\n", encoding="utf-8")
    frames = frames_of([" the", None, " cat", "s", " ", "a"], ["<blank>", *names[1:]])
    assert decoder(tmp_path / "tokens.txt").decode(frames).text == "the cats a"


@pytest.mark.parametrize("content", ["  |\n  a\n  b\n", " |\n a\n b\n", "|\n a\n b\n"])
def test_indented_tokens_are_not_marked(tmp_path, content):
    (tmp_path / "tokens.txt").write_text(content)
    assert TokenSet(tmp_path / "tokens.txt").names == ["|", "a", "b", "<blank>"]


@pytest.mark.parametrize("blank", [None, 0, "<s>"])
def test_fairseq_dictionary(decoder, tmp_path, blank):
    (tmp_path / "dict.ltr.txt").write_text("| 900\nE 500\nT 500\nA 7\n")
    columns = ["<blank>", "<pad>", "</s>", "<unk>", "|", "E", "T", "A"]
    search = decoder(tmp_path / "dict.ltr.txt", blank=blank)
    assert search.decode(spoken("EAT TEE", columns)).text == "EAT TEE"


def test_bytes_shown_as_letters(decoder):
    """icefall's table, from its definition: the characters from U+0100 that NFKC leaves alone."""
    free = (c for c in map(chr, range(0x100, 0x200)) if unicodedata.normalize("NFKC", c) == c)
    letters = [chr(byte) if 32 <= byte < 127 else next(free) for byte in range(256)]
    text = "我 é ok ทำ 😀"
    shown = "".join(letters[byte] for byte in text.encode()).replace(" ", "▁")
    tokens = ["<blk>", "<sos/eos>", "▁ƋţŅ", "▁", *letters[:32], *letters[33:]]
    frames = frames_of(["▁ƋţŅ", "▁", *shown], tokens[1:])
    frames = np.roll(frames, 1, axis=1)
    assert decoder(tokens).decode(frames).text == f"你 {text}"
    latvian = ["<blank>", "▁šķē", "rs", "▁ļoti"]
    assert decoder(latvian).decode(frames_of(latvian[1:], latvian)).text == "šķērs ļoti"


def test_a_list_without_its_leading_blank_is_refused(decoder):
    tokens = ["<blank>", "a", "|", *"bcdefghijklmnopqrstuvwxyz"]
    frames = spoken("we pass the lazy cat and go home at noon " * 3, tokens)
    search = pickle.loads(pickle.dumps(decoder(tokens[1:])))
    with pytest.raises(ValueError, match="lacks a leading blank"):
        search.decode(frames)
    with pytest.raises(ValueError, match=r"item 1: .*wins 3 of 246 frames"):
        search.decode_batch([frames[:0], frames])
    stream = search.stream()
    stream.feed(frames)
    for call in partial(stream.feed, frames), stream.finish:
        with pytest.raises(ValueError, match="lacks a leading blank"):
            call()
    assert decoder(tokens[1:], blank=len(tokens) - 1).decode(frames).text
    assert search.decode(np.roll(frames, -1, axis=1)).text.startswith("we pass the lazy cat")


def test_cmudict_variants_and_comments(decoder, tmp_path):
    tokens = ["<blank>", "R", "EH", "IY", "D", "AY"]
    (tmp_path / "cmu.dict").write_text(
        ";;;\ni AY # a pronoun\nread R EH D\nread(2) R IY D\nreed R IY D\n(2) D\n"
    )
    lm = write_lm(tmp_path / "lm.arpa", ["i read", "i read", "reed"])
    search = decoder(tokens, lm, tmp_path / "cmu.dict", open_vocabulary=False)
    assert search.decode(frames_of(["AY", "R", "IY", "D"], tokens)).text == "i read"
    assert search.decode(frames_of(["D"], tokens)).text == "(2)"


def test_lexicon_file_as_users_save_it(decoder, tmp_path):
    path = tmp_path / "lexicon.txt"
    path.write_bytes("\ufeffgo\tG O |\r\n\r\n  Home   h o m e\t|\r\ngo g u |\r\n".encode())
    search = decoder(lexicon=path, open_vocabulary=False)
    assert search.decode(spoken("go home gu")).text == "go Home go"


def test_lexicon_with_its_accents_apart(decoder):
    tokens = ["<blank>", "|", "t", "é"]
    search = decoder(tokens, lexicon={"E\u0301te\u0301": ["e\u0301 t e\u0301 |"]})
    assert search.decode(spoken("été", tokens)).text == "Été"


def test_lexicon_faults_are_named(decoder, tmp_path):
    path = tmp_path / "lexicon.txt"
    path.write_text("go g o |\ncafé c a f é |\n", encoding="utf-8")
    with pytest.warns(UserWarning, match="'café' has the symbol 'é'"):
        assert decoder(lexicon=path).decode(spoken("go")).text == "go"
    path.write_text("go,g o |\n")
    with pytest.raises(ValueError, match=r"line 1: 'go,g' looks like .* CSV"):
        decoder(lexicon=path)
    path.write_text("go g o |\nhome\n")
    with pytest.raises(ValueError, match="line 2: 'home' has no spelling"):
        decoder(lexicon=path)


@pytest.mark.parametrize("spellings", ["c a t |", ["c a t |"], ["cat|"], [[*"cat|"]]])
def test_lexicon_as_a_map(decoder, spellings):
    search = decoder(lexicon={"cat": spellings}, open_vocabulary=False)
    assert search.decode(spoken("cat")).text == "cat"


def test_one_spelling_is_not_taken_for_several(decoder):
    with pytest.raises(ValueError, match="list of spellings, but 'cat' has"):
        decoder(lexicon={"cat": ["c", "a", "t"]})


def test_a_set_of_tokens_is_refused():
    with pytest.raises(TypeError, match="no order"):
        TokenSet({"a", "b", "|"})
