"""An acoustic model of random weights, and noise for it to hear."""

import json
import string
from pathlib import Path

import numpy as np
import pytest

soundfile = pytest.importorskip("soundfile")
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

LETTERS = ["|", *string.ascii_uppercase, "<pad>"]


def save_model(folder, tokens=LETTERS, kind="Wav2Vec2ForCTC", **options):
    folder.mkdir(exist_ok=True)
    torch.manual_seed(0)
    config = transformers.Wav2Vec2Config(
        vocab_size=len(tokens),
        pad_token_id=len(tokens) - 1,
        conv_dim=[8] * 7,
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        num_conv_pos_embeddings=4,
        num_conv_pos_embedding_groups=1,
        initializer_range=2.0,
        **options,
    )
    getattr(transformers, kind)(config).save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    transformers.Wav2Vec2CTCTokenizer(str(folder / "vocab.json")).save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return folder


def noise(path, seconds, rate=16_000):
    samples = np.random.default_rng(0).uniform(-0.5, 0.5, round(seconds * rate))
    Path(path).parent.mkdir(exist_ok=True)
    soundfile.write(path, samples, rate)
    return path


PIECES = ["<unk>", "▁", "▁we", "▁The", "▁one", "▁five", *"abcAB.,0123456789", "<blank>"]


def save_transducer(folder, kind="TDT"):
    """Like Parakeet's, its tokens have marks, capitals and digits."""
    tokenizers = pytest.importorskip("tokenizers")
    torch.manual_seed(0)
    encoder = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    encoder |= {"num_attention_heads": 1, "subsampling_conv_channels": 4}
    blank = len(PIECES) - 1
    config = getattr(transformers, f"Parakeet{kind}Config")(
        vocab_size=len(PIECES), blank_token_id=blank, decoder_hidden_size=16, encoder_config=encoder
    )
    network = getattr(transformers, f"ParakeetFor{kind}")(config).eval().requires_grad_(False)
    for weight in network.parameters():
        weight.normal_(0, 0.5)
    network.joint.head.bias[[0, blank]] = torch.tensor([-50.0, 3.0])
    network.save_pretrained(folder)
    transformers.ParakeetFeatureExtractor().save_pretrained(folder)
    pieces = tokenizers.Tokenizer(tokenizers.models.Unigram([(piece, 0) for piece in PIECES], 0))
    transformers.ParakeetTokenizer(tokenizer_object=pieces).save_pretrained(folder)
    return folder
