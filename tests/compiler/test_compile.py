"""What NVRTC makes of a source."""

import re
from pathlib import Path

import pytest

from gpuarr._core import compile_kernel, counter_values, wait_for_compilations
from toolchain.portable_headers import portable_headers

pytestmark = pytest.mark.usefixtures("nvrtc")

SOURCE_DIR = Path(__file__).parents[2] / "cuda_src"
EVERY_HEADER = "".join(
    f'#include "{path.relative_to(SOURCE_DIR)}"\n' for path in portable_headers(SOURCE_DIR)
)
FILL = "namespace space { template <class T> __global__ void fill(T* x) { *x = 1; } }"
FUTURE_CARD = 9990


def test_image_is_machine_code_for_the_card_and_holds_the_symbol():
    image, symbol = compile_kernel(FILL, "space::fill<float>", 80)
    assert symbol == "_ZN5space4fillIfEEvPT_"
    assert image.startswith(b"\x7fELF")
    assert symbol.encode() in image
    assert 80 in image[48:50]  # the flags of the ELF header, whose layout differs between versions


def test_card_newer_than_nvrtc_gets_ptx():
    image, symbol = compile_kernel(FILL, "space::fill<int>", FUTURE_CARD)
    assert int(re.search(rb"\.target sm_(\d+)", image)[1]) >= 90
    assert f".entry {symbol}(".encode() in image


def test_card_between_those_that_nvrtc_knows_gets_ptx_that_it_can_run():
    assert b".target sm_90\n" in compile_kernel(FILL, "space::fill<int>", 99)[0]


def test_card_older_than_nvrtc_is_refused():
    with pytest.raises(RuntimeError, match="sm_20 is too old"):
        compile_kernel(FILL, "space::fill<int>", 20)


def test_every_step_rounds_and_keeps_subnormals():
    text = "__global__ void f(float* x) { x[0] = sqrtf(x[1] * x[2] + x[3]) / x[4]; }"
    ptx = compile_kernel(text, "f", FUTURE_CARD)[0].decode()
    arithmetic = re.findall(r"\b(?:add|div|fma|mul|sqrt)\S*\.f32", ptx)
    assert arithmetic == ["mul.rn.f32", "add.rn.f32", "sqrt.rn.f32", "div.rn.f32"]


@pytest.mark.parametrize(
    ("text", "entry", "culprit"),
    [
        ("__global__ void f() { undeclared(); }", "f", "undeclared"),
        ("__global__ void f() {}", "absent", "absent"),
        ('#include "array/array.hpp"', "f", "array/array.hpp"),
    ],
)
def test_failure_holds_the_log_and_is_not_kept(text, entry, culprit, kernels):
    with pytest.raises(RuntimeError, match=f"error.*{culprit}"):
        compile_kernel(text, entry)
    assert not kernels.parent.exists()


def test_working_directory_is_not_searched_for_headers(tmp_path, monkeypatch):
    (tmp_path / "local.hpp").write_text("__global__ void f() {}")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RuntimeError, match=r"local\.hpp"):
        compile_kernel('#include "local.hpp"', "f")


def test_functors_compile_from_the_embedded_headers():
    text = """
    using Exp = gpuarr::Operation<gpuarr::Ufunc::Exp, gpuarr::Half>;
    __global__ void f(gpuarr::Half* x) { *x = Exp::evaluate<0>(*x); }
    """
    assert b"ex2" in compile_kernel(EVERY_HEADER + text, "f", FUTURE_CARD)[0]


@pytest.mark.parametrize(
    ("kernel", "reducer"),
    [
        ("reduce_rows", "FloatSum<double, false>"),
        ("reduce_rows", "Position<double, true>"),
        ("reduce_columns", "Extrema<double>"),
        ("reduce_columns", "Variance<double, false>"),
    ],
)
def test_reductions_compile_from_the_embedded_headers(kernel, reducer):
    entry = (
        f"gpuarr::cuda::{kernel}<gpuarr::reducers::{reducer}, gpuarr::cuda::StoredLoader<double>>"
    )
    image, symbol = compile_kernel(EVERY_HEADER, entry)
    assert kernel in symbol
    assert symbol.encode() in image


def test_jobs_that_nobody_waits_for_are_done_in_the_background(kernels):
    before = counter_values()["compilations"]
    for dtype in ("int", "long", "float"):
        assert compile_kernel(FILL, f"space::fill<{dtype}>", wait=False) is None
    wait_for_compilations()
    assert counter_values()["compilations"] - before == len(list(kernels.iterdir())) == 3
