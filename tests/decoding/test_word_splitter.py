import pytest
from verbeam._core import KeyStyle
from verbeam.decoding.splitting import WordSplitter
from verbeam.decoding.tokens import TokenSet


def splits(tokens, word):
    found = WordSplitter(TokenSet(tokens), KeyStyle([])).splits(word)
    return [" ".join(tokens[token] for token in split) for split in found]


@pytest.mark.parametrize(
    ("tokens", "word", "expected"),
    [
        (["|", "A", "B"], "abb", ["A B B |"]),
        (["|", "a", "b"], "abc", []),
        (["at", "▁c", "▁ca", "t"], "cat", ["▁ca t", "▁c at"]),
        (["c", "ca", "##a", "##t"], "cat", ["ca ##t"]),
        (["▁Cat", "▁cat,", "▁cat"], "cat", ["▁cat"]),
        (["▁caf", "<0xC3>", "<0xA9>"], "café", ["▁caf <0xC3> <0xA9>"]),
    ],
)
def test_splits(tokens, word, expected):
    assert splits(tokens, word) == expected


def test_includes_the_split_of_a_real_byte_pair_tokenizer():
    tokenizers = pytest.importorskip("tokenizers")
    words = ["the", "other", "mother", "rather", "there", "heather", "earth", "threat", "more"]
    tokenizer = tokenizers.SentencePieceBPETokenizer()
    tokenizer.train_from_iterator(words, vocab_size=25, min_frequency=1, show_progress=False)
    tokens = [tokenizer.id_to_token(index) for index in range(tokenizer.get_vocab_size())]
    for word in [*words, "theatre", "hearth", "remote"]:
        assert " ".join(tokenizer.encode(word).tokens) in splits(tokens, word)
