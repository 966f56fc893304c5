"""NumPy's own ufuncs, and the code that calls them, given our arrays."""

import operator
import sys

import numpy as np
import pytest

import gpuarr as ga
from support import assert_same, random_array
from ufunc_cases import UFUNCS, as_tuple

REDUCIBLE = [np.add, np.multiply, np.minimum, np.maximum, np.logical_and, np.logical_or]
SMALL = np.array([[3, 0, 2], [1, 4, 2]], np.int8)


class Metres(np.ndarray):
    def __array_ufunc__(self, function, method, *inputs, **keywords):
        return "metres"


def test_every_ufunc_runs_ours():
    x = ga.asarray(SMALL)
    for name in UFUNCS:
        operands = [x] * getattr(np, name).nin
        results = (as_tuple(getattr(module, name)(*operands)) for module in (np, ga))
        for got, want in zip(*results, strict=True):
            assert_same(got, want.get())


def test_keywords_are_passed_on():
    x, out = ga.asarray(SMALL), ga.zeros((2, 3))
    assert_same(np.add(x, 127, dtype="int16"), SMALL + np.int16(127))
    assert_same(np.add(x, 1, dtype=np.dtypes.Float32DType), SMALL + np.float32(1))
    assert np.negative(x, order="F").flags.f_contiguous
    assert np.add(SMALL, 1, out, where=x > 2) is out
    assert_same(out, [[4.0, 0, 0], [0, 5, 0]])
    with pytest.raises(TypeError, match="signature"):
        np.add(x, x, signature="dd->d")


def test_clip_takes_our_bounds():
    assert_same(np.clip(SMALL, ga.asarray([1, 2, 3]), 3), np.clip(SMALL, [1, 2, 3], 3))


@pytest.mark.parametrize("dtype", ["float32", ">f8"])
@pytest.mark.parametrize("key", [np.s_[:], np.s_[::-1, 1::2], np.s_[:0], np.s_[1, 2, ...]], ids=str)
@pytest.mark.parametrize("function", [operator.iadd, operator.itruediv])
def test_in_place_operator_changes_a_numpy_array(function, key, dtype):
    host, want = random_array((2, 4), dtype), random_array((2, 4), dtype)
    view, other = host[key], random_array((2, 4), seed=1)[key]
    assert function(view, ga.asarray(other)) is view
    function(want[key], other)
    np.testing.assert_array_equal(host, want)


def test_numpy_out_keeps_the_elements_that_where_skips():
    x, host = ga.asarray(SMALL), np.full((2, 3), 9.0)
    assert np.negative(x, out=host, where=x > 2) is host
    np.testing.assert_array_equal(host, [[-3, 9, 9], [9, -4, 9]])


def test_two_outputs_may_be_of_either_library():
    x = ga.asarray(SMALL)
    outs = np.empty((2, 3), int), ga.empty((2, 3), int)
    assert all(map(operator.is_, np.divmod(x, 3, out=outs), outs))
    np.testing.assert_array_equal(outs[0], SMALL // 3)
    assert_same(outs[1], SMALL.astype(int) % 3)
    quotient, remainder = np.divmod(x, 3, out=(None, outs[0]))
    assert_same(quotient, SMALL // 3)
    np.testing.assert_array_equal(remainder, SMALL % 3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda host, x: operator.iadd(host, x * 0.5), TypeError, "from float64 to int64"),
        (lambda host, x: operator.iadd(host, x[:, None]), ValueError, "non-broadcastable"),
        (lambda host, x: np.divmod(x, 1, host, np.broadcast_to(0, 3)), ValueError, "read-only"),
        (lambda host, x: np.add(x, x, out=np.ma.array(host)), TypeError, "masked"),
        (lambda host, x: np.add(np.ma.array(host), x, out=host), TypeError, "masked"),
        (lambda host, x: np.add.reduce(x, out=host), ValueError, "out"),
        (lambda host, x: np.logical_or.reduce(x, dtype=int), TypeError, "works in bool"),
    ],
)
def test_bad_calls_leave_a_numpy_out_alone(call, error, message):
    host = np.zeros(3, int)
    with pytest.raises(error, match=message):
        call(host, ga.ones(3, int))
    assert not host.any()


@pytest.mark.gpu
def test_strict_mode_forbids_a_numpy_out_for_gpu_data(monkeypatch):
    monkeypatch.setattr(ga.config, "strict", True)
    host, x = np.zeros(2), ga.ones(2)
    with pytest.raises(TypeError, match="GPUARR_STRICT"):
        host += x
    with pytest.raises(TypeError, match="GPUARR_STRICT"):
        np.add.reduce(x[None], out=host)
    assert_same(host + np.sqrt(x), [1.0, 1.0])
    host += x.to_device("cpu")
    assert host.tolist() == [1, 1]


@pytest.mark.parametrize("function", REDUCIBLE, ids=lambda function: function.__name__)
@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"axis": None},
        {"axis": (0, 1), "keepdims": True},
        {"axis": 1, "initial": 0},
        {"axis": 1, "initial": 3, "where": np.array([False, True, False])},
        {"dtype": bool},
    ],
    ids=str,
)
def test_reduce(function, keywords):
    x, want = ga.asarray(SMALL), function.reduce(SMALL, **keywords)
    assert_same(function.reduce(x, **keywords), want)
    host, out = np.empty(want.shape, want.dtype), ga.empty_like(want)
    assert function.reduce(x, out=host, **keywords) is host
    assert function.reduce(SMALL, out=out, **keywords) is out
    np.testing.assert_array_equal(host, want)
    assert_same(out, want)


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "ptp", "any", "all", "mean"])
@pytest.mark.parametrize("axis", [None, 0])
def test_numpys_reductions_stay_on_the_device(name, axis):
    function = getattr(np, name)
    assert_same(function(ga.asarray(SMALL), axis), function(SMALL, axis))


@pytest.mark.filterwarnings("ignore:.*runs on the host")
def test_every_other_ufunc_runs_on_the_host(device):
    from scipy.special import eval_legendre, fresnel

    host = np.linspace(0, 1, 4)
    x, out = ga.asarray(host), ga.empty(4)
    assert_same(eval_legendre(2, x), eval_legendre(2, host))
    sines, cosines = fresnel(x, out=(None, out))
    assert cosines is out
    assert sines.device == device
    assert_same(out, fresnel(host)[1])
    eval_legendre.at(x, [1], 0.5)
    eval_legendre.at(host, [1], 0.5)
    assert_same(x, host)
    assert np.frompyfunc(str, 1, 1)(ga.arange(2)).tolist() == ["0", "1"]


@pytest.mark.filterwarnings("ignore:.*runs on the host")
def test_special_functions_of_complex_numbers_run_on_the_host():
    from scipy.special import erf, xlogy

    host = np.linspace(1, 2, 4)
    assert_same(erf(ga.asarray(host * 1j)), erf(host * 1j))
    assert_same(xlogy(2j, ga.asarray(host)), xlogy(2j, host))


def test_types_with_their_own_arithmetic_get_their_turn():
    x, metres = ga.ones((2, 2)), np.ones(2).view(Metres)
    assert np.add(x, metres) == np.add(x, x, out=metres) == x + metres == "metres"
    matrix = np.array([[1, 2], [3, 4]]).view(np.matrix)
    assert (x * matrix).tolist() == [[4, 6], [4, 6]]


@pytest.mark.parametrize("kind", [Metres, np.matrix])
@pytest.mark.parametrize(
    "function",
    [
        ga.array,
        ga.copy,
        ga.negative,
        ga.zeros_like,
        lambda a, subok: ga.clip(a, 0, 1, subok=subok),
        lambda a, subok: ga.broadcast_to(a, (2, 3), subok),
    ],
)
def test_subok_refuses_to_drop_a_meaning(function, kind):
    want = function(SMALL.view(np.memmap), subok=True).get()
    assert_same(function(SMALL.view(kind), subok=False), want)
    with pytest.raises(TypeError, match=f"meaning of a {kind.__name__}"):
        function(SMALL.view(kind), subok=True)


def test_no_python_code_runs():
    x, calls = ga.ones(3), []
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code.co_name))
    try:
        np.add.reduce(np.float32(1) < np.float64(2) * np.sin(x))
    finally:
        sys.setprofile(None)
    assert calls == []


def test_numpys_comparisons_accept_our_arrays():
    a = random_array((2, 3))
    x = ga.asarray(a)
    assert np.allclose(x, a)
    assert np.array_equal(a, x)
    assert not np.isclose(x, x + 1).any()
    checks = ["allclose", "array_equal", "equal", "almost_equal", "array_almost_equal"]
    for check in [getattr(np.testing, f"assert_{name}") for name in checks]:
        check(x, a)
        check(a, x)
        with pytest.raises(AssertionError):
            check(x, a + 1)
    np.testing.assert_array_less(x, x + 1)
    np.testing.assert_almost_equal(x.sum(), a.sum())


def test_matplotlib_draws_our_arrays_as_it_does_numpys():
    figure = pytest.importorskip("matplotlib.figure")
    agg = pytest.importorskip("matplotlib.backends.backend_agg")

    def draw(image):
        canvas = agg.FigureCanvasAgg(figure.Figure())
        left, right = canvas.figure.subplots(1, 2)
        left.imshow(image, vmin=image.min(), vmax=image.max() / 2)
        right.plot(image[0], image[1])
        right.axhline(image.max())
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())

    a = random_array((4, 5))
    np.testing.assert_array_equal(draw(ga.asarray(a)), draw(a))
