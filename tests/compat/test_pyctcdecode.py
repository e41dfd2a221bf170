import json
import math
import multiprocessing
import pickle
import shutil

import numpy as np
import pytest
from compat import peers
from synthetic import LETTERS, PIECES, SENTENCES, frames_of, log_softmax, noisy_speech, spoken
from verbeam.compat import pyctcdecode as ours
from verbeam.compat.pyctcdecode import Alphabet, BeamSearchDecoderCTC, build_ctcdecoder

LABELS = ["<pad>", *LETTERS[1:]]
PIECE_LABELS = ["", *PIECES[1:-2]]
SALT = spoken("pass the salX", X={"t": -1.2, "k": -0.4})
NOVA = spoken("we met Xova", X={"n": -4.0, "l": 0.0})


@pytest.fixture
def arpa(word_lm):
    return str(word_lm)


@pytest.fixture
def decoder(arpa):
    return build_ctcdecoder(LABELS, arpa)


def test_signatures_are_the_originals():
    theirs = peers.pyctcdecode()
    assert peers.parameters(build_ctcdecoder) == peers.parameters(theirs.build_ctcdecoder)
    assert peers.parameters(ours.LanguageModel) == peers.parameters(theirs.LanguageModel)
    public = [name for name in dir(theirs.BeamSearchDecoderCTC) if not name.startswith("_")]
    for name in {"__init__", *public} - {"model_container", "parse_directory_contents"}:
        methods = getattr(BeamSearchDecoderCTC, name), getattr(theirs.BeamSearchDecoderCTC, name)
        assert peers.parameters(methods[0]) == peers.parameters(methods[1]), name
    for name in dir(theirs.constants):
        if name.startswith("DEFAULT_"):
            assert getattr(ours.constants, name) == getattr(theirs.constants, name)


@pytest.mark.parametrize(
    "labels",
    [
        ["<pad>", "<s>", "</s>", "<unk>", "|", "A", "'"],
        ["a", "|", " ", "[UNK]", "[PAD]"],
        ["_", "a", " "],
        ["_", "<pad>", "a", "|"],
        ["a", "b", " "],
        ["<unk>", "▁", "▁a", "b", "_", "|"],
        ["[PAD]", "[UNK]", "[CLS]", "a", "##b", "▁"],
    ],
)
def test_alphabets_are_the_originals(labels):
    theirs = peers.pyctcdecode().Alphabet.build_alphabet(labels)
    assert Alphabet.build_alphabet(labels).dumps() == theirs.dumps()


@pytest.mark.parametrize("weights", [{}, {"alpha": 0.9, "beta": -0.5}, None])
@pytest.mark.parametrize("pieces", [False, True])
def test_beams_are_the_originals(arpa, weights, pieces):
    if pieces:
        labels = PIECE_LABELS
        doubt = {"▁s": -0.5, "▁c": -1.0}
        spec = ["▁the", None, doubt, "at", {"at": -1.1, None: -0.4}, "▁s", "at", None]
        logits = frames_of(spec, PIECES[:-2])
    else:
        labels, logits = LABELS, spoken("the Xat saY", X={"c": -1, "m": -0.5}, Y={"t": 0})
    logits += np.arange(len(logits), dtype=np.float32)[:, None]
    arguments = (labels,) if weights is None else (labels, arpa)
    beams, expected = (
        module.build_ctcdecoder(*arguments, **weights or {}).decode_beams(logits)
        for module in (ours, peers.pyctcdecode())
    )
    assert len(beams) == len(expected) > 1
    for beam, theirs in zip(beams, expected, strict=True):
        assert beam[0] == theirs[0]
        # Of a text's alignments we give the best, and the original gives any.
        assert pieces or beam[2] == theirs[2]
        assert beam[3:] == pytest.approx(theirs[3:], abs=2e-3)


def test_texts_are_the_originals_on_noisy_speech(decoder, arpa):
    theirs = peers.pyctcdecode().build_ctcdecoder(LABELS, arpa)
    batch = [noisy_speech(seed, words=5, noise=1.5) for seed in range(20)]
    assert decoder.decode_batch(None, batch) == theirs.decode_batch(None, batch)


def test_alpha_weighs_natural_logs_and_beta_counts_words(arpa):
    kenlm = pytest.importorskip("kenlm")
    beam = build_ctcdecoder(LABELS, arpa, alpha=0.7, beta=2).decode_beams(SALT)[0]
    text, _, frames, acoustic, score = beam
    assert text == "pass the salt"
    assert frames == [("pass", (0, 7)), ("the", (10, 15)), ("salt", (18, 25))]
    assert acoustic == pytest.approx(log_softmax(SALT)[24, LETTERS.index("t")], abs=1e-3)
    natural = kenlm.Model(arpa).score(text) * math.log(10)
    assert score == pytest.approx(acoustic + 0.7 * natural + 2 * 3, abs=1e-3)


def test_the_acoustic_score_leaves_out_hotwords_and_unknown_words(decoder):
    beams = decoder.decode_beams(NOVA, hotwords=["nova"], beam_prune_logp=-60)
    acoustic = {beam[0]: beam[3] for beam in beams}
    frame = log_softmax(NOVA)[14]
    expected = {f"we met {letter}ova": frame[LETTERS.index(letter)] for letter in "nl"}
    assert acoustic == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x + 7,
        lambda x: x + 200,
        lambda x: x - 200,
        lambda x: np.exp(log_softmax(x)),
        lambda x: np.exp(log_softmax(x)).astype(np.float16),
        lambda x: x.astype(np.float64),
        lambda x: pytest.importorskip("torch").tensor(x, requires_grad=True),
    ],
)
def test_every_scale_and_type_gives_the_same_beams(decoder, convert):
    best, expected = decoder.decode_beams(convert(SALT))[0], decoder.decode_beams(SALT)[0]
    assert decoder.decode(convert(SALT)) == best[0] == "pass the salt"
    assert best[3:] == pytest.approx(expected[3:], abs=5e-3)


def test_batches_equal_single_calls(decoder):
    batch = [SALT, NOVA, SALT[:0], frames_of([None] * 3)]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        texts = decoder.decode_batch(pool, batch)
        beams = decoder.decode_beams_batch(pool, batch)
        assert pool.map(decoder.decode, batch) == texts
    assert texts == ["pass the salt", "we met lova", "", ""]
    assert beams == [[(b[0], *b[2:]) for b in decoder.decode_beams(x)] for x in batch]
    assert decoder.decode_batch(None, np.stack([SALT, SALT])) == texts[:1] * 2
    assert decoder.decode_batch(None, []) == []


def test_pruning_arguments_take_effect():
    decoder = build_ctcdecoder(LABELS)
    logits = spoken("Xat on a mat", X={"c": 0, "s": -1, "m": -3})

    def firsts(**options):
        return [beam[0][0] for beam in decoder.decode_beams(logits, **options)]

    assert firsts() == ["c", "s", "m"]
    assert firsts(beam_width=2) == firsts(beam_prune_logp=-2) == firsts(token_min_logp=-2)
    assert firsts(beam_width=2) == ["c", "s"]
    assert firsts(prune_history=True) == ["c"]


def test_reset_params(decoder):
    decoder.reset_params(alpha=0.0, beta=0.0)
    assert decoder.decode(SALT) == "pass the salk"
    with pytest.raises(ValueError, match="beta='high'"):
        decoder.reset_params(alpha=1.0, beta="high")
    assert decoder.decode(SALT) == "pass the salk"
    decoder.model_container[decoder._model_key].alpha = 0.5
    assert decoder.decode(SALT) == "pass the salt"
    scores = []
    for offset in (-10.0, -4.0):
        decoder.reset_params(unk_score_offset=offset)
        scores.append(decoder.decode_beams(spoken("we met xyz"))[0][4])
    assert scores[1] - scores[0] == pytest.approx(0.5 * 6 * math.log(10), abs=1e-3)


@pytest.mark.parametrize("with_lm", [False, True])
def test_hotwords(arpa, with_lm):
    decoder = build_ctcdecoder(LABELS, arpa if with_lm else None)
    assert decoder.decode(NOVA, hotwords=iter(["Nova Grid"])) == "we met nova"
    assert decoder.decode(NOVA, hotwords=["nova"], hotword_weight=0.1) == "we met lova"
    assert decoder.decode(NOVA, hotwords=["nova"], hotword_weight=1000) == "we met nova"
    assert pickle.loads(pickle.dumps(decoder)).decode(NOVA, hotwords=["nova"]) == "we met nova"
    assert decoder.decode(NOVA, hotwords=[]) == decoder.decode(NOVA) == "we met lova"


def test_words_outside_the_unigrams_are_unknown(arpa, words):
    logits = spoken("the Xat", X={"c": -0.5, "m": -1.0})
    assert build_ctcdecoder(LABELS, arpa, [*words, "<s>"]).decode(logits) == "the cat"
    fewer = {word.upper() for word in words} - {"CAT"}
    assert build_ctcdecoder(LABELS, arpa, fewer).decode(logits) == "the mat"
    pieces = frames_of(["▁the", {"▁c": -0.5, "▁s": -1.0}, "at"], PIECES[:-2])
    assert build_ctcdecoder(PIECE_LABELS, arpa, fewer).decode(pieces) == "the sat"


def test_capital_labels_with_a_lower_case_lm(arpa):
    decoder = build_ctcdecoder([label.upper() for label in LABELS], arpa)
    assert decoder.decode(SALT) == "PASS THE SALT"
    assert decoder.decode(NOVA, hotwords=["nova"]) == "WE MET NOVA"


def test_columns(decoder):
    labels = list("abcdefg ")
    assert build_ctcdecoder(labels).decode(frames_of([*"bad", None, *" e"], labels)) == "bad e"
    with pytest.raises(ValueError, match=r"9 columns.*\[5, 11\]"):
        build_ctcdecoder(labels).decode(np.full((5, 11), -1.0))
    with pytest.raises(ValueError, match=r"\[frames, tokens\].*transposed"):
        decoder.decode(SALT.T)
    with pytest.raises(ValueError, match="two axes"):
        decoder.decode_beams(SALT[None])


def test_what_cannot_be_honoured_is_refused(decoder, arpa):
    state = decoder.decode_beams(SALT)[0][1]
    with pytest.raises(ValueError, match="lm_start_state"):
        decoder.decode(SALT, lm_start_state=state)
    with pytest.raises(ValueError, match="lm_score_boundary"):
        build_ctcdecoder(LABELS, arpa, lm_score_boundary=False)
    with pytest.raises(ValueError, match="lm_score_boundary"):
        decoder.reset_params(lm_score_boundary=False)
    with pytest.raises(ValueError, match="beam_prune_logp"):
        decoder.decode(SALT, beam_prune_logp=10)
    with pytest.raises(TypeError, match="must be a list"):
        decoder.decode(SALT, hotwords="salt")
    with pytest.raises(TypeError, match="model in Python"):
        BeamSearchDecoderCTC(decoder._alphabet, object())
    with pytest.raises(ValueError, match="none of the unigrams"):
        build_ctcdecoder(LABELS, arpa, ["zzz"])
    with pytest.raises(ValueError, match="'a' more than once"):
        build_ctcdecoder([*LABELS, "a"])


@pytest.fixture
def folder(tmp_path, arpa, words):
    """As a Hugging Face model ships it, saved on Windows."""
    lm = tmp_path / "model" / "language_model"
    lm.mkdir(parents=True)
    alphabet = {"labels": ["", " ", *LETTERS[2:]], "is_bpe": False}
    weights = {"alpha": 0.6, "beta": 1.0, "unk_score_offset": -10.0, "score_boundary": True}
    (lm.parent / "alphabet.json").write_text(json.dumps(alphabet), "utf-8-sig")
    (lm.parent / "config.json").write_text("{}")
    (lm / "attrs.json").write_text(json.dumps(weights), "utf-8-sig")
    (lm / "unigrams.txt").write_text("\r\n".join([*words, "", ""]), "utf-8-sig")
    (lm / ".DS_Store").touch()
    shutil.copy(arpa, lm / "3gram.arpa")
    return lm.parent


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_loading_a_folder(folder, arpa, encoding):
    expected = build_ctcdecoder(LABELS, arpa, alpha=0.6, beta=1.0).decode_beams_batch(None, [SALT])
    loaded = BeamSearchDecoderCTC.load_from_dir(folder, encoding)
    assert loaded.decode_beams_batch(None, [SALT]) == expected
    assert loaded._language_model.unigrams is None


def test_loading_from_the_hub_fetches_only_the_decoder(folder, monkeypatch):
    calls = []
    hub = pytest.importorskip("huggingface_hub")
    monkeypatch.setattr(hub, "snapshot_download", lambda *a, **k: calls.append((a, k)) or folder)
    decoder = BeamSearchDecoderCTC.load_from_hf_hub("owner/model", revision="v1")
    assert decoder.decode(SALT) == "pass the salt"
    patterns = ["alphabet.json", "language_model/*"]
    options = {"cache_dir": None, "allow_patterns": patterns, "revision": "v1"}
    assert calls == [(("owner/model",), options)]


@pytest.mark.parametrize("with_lm", [False, True])
def test_folders_pass_to_and_from_the_original(tmp_path, arpa, with_lm):
    modules = ours, peers.pyctcdecode()
    for writer, reader in (modules, modules[::-1]):
        (folder := tmp_path / writer.__name__).mkdir()
        saved = writer.build_ctcdecoder(LABELS, arpa if with_lm else None, alpha=0.8)
        saved.save_to_dir(str(folder))
        beam = reader.BeamSearchDecoderCTC.load_from_dir(str(folder)).decode_beams(SALT)[0]
        assert beam[4] == pytest.approx(saved.decode_beams(SALT)[0][4], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("alphabet.json", "{", "alphabet.json"),
        ("alphabet.json", '{"labels": [1], "is_bpe": false}', "a list of strings"),
        ("language_model/attrs.json", '{"alpha": 1}', "attrs.json: expected the keys"),
        ("language_model/second.bin", "", "one language model"),
        ("language_model", None, "no language_model folder"),
    ],
)
def test_a_bad_folder_is_refused(folder, name, content, message):
    if content is None:
        shutil.rmtree(folder / name)
    else:
        (folder / name).write_text(content)
    with pytest.raises(ValueError, match=message):
        BeamSearchDecoderCTC.load_from_dir(folder)


def test_it_serves_a_transformers_processor(tmp_path, arpa, decoder):
    theirs = peers.pyctcdecode().build_ctcdecoder(LABELS, arpa)
    transformers = pytest.importorskip("transformers")
    if not hasattr(transformers, "Wav2Vec2ProcessorWithLM"):
        pytest.skip("this transformers has no Wav2Vec2ProcessorWithLM")
    (tmp_path / "vocab.json").write_text(json.dumps({name: i for i, name in enumerate(LABELS)}))
    unused = dict.fromkeys(["bos_token", "eos_token", "unk_token"])
    tokenizer = transformers.Wav2Vec2CTCTokenizer(tmp_path / "vocab.json", **unused)
    processor = transformers.Wav2Vec2ProcessorWithLM(
        transformers.Wav2Vec2FeatureExtractor(), tokenizer, theirs
    )
    short = spoken(SENTENCES[1][:8])
    batch = np.stack([SALT, np.pad(short, [(0, 10), (0, 0)], constant_values=-100)])
    options = {"alpha": 0.8, "output_word_offsets": True}
    outputs = []
    for processor.decoder in (theirs, decoder):
        outputs.append(processor.batch_decode(batch, num_processes=1, **options))
        assert processor.decode(SALT, **options).text == "pass the salt"
        assert processor.language_model.alpha == 0.8
    assert outputs[1].text == outputs[0].text == ["pass the salt", "pass the"]
    assert outputs[1].word_offsets == outputs[0].word_offsets
    assert outputs[1].lm_score == pytest.approx(outputs[0].lm_score, abs=1e-3)
    assert outputs[1].logit_score == pytest.approx(outputs[0].logit_score, abs=1e-3)
