import warnings

import pytest
from gpus import EMULATORS, real_gpus, using_gpu


@pytest.fixture(params=[*EMULATORS, *real_gpus()])
def gpu(request):
    return request.param


@pytest.fixture
def on_gpu(gpu):
    with using_gpu(gpu) as move, warnings.catch_warnings():
        # Or the host would pass the tests for a faulty GPU.
        warnings.filterwarnings("error", "CUDA cannot be used")
        yield move
