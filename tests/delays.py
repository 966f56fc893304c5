"""Work that keeps a stream busy for a while, so that a missing wait shows as a wrong value."""

import numpy as np

import gpuarr as ga

SECONDS = 0.15

SOURCE = """
extern "C" __global__ void copy_late(int* to, const int* from, unsigned long long nanoseconds) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now) :: "memory");
  } while (now - start < nanoseconds);
  to[threadIdx.x] = from == nullptr ? 7 : *(const volatile int*)(from + threadIdx.x);
}
"""
SIZE = 32
SEVENS = [7] * SIZE

_kernel = ga.RawKernel(SOURCE, "copy_late")


def launch_arguments(to, source, seconds=SECONDS):
    return (1,), (SIZE,), (to, source, np.uint64(seconds * 1e9))


def zeros():
    """Stored ones, that no stream is still writing."""
    x = ga.zeros(SIZE, "int32")
    ga.synchronize()
    return x


def copy_late(to, source=None, seconds=SECONDS):
    """Copy `source`, or else sevens, at the end of the delay."""
    if source is not None:
        source = source.view()
        source.flags.writeable = False  # or the kernel would count as writing it
    _kernel(*launch_arguments(to, source, seconds))
    return to


def twice(test):
    """The second run has its kernels loaded and its memory cached, so nothing waits by accident."""
    test()
    test()
