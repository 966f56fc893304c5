"""``python -m gpuarr demo``: load data, reduce them, pause, resume and reduce them again."""

import math
import sys
import time
import tokenize
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

import gpuarr as ga
from gpuarr._core import format_bytes

_Result = TypeVar("_Result")

# 1 GiB is far larger than a GPU's cache; 64 MiB takes two CPU cores about a second in all.
_STACK_SHAPES = {"cuda": (256, 1024, 1024), "cpu": (64, 512, 512)}
# What another order of additions may change, by the bits of a real component.
_TOLERANCES = {16: 2e-3, 32: 1e-5, 64: 1e-9}
_MOST_REPEATS = 5
_REPEAT_SECONDS = 0.1


class _UnusableFileError(Exception):
    """The file holds no array that can be reduced."""


@dataclass(frozen=True)
class _Reduction:
    function: str
    axis: int | tuple[int, ...] | None

    def apply(self, module: ModuleType, array: Any) -> Any:
        return getattr(module, self.function)(array, axis=self.axis)

    def __str__(self) -> str:
        return f"{self.function}({'' if self.axis is None else f'axis={self.axis}'})"


def main(path: Path | None) -> int:
    """Run the demo on a ``.npy`` file, or on a generated image stack if `path` is None.

    Returns the exit status: 0 if every answer agreed with NumPy's and survived the pause.
    """
    try:
        data = _generate_stack() if path is None else _map_file(path)
        return 0 if _demonstrate(data, "generated" if path is None else str(path)) else 1
    except _UnusableFileError as error:
        print(f"gpuarr demo: {path}: {error}", file=sys.stderr)
    except MemoryError as error:
        print(f"gpuarr demo: out of memory: {_first_line(error)}", file=sys.stderr)
    except RuntimeError as error:  # such as a GPU that was asked for and cannot be used
        print(f"gpuarr demo: {error}", file=sys.stderr)
    return 1


def _map_file(path: Path) -> NDArray[Any]:
    try:
        data: NDArray[Any] = np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except OSError as error:
        raise _UnusableFileError(error.strerror or error) from error
    # NumPy parses the header as Python source, and lets some of the parser's errors through.
    except (ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError) as error:
        reason = f"not a complete .npy file of numbers ({_first_line(error)})"
        raise _UnusableFileError(reason) from error
    if data.dtype.kind not in "biufc":
        raise _UnusableFileError(f"holds {data.dtype}, not numbers")
    if data.dtype.type in (np.longdouble, np.clongdouble):
        raise _UnusableFileError(f"holds {data.dtype}; gpuarr stops at double precision")
    if data.size == 0:
        raise _UnusableFileError(f"the array is empty, with shape {data.shape}")
    return data


def _generate_stack() -> NDArray[np.float32]:
    """Return noisy frames of a spot of light that fades."""
    frames, height, width = _STACK_SHAPES[ga.default_device().type]
    pixels = height * width
    memory = ga.memory.info()
    room = min(memory.free_bytes, memory.limit_bytes or memory.free_bytes)
    frames = max(2, min(frames, room // 4 // (pixels * np.dtype(np.float32).itemsize)))

    y, x = np.linspace(-1, 1, height)[:, None], np.linspace(-1, 1, width)
    spot = (1000 * np.exp(-8 * (x * x + y * y))).astype(np.float32)
    # Drawing noise for every frame would take longer than the rest of the demo.
    generator = np.random.default_rng(0)
    noise = generator.normal(100, 10, 2 * pixels).astype(np.float32)

    stack = np.empty((frames, height, width), np.float32)
    for index, frame in enumerate(stack):
        start = generator.integers(pixels)
        np.multiply(spot, math.exp(-index / frames), out=frame)
        frame += noise[start : start + pixels].reshape(height, width)
    return stack


def _demonstrate(data: NDArray[Any], source: str) -> bool:
    ga.zeros(1).get()  # Starts the device, which is no part of loading.
    print(f"device  {_describe_device()}")
    print(f"data    {source}: {data.dtype.name}, shape {data.shape}, {format_bytes(data.nbytes)}")
    seconds, array = _timed(lambda: ga.asarray(data))
    print(f"load    {_duration(seconds)}, {data.nbytes / seconds / 1e9:.1f} GB/s")

    print(f"\n{'':24}{'gpuarr':>10}{'GB/s':>9}{'NumPy':>11}{'speed-up':>10}   against NumPy")
    answers = {}
    agreed = True
    for reduction in _choose_reductions(array):
        answers[reduction], agrees = _compare(reduction, array, data)
        agreed &= agrees

    _pause_and_resume()
    changed = [
        str(reduction)
        for reduction, before in answers.items()
        if ga.asnumpy(reduction.apply(ga, array)).tobytes() != before.tobytes()
    ]
    if changed:
        print(f"\nAfter the pause, these answers CHANGED: {', '.join(changed)}.")
    else:
        print(f"\nAfter the pause, all {len(answers)} answers are the same, bit for bit.")
    return agreed and not changed


def _describe_device() -> str:
    device = ga.default_device()
    if device.type == "cpu":
        return "cpu"
    index = int(str(device).partition(":")[2])
    return f"{device}, {ga._core.cuda_status()['gpus'][index]['name']}"


def _choose_reductions(array: "ga.ndarray") -> list[_Reduction]:
    """Treat the first axis as time, and skip NaNs if there are any."""
    prefix = "nan" if np.isnan(array.min().get()) else ""  # Any NaN spreads to the minimum.
    if array.ndim < 2:
        return [_Reduction(prefix + name, None) for name in ("mean", "std", "max", "min")]
    frame_axes = 1 if array.ndim == 2 else tuple(range(1, array.ndim))
    return [
        _Reduction(prefix + "mean", 0),
        _Reduction(prefix + "std", 0),
        _Reduction(prefix + "max", frame_axes),
        _Reduction(prefix + "min", None),
    ]


def _compare(
    reduction: _Reduction, array: "ga.ndarray", data: NDArray[Any]
) -> tuple[NDArray[Any], bool]:
    """Print a line of the table, and return gpuarr's answer and whether NumPy agrees."""
    actual = ga.asnumpy(reduction.apply(ga, array))  # Also loads the kernel before it is timed.
    ours, _ = _best_of_several(lambda: reduction.apply(ga, array))
    # NumPy warns of all-NaN slices and of overflow; the comparison covers both.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        theirs, expected = _best_of_several(lambda: reduction.apply(np, data))
        agrees, verdict = _judge(actual, np.asarray(expected), reduction, data)
    print(
        f"{reduction!s:24}{_duration(ours):>10}{data.nbytes / ours / 1e9:9.1f}"
        f"{_duration(theirs):>11}{theirs / ours:9.1f}x   {verdict}",
        flush=True,
    )
    return actual, agrees


def _judge(
    actual: NDArray[Any], expected: NDArray[Any], reduction: _Reduction, data: NDArray[Any]
) -> tuple[bool, str]:
    if (actual.dtype.name, actual.shape) != (expected.dtype.name, expected.shape):
        return False, f"DIFFERS in type: {actual.dtype} {actual.shape}"
    if np.array_equal(actual, expected, equal_nan=True):
        return True, "identical"
    if not reduction.function.endswith(("mean", "std")):
        return False, "DIFFERS"

    tolerance = _TOLERANCES[np.finfo(actual.dtype).bits]
    difference = _relative_difference(actual, expected, data)
    if difference <= tolerance:
        return True, f"within {difference:.0e}"
    # Along a long axis, NumPy's own single-precision sums drift.
    wide = data.astype(np.promote_types(data.dtype, np.float64))
    difference = _relative_difference(actual, reduction.apply(np, wide).astype(actual.dtype), data)
    if difference <= tolerance:
        return True, f"within {difference:.0e} of its {wide.dtype} answer"
    return False, f"DIFFERS by {difference:.0e}"


def _relative_difference(actual: NDArray[Any], expected: NDArray[Any], data: NDArray[Any]) -> float:
    # A mean near zero carries the rounding of its terms, so their size counts beside its own.
    sample = data.flat[:: max(1, data.size // 10_000)].astype(np.complex128)
    typical = np.abs(sample[np.isfinite(sample)]).sum() / sample.size
    unequal = (actual != expected) & ~(np.isnan(actual) & np.isnan(expected))
    ours, theirs = (answer[unequal].astype(np.complex128) for answer in (actual, expected))
    relative = np.abs(ours - theirs) / (np.abs(theirs) + typical)
    return float(np.where(np.isnan(relative), np.inf, relative).max(initial=0))


def _pause_and_resume() -> None:
    holder = "host" if ga.default_device().type == "cpu" else "card"
    print(f"\n{'':22}{'in arrays':>12}{'cached':>12}{'paused':>12}{f'free on {holder}':>15}")
    _print_memory("before the pause")
    seconds, _ = _timed(lambda: ga.pause(to="host"))
    _print_memory(f"paused in {_duration(seconds)}")
    seconds, _ = _timed(ga.resume)
    _print_memory(f"resumed in {_duration(seconds)}")
    if holder == "host":
        print("The cpu device keeps paused data in the same RAM, so only a GPU gains free memory.")


def _print_memory(moment: str) -> None:
    memory = ga.memory.info()
    counts = memory.resident_bytes, memory.cached_bytes, memory.paused_bytes, memory.free_bytes
    resident, cached, paused, free = map(format_bytes, counts)
    print(f"{moment:22}{resident:>12}{cached:>12}{paused:>12}{free:>15}")


def _timed(work: Callable[[], _Result]) -> tuple[float, _Result]:
    start = time.perf_counter()
    result = work()
    ga.synchronize()
    return time.perf_counter() - start, result


def _best_of_several(work: Callable[[], _Result]) -> tuple[float, _Result]:
    times: list[float] = []
    while True:
        seconds, result = _timed(work)
        times.append(seconds)
        if len(times) == _MOST_REPEATS or sum(times) > _REPEAT_SECONDS:
            return min(times), result


def _duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} us"
    return f"{seconds * 1e3:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
