"""Slices and shapes along an axis that is known only at run time."""

from numpy.lib.array_utils import normalize_axis_index

from gpuarr._core import ndarray


def with_axis(a: ndarray, axis: int | None) -> tuple[ndarray, int]:
    """None stands for the one axis of the flattened array. The axis returned is not negative."""
    return (a.reshape(-1), 0) if axis is None else (a, normalize_axis_index(axis, a.ndim))


def shape_with(a: ndarray, axis: int, *lengths: int) -> tuple[int, ...]:
    """The shape with `lengths` in place of the axis, which must not be negative."""
    return (*a.shape[:axis], *lengths, *a.shape[axis + 1 :])


def part(a: ndarray, axis: int, start: object, stop: object, step: int | None = None) -> ndarray:
    """A view. The axis must not be negative."""
    return a[(slice(None),) * axis + (slice(start, stop, step),)]


def along(line: ndarray, axis: int, ndim: int) -> ndarray:
    """A vector as it broadcasts along one of `ndim` axes."""
    return line.reshape([line.size if i == axis % ndim else 1 for i in range(ndim)])
