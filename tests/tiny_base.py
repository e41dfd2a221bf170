"""A Hugging Face encoder of random weights, and an adapter on it."""

import pytest
from scripted_tagger import TAGS, WORDS
from verbeam import embedded
from verbeam.formatting.base_models import BASE_VARIABLE
from verbeam.formatting.model_folder import CASES, MARKS, write_model

tokenizers = pytest.importorskip("tokenizers")
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

PIECES = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", *WORDS, "pay", "##ing", "##s"]


def tokenizer():
    vocabulary = {piece: at for at, piece in enumerate(PIECES)}
    result = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary))
    result.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    result.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return result


def config(kind="roberta", width=16):
    sizes = {"hidden_size": width, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes["hidden_dim" if kind == "distilbert" else "intermediate_size"] = 24
    return transformers.AutoConfig.for_model(kind, vocab_size=len(PIECES), **sizes)


def save_base(folder, kind="roberta", seed=0, width=16):
    torch.manual_seed(seed)
    settings = config(kind, width)
    settings.initializer_range = 0.2
    transformers.AutoModelForMaskedLM.from_config(settings).save_pretrained(folder)
    tokenizer().save(str(folder / "tokenizer.json"))
    return folder


def random_adapter(base, heads=None):
    from verbeam.training.tagger.starting_point import new_adapter

    model = new_adapter(str(base), 2, heads or {"tags": TAGS, "marks": MARKS, "cases": CASES})
    torch.manual_seed(0)
    model.tensors = {
        name: (0.3 * torch.randn(w.shape)).numpy() for name, w in model.tensors.items()
    }
    return model


def embed_large_tagger(folder, monkeypatch):
    """Makes "en-large" a tagger that puts a question mark after every word."""
    base = save_base(folder / "base")
    model = random_adapter(base, {"marks": MARKS, "cases": CASES})
    model.encoder["base"] = "nobody/tiny-base"
    model.tensors["heads.marks.bias"][MARKS.index("?")] = 100
    write_model(model, folder / "models" / "tagger-en-large")
    for path in embedded.FOLDER.iterdir():
        if path.name != "tagger-en-large":
            (folder / "models" / path.name).symlink_to(path)
    monkeypatch.setattr(embedded, "FOLDER", folder / "models")
    monkeypatch.setenv(BASE_VARIABLE, str(base))
    return base
