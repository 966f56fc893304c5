"""Slices along an axis that is known only at run time."""

from gpuarr._core import ndarray


def part(a: ndarray, axis: int, start: object, stop: object, step: int | None = None) -> ndarray:
    """A view. The axis must not be negative."""
    return a[(slice(None),) * axis + (slice(start, stop, step),)]


def along(line: ndarray, axis: int, ndim: int) -> ndarray:
    """A vector as it broadcasts along one of `ndim` axes."""
    return line.reshape([line.size if i == axis % ndim else 1 for i in range(ndim)])
