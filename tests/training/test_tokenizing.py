import pytest
from lm.arpa_reference import CORPUS
from verbeam.decoding.splitting import Speller
from verbeam.training.tokenizing import lexicon_lines, token_sentences

LETTERS = ["<pad>", "|", *"abcdefghijklmnopqrstuvwxyz'"]
WORDS = sorted({word for line in CORPUS for word in line.split()} | {"catherine", "breadth"})


def names(speller, word):
    ids = speller.spell(word)
    return ids and " ".join(speller.token_set.names[index] for index in ids)


def trained(kind):
    library = pytest.importorskip("tokenizers")
    splits, trainers = library.pre_tokenizers, library.trainers
    model, split, trainer = {
        "bpe": (library.models.BPE(), splits.Metaspace(), trainers.BpeTrainer),
        "byte-level": (library.models.BPE(), splits.ByteLevel(), trainers.BpeTrainer),
        "unigram": (library.models.Unigram(), splits.Metaspace(), trainers.UnigramTrainer),
        "wordpiece": (
            library.models.WordPiece(),
            splits.WhitespaceSplit(),
            trainers.WordPieceTrainer,
        ),
    }[kind]
    tokenizer = library.Tokenizer(model)
    tokenizer.pre_tokenizer = split
    tokenizer.train_from_iterator(
        CORPUS, trainer(vocab_size=140, special_tokens=["[UNK]"], show_progress=False)
    )
    return tokenizer


@pytest.mark.parametrize("kind", ["bpe", "byte-level", "unigram", "wordpiece"])
def test_a_tokenizer_file_splits_as_its_tokenizer(kind, tmp_path):
    tokenizer = trained(kind)
    expected = [tokenizer.encode(word).ids for word in WORDS]
    tokenizer.enable_padding(length=30)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    speller = Speller(tmp_path / "tokenizer.json")
    assert [speller.spell(word) for word in WORDS] == expected
    assert speller.spell("CAT") == speller.spell("cat")
    assert speller.spell("ca猫t") is None


@pytest.mark.parametrize("kind", ["bpe", "byte-level", "wordpiece"])
def test_a_bare_list_splits_as_its_tokenizer(kind):
    tokenizer = trained(kind)
    speller = Speller(tokenizer.get_vocab())
    assert [speller.spell(word) for word in WORDS] == [tokenizer.encode(w).ids for w in WORDS]


@pytest.mark.parametrize(
    ("tokens", "word", "expected"),
    [
        (LETTERS, "Can't", "c a n ' t |"),
        ([name.upper() for name in LETTERS], "go", "G O |"),
        (LETTERS, "zoë", None),
        (LETTERS, "<pad>", None),
        (LETTERS, "a" * 5000, None),
        (["你", "好"], "你好", "你 好"),
        (["|", "c", "h", "ch", "a"], "chac", "ch a c |"),
        (["▁abc", "▁a", "bcd"], "abcd", "▁a bcd"),
        (["<0x7A>", "<0xC3>", "<0xAB>", "▁", "z", "o", "▁z"], "zoëz", "▁z o <0xC3> <0xAB> z"),
    ],
    ids=range(9),
)
def test_spellings(tokens, word, expected):
    assert names(Speller(tokens), word) == expected


def test_token_text():
    speller = Speller(["▁go", "▁ho", "me"])
    assert list(token_sentences(["go home"], speller)) == ["▁go ▁ho me"]
    assert list(token_sentences(["go home"], speller, nemo_encoding=True)) == ["d e f"]
    with pytest.warns(UserWarning, match=r"1 of 2 words, such as \['away'\]; they became <unk>"):
        assert list(token_sentences(["go away"], speller)) == ["▁go <unk>"]
    with pytest.raises(ValueError, match="cannot spell 1 of 1 words"):
        list(token_sentences(["away"], speller))
    with pytest.raises(ValueError, match="these tokens are characters"):
        list(token_sentences(["go"], Speller(LETTERS), nemo_encoding=True))


def test_a_space_is_written_as_a_bar():
    assert list(lexicon_lines(["ab", "ab"], Speller([" ", "a", "b"]))) == ["ab\ta b |"]
    with pytest.raises(ValueError, match="' ab' holds a space"):
        list(lexicon_lines(["ab"], Speller([" ab", "b"])))
