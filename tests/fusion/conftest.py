import gc

import pytest

import gpuarr as ga


@pytest.fixture(autouse=True)
def fusing(device, monkeypatch):
    """Starts with fusion on, and leaves nothing paused or limited.

    On a GPU every program is compiled before it runs, so that launches can be counted.
    """
    monkeypatch.setattr(ga.config, "fuse", True)
    if device != "cpu":
        monkeypatch.setattr(ga.config, "jit", "wait")
    yield
    ga.memory.set_limit(None)
    ga.resume()


@pytest.fixture
def empty_pool(fusing):
    """Nothing is pending or cached, and no earlier test's garbage can be freed midway."""
    gc.collect()
    ga.synchronize()
    ga.memory.trim()
