"""A program that was compiled against the first release's header works with this library."""

import re
from pathlib import Path

RELEASED = Path(__file__).with_name("version-1") / "verbeam.h"
CURRENT = Path(__file__).parents[2] / "csrc/include/verbeam/verbeam.h"
MAY_GROW = {"verbeam_status", "verbeam_transcript", "verbeam_update"}


def code_of(header):
    return " ".join(re.sub(r"/\*.*?\*/", "", header.read_text("utf-8"), flags=re.DOTALL).split())


def functions_and_constants(header):
    return set(re.findall(r"VERBEAM_API [\w *]+\([^()]*\);|enum \{.*?\}", code_of(header)))


def types(header):
    return dict(re.findall(r"typedef (?:struct|enum) (\w+) \{ (.*?) \}", code_of(header)))


def test_functions_and_constants_stay():
    released = functions_and_constants(RELEASED)
    assert len(released) > 20
    assert released <= functions_and_constants(CURRENT)


def test_types_stay_or_grow_at_their_ends():
    released, current = types(RELEASED), types(CURRENT)
    assert released.keys() > MAY_GROW
    for name, members in released.items():
        assert (current[name][: len(members)] if name in MAY_GROW else current[name]) == members
