"""torchaudio's token and word lists, which flashlight calls dictionaries."""

import os
from collections.abc import Iterable

from verbeam.files import StrPath, read_lines


class Dictionary:
    """In a file a line is an entry, and any further fields are other names for it."""

    def __init__(self, source: StrPath | Iterable[str]) -> None:
        if isinstance(source, str | os.PathLike):
            rows = [
                fields for line in read_lines(source, verbatim=True) if (fields := line.split())
            ]
        else:
            rows = [[name] for name in source]
        self.names = [row[0] for row in rows]
        self.indexes = {name: index for index, row in enumerate(rows) for name in row[1:]}
        self.indexes |= {name: index for index, name in enumerate(self.names)}

    def get_entry(self, idx: int) -> str:
        if not 0 <= idx < len(self.names):
            raise ValueError(f"the dictionary has no index {idx}")
        return self.names[idx]

    def get_index(self, entry: str) -> int:
        if entry not in self.indexes:
            raise ValueError(f"the dictionary has no entry {entry!r}")
        return self.indexes[entry]

    def contains(self, entry: str) -> bool:
        return entry in self.indexes

    def index_size(self) -> int:
        return len(self.names)
