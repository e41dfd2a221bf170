"""The embedded English models, which a build may leave out."""

from pathlib import Path

from verbeam.files import StrPath

FOLDER = Path(__file__).parent / "models"
LARGE_TAGGER = "en-large"
TAGGERS = ("en", LARGE_TAGGER)


def has_models() -> bool:
    return FOLDER.is_dir()


def model_path(name: str, instead: str) -> Path:
    """Where an embedded model is. If it is absent, the error suggests naming `instead`."""
    if not has_models():
        raise FileNotFoundError(
            f"this build of verbeam has no embedded English models (VERBEAM_MODELS=OFF), so there"
            f' is no "en"; name {instead}'
        )
    return FOLDER / name


def tagger_folder(model: StrPath) -> Path:
    """`model` is an embedded tagger's name, or else a folder."""
    return model_path(f"tagger-{model}", "a tagger's folder") if model in TAGGERS else Path(model)
