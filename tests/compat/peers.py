"""The originals, for the tests and benchmarks that run beside them.

    pip install --no-deps --target peers nemo-toolkit torchaudio pyctcdecode pygtrie
    VERBEAM_PEERS=peers pytest tests/compat

They have a folder of their own because their pins clash with ours. Of the decoders of NeMo and
torchaudio only their own file is run, which needs nothing from the rest of its package.
"""

import functools
import importlib.machinery
import importlib.util
import inspect
import os
import sys
import types
from pathlib import Path
from unittest import mock

import pytest


def _search_path():
    folder = os.environ.get("VERBEAM_PEERS")
    return [folder, *sys.path] if folder else [*sys.path]


def _source(package, file):
    spec = importlib.machinery.PathFinder.find_spec(package, _search_path())
    paths = [Path(folder, file) for folder in (spec.submodule_search_locations if spec else [])]
    found = next(filter(Path.exists, paths), None)
    return found or pytest.skip(f"{package} is not installed; see tests/compat/peers.py")


def _run(path, stand_ins):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    with pytest.MonkeyPatch.context() as patch:
        for name, stand_in in {**stand_ins, path.stem: module}.items():
            patch.setitem(sys.modules, name, stand_in)
        spec.loader.exec_module(module)
    return module


@functools.cache
def torchaudio():
    pytest.importorskip("flashlight.lib.text.decoder.kenlm")
    path = _source("torchaudio", "models/decoder/_ctc_decoder.py")
    return _run(path, {"torchaudio.utils": mock.Mock()})


@functools.cache
def torchaudio_functional():
    """Its alignment is compiled, so this is the whole package."""
    folder = _source("torchaudio", "functional").parents[1]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        try:
            return importlib.import_module("torchaudio.functional")
        except OSError as error:
            pytest.skip(f"torchaudio was built for another torch: {error}")


@functools.cache
def torchaudio_cuda():
    """Good for its signatures only: the search is a compiled library."""
    path = _source("torchaudio", "models/decoder/_cuda_ctc_decoder.py")
    return _run(path, {"torchaudio": mock.Mock()})


@functools.cache
def nemo():
    import torch

    kenlm = pytest.importorskip("flashlight.lib.text.decoder.kenlm")
    path = _source("nemo", "collections/asr/modules/flashlight_decoder.py")
    # NeMo looks for KenLM where flashlight-text had it before 0.0.4.
    sys.modules["flashlight.lib.text.decoder"].KenLM = kenlm.KenLM
    stand_ins = {
        "nemo.core.classes": types.SimpleNamespace(NeuralModule=torch.nn.Module),
        "nemo.collections.common.tokenizers.tokenizer_spec": mock.Mock(TokenizerSpec=object),
    }
    return _run(path, stand_ins)


@functools.cache
def pyctcdecode():
    pytest.importorskip("kenlm")
    _source("pyctcdecode", "decoder.py")
    with mock.patch.object(sys, "path", _search_path()):
        return importlib.import_module("pyctcdecode")


def parameters(function):
    """Names, kinds and defaults, in order."""
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]
