"""Builds the native core with CMake. CMAKE_ARGS passes options to it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pybind11
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class CMakeBuild(build_ext):
    def build_extension(self, ext: Extension) -> None:
        output = Path(self.get_ext_fullpath(ext.name)).resolve().parent
        configure = [
            "cmake",
            f"-S{Path(__file__).parent}",
            f"-B{self.build_temp}",
            # pip's build tools live in a new folder each time, so a cached path would dangle.
            "--fresh",
            "-GNinja",
            "-DCMAKE_BUILD_TYPE=Release",
            f"-DPython_EXECUTABLE={sys.executable}",
            f"-Dpybind11_DIR={pybind11.get_cmake_dir()}",
            f"-DVERBEAM_MODULE_DIR={output}",
            *shlex.split(os.environ.get("CMAKE_ARGS", "")),
        ]
        subprocess.run(configure, check=True)
        subprocess.run(["cmake", "--build", self.build_temp, "--target", "_core"], check=True)


setup(ext_modules=[Extension("verbeam._core", sources=[])], cmdclass={"build_ext": CMakeBuild})
