"""Builds the native core with CMake. CMAKE_ARGS passes options to it: see docs/installing.md."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pybind11
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

ROOT = Path(__file__).resolve().parent
CMAKE_ARGS = shlex.split(os.environ.get("CMAKE_ARGS", ""))


def cmake_option(name: str, default: str = "") -> str:
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("-D", action="append", default=[])
    pairs = (definition.partition("=") for definition in parser.parse_known_args(CMAKE_ARGS)[0].D)
    return {key.partition(":")[0]: value for key, _, value in pairs}.get(name, default)


def is_on(value: str) -> bool:
    return value.upper() not in ("", "0", "OFF", "NO", "N", "FALSE")


def may_link_cuda() -> bool:
    """pip asks for the licences before the build, so this cannot wait for CMake's answer."""
    choice = cmake_option("VERBEAM_CUDA", "AUTO")
    if choice != "AUTO":
        return is_on(choice)
    named = cmake_option("CMAKE_CUDA_COMPILER") or os.getenv("CUDACXX") or os.getenv("CUDA_PATH")
    return bool(named or shutil.which("nvcc"))


WITH_CUDA = may_link_cuda()
WITH_MODELS = is_on(cmake_option("VERBEAM_MODELS", "ON"))


def licences(*, models: bool, pybind: bool, cuda: bool) -> dict[str, object]:
    """The metadata for a distribution with these parts. NOTICE describes each."""
    applies = {
        "Apache-2.0": True,
        "BSD-3-Clause": pybind,
        "CC-BY-SA-4.0": models,
        "Unicode-3.0": True,
        "LicenseRef-NVIDIA-Proprietary": cuda,
    }
    return {
        "license_expression": " AND ".join(name for name in applies if applies[name]),
        "license_files": ["LICENSE", "NOTICE", *["pypkg/verbeam/models/NOTICE"] * models],
    }


class Sdist(sdist):
    def run(self) -> None:
        # Whatever the options, it holds the models and nothing that is linked in later.
        vars(self.distribution.metadata).update(licences(models=True, pybind=False, cuda=False))
        super().run()


class FreshBuildPy(build_py):
    def run(self) -> None:
        # setuptools packs all that it finds there, so an earlier build's models would get in.
        shutil.rmtree(Path(self.build_lib, "verbeam"), ignore_errors=True)
        super().run()


class CMakeBuild(build_ext):
    def build_extension(self, ext: Extension) -> None:
        build = ROOT / "build" / sys.implementation.cache_tag
        # pip puts its build tools, and often the source, in a new folder each time. With the
        # headers in one place and relative paths, ccache knows the compilations again.
        pybind = build / "pybind11"
        shutil.rmtree(pybind, ignore_errors=True)
        shutil.copytree(Path(pybind11.get_include()).parent, pybind)
        environment = {"CCACHE_BASEDIR": str(ROOT), **os.environ}
        configure = [
            "cmake",
            f"-S{ROOT}",
            f"-B{build}",
            # The cached paths of the last build's tools would dangle.
            "--fresh",
            "-GNinja",
            "-DCMAKE_BUILD_TYPE=Release",
            f"-DPython_EXECUTABLE={sys.executable}",
            f"-Dpybind11_DIR={pybind}/share/cmake/pybind11",
            f"-DVERBEAM_MODULE_DIR={Path(self.get_ext_fullpath(ext.name)).resolve().parent}",
            f"-DVERBEAM_EMULATOR={self.editable_mode}",
            *CMAKE_ARGS,
            *([] if WITH_CUDA else ["-DVERBEAM_CUDA=OFF"]),
        ]
        for command in configure, ["cmake", "--build", build, "--target", "python_package"]:
            subprocess.run(command, check=True, env=environment)

    def copy_extensions_to_source(self) -> None:
        """For an editable install. The C API goes where the module goes."""
        super().copy_extensions_to_source()
        for folder in "include", "lib":
            built = Path(self.build_lib, "verbeam", folder)
            shutil.copytree(built, ROOT / "pypkg" / "verbeam" / folder, dirs_exist_ok=True)


setup(
    ext_modules=[Extension("verbeam._core", sources=[])],
    cmdclass={"build_ext": CMakeBuild, "build_py": FreshBuildPy, "sdist": Sdist},
    exclude_package_data={} if WITH_MODELS else {"verbeam": ["models/*"]},
    **licences(models=WITH_MODELS, pybind=True, cuda=WITH_CUDA),
)
