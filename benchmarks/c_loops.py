"""Compiles and loads c_loops.c."""

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path

import c_library


@functools.cache
def c_loops():
    source = Path(__file__).with_suffix(".c")
    options = ["-O2", "-shared", "-fPIC", f"-I{c_library.PREFIX / 'include'}"]
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder) / "c_loops.so"
        subprocess.run(["cc", *options, "-o", built, source, c_library.LIBRARY_FILE], check=True)
        return ctypes.CDLL(built)
