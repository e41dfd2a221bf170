"""Hugging Face CTC models and transducers."""

import difflib
import math
import string
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from verbeam.audio.channels import Channel, Track, tracks
from verbeam.audio.kept_audio import KeptAudio
from verbeam.audio.recording import Samples, Sound, resampled
from verbeam.audio.windows import Frames, windowed_frames
from verbeam.decoding.emission_files import EmissionHeader
from verbeam.extras import require
from verbeam.pretrained import load_pretrained, quiet
from verbeam.transducers import ParakeetTransducer

DEFAULT_MODEL = "facebook/wav2vec2-base-960h"
WINDOW_SECONDS = 30.0
MIN_WINDOW_SECONDS = 2.0
# The share of a window that the next one hears again.
OVERLAP = 0.2
# Convolutions fail on less than their kernel, so shorter audio is padded with silence.
MIN_SECONDS = 0.25
# A whole number of frames for every usual frame length from 10 to 120 ms.
PROBE_SECONDS = 1.2
_LISTED_LANGUAGES = 8

_CTC = "AutoModelForCTC"
_TRANSDUCERS = {"parakeet_tdt": "AutoModelForTDT", "parakeet_rnnt": "AutoModelForRNNT"}
_SUPPORTED = (
    "verbeam runs transformers' CTC models, such as wav2vec2, HuBERT, MMS and Parakeet CTC, and "
    "its Parakeet TDT and RNN-T. For Whisper and models like it, boost phrases in `generate` with "
    "verbeam.compat.transformers.BoostLogitsProcessor; `verbeam format` writes numbers, marks and "
    "capitals in any recogniser's text"
)

# Told each share of a sound that has just been heard.
Progress = Callable[[float], object]


class AcousticModel:
    """A model from the Hugging Face hub or a folder. Its weights must be in safetensors files.

    `language` chooses the adapter and the tokens of a model that has many, as MMS does.
    `transducer` is a transducer's predictor and joint, and None for a CTC model.
    """

    def __init__(
        self,
        name: str,
        device: str | None = None,
        window_seconds: float = WINDOW_SECONDS,
        language: str | None = None,
        threads: int | None = None,
    ) -> None:
        if not MIN_WINDOW_SECONDS <= window_seconds < math.inf:
            raise ValueError(
                f"a window must be at least {MIN_WINDOW_SECONDS:g} seconds, not {window_seconds}"
            )
        self.name = name
        self._torch = require("torch", "audio")
        if threads is not None:
            self._torch.set_num_threads(threads)
        self._model, self._features, tokenizer = _load(name, language)
        try:
            self._model.to(device or ("cuda" if self._torch.cuda.is_available() else "cpu"))
        except (RuntimeError, AssertionError) as error:
            raise ValueError(f"cannot use the device {device}: {error}") from None
        is_transducer = self._model.config.model_type in _TRANSDUCERS
        self.transducer = ParakeetTransducer(self._model) if is_transducer else None
        self.device = str(self._model.device)
        self.sample_rate: int = self._features.sampling_rate

        # Each architecture states its frame rate in its own way, or not at all. Measure it.
        shortest, extra = (round(s * self.sample_rate) for s in (MIN_SECONDS, PROBE_SECONDS))
        short, long = (self._run(np.zeros(shortest + more, np.float32)) for more in (0, extra))
        self._stride, uneven = divmod(extra, len(long) - len(short))
        if uneven:
            raise ValueError(f"the frames of {name} do not divide {PROBE_SECONDS} seconds evenly")
        self._window = round(window_seconds * self.sample_rate / self._stride)

        config = self._model.config
        self._tokens = _tokens(tokenizer, config.vocab_size if is_transducer else long.shape[1])
        self._blank: int | None = getattr(config, "blank_token_id", None)
        if self._blank is None:
            self._blank = self._column(tokenizer.pad_token, config.pad_token_id)
        if self._blank is None:
            raise ValueError(f"{name} has no padding token, which would be its blank")
        self.header = EmissionHeader(
            tokens=self._tokens,
            blank=self._blank,
            separator=self._column(getattr(tokenizer, "word_delimiter_token", None)),
            frame_seconds=self._stride / self.sample_rate,
        )

    def hear(
        self, sound: Sound, channel: Channel = "auto", progress: Progress | None = None
    ) -> dict[str | None, Iterable[Frames]]:
        """Each speaker's frames. The model runs as they are read, one speaker after another."""
        chosen = tracks(sound, channel)
        total = (sound.seconds or math.inf) * sound.rate * len(chosen)

        def counted(track: Track) -> Iterator[Samples]:
            for block in track.blocks():
                yield block
                if progress:
                    progress(len(block) / total)

        def heard(track: Track) -> Iterable[Frames]:
            blocks = resampled(counted(track), sound.rate, self.sample_rate)
            if self.transducer is None:
                return self.frames(blocks)
            # The encoder may drop all the speech of a window, so these are other, shorter ones.
            again = partial(self.frames, window=self._window // 3)
            return KeptAudio(blocks, self.frames, again, self._stride)

        return {track.speaker: heard(track) for track in chosen}

    def frames(self, blocks: Iterable[Samples], window: int | None = None) -> Iterator[Frames]:
        """Chunks of log-probabilities or of an encoder's output, for a channel at `sample_rate`."""
        window = window or self._window
        return windowed_frames(
            blocks,
            self._run,
            stride=self._stride,
            window=window,
            overlap=round(window * OVERLAP),
            quietness=self._quietness,
        )

    def _quietness(self, frames: Frames) -> Frames:
        if self.transducer is None:
            return frames[:, self.header.blank]
        # A new text writes only where a sentence starts, and a seam there could lose it all.
        model = self.transducer
        start = model.predict(np.array([model.blank]), np.zeros((1, model.state_size), np.float32))
        logits = model.join(frames, start.repeat(len(frames), axis=0))[:, : len(self._tokens)]
        quietness: Frames = logits[:, model.blank] - np.logaddexp.reduce(logits, axis=1)
        return quietness

    def _column(self, token: object, otherwise: int | None = None) -> int | None:
        known = token is not None and str(token) in self._tokens
        return self._tokens.index(str(token)) if known else otherwise

    def _run(self, samples: Samples) -> Frames:
        padded = np.pad(samples, (0, max(0, round(MIN_SECONDS * self.sample_rate) - len(samples))))
        inputs = self._features(padded, sampling_rate=self.sample_rate, return_tensors="pt")
        with self._torch.inference_mode():
            inputs = inputs.to(self._model.device)
            if self.transducer:
                outputs = self._model.encoder(**inputs).last_hidden_state[0].float()
            else:
                outputs = self._model(**inputs).logits[0].float().log_softmax(-1)
            # Parakeet's features end in a masked frame, for which its own decoding writes nothing.
            if "attention_mask" in inputs and hasattr(self._model, "_get_output_attention_mask"):
                mask = self._model._get_output_attention_mask(
                    inputs["attention_mask"], len(outputs)
                )
                outputs = outputs[mask[0]]
            frames: Frames = outputs.cpu().numpy()
        return frames[: math.ceil(len(frames) * len(samples) / len(padded))]


def writes_english(name: str, tokens: Iterable[str]) -> bool:
    """Whether the model card names English alone, and the tokens are letters, not phonemes."""
    hub = require("huggingface_hub", "audio")
    folder = Path(name)
    try:
        card = hub.ModelCard.load(
            folder / "README.md" if folder.is_dir() else name, ignore_metadata_errors=True
        )
    except (OSError, ValueError, hub.errors.EntryNotFoundError):
        return False
    stated = card.data.language or []
    languages = {str(tag).lower() for tag in ([stated] if isinstance(stated, str) else stated)}
    symbols = {token.lower() for token in tokens}
    return (
        {tag.partition("-")[0] for tag in languages} in ({"en"}, {"eng"})
        and symbols.issuperset(string.ascii_lowercase)
        and symbols.isdisjoint("əɪʃʊ")
    )


def listed_tokens(name: str) -> list[str]:
    """A model's tokens, without loading its weights. There are none if they cannot be read."""
    transformers = require("transformers", "audio")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError):
        # Loading it will give the reason.
        return []
    return list(tokenizer.get_vocab())


def hub_revision(name: str) -> str | None:
    """The commit that a model's name stands for today. None for a folder or an unknown name."""
    if Path(name).is_dir():
        return None
    hub = require("huggingface_hub", "audio")
    try:
        return Path(hub.hf_hub_download(name, "config.json")).parent.name
    except (OSError, ValueError, hub.errors.EntryNotFoundError):
        # Loading it will give the reason.
        return None


def check_model(name: str, needs_ctc: str | None = None) -> str:
    """The class that loads it, from its configuration alone. `needs_ctc` names work that does."""
    if name.startswith((".", "/", "~")) and not Path(name).is_dir():
        raise FileNotFoundError(f"there is no model folder {name}")
    transformers = require("transformers", "audio")
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    except OSError as error:
        raise ValueError(f"cannot load {name}: {_reason(error)}") from None
    except ValueError:
        raise ValueError(f"transformers has no model like {name}. {_SUPPORTED}") from None
    if config.model_type in _TRANSDUCERS:
        if needs_ctc:
            raise no_emissions(name, needs_ctc)
        return _TRANSDUCERS[config.model_type]
    if type(config) not in transformers.MODEL_FOR_CTC_MAPPING:
        raise ValueError(f"cannot run {name}, a {config.model_type} model. {_SUPPORTED}")
    return _CTC


def no_emissions(name: str, work: str) -> ValueError:
    return ValueError(
        f"{work} needs a CTC model's emissions, and {name} is a transducer: "
        f"use one such as {DEFAULT_MODEL} or nvidia/parakeet-ctc-0.6b"
    )


def _reason(error: Exception) -> str:
    # That advice is for whoever calls transformers.
    return str(error).strip().partition("\n")[0].partition(" Please do not set")[0]


def _load(name: str, language: str | None) -> tuple[Any, Any, Any]:
    auto_class = check_model(name)
    transformers = require("transformers", "audio")
    try:
        with quiet(transformers.logging):
            model, lacking = load_pretrained(transformers, auto_class, name)
            features = transformers.AutoFeatureExtractor.from_pretrained(
                name, trust_remote_code=False
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            _choose_language(model, tokenizer, language)
    except (OSError, ValueError, require("safetensors", "audio").SafetensorError) as error:
        raise ValueError(f"cannot load {name}: {_reason(error)}") from None
    # The mask embedding is used in training only.
    missing = sorted(key for key in lacking if "masked_spec_embed" not in key)
    if missing:
        raise ValueError(f"{name} is not trained to write text: it has no weights for {missing[0]}")
    return model.eval(), features, tokenizer


def _choose_language(model: Any, tokenizer: Any, language: str | None) -> None:
    languages = sorted(tokenizer.vocab) if getattr(tokenizer, "target_lang", None) else []
    if len(languages) < 2:
        if language not in (None, *languages):
            raise ValueError("it has no languages to choose from; name none")
        return
    if language not in languages:
        near = difflib.get_close_matches(language or "", languages, _LISTED_LANGUAGES, 0.5)
        listed = near if near and len(languages) > _LISTED_LANGUAGES else languages
        raise ValueError(
            f"--model-language or model_language= must name one of its {len(languages)} "
            "languages, such as " + ", ".join(listed[:_LISTED_LANGUAGES])
        )
    if not getattr(model.config, "adapter_attn_dim", None):
        raise ValueError("it has tokens for several languages, but no adapters")
    tokenizer.set_target_lang(language)
    # With `target_lang=`, from_pretrained would fall back on a pickle.
    model.load_adapter(language, use_safetensors=True)


def _tokens(tokenizer: Any, columns: int) -> tuple[str, ...]:
    """A token for each column. Output layers are often padded past the end of the vocabulary."""
    named = {column: token for token, column in tokenizer.get_vocab().items()}
    if getattr(tokenizer, "target_lang", None):
        # get_vocab() leaves the special tokens in the columns that the first language gave them.
        named |= tokenizer.decoder
    return tuple(named.get(column, f"<unused{column}>") for column in range(columns))
