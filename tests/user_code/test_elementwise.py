"""Ufuncs from C++ expressions."""

import pickle

import numpy as np
import pytest

import gpuarr as ga
from gpuarr._core import compile_kernel, cuda_status, nvrtc_status, rehearse
from processes import run_python
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array, small_numbers

mix = ga.elementwise("x, y", "x * y + x", name="mix")
ramp = ga.elementwise(
    "x, int32 n",
    "x > 0 ? power(x, n) : max(exp(x), T(0.5))",
    preamble="__device__ T power(T x, int n) { return n == 0 ? 1 : x * power(x, n - 1); }",
)


@pytest.fixture
def fusing(monkeypatch):
    monkeypatch.setattr(ga.config, "fuse", True)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_every_dtype(dtype):
    a, b = small_numbers((3, 1700), dtype).T, small_numbers(3, dtype, seed=1)
    assert_same_layout(mix(ga.asarray(a), b), a * b + a)


def test_operands_are_promoted_as_in_numpy():
    a = small_numbers(9, "int8")
    assert_same(mix(a, 2), a * 2 + a)
    assert_same(mix(a, 0.5), a * 0.5 + a)
    assert_same(mix(a, np.float32(2)), a * np.float32(2) + a)
    assert_same(mix(a, a, dtype="float32"), (a * a + a).astype("float32"))
    assert hash(mix(2, 3)) == hash(8)
    with pytest.raises(OverflowError):
        mix(a, 1000)


def test_declared_dtypes_and_a_preamble():
    a, n = random_array(50) / 50, np.arange(50) % 4
    assert_same(ramp(a, n), np.where(a > 0, a**n, np.maximum(np.exp(a), 0.5)), rtol=1e-14)
    with pytest.raises(TypeError, match="argument n from float64 to int32"):
        ramp(a, 1.5)


def test_eight_arguments_and_another_result():
    is_rising = ga.elementwise(
        "a, b, c, d, e, f, g, bool h", "a < b && c < d && e < f + g && h", returns=bool
    )
    rows, flags = random_array((7, 5000)), random_array(5000, "bool")
    a, b, c, d, e, f, g = rows
    want = (a < b) & (c < d) & (e < f + g) & flags
    assert_same(is_rising(*ga.asarray(rows), flags), want)
    assert_same(is_rising(*(ga.asarray(rows) * 2), flags).sum(), want.sum())


def test_out_and_where():
    a = small_numbers(40)
    x = ga.asarray(a)
    assert mix(x[::-1], 2, x) is x
    a = a[::-1] * 3
    assert mix(x, x, out=x, where=x > 0) is x
    assert_same(x, np.where(a > 0, a * a + a, a))
    with pytest.raises(TypeError, match="mix"):
        mix(x, x, out=ga.zeros(40, int))
    assert_same(mix(x[:0], 1), a[:0])


def test_it_fuses_with_itself_with_others_and_into_reductions(fusing):
    a = small_numbers((300, 70))
    x = ga.asarray(a)
    ramp(mix(x, x), 1)
    before = ga.counters()
    pending = mix(mix(x + 1, x), ramp(abs(x) + 1, 2)) - 1
    assert "mix(" in ga.explain(pending)
    sums = pending.sum(axis=1)
    assert (ga.counters() - before).launches == 1
    inner = (a + 1) * a + a + 1
    assert_same(sums, (inner * (abs(a) + 1) ** 2 + inner - 1).sum(axis=1))


@pytest.mark.parametrize("jit", ["off", "background"])
def test_it_needs_no_interpreter(jit, monkeypatch):
    monkeypatch.setattr(ga.config, "jit", jit)
    a = small_numbers((3,) * 8)
    every_other = (slice(None, None, 2),) * 8  # too many axes for one kernel
    x, a = ga.asarray(a)[every_other], a[every_other]
    assert_same(mix(x, x).max(axis=0), (a * a + a).max(axis=0))
    assert_same(mix(x, x), a * a + a)


def test_a_later_write_or_pause_does_not_change_the_result():
    x = ga.arange(5.0)
    y = mix(x, 2)
    x[:] = 0
    x.pause()
    assert_same(y, np.arange(5.0) * 3)
    assert_same(mix(x, 2), np.zeros(5))


def test_it_pickles():
    assert_same(pickle.loads(pickle.dumps(mix))(ga.ones(2), 2), np.full(2, 3.0))


@pytest.mark.parametrize(
    ("expression", "dtype", "words"),
    [
        ("x + nonsense", float, r"(?s)expression.*nonsense"),
        ("x * 0.5", int, "has a fraction"),
    ],
)
def test_the_call_raises_with_the_compilers_log(expression, dtype, words):
    with pytest.raises(RuntimeError, match=words):
        ga.elementwise("x", expression)(ga.ones(3, dtype))


@pytest.mark.no_device
@pytest.mark.parametrize(
    "arguments", ["", "x,", "x, x", "x y z", "float x", "half x", "2x", "T", "a,b,c,d,e,f,g,h,i"]
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(ValueError, match=r"argument|dtype"):
        ga.elementwise(arguments, "1")


def test_the_number_of_operands_is_checked():
    x = ga.ones(2)
    for operands in ([x], [x] * 4):
        with pytest.raises(TypeError, match="takes 2 inputs"):
            mix(*operands)


@pytest.mark.no_device
def test_the_cpu_says_that_it_needs_a_compiler(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(RuntimeError, match=r"needs a C\+\+20 compiler"):
        ga.elementwise("x", "x + 12345")(1.0)


@pytest.mark.no_device
@pytest.mark.parametrize("name", ["c++", "g++", "clang++"])
def test_the_cpu_finds_each_usual_compiler(name, tmp_path, monkeypatch):
    (tmp_path / name).write_text(f"#!/bin/sh\necho this is {name} >&2\nexit 1\n")
    (tmp_path / name).chmod(0o700)
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RuntimeError) as raised:
        ga.elementwise("x", "x + 54321")(1.0)
    assert f"this is {name}" in str(raised.value)


def everyday_maths(x):
    parts = (
        "max(x, 0) + min(1.5f, x) + fmin(x, 1.0) + sqrt(x) + std::exp(x) + pow(x, 2) + pow(2, x)",
        "M_PI * abs(x) + std::abs(x) + hypot(x, 3) + isnan(x) + (x < INFINITY) + isnan(NAN)",
    )
    return ga.elementwise("x", " + ".join(parts), returns="float64")(x)


@pytest.mark.parametrize("dtype", ["int16", "int64", "float32", "float64"])
def test_maths_takes_integers_and_mixed_types(dtype):
    want = 4 + 1.5 + 1 + 2 + np.exp(4) + 16 + 16 + 4 * np.pi + 4 + 5 + 0 + 1 + 1
    assert_same(everyday_maths(ga.full(3, 4, dtype)), np.full(3, want), rtol=1e-6)


def with_clashing_macros(x):
    double = ga.elementwise("x", "x * K + t0", preamble="#define K 2\n  # define t0 0")
    triple = ga.elementwise("x", "x * K + x0(0)", preamble=GUARDED_MACROS)
    return triple(double(x))


GUARDED_MACROS = """
#ifndef K
#define K 3
#endif
#define x0(y) y
static_assert(K == 3);
"""


def test_macros_stay_in_their_own_function(fusing):
    assert_same(with_clashing_macros(ga.ones(3)), np.full(3, 6.0))


@pytest.mark.no_device
@pytest.mark.parametrize(
    ("dtype", "work"),
    [
        *(
            (dtype, lambda x: mix(mix(x, x), ramp(abs(x) * 1.0, 2)).sum())
            for dtype in ("bool", "float16", "complex128")
        ),
        *((dtype, everyday_maths) for dtype in ("int16", "int64", "float32", "float64")),
        ("float64", with_clashing_macros),
    ],
)
def test_its_kernels_compile_for_a_gpu(dtype, work, fusing, monkeypatch):
    if not cuda_status()["runtime_version"] or nvrtc_status()["problem"]:
        pytest.skip("needs a build with CUDA, and NVRTC")
    monkeypatch.setattr(ga.config, "jit", "background")
    x = ga.asarray(np.ones(64, dtype))
    (kernel,) = (each for each in rehearse(lambda: work(x).get()) if "::call(" in each[0])
    assert compile_kernel(*kernel)[0]


@pytest.mark.gpu
def test_another_process_finds_the_kernels_in_the_cache(tmp_path):
    code = """
{}
assert ga.elementwise("x", "x + 41")(ga.asarray([1.0])).tolist() == [42]
print(ga.counters().compilations)
"""
    settings = {"GPUARR_DEVICE": "cuda", "GPUARR_CACHE_DIR": str(tmp_path)}
    assert run_python(code.format(""), **settings).stdout == "2\n"
    # There the function gets another number.
    other = "ga.elementwise('x', 'x')(ga.ones(1, device='cpu'))"
    assert run_python(code.format(other), **settings).stdout == "0\n"
