"""Kernels from CUDA source."""

import pickle

import numpy as np
import pytest

import gpuarr as ga
from gpuarr._core import compile_kernel, nvrtc_status
from support import assert_same, small_numbers

SOURCE = """
template <class T>
__global__ void axpy(T a, const T* x, T* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

struct Box { int rows; float value; };
extern "C" __global__ void paint(float* image, Box box) {
  extern __shared__ float staged[];
  volatile float& far = staged[20000 + threadIdx.x];
  far = box.value;
  if (blockIdx.y < box.rows) image[blockIdx.y * blockDim.x + threadIdx.x] = far;
}
"""
axpy = ga.RawKernel(SOURCE, "axpy<float>")
TWO, FIVE = np.float32(2), np.int32(5)


@pytest.mark.gpu
def test_it_goes_through_the_doorway():
    a = small_numbers(1000, "float32")
    x, y = ga.asarray(a) + 1, ga.asarray(a)
    earlier = y * 3
    ga.pause()
    pickle.loads(pickle.dumps(axpy))(4, 256, (TWO, x[10:], y, np.int32(990)))
    ga.resume()
    assert_same(earlier, a * 3)
    a[:990] += 2 * (a[10:] + 1)
    assert_same(y, a)


@pytest.mark.gpu
def test_structs_grids_and_much_shared_memory():
    image = ga.zeros((4, 8), "float32")
    box = np.array((3, 1.5), [("rows", "i4"), ("value", "f4")])[()]
    ga.RawKernel(SOURCE, "paint")((1, 4), 8, (image, box), shared_mem=81 << 10)
    assert image[:, -1].tolist() == [1.5, 1.5, 1.5, 0]


@pytest.mark.gpu
def test_the_same_source_is_compiled_once():
    x = ga.ones(5, "float32")
    axpy(1, 5, (TWO, x, x, FIVE))
    before = ga.counters()
    ga.RawKernel(SOURCE, "axpy<float>")(1, 5, (TWO, x, x, FIVE))
    axpy(0, 5, (TWO, x, x, FIVE))
    assert (ga.counters() - before).compilations == 0
    assert x.tolist() == [9] * 5


@pytest.mark.gpu
def test_a_launch_that_does_not_fit_the_kernel_changes_nothing():
    x = ga.ones(5, "float32")
    with pytest.raises(TypeError, match="takes 4 arguments, not 3"):
        axpy(1, 5, (TWO, x, x))
    with pytest.raises(TypeError, match=r"argument 0 .* has 4 bytes"):
        axpy(1, 5, (np.float64(2), x, x, FIVE))
    with pytest.raises(ValueError, match="cannot launch"):
        axpy(1, 5000, (TWO, x, x, FIVE))
    with pytest.raises(ValueError, match="cannot launch"):
        axpy(1, 5, (TWO, x, x, FIVE), shared_mem=1 << 24)
    with pytest.raises(ValueError, match="different devices"):
        axpy(1, 5, (TWO, x, x.to_device("cpu"), FIVE))
    assert (x + 1).tolist() == [2] * 5


@pytest.mark.gpu
def test_errors_show_the_log():
    with pytest.raises(RuntimeError, match=r'kernel.cu\(1\): error: identifier "oops"'):
        ga.RawKernel("__global__ void f() { oops; }", "f")(1, 1, ())
    with pytest.raises(RuntimeError, match="missing"):
        ga.RawKernel(SOURCE, "missing")(1, 1, ())


def test_bad_arguments_are_refused():
    x = ga.ones(10, "float32")
    with pytest.raises(TypeError, match=r"argument 3 is a int: .*np\.int32"):
        axpy(1, 5, (TWO, x, x, 5))
    with pytest.raises(TypeError, match="asarray"):
        axpy(1, 5, (TWO, np.ones(5), x, FIVE))
    with pytest.raises(ValueError, match=r"argument 1 .* not contiguous"):
        axpy(1, 5, (TWO, x[::2], x, FIVE))
    for grid, block in [(-1, 1), (1, 0), ((1, 1, 1, 1), 1), (2**31, 1)]:
        with pytest.raises(ValueError, match="1 to 3 numbers"):
            axpy(grid, block, (TWO, x, x, FIVE))
    with pytest.raises(TypeError, match="list of strings"):
        ga.RawKernel(SOURCE, "paint", "-DX")


@pytest.mark.no_device
def test_the_cpu_refuses():
    x = ga.ones(5, "float32")
    with pytest.raises(RuntimeError, match="needs arrays on a GPU"):
        axpy(1, 5, (TWO, x, x, FIVE))


@pytest.mark.no_device
def test_options_reach_nvrtc_and_included_files_are_read_anew(tmp_path, monkeypatch):
    if problem := nvrtc_status()["problem"]:
        pytest.skip(problem)
    monkeypatch.setattr(ga.config, "jit", "background")
    source = '#include "value.h"\n__global__ void f(float* x) { *x = VALUE * FACTOR; }'
    options = [f"-I{tmp_path}", "-DFACTOR=2", "--use_fast_math", "--std=c++17"]
    images = set()
    for value in (1, 2):
        (tmp_path / "value.h").write_text(f"#define VALUE {value}")
        images.add(compile_kernel(source, "f", options=options)[0])
    assert len(images) == 2
