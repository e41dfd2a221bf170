"""The embedded English models, which a build may leave out."""

from pathlib import Path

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
