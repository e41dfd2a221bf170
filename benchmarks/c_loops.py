"""Compiles and calls c_loops.c."""

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path

import c_library


@functools.cache
def _library():
    source = Path(__file__).with_suffix(".c")
    options = ["-O2", "-shared", "-fPIC", f"-I{c_library.PREFIX / 'include'}"]
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder) / "c_loops.so"
        subprocess.run(["cc", *options, "-o", built, source, c_library.LIBRARY_FILE], check=True)
        return ctypes.CDLL(built)


def bound(name, *arguments):
    """A function that runs that loop and gives its count of words. An int goes as a size_t."""
    loop = getattr(_library(), name)
    converted = [ctypes.c_size_t(each) if isinstance(each, int) else each for each in arguments]

    def run():
        words = loop(*converted)
        assert words >= 0, c_library.library.verbeam_last_error()
        return words

    return run


def described(matrices):
    """The arguments `items, count` of a loop over emissions."""
    items = list(map(c_library.emissions_of, matrices))
    return c_library.array_of(c_library.Emissions, items), len(items)


def counted(arrays):
    """The arguments `items, word_counts, count` of a loop over arrays of words."""
    pointers = [ctypes.cast(array, ctypes.c_void_p) for array in arrays]
    addresses = c_library.array_of(ctypes.c_void_p, pointers)
    addresses.kept_alive = arrays
    return addresses, c_library.array_of(ctypes.c_size_t, list(map(len, arrays))), len(arrays)
