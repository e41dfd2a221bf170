"""Written to spoken text by nemo_text_processing, with cached grammars and several processes."""

import os
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from verbeam.extras import require

_TEXTS_PER_TASK = 16


class NemoEngine:
    """Normalizes texts in order. The first use of a language builds its grammars, in minutes."""

    def __init__(self, language: str, processes: int, cache_folder: Path | None = None) -> None:
        require("nemo_text_processing", "nemo")
        if not language.isalpha() or language == "ru":
            # NeMo's Russian grammars only list candidates.
            raise ValueError(f"nemo_text_processing cannot normalize the language {language!r}")
        if cache_folder is None:
            user_cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
            cache_folder = Path(user_cache) / "verbeam"
        self._language = language
        self._processes = processes
        self._grammars = cache_folder / f"nemo-{version('nemo_text_processing')}-{language}"
        if not self._grammars.is_dir():
            self._build_grammars()

    def __call__(self, texts: Iterable[str]) -> Iterator[str]:
        remaining = iter(texts)
        tasks = iter(lambda: list(islice(remaining, _TEXTS_PER_TASK)), [])
        if self._processes == 1:
            for task in tasks:
                yield from _normalize(self._language, self._grammars, task)
            return
        with ProcessPoolExecutor(self._processes, get_context("spawn")) as pool:
            # Executor.map would read all of the input first.
            pending: deque[Future[list[str]]] = deque()
            for task in tasks:
                pending.append(pool.submit(_normalize, self._language, self._grammars, task))
                if len(pending) > 4 * self._processes:
                    yield from pending.popleft().result()
            for future in pending:
                yield from future.result()

    def _build_grammars(self) -> None:
        """Builds aside, so that a run that is stopped leaves no broken cache."""
        self._grammars.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._grammars.parent) as scratch:
            built = Path(scratch) / "grammars"
            built.mkdir()
            _load(self._language, built)
            _load.cache_clear()
            # Another run may have finished first.
            with suppress(OSError):
                built.rename(self._grammars)


@cache
def _load(language: str, grammars: Path) -> Any:
    nemo = require("nemo_text_processing.text_normalization.normalize", "nemo")
    try:
        # "lower_cased" is the leaderboard's setting.
        return nemo.Normalizer(input_case="lower_cased", lang=language, cache_dir=str(grammars))
    except NotImplementedError:
        raise ValueError(
            f"nemo_text_processing cannot normalize the language {language!r}"
        ) from None


def _normalize(language: str, grammars: Path, texts: list[str]) -> list[str]:
    normalizer = _load(language, grammars)
    spoken = []
    for text in texts:
        try:
            spoken.append(normalizer.normalize(text))
        except Exception as error:
            raise ValueError(f"nemo_text_processing failed on {text[:80]!r}: {error}") from None
    return spoken
