"""Hugging Face CTC models."""

import difflib
import math
import string
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from verbeam.audio.channels import Channel, Track, tracks
from verbeam.audio.recording import Samples, Sound, resampled
from verbeam.audio.windows import Frames, windowed_frames
from verbeam.decoding.emission_files import EmissionHeader
from verbeam.extras import require
from verbeam.pretrained import load_pretrained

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

# Told each share of a sound that has just been heard.
Progress = Callable[[float], object]


class AcousticModel:
    """A model from the Hugging Face hub or a folder. Its weights must be in safetensors files.

    `language` chooses the adapter and the tokens of a model that has many, as MMS does.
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
        self.device = str(self._model.device)
        self.sample_rate: int = self._features.sampling_rate

        # Each architecture states its frame rate in its own way, or not at all. Measure it.
        shortest, extra = (round(s * self.sample_rate) for s in (MIN_SECONDS, PROBE_SECONDS))
        short, long = (self._run(np.zeros(shortest + more, np.float32)) for more in (0, extra))
        self._stride, uneven = divmod(extra, len(long) - len(short))
        if uneven:
            raise ValueError(f"the frames of {name} do not divide {PROBE_SECONDS} seconds evenly")
        self._window = round(window_seconds * self.sample_rate / self._stride)

        self._tokens = _tokens(tokenizer, columns=long.shape[1])
        config = self._model.config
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
    ) -> dict[str | None, Iterator[Frames]]:
        """Each speaker's frames. The model runs as they are read, one speaker after another."""
        chosen = tracks(sound, channel)
        total = (sound.seconds or math.inf) * sound.rate * len(chosen)

        def counted(track: Track) -> Iterator[Samples]:
            for block in track.blocks():
                yield block
                if progress:
                    progress(len(block) / total)

        return {
            track.speaker: self.frames(resampled(counted(track), sound.rate, self.sample_rate))
            for track in chosen
        }

    def frames(self, blocks: Iterable[Samples]) -> Iterator[Frames]:
        """[T, V] chunks of log-probabilities, for mono audio at `sample_rate`."""
        return windowed_frames(
            blocks,
            self._run,
            stride=self._stride,
            window=self._window,
            overlap=round(self._window * OVERLAP),
            quietness=lambda frames: frames[:, self.header.blank],
        )

    def _column(self, token: object, otherwise: int | None = None) -> int | None:
        known = token is not None and str(token) in self._tokens
        return self._tokens.index(str(token)) if known else otherwise

    def _run(self, samples: Samples) -> Frames:
        padded = np.pad(samples, (0, max(0, round(MIN_SECONDS * self.sample_rate) - len(samples))))
        inputs = self._features(padded, sampling_rate=self.sample_rate, return_tensors="pt")
        with self._torch.inference_mode():
            logits = self._model(**inputs.to(self._model.device)).logits[0]
            # Parakeet's features end in a masked frame, for which its own decoding writes nothing.
            if "attention_mask" in inputs and hasattr(self._model, "_get_output_attention_mask"):
                mask = self._model._get_output_attention_mask(inputs["attention_mask"], len(logits))
                logits = logits[mask[0]]
            frames: Frames = logits.float().log_softmax(-1).cpu().numpy()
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
    """A model's tokens, without loading its weights. There are none for an unknown name."""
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


def _load(name: str, language: str | None) -> tuple[Any, Any, Any]:
    if name.startswith((".", "/")) and not Path(name).is_dir():
        raise FileNotFoundError(f"there is no model folder {name}")
    transformers = require("transformers", "audio")
    # Its notices are meant for people who train; a weight that is really missing is caught below.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, lacking = load_pretrained(transformers, "AutoModelForCTC", name)
        features = transformers.AutoFeatureExtractor.from_pretrained(name, trust_remote_code=False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        _choose_language(model, tokenizer, language)
    except (OSError, ValueError, require("safetensors", "audio").SafetensorError) as error:
        reason = str(error).strip().partition("\n")[0]
        # That advice is for whoever calls transformers.
        reason = reason.partition(" Please do not set")[0]
        raise ValueError(f"cannot load {name} as a CTC model: {reason}") from None
    # The mask embedding is used in training only.
    missing = sorted(key for key in lacking if "masked_spec_embed" not in key)
    if missing:
        raise ValueError(f"{name} is not a trained CTC model: it has no weights for {missing[0]}")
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
