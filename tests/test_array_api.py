"""The entry points of the Array API standard."""

import numpy as np
import pytest

import gpuarr as ga


@pytest.mark.parametrize("version", [None, "2021.12", ga.__array_api_version__])
def test_the_namespace_is_the_package(version):
    assert ga.ones(1).__array_namespace__(api_version=version) is ga


def test_an_unknown_version_is_refused():
    with pytest.raises(ValueError, match=r"2025\.12"):
        ga.ones(1).__array_namespace__(api_version="2020.10")


def test_frequencies_take_a_dtype():
    assert ga.fft.fftfreq(4, dtype="float32").dtype == ga.fft.rfftfreq(4, dtype="f").dtype == "f"
    with pytest.raises(ValueError, match="real floating"):
        ga.fft.fftfreq(4, dtype=int)


def test_devices(device):
    info = ga.__array_namespace_info__()
    assert info.default_device() == device
    assert {"cpu", device} <= set(info.devices())
    assert all(ga.ones(1, device=each).device == each for each in info.devices())
    with pytest.raises(ValueError, match="no usable device"):
        info.dtypes(device="cuda:63")


@pytest.mark.parametrize("kind", [None, "bool", "integral", "numeric", ("bool", "real floating")])
def test_dtypes_are_numpys(kind, device):
    ours, theirs = ga.__array_namespace_info__(), np.__array_namespace_info__()
    assert ours.dtypes(kind=kind, device=device) == theirs.dtypes(kind=kind)
    assert ours.default_dtypes(device=device) == theirs.default_dtypes()
    assert ours.capabilities()["max dimensions"] == 64
