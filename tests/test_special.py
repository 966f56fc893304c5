import pickle

import numpy as np
import pytest
from scipy import special

import gpuarr as ga
from fusion.observing import check_executors_agree
from support import assert_same, random_array

SMALL = np.geomspace(1e-30, 0.5, 300)
CHANCES = np.concatenate([SMALL, np.linspace(0, 1, 501), 1 - SMALL])
EDGES = [np.nan, -np.inf, -3, -1, -0.0, 0.0, 0.5, 1, 2, np.inf]


def around_zero(reach):
    return np.concatenate([-SMALL, SMALL, np.linspace(-reach, reach, 2000)])


# Arguments, and the error allowed in units of the last place: relative, and absolute. SciPy's own
# error is part of it, and grows with the square of the argument in the tails of erfc and ndtr.
CASES = {
    "erf": (around_zero(7), 4, 0),
    "erfc": (around_zero(9), 64, 0),
    "erfinv": (np.concatenate([CHANCES, -CHANCES]), 8, 0),
    "erfcinv": (np.concatenate([CHANCES, 2 - CHANCES]), 8, 0),
    "ndtr": (around_zero(12), 2 * 12**2, 0),
    "ndtri": (CHANCES, 8, 0),
    "gamma": (around_zero(30), 16, 0),
    "gammaln": (np.concatenate([SMALL, 1 / SMALL, np.linspace(0, 30, 999)]), 8, 4),
    "i0": (around_zero(80), 16, 0),
    "expit": (around_zero(80), 4, 0),
    "logit": (CHANCES, 4, 0),
}
# CUDA bounds the error of these two only absolutely.
BESSEL_ERRORS = {"float32": 2.2e-6, "float64": 5e-12}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", CASES)
def test_values(name, dtype):
    arguments, relative, absolute = CASES[name]
    x, unit = np.append(arguments, EDGES).astype(dtype), np.finfo(dtype).eps
    want = getattr(special, name)(x.astype(float)).astype(dtype)
    assert_same(getattr(ga.special, name)(x), want, relative * unit, absolute * unit)


@pytest.mark.parametrize("dtype", BESSEL_ERRORS)
@pytest.mark.parametrize("name", ["j0", "j1"])
def test_bessel_functions(name, dtype):
    x = np.append(around_zero(500), EDGES).astype(dtype)
    want = getattr(special, name)(x.astype(float)).astype(dtype)
    assert_same(getattr(ga.special, name)(x), want, atol=BESSEL_ERRORS[dtype])


def test_the_far_tails():
    tiny = np.geomspace(1e-307, 1e-30, 200)
    assert_same(ga.special.ndtri(tiny), special.ndtri(tiny), 2e-15)
    assert_same(ga.special.erfcinv(tiny), special.erfcinv(tiny), 2e-15)
    large = np.linspace(80, 709, 200)
    assert_same(ga.special.i0(large), special.i0(large), 4e-15)
    assert_same(ga.special.i0([720, 1e300]), np.full(2, np.inf))


def test_xlogy():
    x, y = np.array(EDGES)[:, None], np.array(EDGES)
    assert_same(ga.special.xlogy(x, y), special.xlogy(x, y), 4e-16)


@pytest.mark.no_device
def test_every_ufunc_has_its_values_tested():
    assert set(ga._core.SPECIAL_UFUNCS) == {*CASES, "j0", "j1", "xlogy"}


@pytest.mark.parametrize("dtype", ["bool", "int8", "int32", "uint64", "float16"])
def test_other_dtypes_become_floats(dtype):
    x = np.array([0, 1], dtype)
    assert_same(ga.special.erf(x), special.erf(x).astype(np.promote_types(dtype, "float32")), 1e-6)
    with pytest.raises(TypeError, match="complex128"):
        ga.special.erf(1j)


@pytest.mark.parametrize("name", ga._core.SPECIAL_UFUNCS)
def test_they_are_ufuncs_that_fuse(name):
    function = getattr(ga.special, name)
    assert pickle.loads(pickle.dumps(function)) is function
    for dtype in ("float32", "float64"):
        x = ga.asarray(random_array(259, dtype) / 90)
        operands = [x] * function.nin
        check_executors_agree(lambda x=x, operands=operands: function(*operands) * 2 + x)
    ga.synchronize()
    before = ga.counters().launches
    (function(*operands) * 2 + x).get()
    assert ga.counters().launches == before + 1
    assert_same(getattr(special, name)(*operands), function(*operands).get())


@pytest.mark.parametrize("dtype", ["int32", "float32", "float64", "complex128"])
@pytest.mark.parametrize("axis", [None, 1, (0, 2)])
@pytest.mark.parametrize("keepdims", [False, True])
def test_logsumexp(dtype, axis, keepdims):
    a, b = random_array((4, 5, 6), dtype) * 10, abs(random_array((5, 1), dtype, 1)) + 1
    for weights in (None, b, 0.5):
        want = special.logsumexp(a, axis, weights, keepdims)
        got = ga.special.logsumexp(a, axis, weights, keepdims)
        assert_same(got.real, want.real, 8 * np.finfo(want.dtype).eps)
        assert_same(ga.exp(1j * got.imag), np.exp(1j * want.imag), 1e-11)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ([-np.inf, -np.inf], None),
        ([np.inf, 1], None),
        ([np.nan, 1], None),
        ([1000, 1], [0, 1]),
        ([np.inf, 1], [0, 1]),
        ([2, 1], [-1, 1]),
        ([1, 1], [-1, 1]),
        (3.0, None),
    ],
)
def test_logsumexp_at_the_edges(a, b):
    with np.errstate(all="ignore"):
        want = special.logsumexp(a, b=b, return_sign=True)
        assert_same(ga.special.logsumexp(a, b=b), special.logsumexp(a, b=b), 1e-15)
    for pair in zip(ga.special.logsumexp(a, b=b, return_sign=True), want, strict=True):
        assert_same(*pair, 1e-15)
