"""Published encoders and their tokenizers, from the Hugging Face hub or from a folder."""

from typing import Any

from verbeam.extras import require


def load_tokenizer(name: str) -> Any:
    transformers = require("transformers", "train")
    return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def load_encoder(name: str) -> Any:
    transformers = require("transformers", "train")
    # It would list every weight of the pretraining heads, which a tagger leaves out.
    transformers.logging.set_verbosity_error()
    encoder = transformers.AutoModel.from_pretrained(name, dtype="float32", trust_remote_code=False)
    # Sentence pooling is unused, and not every checkpoint has its weights.
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    return encoder
