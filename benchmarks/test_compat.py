"""Each drop-in beside its original, both at the original's defaults, an utterance a call.

tests/compat/peers.py says how to install the originals. They are slow, so both sides decode the
same part of the set; VERBEAM_WHOLE_SETS=1 takes all of it, which takes twenty minutes.
"""

import dataclasses
import os

import numpy as np
import pytest
import torch
from accuracy import biased_error_rates
from compat import peers
from contenders import read_tokens
from speech_sets import MODELS, load_speech
from verbeam.compat import nemo, pyctcdecode, torchaudio
from verbeam.files import read_lines

pytestmark = pytest.mark.parametrize("model", MODELS)
sides = pytest.mark.parametrize("side", ["verbeam", "original"])

OURS = {"nemo": nemo, "pyctcdecode": pyctcdecode, "torchaudio": torchaudio}
ROUNDS = {"verbeam": 3, "original": 1}


def module_of(side, name):
    return OURS[name] if side == "verbeam" else getattr(peers, name)()


def part_of(data, model, every, corpus="librispeech"):
    return load_speech(data, model, corpus, 1 if os.environ.get("VERBEAM_WHOLE_SETS") else every)


@pytest.fixture(scope="module")
def lm_file(kenlm_binary):
    """Both sides open it quickly."""
    return str(kenlm_binary)


@pytest.fixture(scope="module")
def beam_search(lm_file, word_lm):
    built = {}

    def build(side, folder):
        if (side, folder) not in built:
            built[side, folder] = module_of(side, "pyctcdecode").build_ctcdecoder(
                read_tokens(folder), lm_file, word_lm.words()
            )
        return built[side, folder]

    return build


@sides
@pytest.mark.parametrize("call", ["decode", "decode_beams"])
def test_pyctcdecode(measure, beam_search, data, model, side, call):
    speech = part_of(data, model, 2)
    decoder = beam_search(side, speech.folder)
    text = decoder.decode if call == "decode" else lambda x: decoder.decode_beams(x)[0][0]
    measure(f"pyctcdecode {call}", speech, lambda: [*map(text, speech.emissions)], ROUNDS[side])


@sides
def test_pyctcdecode_hotwords(measure, benchmark, beam_search, data, model, side):
    speech = part_of(data, model, 4)
    decoder, lists = beam_search(side, speech.folder), speech.boost_lists()

    def decode():
        pairs = zip(speech.emissions, lists, strict=True)
        return [decoder.decode(matrix, hotwords=words) for matrix, words in pairs]

    texts = measure("pyctcdecode hotwords", speech, decode, ROUNDS[side])
    benchmark.extra_info |= biased_error_rates(speech.references, texts, lists)


@sides
def test_torchaudio(measure, data, lm_file, model, side):
    # With pieces the original tries all 1,025 tokens at every frame.
    speech = part_of(data, model, 4 if model == "wav2vec2" else 60)
    tokens = read_tokens(speech.folder)
    marks = {"blank_token": "<pad>", "sil_token": "|" if "|" in tokens else "<pad>"}
    build = module_of(side, "torchaudio").ctc_decoder
    decoder = build(str(speech.folder / "lexicon.txt"), tokens, lm_file, **marks)
    batches = [torch.from_numpy(matrix)[None] for matrix in speech.emissions]

    def decode():
        return [" ".join(decoder(batch)[0][0].words) for batch in batches]

    measure("torchaudio", speech, decode, ROUNDS[side])


def as_nemo_has_it(speech, lexicon):
    """The blank goes last, the separator is a space, and the lexicon's words don't end in it."""
    tokens = read_tokens(speech.folder)
    order = sorted(range(len(tokens)), key=lambda column: tokens[column] == "<pad>")
    rows = read_lines(speech.folder / "lexicon.txt")
    lexicon.write_text("".join(row.removesuffix(" |") + "\n" for row in rows), "utf-8")
    emissions = [np.ascontiguousarray(matrix[:, order]) for matrix in speech.emissions]
    vocabulary = [tokens[column].replace("|", " ") for column in order[:-1]]
    return dataclasses.replace(speech, emissions=emissions), vocabulary


@pytest.mark.parametrize("case", ["verbeam", "verbeam-boosted", "original"])
def test_nemo(measure, benchmark, data, lm_file, tmp_path, model, case):
    """Boosted: the utterances' rare words at a score of 40. That derails the original."""
    side, _, boosted = case.partition("-")
    lexicon, boost = tmp_path / "lexicon.txt", tmp_path / "boost.tsv"
    speech, vocabulary = as_nemo_has_it(part_of(data, model, 4), lexicon)
    pairs = zip(speech.boost_lists(), speech.references, strict=True)
    rare = sorted({word for listed, text in pairs for word in text.split() if word in listed})
    boost.write_text("".join(f"{word}\t40\n" for word in rare), "utf-8")
    decoder = module_of(side, "nemo").FlashLightKenLMBeamSearchDecoder(
        lm_file, vocabulary, None, str(lexicon), str(boost) if boosted else None
    )

    def decode():
        return [" ".join(decoder(matrix)[0][0]["words"]) for matrix in speech.emissions]

    texts = measure("NeMo", speech, decode, ROUNDS[side])
    benchmark.extra_info |= biased_error_rates(speech.references, texts, [rare] * len(texts))
