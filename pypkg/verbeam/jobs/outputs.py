"""Where a job's results go: a file, a stream, or a folder with a file for each item."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from verbeam.files import check_writable, has_content, is_stream, writing_results, writing_text
from verbeam.progress import Progress

# In bytes, with room for the prefix of a file that is being written.
_LONGEST_NAME = 245


@dataclass(frozen=True)
class Output:
    """With `suffix`, `path` is a folder. A `whole` file is not written with items missing.

    Jobs may share a folder, where each is known by its suffix and the first of its `inputs`.
    """

    path: str
    suffix: str | None = None
    whole: bool = False
    inputs: tuple[str, ...] = ()

    @property
    def is_live(self) -> bool:
        """Whether results go out as they come."""
        return self.suffix is not None or is_stream(self.path)

    def journal_path(self) -> Path | None:
        if self.suffix is not None:
            job = os.fsencode(f"{self.suffix} {Path(self.inputs[0]).resolve()}")
            name = hashlib.blake2b(job, digest_size=8).hexdigest()
            return Path(self.path, f"verbeam-{name}.progress")
        if is_stream(self.path):
            return None
        return Path(f"{Path(self.path).resolve()}.progress")

    @property
    def partial_path(self) -> str | None:
        return None if self.is_live else f"{self.path}.partial"

    def prepare(self) -> None:
        if self.suffix is None:
            check_writable(self.path)
        else:
            Path(self.path).mkdir(parents=True, exist_ok=True)

    def for_good_items(self) -> "Output":
        """Where they go if some have failed, which is never over an earlier output."""
        if self.partial_path and (self.whole or has_content(self.path)):
            return Output(self.partial_path)
        return self

    def remove_partial(self) -> None:
        if self.partial_path:
            Path(self.partial_path).unlink(missing_ok=True)

    def write(self, results: Iterable[tuple[str, str]], progress: Progress) -> None:
        if self.suffix is None:
            live = self.is_live
            with writing_results(self.path) as file:
                for _, text in results:
                    progress.write(text, file)
                    if live:
                        file.flush()
            if not live:
                # The journal is about to go, so a power cut must not take this too.
                with Path(self.path).open("rb") as written:
                    os.fsync(written.fileno())
            return
        for key, text in results:
            with writing_text(Path(self.path, self._file_name(key))) as file:
                file.write(text)

    def objection(self, key: str) -> str | None:
        """Why an item with this id cannot be written."""
        if self.suffix is None:
            return None
        name = self._file_name(key).encode()
        return "the id cannot name a file" if b"\0" in name or len(name) > _LONGEST_NAME else None

    def _file_name(self, key: str) -> str:
        # An id may be a path, and must neither leave the folder nor clash with another.
        name = key.translate({ord(char): f"%{ord(char):02X}" for char in "%/\\"})
        return f"{name}.{self.suffix}"
