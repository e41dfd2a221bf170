"""ParakeetTransducer against the transformers model that it copies."""

import os
import subprocess
import sys

import numpy as np
import pytest
import verbeam
from synthetic import PIECES
from verbeam.transducers import ParakeetTransducer

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TOKENS = [*PIECES[1:], *(f"▁w{index}" for index in range(260)), "<blank>"]


def tiny_parakeet(kind="TDT", seed=0, **options):
    torch.manual_seed(seed)
    config = getattr(transformers, f"Parakeet{kind}Config")(
        vocab_size=len(TOKENS),
        blank_token_id=len(TOKENS) - 1,
        decoder_hidden_size=21,
        encoder_config={
            "hidden_size": 16,
            "intermediate_size": 16,
            "num_hidden_layers": 1,
            "num_attention_heads": 1,
            "num_mel_bins": 8,
            "subsampling_conv_channels": 4,
        },
        **options,
    )
    model = getattr(transformers, f"ParakeetFor{kind}")(config).eval().requires_grad_(False)
    for weight in model.parameters():
        weight.normal_(0, 0.5)
    model.joint.head.bias[config.blank_token_id] = 3
    model.generation_config.decoder_start_token_id = config.blank_token_id
    model.generation_config.eos_token_id = None
    model.generation_config.suppress_tokens = [*range(len(TOKENS), model.joint.head.out_features)]
    return model


@pytest.mark.parametrize("kind", ["TDT", "RNNT"])
@pytest.mark.parametrize("seed", range(3))
def test_a_beam_of_one_is_the_models_own_search(kind, seed):
    # transformers lets a TDT take any number of tokens in a frame, so it may never get through.
    model = tiny_parakeet(kind, seed, max_symbols_per_step=3 if kind == "RNNT" else 200)
    features = torch.randn(1, 240, 8)
    own = model.generate(input_features=features, max_new_tokens=200)
    steps = zip(own.sequences[0, 1:].tolist(), own.durations[0].cumsum(0).tolist(), strict=False)
    expected = [step for step in steps if step[0] != model.config.blank_token_id]
    encoded = model.encoder(input_features=features).last_hidden_state[0]
    found = verbeam.Decoder(TOKENS, beam_size=1).decode_transducer(
        ParakeetTransducer(model), encoded
    )
    taken = list(zip(found.tokens, found.timesteps, strict=True))
    assert (taken if own.durations.sum() >= len(encoded) else taken[: len(expected)]) == expected
    assert len(expected) > 2


@pytest.mark.parametrize(("activation", "layers"), [("relu", 2), ("tanh", 1), ("sigmoid", 3)])
def test_the_logits_are_the_models(activation, layers):
    model = tiny_parakeet(hidden_act=activation, num_decoder_layers=layers)
    ours = ParakeetTransducer(model)
    tokens, frames = torch.randint(len(TOKENS), (7, 5)), torch.randn(7, 16)
    states = np.zeros((7, ours.state_size), np.float32)
    for column in tokens.T:
        states = ours.predict(column.numpy(), states)
    expected = model.joint(model.decoder(tokens)[:, -1], model.encoder_projector(frames))
    np.testing.assert_allclose(ours.join(frames.numpy(), states), expected, atol=1e-4)


def test_neither_batches_nor_threads_nor_a_subclass_change_a_result():
    class Subclass(ParakeetTransducer):
        pass

    model = tiny_parakeet()
    ours, decoder = ParakeetTransducer(model), verbeam.Decoder(TOKENS, threads=3)
    batch, lengths = torch.randn(9, 140, 16, requires_grad=True), torch.arange(9) * 17
    boost = ["sunny day", "w1 w2"]
    alone = [decoder.decode_transducer(ours, batch[i, :n], boost) for i, n in enumerate(lengths)]
    assert decoder.decode_transducer_batch(ours, batch, lengths, boost) == alone
    assert decoder.decode_transducer_batch(Subclass(model), batch, lengths, boost) == alone
    halves = batch[1].bfloat16()
    assert decoder.decode_transducer(ours, halves) == decoder.decode_transducer(
        ours, halves.float()
    )


def test_every_instruction_set_gives_the_same_bits():
    code = """if True:
        import hashlib, numpy as np
        from verbeam import _core
        from verbeam.transducers.parakeet import Linear, LstmLayer
        random = np.random.default_rng(0)
        rows = lambda *shape: random.normal(size=shape).astype(np.float32)
        linear = lambda outputs, inputs: Linear(rows(outputs, inputs), rows(1, outputs))
        lstm, others = [LstmLayer(linear(84, 9), linear(84, 21))], (linear(70, 21), linear(70, 5))
        model = _core.LstmTransducer(rows(300, 9), lstm, *others, linear(300, 70), "relu", 0, (), 1)
        states = model.predict([*range(7)], rows(7, model.state_size()))
        print(hashlib.sha256(states + model.join(rows(7, 5), rows(7, 112))).hexdigest())
    """
    digests = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | settings)
        for settings in ({}, {"VERBEAM_SIMD": "baseline"}, {"VERBEAM_SIMD": "avx2"})
        if os.uname().machine == "x86_64" or "avx2" not in settings.values()
    }
    assert len(digests) == 1


def test_a_tokenizer_gives_the_tokens():
    tokenizers = pytest.importorskip("tokenizers")
    vocabulary = {token: index for index, token in enumerate(TOKENS)}
    inner = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, []))
    for tokenizer in inner, transformers.ParakeetTokenizer(tokenizer_object=inner):
        assert verbeam.Decoder(tokenizer).token_set.names[: len(TOKENS)] == TOKENS


def test_what_does_not_fit_is_named():
    model = tiny_parakeet()
    ours, frames = ParakeetTransducer(model), torch.randn(4, 16)
    with pytest.raises(ValueError, match=r"last_hidden_state, as \[frames, 16\]"):
        verbeam.Decoder(TOKENS).decode_transducer(ours, model.encoder_projector(frames))
    with pytest.raises(ValueError, match=f"has {len(TOKENS)} tokens, .* has {len(TOKENS) + 1}"):
        verbeam.Decoder([*TOKENS, "▁more"]).decode_transducer(ours, frames)
    with pytest.raises(TypeError, match="wrap a Parakeet model"):
        verbeam.Decoder(TOKENS).decode_transducer(model, frames)
    with pytest.raises(TypeError, match="not ParakeetEncoder"):
        ParakeetTransducer(model.encoder)
    with pytest.raises(ValueError, match="not 'gelu'"):
        ParakeetTransducer(tiny_parakeet(hidden_act="gelu"))
