import math

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from compat import peers
from synthetic import LETTERS, PIECES, frames_of, noisy_speech, spoken, write_lm
from verbeam.compat import torchaudio as ours
from verbeam.compat.torchaudio import ctc_decoder, cuda_ctc_decoder

TOKENS = ["-", *LETTERS[1:]]
SALT = spoken("pass the salX", X={"t": -1.2, "k": -0.4})
CAT = spoken("the Xat ", X={"c": -1.0, "m": -0.5, "s": -0.7})


def batch_of(*matrices):
    return torch.nn.utils.rnn.pad_sequence([torch.from_numpy(m) for m in matrices], True)


def plain(hypotheses):
    return [(h.tokens.tolist(), h.words, h.score, h.timesteps.tolist()) for h in hypotheses]


def spelled(decoder, hypothesis):
    return "".join(decoder.idxs_to_tokens(hypothesis.tokens))


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory, words):
    path = tmp_path_factory.mktemp("lexicon") / "lexicon.txt"
    path.write_text("".join(f"{word} {' '.join(word)} |\n" for word in words))
    return str(path)


@pytest.fixture
def decoder(lexicon, word_lm):
    return ctc_decoder(lexicon, TOKENS, str(word_lm))


def test_signatures_are_the_originals():
    theirs, theirs_cuda = peers.torchaudio(), peers.torchaudio_cuda()
    pairs = [(ctc_decoder, theirs.ctc_decoder), (ours.CTCHypothesis, theirs.CTCHypothesis)]
    for name in ("__call__", *(name for name in vars(theirs.CTCDecoder) if name[0] != "_")):
        pairs.append((getattr(ours.CTCDecoder, name), getattr(theirs.CTCDecoder, name)))
    pairs += [(getattr(ours, name), getattr(theirs_cuda, name)) for name in theirs_cuda.__all__]
    pairs.append((ours.CUCTCDecoder.__call__, theirs_cuda.CUCTCDecoder.__call__))
    for one, other in pairs:
        assert peers.parameters(one) == peers.parameters(other)


@pytest.mark.parametrize(
    "options", [{}, {"lm_weight": 0.7, "word_score": -1.5, "sil_score": -0.25}, {"lm": None}]
)
def test_results_are_the_originals_but_for_its_faults(lexicon, word_lm, options):
    options = {"lm": str(word_lm), "nbest": 3, **options}
    found, expected = (
        module.ctc_decoder(lexicon, TOKENS, **options)(batch_of(CAT))[0]
        for module in (ours, peers.torchaudio())
    )
    assert len(found) == 3
    for hypothesis, theirs in zip(found, expected, strict=True):
        assert hypothesis.words == theirs.words
        assert hypothesis.score == pytest.approx(theirs.score, abs=1e-3)
        # The original adds a silence at each end, which makes its timesteps a frame late.
        torch.testing.assert_close(hypothesis.tokens, theirs.tokens[1:-1])
        torch.testing.assert_close(hypothesis.timesteps, theirs.timesteps[1:-1] - 1)


def test_the_last_word_is_kept_and_timesteps_are_true(decoder):
    [[best]] = decoder(batch_of(SALT))
    assert best.words == ["pass", "the", "salt"]
    assert spelled(decoder, best) == "pass|the|salt"
    assert best.timesteps.tolist() == list(range(0, 26, 2))
    assert (best.tokens.dtype, best.timesteps.dtype) == (torch.int64, torch.int32)


def test_log_add_sums_paths_with_custom_symbols():
    emissions = torch.tensor([[[0.35, 0.0, 0.65]] * 3]).log()
    options = {"blank_token": "_", "sil_token": "~", "nbest": 2}
    first, second = ctc_decoder(None, ["k", "~", "_"], log_add=True, **options)(emissions)[0]
    assert (first.tokens.tolist(), second.tokens.tolist()) == ([0], [])
    assert [math.exp(h.score) for h in (first, second)] == pytest.approx([0.646, 0.275], abs=1e-3)
    assert ctc_decoder(None, ["k", "~", "_"], **options)(emissions)[0][0].tokens.tolist() == []


def test_lengths_hide_the_padding(decoder):
    batch = batch_of(SALT, spoken("we met the cat"))
    _, short = decoder(batch, torch.tensor([26, 12]))
    assert plain(short) == plain(decoder(batch[1:, :12])[0])
    assert short[0].words == ["we", "met"]
    assert decoder(batch.bfloat16())[1][0].words == ["we", "met", "the", "cat"]


def test_nbest_is_filled_however_sure_the_model_is(lexicon, word_lm):
    [found] = ctc_decoder(lexicon, TOKENS, word_lm, nbest=3)(batch_of(spoken("the cat")))
    assert len({tuple(hypothesis.words) for hypothesis in found}) == 3


def test_a_narrow_threshold_is_honoured(lexicon, word_lm):
    decoder = ctc_decoder(lexicon, TOKENS, word_lm, nbest=3, beam_threshold=0.01)
    assert len(decoder(batch_of(CAT))[0]) == 1


def test_unknown_words(lexicon, word_lm):
    emissions = batch_of(spoken("we met quillofar at noon"))
    for unk_score in (-math.inf, -1e9):
        words = ctc_decoder(lexicon, TOKENS, word_lm, unk_score=unk_score)(emissions)[0][0].words
        assert words == ["we", "met", "at", "noon"]
    [[best]] = ctc_decoder(lexicon, TOKENS, word_lm, unk_score=-2)(emissions)
    assert best.words == ["we", "met", "quillofar", "at", "noon"]


@pytest.mark.parametrize("size", [1, 7, 33])
def test_steps_equal_one_call(lexicon, word_lm, size):
    decoder = ctc_decoder(lexicon, TOKENS, word_lm, nbest=2, unk_score=-3)
    for seed in range(2):
        emissions = torch.from_numpy(noisy_speech(seed, words=5))
        decoder.decode_begin()
        for index, chunk in enumerate(emissions.clone().split(size)):
            decoder.decode_step(chunk)
            chunk.zero_()
            if index == 1:
                so_far = decoder(emissions[None, : 2 * size])[0]
                assert plain(decoder.get_final_hypothesis()) == plain(so_far)
        decoder.decode_end()
        assert plain(decoder.get_final_hypothesis()) == plain(decoder(emissions[None])[0])


def test_steps_out_of_order(decoder):
    with pytest.raises(RuntimeError, match="decode_begin"):
        decoder.get_final_hypothesis()
    decoder.decode_begin()
    with pytest.raises(ValueError, match=r"\[frames, 29\] emissions, not \[1, 26, 29\]"):
        decoder.decode_step(batch_of(SALT))
    decoder.decode_end()
    assert decoder.get_final_hypothesis()[0].words == []
    with pytest.raises(RuntimeError, match="decode_begin"):
        decoder.decode_step(torch.from_numpy(SALT))


def test_a_token_file_with_several_names_on_a_line(tmp_path):
    (tmp_path / "tokens").write_text("-\r\n|\r\na\tA á\r\n\r\nb \r\n", "utf-8-sig")
    (tmp_path / "lexicon").write_text("báb b á b |\nabba A b b a |\n", "utf-8")
    decoder = ctc_decoder(tmp_path / "lexicon", tmp_path / "tokens")
    emissions = spoken("bab abba", ["<blank>", "|", "a", "b"])
    assert decoder(batch_of(emissions))[0][0].words == ["báb", "abba"]


def test_phones_need_no_silence_between_words(tmp_path):
    (tmp_path / "lexicon").write_text("go G OW\nhome HH OW M\n")
    phones = ["<blank>", "SIL", "G", "OW", "HH", "M"]
    decoder = ctc_decoder(tmp_path / "lexicon", phones, blank_token="<blank>", sil_token="SIL")
    emissions = frames_of(["SIL", "G", "OW", "HH", "OW", "M", "SIL"], phones)
    assert decoder(batch_of(emissions))[0][0].words == ["go", "home"]


def test_pieces_with_the_blank_for_silence(tmp_path, word_lm):
    (tmp_path / "lexicon").write_text("the ▁the\ncat ▁c at\nsat ▁s at\n", "utf-8")
    marks = {"blank_token": "<blank>", "sil_token": "<blank>"}
    decoder = ctc_decoder(tmp_path / "lexicon", PIECES, word_lm, **marks)
    emissions = frames_of(["▁the", {"▁s": -0.5, "▁c": -0.8}, "at"], PIECES)
    assert decoder(batch_of(emissions))[0][0].words == ["the", "cat"]
    with pytest.raises(ValueError, match="sil_score"):
        ctc_decoder(tmp_path / "lexicon", PIECES, word_lm, sil_score=-1, **marks)


def test_lexicon_free_with_a_token_lm(tmp_path):
    lm = str(write_lm(tmp_path / "lm.arpa", [" ".join("pass|the|salt")] * 2))
    (listed := tmp_path / "lm_dict").write_text("\n".join([*TOKENS, "<unk>"]))
    emissions = batch_of(SALT)
    decoder = ctc_decoder(None, TOKENS, lm, str(listed))
    [[best]] = decoder(emissions)
    assert (spelled(decoder, best), best.words) == ("pass|the|salt", [])

    (swapped := tmp_path / "swapped").write_text(listed.read_text().replace("a", "s", 1))
    with pytest.raises(ValueError, match="lm_dict gives the token 'a' the word 's'"):
        ctc_decoder(None, TOKENS, lm, swapped)
    [[theirs]] = peers.torchaudio().ctc_decoder(None, TOKENS, lm, str(listed))(emissions)
    assert best.score == pytest.approx(theirs.score, abs=1e-3)


def lm_that_likes(module, favourite):
    """`favourite()` gives the index that costs nothing."""

    class Custom(module.CTCDecoderLM):
        def __init__(self):
            module.CTCDecoderLM.__init__(self)

        def start(self, start_with_nothing):
            return module.CTCDecoderLMState()

        def score(self, state, usr_token_idx):
            return state.child(usr_token_idx), -float(usr_token_idx != favourite)

        def finish(self, state):
            return state.child(-1), 0.0

    return Custom()


@pytest.mark.parametrize("word", ["cat", "sat"])
def test_a_custom_lm(tmp_path, lexicon, words, word):
    pytest.importorskip("flashlight.lib.text.decoder")
    decoder = ctc_decoder(None, TOKENS, lm_that_likes(ours, TOKENS.index(word[0])))
    assert spelled(decoder, decoder(batch_of(CAT))[0][0]) == f"the|{word}|"

    (listed := tmp_path / "lm_dict").write_text("\n".join(["[oov]", *words]))
    lm = lm_that_likes(ours, 1 + words.index(word))
    decoder = ctc_decoder(lexicon, TOKENS, lm, str(listed), unk_word="[oov]")
    decoder.decode_begin()
    decoder.decode_step(torch.from_numpy(CAT))
    decoder.decode_end()
    assert decoder.get_final_hypothesis()[0].words == ["the", word]


def test_a_custom_lm_gets_the_originals_word_indexes(lexicon):
    theirs = peers.torchaudio()
    index = theirs.ctc_decoder(lexicon, TOKENS).word_dict.get_index("cat")
    [[best]], [[expected]] = (
        module.ctc_decoder(lexicon, TOKENS, lm_that_likes(module, index))(batch_of(CAT))
        for module in (ours, theirs)
    )
    assert best.words == expected.words == ["the", "cat"]
    assert best.score == pytest.approx(expected.score, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"blank_token": "<pad>"}, "blank_token='<pad>' is not among"),
        ({"sil_token": " "}, "sil_token=' ' is not among"),
        ({"beam_size": 0}, "beam_size"),
        ({"beam_threshold": math.nan}, "beam_threshold"),
    ],
)
def test_bad_arguments(lexicon, options, message):
    with pytest.raises(ValueError, match=message):
        ctc_decoder(lexicon, TOKENS, **options)


def test_cuda_decoder_scores_equal_ctc_loss(tmp_path):
    (tmp_path / "tokens").write_text("<blk> 0\n▁a 1\nb 2\n▁c 3\n", "utf-8")
    decoder = cuda_ctc_decoder(str(tmp_path / "tokens"), nbest=3, beam_size=100)
    noise = np.random.default_rng(0).normal(size=(2, 5, 4))
    emissions = torch.tensor(noise, dtype=torch.float32).log_softmax(2)
    lengths = torch.tensor([5, 3], dtype=torch.int32)
    for item, length, found in zip(emissions, lengths, decoder(emissions, lengths), strict=True):
        assert len(found) == 3
        for tokens, words, score in found:
            assert words == [decoder.vocab_list[token] for token in tokens]
            sizes = length, torch.tensor(len(tokens))
            loss = torch.nn.functional.ctc_loss(item, torch.tensor(tokens), *sizes, reduction="sum")
            assert score == pytest.approx(-loss.item(), abs=0.02)


@pytest.mark.parametrize("beam_size", [1, 10, 32, 128])
def test_cuda_decoder_on_a_large_vocabulary(beam_size):
    tokens = ["<blk>", *(f"▁w{index}" for index in range(499))]
    random = np.random.default_rng(beam_size)
    logits = random.normal(size=(2, 200, 500)) + 12 * np.eye(500)[random.integers(0, 500, (2, 200))]
    emissions = torch.tensor(logits, dtype=torch.float32).log_softmax(2)
    found = cuda_ctc_decoder(tokens, beam_size=beam_size)(emissions, torch.tensor([200, 200]))
    for item, [best] in zip(emissions, found, strict=True):
        assert best.tokens == [token for token in item.argmax(1).unique_consecutive() if token]
    with pytest.raises(ValueError, match="blank_skip_threshold"):
        cuda_ctc_decoder(tokens, blank_skip_threshold=2)


def test_words_of_a_script_without_spaces(tmp_path):
    tokens = ["-", "|", *"北京大学"]
    (tmp_path / "lexicon.txt").write_text("北京 北 京\n大学 大 学\n", encoding="utf-8")
    frames = frames_of("北京大学", ["<blank>", *tokens[1:]])
    [[best]] = ctc_decoder(str(tmp_path / "lexicon.txt"), tokens)(batch_of(frames))
    assert best.words == ["北京", "大学"]
