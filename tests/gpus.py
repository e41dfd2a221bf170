"""The GPUs that the tests run on: each one present, and two emulated on the host."""

import ctypes
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from verbeam import _core

EMULATORS = ["emulator", "cramped"]
# In the order of csrc/search/ctc/cuda/kernels.h.
FAULTS = ["launch", "half precision", "no LM", "junk", "counts", "silence"]


def plant(fault):
    _core.plant_gpu_fault(["none", *FAULTS, "recall"].index(fault))


def real_gpus():
    if not shutil.which("nvidia-smi"):
        return []
    import torch

    return [f"cuda:{number}" for number in range(torch.cuda.device_count())]


class Emulated:
    """An array on the host that claims to be on a GPU."""

    def __init__(self, array, device=0):
        self.array, self.device = array, device

    def __dlpack_device__(self):
        return 2, self.device

    def __dlpack__(self, stream):
        assert stream == 1
        capsule = self.array.__dlpack__()
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        device = (ctypes.c_int32 * 2).from_address(tensor + ctypes.sizeof(ctypes.c_void_p))
        device[:] = self.__dlpack_device__()
        return capsule


@contextmanager
def using_gpu(name):
    """Makes it the GPU of new decoders. Yields a function that puts an array there, as laid out."""
    if name in EMULATORS:
        if not _core.HAS_GPU_EMULATOR:
            pytest.skip("this build lacks -DVERBEAM_EMULATOR=ON")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("_VERBEAM_TEST_GPU", name)
            yield Emulated
        return
    import torch

    def move(array):
        if isinstance(array, np.ndarray):
            array = torch.from_numpy(array)
        storage = torch.empty(0, dtype=array.dtype).set_(array.untyped_storage())
        return storage.to(name).as_strided(array.shape, array.stride(), array.storage_offset())

    with torch.cuda.device(name):
        yield move


@contextmanager
def counting():
    """Yields a dict that, afterwards, holds what the devices did meanwhile."""
    before, done = _core.gpu_counts(), {}
    yield done
    done.update({name: count - before[name] for name, count in _core.gpu_counts().items()})
