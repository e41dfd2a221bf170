"""pyctcdecode's decoder class and its factory."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from verbeam.compat.pyctcdecode.alphabet import Alphabet
from verbeam.compat.pyctcdecode.constants import (
    DEFAULT_ALPHA,
    DEFAULT_BEAM_WIDTH,
    DEFAULT_BETA,
    DEFAULT_HOTWORD_WEIGHT,
    DEFAULT_MIN_TOKEN_LOGP,
    DEFAULT_PRUNE_BEAMS,
    DEFAULT_PRUNE_LOGP,
    DEFAULT_SCORE_LM_BOUNDARY,
    DEFAULT_UNK_LOGP_OFFSET,
)
from verbeam.compat.pyctcdecode.language_model import LanguageModel
from verbeam.compat.pyctcdecode.search import Beam, CallOptions, Search, WordFrames
from verbeam.extras import require
from verbeam.files import StrPath, read_lines, writing_text


class UnusableState:
    """Stands where the original has an LM state. None could be passed back unnoticed."""


class BeamSearchDecoderCTC:
    """The batch calls run on threads, so they leave `pool` idle."""

    _ALPHABET_SERIALIZED_FILENAME = "alphabet.json"
    _LANGUAGE_MODEL_SERIALIZED_DIRECTORY = "language_model"

    def __init__(self, alphabet: Alphabet, language_model: LanguageModel | None = None) -> None:
        if not isinstance(language_model, LanguageModel | None):
            raise TypeError(
                f"language_model must be a {LanguageModel.__module__}.LanguageModel, not a"
                f" {type(language_model).__name__}; the search cannot call a model in Python"
            )
        # transformers and users' code reach the alphabet and the weights through these names.
        self._alphabet = alphabet
        self._idx2vocab = dict(enumerate(alphabet.labels))
        self._language_model = language_model
        self._model_key = b""
        self.model_container = {self._model_key: language_model}
        self._search = Search(alphabet.token_set(), language_model)

    def reset_params(
        self,
        alpha: float | None = None,
        beta: float | None = None,
        unk_score_offset: float | None = None,
        lm_score_boundary: bool | None = None,
    ) -> None:
        """Change the language model's weights, if there is one."""
        if self._language_model is not None:
            self._language_model.reset_params(
                alpha=alpha,
                beta=beta,
                unk_score_offset=unk_score_offset,
                score_boundary=lm_score_boundary,
            )

    def decode(
        self,
        logits: Any,
        beam_width: int = DEFAULT_BEAM_WIDTH,
        beam_prune_logp: float = DEFAULT_PRUNE_LOGP,
        token_min_logp: float = DEFAULT_MIN_TOKEN_LOGP,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = DEFAULT_HOTWORD_WEIGHT,
        lm_start_state: Any = None,
    ) -> str:
        """The best text for [frames, labels] logits, log-probabilities or probabilities."""
        _refuse_state(lm_start_state)
        options = CallOptions(beam_width, beam_prune_logp, token_min_logp, hotwords, hotword_weight)
        return self._search.texts([logits], options)[0]

    def decode_batch(
        self,
        pool: Any,
        logits_list: Any,
        beam_width: int = DEFAULT_BEAM_WIDTH,
        beam_prune_logp: float = DEFAULT_PRUNE_LOGP,
        token_min_logp: float = DEFAULT_MIN_TOKEN_LOGP,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = DEFAULT_HOTWORD_WEIGHT,
    ) -> list[str]:
        options = CallOptions(beam_width, beam_prune_logp, token_min_logp, hotwords, hotword_weight)
        return self._search.texts(logits_list, options)

    def decode_beams(
        self,
        logits: Any,
        beam_width: int = DEFAULT_BEAM_WIDTH,
        beam_prune_logp: float = DEFAULT_PRUNE_LOGP,
        token_min_logp: float = DEFAULT_MIN_TOKEN_LOGP,
        prune_history: bool = DEFAULT_PRUNE_BEAMS,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = DEFAULT_HOTWORD_WEIGHT,
        lm_start_state: Any = None,
    ) -> list[tuple[str, UnusableState | None, list[WordFrames], float, float]]:
        """Best first: the text, an LM state, the words' frames, the acoustic and the full score."""
        _refuse_state(lm_start_state)
        options = CallOptions(beam_width, beam_prune_logp, token_min_logp, hotwords, hotword_weight)
        state = None if self._language_model is None else UnusableState()
        beams = self._search.beams([logits], options, prune_history)[0]
        return [(text, state, frames, acoustic, score) for text, frames, acoustic, score in beams]

    def decode_beams_batch(
        self,
        pool: Any,
        logits_list: Any,
        beam_width: int = DEFAULT_BEAM_WIDTH,
        beam_prune_logp: float = DEFAULT_PRUNE_LOGP,
        token_min_logp: float = DEFAULT_MIN_TOKEN_LOGP,
        prune_history: bool = DEFAULT_PRUNE_BEAMS,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = DEFAULT_HOTWORD_WEIGHT,
    ) -> list[list[Beam]]:
        """Each item's beams, without their LM states."""
        options = CallOptions(beam_width, beam_prune_logp, token_min_logp, hotwords, hotword_weight)
        return self._search.beams(logits_list, options, prune_history)

    def cleanup(self) -> None:
        """There is nothing to do: a model is freed with its decoder."""

    @classmethod
    def clear_class_models(cls) -> None:
        """There is nothing to do: the class holds no models."""

    def save_to_dir(self, filepath: StrPath) -> None:
        folder = Path(filepath)
        folder.mkdir(parents=True, exist_ok=True)
        if self._language_model is not None:
            lm_folder = folder / self._LANGUAGE_MODEL_SERIALIZED_DIRECTORY
            lm_folder.mkdir(exist_ok=True)
            self._language_model.save_to_dir(lm_folder)
        with writing_text(folder / self._ALPHABET_SERIALIZED_FILENAME) as file:
            file.write(self._alphabet.dumps())

    @classmethod
    def load_from_dir(
        cls, filepath: StrPath, unigram_encoding: str | None = None
    ) -> "BeamSearchDecoderCTC":
        """Load alphabet.json and language_model/, as Hugging Face models with an LM ship them."""
        folder = Path(filepath)
        alphabet_file = folder / cls._ALPHABET_SERIALIZED_FILENAME
        text = "\n".join(read_lines(alphabet_file))
        try:
            alphabet = Alphabet.loads(text)
        except ValueError as error:
            raise ValueError(f"{alphabet_file}: {error}") from None
        lm_folder = folder / cls._LANGUAGE_MODEL_SERIALIZED_DIRECTORY
        if lm_folder.exists():
            return cls(alphabet, LanguageModel.load_from_dir(lm_folder, unigram_encoding))
        # Only a decoder saved without an LM leaves the alphabet alone in its folder.
        if any(path != alphabet_file for path in folder.glob("[!._]*")):
            raise ValueError(f"{folder} has no {lm_folder.name} folder; is the download whole?")
        return cls(alphabet)

    @classmethod
    def load_from_hf_hub(
        cls, model_id: str, cache_dir: str | None = None, **kwargs: Any
    ) -> "BeamSearchDecoderCTC":
        """Download a model's decoder files. `kwargs` go to `huggingface_hub.snapshot_download`."""
        files = [cls._ALPHABET_SERIALIZED_FILENAME, f"{cls._LANGUAGE_MODEL_SERIALIZED_DIRECTORY}/*"]
        download = require("huggingface_hub", "audio").snapshot_download
        options = {"cache_dir": cache_dir, "allow_patterns": files, **kwargs}
        return cls.load_from_dir(download(model_id, **options))


def build_ctcdecoder(
    labels: list[str],
    kenlm_model_path: StrPath | None = None,
    unigrams: Collection[str] | None = None,
    alpha: float = DEFAULT_ALPHA,
    beta: float = DEFAULT_BETA,
    unk_score_offset: float = DEFAULT_UNK_LOGP_OFFSET,
    lm_score_boundary: bool = DEFAULT_SCORE_LM_BOUNDARY,
) -> BeamSearchDecoderCTC:
    """As in the original, the arguments after `kenlm_model_path` matter only with it."""
    alphabet = Alphabet.build_alphabet(labels)
    if kenlm_model_path is None:
        return BeamSearchDecoderCTC(alphabet)
    weights = alpha, beta, unk_score_offset, lm_score_boundary
    return BeamSearchDecoderCTC(alphabet, LanguageModel(kenlm_model_path, unigrams, *weights))


def _refuse_state(lm_start_state: Any) -> None:
    if lm_start_state is not None:
        raise ValueError(
            "lm_start_state is not supported; to decode in chunks, use verbeam.Decoder.stream()"
        )
