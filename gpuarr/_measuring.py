"""Counting and timing work that is deferred, queued and compiled in the background."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import ParamSpec, Self

from gpuarr import _core

_Parameters = ParamSpec("_Parameters")

# Long enough that the wait for the device, some 10 microseconds, is a small part of a batch.
_BATCH_SECONDS = 0.002
_MOST_CALLS_PER_BATCH = 1000
_MOST_BYTES_PER_BATCH = 64 << 20
_TOTAL_SECONDS = 0.3
_FEWEST_BATCHES = 3


@dataclass(frozen=True)
class Counters:
    """Totals over all devices since the process began. Subtract two to see what lay between."""

    launches: int
    """Kernels on a GPU, and passes over arrays on the CPU."""
    compilations: int
    """Kernels that NVRTC has compiled. Those from the disk cache do not count."""
    uploads: int
    """Copies from host memory into an array, apart from resumes."""
    downloads: int
    """Copies from an array to host memory, apart from pauses."""

    def __sub__(self, earlier: Self) -> "Counters":
        return Counters(
            self.launches - earlier.launches,
            self.compilations - earlier.compilations,
            self.uploads - earlier.uploads,
            self.downloads - earlier.downloads,
        )


def counters() -> Counters:
    """Return how many launches, compilations and transfers there have been so far."""
    return Counters(**_core.counter_values())


@dataclass(frozen=True, repr=False)
class Timing:
    """Seconds for one call, until its results exist and the device is idle."""

    median: float
    """The middle one of the batches' averages."""
    best: float
    """The lowest of them."""
    first: float
    """The very first call, on its own."""
    calls: int
    """How many calls the batches held."""
    launches: float
    """Launches for each of those calls."""

    def __repr__(self) -> str:
        return (
            f"{_spell_seconds(self.median)} a call (best {_spell_seconds(self.best)}, first "
            f"{_spell_seconds(self.first)}; {self.calls} calls, {self.launches:.3g} launches each)"
        )


def _spell_seconds(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def _bytes_held(result: object) -> int:
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, tuple | list):
        return sum(map(_bytes_held, result))
    return int(getattr(result, "nbytes", 0))


def benchmark(
    function: Callable[_Parameters, object],
    /,
    *args: _Parameters.args,
    **kwargs: _Parameters.kwargs,
) -> Timing:
    """Time ``function(*args, **kwargs)``, which is called many times.

    ``%timeit`` sees only how long it takes to defer or to queue the work. This keeps what the
    function returns until it has been computed, waits for the device, and times batches of calls
    once their kernels have been compiled. Results that the function drops, or stores where its
    next call replaces them, are never computed: return them. What is already pending is computed
    beforehand, unless it is a broadcast far larger than its inputs.
    """
    if not callable(function):
        raise TypeError(
            f"benchmark() takes a function, not {type(function).__name__}: "
            "write benchmark(lambda: a + b)"
        )

    def time_batch(calls: int) -> float:
        start = time.perf_counter()
        results = [function(*args, **kwargs) for _ in range(calls)]
        _core.synchronize_unshelved()
        seconds = time.perf_counter() - start
        del results
        return seconds / calls

    _core.shelve_broadcasts()
    _core.synchronize_unshelved()
    first = time_batch(1)
    _core.wait_for_compilations()
    result_bytes = _bytes_held(function(*args, **kwargs))
    time_batch(1)  # loads the kernels
    affordable = max(_MOST_BYTES_PER_BATCH // max(result_bytes, 1), 1)
    calls = min(math.ceil(_BATCH_SECONDS / time_batch(1)), _MOST_CALLS_PER_BATCH, affordable)
    # Small programs are compiled only once they prove hot, and the pool has to grow to a batch.
    time_batch(calls)
    _core.wait_for_compilations()

    before = counters()
    times: list[float] = []
    while len(times) < _FEWEST_BATCHES or sum(times) * calls < _TOTAL_SECONDS:
        times.append(time_batch(calls))
    total = calls * len(times)
    launches = (counters() - before).launches / total
    return Timing(statistics.median(times), min(times), first, total, launches)
