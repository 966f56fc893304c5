import numpy as np
import pytest

import gpuarr as ga
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array


@pytest.mark.parametrize("dtype", [None, int, complex, np.longlong, *ALL_DTYPES])
def test_constant_arrays(dtype, device):
    for shape in [(), 5, (2, 0), [2, 3, 4], np.array([3, 2])]:
        for order in "CF":
            assert_same_layout(ga.zeros(shape, dtype, order), np.zeros(shape, dtype, order))
            assert_same_layout(ga.ones(shape, dtype, order), np.ones(shape, dtype, order))
            assert_same_layout(ga.full(shape, 7, dtype, order), np.full(shape, 7, dtype, order))
            for x in (ga.empty(shape, dtype, order), ga.ndarray(shape, dtype, order=order)):
                assert x.device == device
                x.fill(1)
                assert_same_layout(x, np.ones(shape, dtype, order))


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (True, None),
        (-0.0, None),
        (2**63, None),
        (1j, None),
        (np.float16(2), None),
        ([1.5, 2, 3], None),
        (np.array([[1], [2]], "uint8"), None),
        (2.9, "int8"),
        (np.int64(300), "uint8"),
    ],
)
def test_full_converts_and_broadcasts_its_value(value, dtype):
    want = np.full((2, 3), value, dtype)
    assert_same(ga.full((2, 3), value, dtype), want)
    assert_same(ga.full((2, 3), ga.asarray(value), dtype), want)


@pytest.mark.parametrize("order", "CFAK")
@pytest.mark.parametrize("shape", [None, (3, 2, 2), (4, 2)])
def test_like_functions_follow_the_prototype(order, shape):
    base = random_array((2, 3, 4), "int16")
    for view in (lambda m: m, lambda m: m.T, lambda m: m.transpose(1, 2, 0)[::-2]):
        a = view(base)
        for x in (a, view(ga.asarray(base))):
            options = {"order": order, "shape": shape}
            assert_same_layout(ga.zeros_like(x, **options), np.zeros_like(a, **options))
            assert_same_layout(ga.ones_like(x, "f4", **options), np.ones_like(a, "f4", **options))
            assert_same_layout(ga.full_like(x, 2.5, **options), np.full_like(a, 2.5, **options))
            assert ga.empty_like(x, **options).strides == np.empty_like(a, **options).strides


def test_like_functions_keep_the_device_unless_told(device):
    x = ga.zeros(2, device="cpu")
    assert ga.ones_like(x).device == "cpu"
    assert ga.ones_like(x, device=device).device == device


@pytest.mark.parametrize(
    "bounds",
    [
        (0,),
        (1,),
        (7,),
        (-3,),
        (2.5,),
        (10, 0, -3),
        (-0.0, 4.0),
        (0.1, 99.9, 0.1),
        (1, 1.3, 0.1),
        (0, 1, np.inf),
        (2**53, 2**53 + 9, 2),
        (2**63, 2**63 + 4),
        (np.float32(0.3), np.float32(9), np.float32(0.7)),
        (np.int8(1), np.int8(9)),
        (1j, 5 + 9j, 1 + 0.5j),
    ],
    ids=str,
)
def test_arange_has_numpys_length_dtype_and_values(bounds):
    assert_same(ga.arange(*bounds), np.arange(*bounds))


@pytest.mark.parametrize("dtype", ALL_DTYPES[1:])
def test_arange_computes_in_the_dtype(dtype):
    for bounds in [(300,), (0.7, 90, 1.37), (100, 2, -7), (0.1, 50, 0.013)]:
        assert_same(ga.arange(*bounds, dtype=dtype), np.arange(*bounds, dtype=dtype))


def test_arange_takes_keywords_bools_and_device_numbers():
    assert_same(ga.arange(stop=5, step=2), np.arange(0, 5, 2))
    assert_same(ga.arange(2, dtype=bool), np.arange(2, dtype=bool))
    assert_same(ga.arange(ga.asarray(1), ga.asarray([4.5])[0]), np.arange(1, 4.5))


@pytest.mark.parametrize("endpoint", [True, False])
@pytest.mark.parametrize("num", [0, 1, 2, 301])
@pytest.mark.parametrize(
    ("start", "stop", "options"),
    [
        (0, 1, {}),
        (-0.7, 1e3, {"dtype": "float32"}),
        (-5, 5, {"dtype": "int16"}),
        (2, 2, {}),
        (0, 1e-322, {}),
        (np.float32(0.1), 7, {}),
        (1j, 3, {}),
        ([0, 1], [[2], [5.5]], {"axis": -1}),
    ],
)
def test_linspace_has_numpys_values(start, stop, options, num, endpoint):
    got, got_step = ga.linspace(start, stop, num, endpoint, retstep=True, **options)
    want, want_step = np.linspace(start, stop, num, endpoint, retstep=True, **options)
    assert_same(got, want)
    assert_same(got_step, want_step)


def test_linspace_takes_device_ends():
    ends = np.array([0.5, 3], "float32")
    assert_same(ga.linspace(*ga.asarray(ends)), np.linspace(*ends))


@pytest.mark.parametrize("order", "CF")
def test_eye_and_identity(order):
    for rows, columns in [(0, 3), (1, None), (3, 5), (5, 3)]:
        for k in range(-6, 7):
            arguments = (rows, columns, k, "int8", order)
            assert_same_layout(ga.eye(*arguments), np.eye(*arguments))
    assert_same(ga.identity(3), np.identity(3))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda xp: xp.zeros(-1), ValueError),
        (lambda xp: xp.zeros((2**40, 2**40)), ValueError),
        (lambda xp: xp.zeros(10**30), ValueError),
        (lambda xp: xp.zeros((1,) * 65), ValueError),
        (lambda xp: xp.zeros(2.0), TypeError),
        (lambda xp: xp.zeros(True), TypeError),
        (lambda xp: xp.zeros(2, 3), TypeError),
        (lambda xp: xp.zeros(2, order="K"), ValueError),
        (lambda xp: xp.empty(2**60, "int8"), MemoryError),
        (lambda xp: xp.ndarray(), TypeError),
        (lambda xp: xp.full(2, 300, "int8"), OverflowError),
        (lambda xp: xp.full(2, [1, 2, 3]), ValueError),
        (lambda xp: xp.arange(), TypeError),
        (lambda xp: xp.arange(0, 1, 0), ZeroDivisionError),
        (lambda xp: xp.arange(np.nan), ValueError),
        (lambda xp: xp.arange(np.inf), ValueError),
        (lambda xp: xp.arange(3, dtype=bool), TypeError),
        (lambda xp: xp.arange(300, 310, dtype="int8"), OverflowError),
        (lambda xp: xp.linspace(0, 1, -1), ValueError),
        (lambda xp: xp.linspace(0, 1, 2.0), TypeError),
        (lambda xp: xp.eye(-1), ValueError),
    ],
)
def test_bad_requests_raise_what_numpy_raises(call, error):
    for xp in (np, ga):
        with pytest.raises(error):
            call(xp)
