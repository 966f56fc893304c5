import gc

import pytest

import gpuarr as ga


@pytest.fixture(autouse=True)
def empty_pool(device):
    """Starts with nothing cached, and leaves nothing paused or limited for later tests."""
    gc.collect()
    ga.memory.trim()
    yield
    ga.memory.set_limit(None)
    ga.resume()
