"""The methods reduce, accumulate, reduceat and outer of the ufuncs, and what all five share."""

import contextlib
import functools
import threading

import numpy as np
import pytest
from numpy.exceptions import AxisError

import gpuarr as ga
import newest_numpy
from layouts import LAYOUTS, in_any_layout, laid_out
from method_cases import BINARY, TYPICAL, compare, tame_array, updated
from support import ALL_DTYPES, assert_same, random_array
from ufunc_cases import on_device, special_values

pytestmark = [
    pytest.mark.filterwarnings("ignore:.* encountered in:RuntimeWarning"),
    pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning"),
]

# NumPy's vectorised loops for these reduce a line to f(first, last), which is right for two only.
MISREDUCED = ["arctan2", "power"]


@pytest.mark.parametrize("name", [name for name in BINARY if name != "ldexp"])
def test_reduce_of_every_ufunc_and_dtype(name):
    for dtype in ALL_DTYPES:
        a = tame_array((3, 2 if name in MISREDUCED else 4), dtype)
        for axis in (0, 1):
            compare(name, lambda f, array, a=a, axis=axis: f.reduce(array(a), axis))
        compare(name, lambda f, array, a=a: f.reduce(array(a[:2, :2]), None))
        compare(name, lambda f, array, a=a: f.reduce(array(a[:1])))
        compare(name, lambda f, array, a=a: f.reduce(array(a[:0])))
        compare(name, lambda f, array, a=a: f.reduce(array(a[:0]), 1))
        compare(name, lambda f, array, a=a: f.reduce(array(a), initial=1))
        compare(name, lambda f, array, a=a: f.reduce(array(a), where=array(a.real > 0.8)))
        compare(name, lambda f, array, a=a: f.reduce(array(a), initial=1, where=a.real > 1))


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_ldexp_does_not_reduce(dtype):
    # NumPy refuses all but bools and integers, and its result for int32 is wrong.
    with pytest.raises(TypeError, match="ldexp"):
        ga.ldexp.reduce(ga.ones(3, dtype))


@pytest.mark.parametrize("dtype", ["int16", "float16", "float32", "float64"])
@pytest.mark.parametrize("name", MISREDUCED)
def test_every_element_of_a_line_takes_part(name, dtype):
    a = tame_array((9, 4), dtype)
    want = functools.reduce(getattr(np, name), a.T)
    rtol = 32 * float(np.finfo(want.dtype).eps) if want.dtype.kind == "f" else 0
    assert_same(getattr(ga, name).reduce(a, 1, want.dtype), want, rtol)
    assert_same(getattr(ga, name).reduceat(a.ravel(), range(0, 36, 4), 0, want.dtype), want, rtol)


@pytest.mark.parametrize("name", BINARY)
def test_accumulate_of_every_ufunc_and_dtype(name):
    for dtype in ALL_DTYPES:
        a = tame_array((3, 4), dtype)
        for axis in (0, -1):
            compare(name, lambda f, array, a=a, axis=axis: f.accumulate(array(a), axis))
        compare(name, lambda f, array, a=a: f.accumulate(array(a[:0])))


@pytest.mark.parametrize("name", BINARY)
def test_reduceat_of_every_ufunc_and_dtype(name):
    starts = [0, 2, 2, 4, 3, 5] if name in MISREDUCED else [0, 3, 3, 5, 2, 4]
    for dtype in ALL_DTYPES:
        a = tame_array((7, 3), dtype)
        compare(name, lambda f, array, a=a: f.reduceat(array(a), starts))
        compare(name, lambda f, array, a=a: f.reduceat(array(a), array([2, 1]), 1))


@pytest.mark.parametrize("name", BINARY)
def test_outer_of_every_ufunc_and_dtype(name):
    for dtype in ALL_DTYPES:
        a = tame_array((2, 3), dtype)
        for b in (tame_array(4, dtype, seed=1), tame_array((2, 1), "int8", seed=2)):
            compare(name, lambda f, array, a=a, b=b: f.outer(array(a), array(b)))


@pytest.mark.parametrize("name", [*TYPICAL, "gcd"])
@pytest.mark.parametrize("axis", [None, (), 1, -1, (1,), (0, 2), (2, 1, 0)], ids=str)
def test_the_keywords_of_reduce(name, axis):
    a, mask = tame_array((3, 4, 5), "int16"), random_array((4, 5), "bool")
    for keywords in (
        {},
        {"keepdims": True},
        {"dtype": "int8"},
        {"dtype": bool},
        {"initial": 12},
        {"initial": 12, "where": mask},
        {"initial": 12, "where": False, "keepdims": True},
    ):
        compare(name, lambda f, array, k=keywords: f.reduce(array(a), axis, **k))


@pytest.mark.parametrize("name", TYPICAL)
def test_reduce_of_a_0d_array(name):
    for axis in (0, -1, None, (), 1):
        compare(name, lambda f, array, axis=axis: f.reduce(array(3), axis))


@pytest.mark.parametrize("name", ["add", "maximum", "bitwise_or", "subtract"])
def test_a_whole_reduction_is_a_value(name):
    total = kept = getattr(ga, name).reduce(ga.asarray([4, 0]))
    total += 1
    assert (int(total), int(kept)) == (5, 4)


CALLS = {
    "reduce": lambda f, a, axis, **keywords: f.reduce(a, axis, **keywords),
    "accumulate": lambda f, a, axis, **keywords: f.accumulate(a, axis, **keywords),
    "reduceat": lambda f, a, axis, **keywords: f.reduceat(a, [0, 2, 1, 1], axis, **keywords),
}


@pytest.mark.parametrize("name", TYPICAL)
@pytest.mark.parametrize("method", CALLS)
def test_every_layout_of_the_operand_and_of_out(method, name):
    rng, a, call = np.random.default_rng(1), random_array((4, 19, 5), "int64"), CALLS[method]
    for layout in LAYOUTS:
        for axis in range(3):
            want = call(getattr(np, name), a, axis)
            assert_same(call(getattr(ga, name), laid_out(a, layout), axis), want)
            out = in_any_layout(rng, np.zeros_like(want))
            assert call(getattr(ga, name), a, axis, out=out) is out
            assert_same(out, want)


@pytest.mark.parametrize("name", ["add", "maximum", "subtract", "bitwise_and", "logical_xor"])
@pytest.mark.parametrize("method", CALLS)
def test_dtype_and_an_out_of_another_dtype(method, name):
    call, dtypes = CALLS[method], ["bool", "int8", "uint16", "int64", "float32", "complex128"]
    shape = call(np.add, np.ones((4, 3)), 0).shape
    for source in dtypes:
        a = tame_array((4, 3), source)
        for dtype in dtypes:
            out = np.zeros(shape, dtype)
            compare(name, lambda f, array, a=a, d=dtype: call(f, array(a), 0, dtype=d))
            if np.can_cast(source, dtype):
                compare(name, lambda f, array, a=a, o=out: call(f, array(a), 0, out=array(o)))


@pytest.mark.parametrize("name", ["add", "maximum", "subtract"])
@pytest.mark.parametrize("method", CALLS)
def test_out_may_overlap_the_operand(method, name):
    a = random_array((300, 70), "int64")
    x, want = ga.asarray(a), CALLS[method](getattr(np, name), a, 0)
    out = x[1, ::-1] if method == "reduce" else x[::-1][-len(want) :]
    CALLS[method](getattr(ga, name), x, 0, out=out)
    assert_same(out, want)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("minimum", "float32"),
        ("fmax", "float64"),
        ("maximum", "complex64"),
        ("bitwise_xor", "uint8"),
        ("logical_xor", "bool"),
        ("equal", "bool"),
        ("less", "bool"),
        ("gcd", "int32"),
        ("subtract", "int16"),
        ("subtract", "float64"),
        ("copysign", "float32"),
    ],
)
@pytest.mark.parametrize("shape", [(1, 70_001, 1), (3, 9001, 5), (301, 70, 1), (1, 5, 9001)])
def test_long_lines(name, dtype, shape):
    a = random_array(shape, dtype)
    if name == "gcd":
        a *= -6
    for method in ("reduce", "accumulate"):
        call = CALLS[method]
        assert_same(call(getattr(ga, name), a, 1), call(getattr(np, name), a, 1))


@pytest.mark.parametrize("name", ["logaddexp", "logaddexp2", "hypot"])
def test_long_lines_of_approximate_functions(name):
    a = random_array(30_001) / 20
    for call in CALLS.values():
        want = call(getattr(np, name), a, 0)
        assert_same(call(getattr(ga, name), a, 0), want, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("name", ["maximum", "minimum", "fmax", "fmin", "logical_and"])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8", "uint64"])
def test_special_values(name, dtype):
    values = special_values(dtype)
    a = np.random.default_rng(2).choice(values, (200, 6))
    a[: len(values)] = values[:, None]
    for call in CALLS.values():
        got, want = call(getattr(ga, name), a, 1), call(getattr(np, name), a, 1)
        # Adding zero hides which of two zeros was chosen.
        assert_same(got + 0, want + 0)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("add", "int32"), ("add", "float64"), ("minimum", "float32"), ("subtract", "int64")],
)
@pytest.mark.parametrize(
    "indices",
    [
        [],
        [0],
        [39_999],
        [0, 39_999, 0, 39_999, 1, 20_000, 5],
        [7, 7, 7, 30_000, 30_000, 30_001],
        np.arange(40_000),
        np.arange(40_000)[::-3],
        np.arange(0, 40_000, 33),
        np.cumsum(2 ** np.arange(15)),
        np.random.default_rng(3).integers(40_000, size=60),
        np.sort(np.random.default_rng(4).integers(40_000, size=9001)).astype("uint16"),
    ],
    ids=lambda indices: f"{len(indices)} indices",
)
def test_reduceat_of_short_long_and_overlapping_segments(name, dtype, indices):
    a = random_array((40_000, 3), "int8").astype(dtype)
    for host, axis in ((a[:, 0], 0), (a, 0), (a.T.copy(), 1)):
        got = getattr(ga, name).reduceat(host, on_device(indices), axis)
        assert_same(got, getattr(np, name).reduceat(host, indices, axis))


def test_outer_takes_scalars_lists_and_the_keywords_of_a_call():
    a, b = tame_array((2, 3), "float32"), tame_array(4, "int8")
    for left, right in ((a, np.float64(2)), (np.int64(300), b), (2, 3), ([1, 2], b), (a[:0], b)):
        assert_same(ga.add.outer(on_device(left), on_device(right)), np.add.outer(left, right))
    assert_same(ga.add.outer(b, b, dtype="float16"), np.add.outer(b, b, dtype="float16"))
    out, mask = ga.zeros((2, 3, 4)), b > 3
    assert ga.subtract.outer(laid_out(a, "F"), b, out=out, where=mask) is out
    assert_same(out, np.subtract.outer(a, b, out=np.zeros((2, 3, 4)), where=mask))


@pytest.mark.parametrize("number", [True, 2, 300, 2.0, 2j])
@pytest.mark.parametrize("dtype", ["bool", "int8", "float32"])
def test_outer_promotes_a_python_number_as_a_call_does(dtype, number):
    def outer(f):
        return f if f is np.multiply and not newest_numpy.IS_INSTALLED else f.outer

    a = tame_array((2, 3), dtype)
    compare("multiply", lambda f, array: outer(f)(array(a), number))
    compare("multiply", lambda f, array: outer(f)(number, array(a)))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_sums_have_the_same_bits_on_every_run(dtype):
    host = np.abs(random_array(100_003, dtype))
    indices = np.random.default_rng(8).geometric(0.05, len(host)) % 100
    x, starts = ga.asarray(host), [0, 5, 70_000, 100, 101]
    for run, want in (
        (lambda: updated(ga.add, ga.zeros(100, dtype), indices, x), np.bincount(indices, host)),
        (lambda: ga.add.reduceat(x, starts), np.add.reduceat(host, starts, dtype="float64")),
    ):
        first = run()
        assert_same(first, want.astype(dtype), rtol=100 * float(np.finfo(dtype).eps))
        for _ in range(3):
            assert_same(run(), first.get())


@pytest.mark.parametrize("name", TYPICAL)
def test_numpys_ufuncs_run_ours(name):
    function, a = getattr(np, name), tame_array((4, 3), "int32")
    for call in CALLS.values():
        want = call(function, a, 1)
        assert_same(call(function, ga.asarray(a), 1), want)
        host, out = np.zeros_like(want), ga.zeros_like(want)
        assert call(function, ga.asarray(a), 1, out=host) is host
        assert call(function, a, 1, out=out) is out
        np.testing.assert_array_equal(host, want)
        assert_same(out, want)
    assert_same(function.reduceat(a, ga.asarray([0, 2])), function.reduceat(a, [0, 2]))
    assert_same(function.outer(a, ga.asarray(a[0])), function.outer(a, a[0]))
    got = updated(function, ga.asarray(a), ([1, 1, 3], slice(1, None)), a[0, 1:])
    assert_same(got, updated(function, a.copy(), ([1, 1, 3], slice(1, None)), a[0, 1:]))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda m, x: m.negative.reduce(x), ValueError),
        (lambda m, x: m.negative.accumulate(x), ValueError),
        (lambda m, x: m.negative.reduceat(x, [0]), ValueError),
        (lambda m, x: m.negative.outer(x, x), ValueError),
        (lambda m, x: m.add.reduce(x, 2), AxisError),
        (lambda m, x: m.bitwise_or.reduce(x, (0, 0)), ValueError),
        (lambda m, x: m.subtract.reduce(x, (0, 1)), ValueError),
        (lambda m, x: m.subtract.reduce(x, out=x[:, 0]), ValueError),
        (lambda m, x: m.subtract.reduce(x.astype(float), initial=1j), TypeError),
        (lambda m, x: m.subtract.reduce(x.astype(int), initial=np.inf), OverflowError),
        (lambda m, x: m.subtract.reduce(x, initial=0, where=m.ones(3, bool)), ValueError),
        (lambda m, x: m.add.reduce(x, casting="unsafe"), TypeError),
        (lambda m, x: m.power.reduce(-x), ValueError),
        (lambda m, x: m.power.accumulate(-x), ValueError),
        (lambda m, x: m.power.reduceat(-x, [0]), ValueError),
        (lambda m, x: m.add.accumulate(x[0, 0]), TypeError),
        (lambda m, x: m.add.accumulate(x, None), ValueError),
        (lambda m, x: m.add.accumulate(x, (0, 1)), ValueError),
        (lambda m, x: m.add.accumulate(x, 2), AxisError),
        (lambda m, x: m.add.accumulate(x, out=x.T), ValueError),
        (lambda m, x: m.add.accumulate(x, keepdims=True), TypeError),
        (lambda m, x: m.add.reduceat(x, [0, 3]), IndexError),
        (lambda m, x: m.add.reduceat(x, m.asarray([0, -1]), out=x[:2]), IndexError),
        (lambda m, x: m.add.reduceat(x[:0], [0]), IndexError),
        (lambda m, x: m.add.reduceat(x, [[0]]), ValueError),
        (lambda m, x: m.add.reduceat(x, 0), ValueError),
        (lambda m, x: m.add.reduceat(x, m.zeros(1)), TypeError),
        (lambda m, x: m.add.reduceat(x, [0], 2), AxisError),
        (lambda m, x: m.add.reduceat(x[0, 0], [0]), TypeError),
        (lambda m, x: m.add.outer(x), TypeError),
        (lambda m, x: m.add.outer(x, x, out=x), ValueError),
        (lambda m, x: m.add.at(x, [0, 3], 1), IndexError),
        (lambda m, x: m.add.at(x, m.asarray([0, -4]), 1), IndexError),
        (lambda m, x: m.add.at(x, m.zeros(1), 1), IndexError),
        (lambda m, x: m.add.at(x, [0]), ValueError),
        (lambda m, x: m.add.at(x, [0], [1, 2]), ValueError),
        (lambda m, x: m.add.at([1, 2], [0], 1), TypeError),
        (lambda m, x: m.negative.at(x, [0], 1), ValueError),
        (lambda m, x: m.power.at(x, [0], -1), ValueError),
    ],
)
def test_bad_arguments_raise_what_numpy_raises_and_write_nothing(call, error):
    for module in (np, ga):
        x = module.ones((3, 4), int)
        with pytest.raises(error):
            call(module, x)
        assert (x == 1).all()


def test_reduceat_refuses_an_out_with_too_many_segments():
    with pytest.raises(ValueError, match="shape"):
        ga.add.reduceat(ga.ones((3, 4)), [0], out=ga.ones((3, 4)))


def test_reduceat_survives_a_thread_that_changes_its_indices():
    a, indices, done = ga.zeros(20_000), ga.zeros(20_000, int), threading.Event()

    def meddle():
        while not done.is_set():
            indices[...] = 10**9
            indices[...] = 0

    thread = threading.Thread(target=meddle)
    thread.start()
    try:
        for _ in range(300):
            with contextlib.suppress(IndexError):
                assert not ga.add.reduceat(a, indices).any()
    finally:
        done.set()
        thread.join()
    assert_same(ga.add.reduceat(a, indices), np.zeros(a.shape))
