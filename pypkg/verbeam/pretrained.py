"""Loading a transformers model without loading a pickle."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_INDEX = "model.safetensors.index.json"


def load_pretrained(transformers: Any, auto_class: str, name: str) -> tuple[Any, list[str]]:
    """The model in float32, and the names of the weights that its files lack."""
    # Or it sends a repository that has only pickles to a public service, which opens a pull
    # request there with converted weights. No argument turns that off.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    _refuse_named_pickles(transformers, name)
    model, report = getattr(transformers, auto_class).from_pretrained(
        name,
        dtype="float32",
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    return model, list(report["missing_keys"])


@contextmanager
def quiet(logging: Any) -> Iterator[None]:
    """transformers' bars and notices are for people who train. Callers check for lost weights."""
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()


def _refuse_named_pickles(transformers: Any, name: str) -> None:
    """`use_safetensors` does not hold for the files that a model's own files name."""

    def find(file: str) -> Any:
        return transformers.utils.cached_file(
            name, file, _raise_exceptions_for_missing_entries=False
        )

    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    # With peft, transformers would go on to the adapter's weights and its base, of any format.
    if transformers.utils.is_peft_available() and find("adapter_config.json"):
        raise ValueError("it has a PEFT adapter; merge that into the model")
    parts = config, *(getattr(config, part, None) for part in config.sub_configs)
    for file in {getattr(part, "transformers_weights", None) or _INDEX for part in parts}:
        weights = [file]
        if str(file).endswith(".safetensors.index.json"):
            index = find(file)
            weights = _shards(Path(index)) if index else []
        for each in weights:
            if not str(each).endswith(".safetensors"):
                raise ValueError(f"its weights must be safetensors files, unlike {each}")


def _shards(index: Path) -> list[Any]:
    try:
        return list(json.loads(index.read_bytes())["weight_map"].values())
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ValueError(f"{index.name} does not list its weights") from None
