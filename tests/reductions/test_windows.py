"""Shapes and values at the seams of the CPU's loops: windows, leaves, lines and strips."""

import numpy as np
import pytest

import gpuarr as ga
from reduction_reference import check_reduction
from support import FLOAT_DTYPES, REAL_DTYPES, assert_same, random_array

# Short rows, rows over several windows, folded columns with a ragged last line, whole lines,
# several tiles, a few very wide rows, and many small slabs.
CASES = [
    ((30_011, 3), 1),
    ((3, 70_003), 1),
    ((70_003, 3), 0),
    ((2101, 127), 0),
    ((531, 129), 0),
    ((13, 20_011), 0),
    ((3, 40_009), 0),
    ((1500, 5, 7), 1),
    ((3, 1031, 30), 1),
]


@pytest.mark.parametrize("dtype", REAL_DTYPES)
@pytest.mark.parametrize("name", ["sum", "max", "ptp", "argmin", "var", "count_nonzero"])
def test_matches_numpy(name, dtype):
    for shape, axis in CASES:
        host = random_array(shape, dtype)
        check_reduction(name, host, ga.asarray(host), axis=axis)


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "float64", "complex128"])
@pytest.mark.parametrize("name", ["sum", "nanmean", "var", "min", "argmax", "all"])
def test_computed_and_cropped_operands_give_the_bits_of_stored_ones(name, dtype, monkeypatch):
    monkeypatch.setattr(ga.config, "fuse", True)
    for shape, axis in CASES:
        padded = random_array((*shape[:-1], shape[-1] + 3), dtype)
        row = random_array(shape[-1], dtype, seed=1)
        stored = padded[..., 1:-2] - row
        want = getattr(ga, name)(ga.asarray(stored), axis).get().tobytes()
        crop = ga.asarray(padded)[..., 1:-2]
        assert getattr(ga, name)(crop - ga.asarray(row), axis).get().tobytes() == want
        crop[...] = stored
        assert getattr(ga, name)(crop, axis).get().tobytes() == want


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int16", "uint16"])
@pytest.mark.parametrize("shape", [(140_000,), (140_000, 2), (66_000, 128)], ids=str)
def test_narrow_accumulators_do_not_overflow(dtype, shape):
    limits = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    for value in limits:
        array = ga.asarray(np.full(shape, value, dtype))
        assert np.all(array.sum(0).get() == value * shape[0])
        assert np.all(array.count_nonzero(0).get() == (value != 0) * shape[0])


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "float16", "float64"])
@pytest.mark.parametrize("name", ["argmax", "argmin", "any", "all"])
def test_a_lone_value_is_found_anywhere(name, dtype):
    places = [0, 63, 64, 127, 128, 255, 256, 575, 576, 65_535, 65_536, 69_999]
    for background in (0, 1):
        # The last row has no such value.
        host = np.full((len(places) + 1, 70_000), background, dtype)
        host[np.arange(len(places)), places] = 1 - background
        check_reduction(name, host, ga.asarray(host), axis=1)
        check_reduction(name, host.T, ga.asarray(host.T.copy()), axis=0)
        unfolded = np.tile(host.T, 10)
        check_reduction(name, unfolded, ga.asarray(np.ascontiguousarray(unfolded)), axis=0)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "float32", "int64", "float64"])
@pytest.mark.parametrize("name", ["min", "max", "argmin", "argmax"])
def test_an_extremum_is_found_at_every_place_in_a_cache_line(name, dtype):
    line = 64 // np.dtype(dtype).itemsize
    for length in (8 * line - 1, 8 * line, 10 * line - 1):
        host = np.full((length, length), 5, dtype)
        np.fill_diagonal(host, 9 if "max" in name else 1)
        check_reduction(name, host, ga.asarray(host), axis=1)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
@pytest.mark.parametrize("name", ["min", "max", "nanmin", "nanmax", "argmin", "argmax"])
def test_nan_of_either_sign_and_zeros_of_both(name, dtype):
    host = np.zeros((5, 300), dtype)
    host[0, 70], host[0, 200] = -np.nan, np.nan
    host[1, 70], host[1, 200] = np.nan, -np.nan
    host[2, ::2] = host[3, 1::2] = host[4] = -0.0
    check_reduction(name, host, ga.asarray(host), axis=1)
    check_reduction(name, host.T, ga.asarray(host.T.copy()), axis=0)
    assert_same(getattr(ga, name)(host[4]), getattr(np, name)(host[4]))
