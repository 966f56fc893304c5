"""A kernel that starts before the last one has ended still sees all that it wrote."""

import numpy as np
import pytest

import gpuarr as ga
from fusion.observing import configured
from support import assert_same

pytestmark = pytest.mark.gpu

# It lets the next kernel start at once, as NVIDIA's libraries may, and writes a millisecond later.
add_late = ga.RawKernel(
    """
extern "C" __global__ void add_late(float* a) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  float* own = a + blockIdx.x * blockDim.x + threadIdx.x;
  const float old = __ldg(own);
  for (int i = 0; i < 1000; ++i) __nanosleep(1000);
  *own = old + 1;
}
""",
    "add_late",
)
SIDE = 128


@pytest.mark.parametrize(
    "source",
    [
        "a * 2",
        "a + a.T",
        "a.sum()",
        "a.sum(0)",
        "a.sum(1)",
        "a.reshape(-1, 2).sum(1)",
        "(a * 2).sum()",
        "(a * 2).sum(0)",
        "(a * 2).reshape(-1, 2).sum(1)",
        "float(a[-1, -1])",
    ],
)
def test_each_kind_of_kernel_waits(source):
    a, host = ga.zeros((SIDE, SIDE), "float32"), np.zeros((SIDE, SIDE), "float32")
    with configured(jit="wait", fuse=True):
        # The first turn compiles and loads, which takes longer than the delay.
        for _ in range(3):
            add_late(SIDE, SIDE, (a,))
            got = eval(source, {"a": a})
            ga.synchronize()
            host += 1
            assert_same(ga.asarray(got), np.asarray(eval(source, {"a": host})))
