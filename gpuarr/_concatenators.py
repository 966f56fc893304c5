"""`r_` and `c_`, which join what stands between square brackets."""

from typing import Any

from gpuarr._core import arange, as_ndarray_beside, asarray, device_of, moveaxis, ndarray
from gpuarr._grids import is_count, range_of
from gpuarr._joining import concatenate
from gpuarr._manipulation import with_leading_axes
from gpuarr._ranges import linspace
from gpuarr._types import is_weak, result_type


class _Concatenator:
    """Joins arrays, numbers and ranges, as in ``r_[0, x, 1:4]`` or ``c_[x, y]``.

    A first string, "axis", "axis,ndim" or "axis,ndim,place", names the axis to join along, the
    least number of axes, and the place of an item's own axes among those that are added.
    """

    def __init__(self, axis: int, ndim: int, place: int) -> None:
        self._defaults = [axis, ndim, place]

    def _settings(self, directive: str) -> list[int]:
        try:
            numbers = list(map(int, directive.split(",")))
        except ValueError:
            numbers = []
        if not 1 <= len(numbers) <= 3:
            raise ValueError(
                f"unknown directive {directive!r}: give one to three integers. "
                "gpuarr has no matrix class"
            )
        return numbers + self._defaults[len(numbers) :]

    def __getitem__(self, key: Any) -> ndarray:
        items = list(key) if isinstance(key, tuple) else [key]
        has_directive = bool(items) and isinstance(items[0], str)
        axis, ndim, place = self._settings(items.pop(0)) if has_directive else self._defaults
        if any(isinstance(item, str) for item in items):
            raise ValueError("a directive must be the first item")
        if not items:
            raise ValueError("need at least one item to join")

        device = device_of(*items)
        for i, item in enumerate(items):
            if isinstance(item, slice):
                start, stop, step = range_of(item)
                if is_count(step):
                    items[i] = linspace(start, stop, int(abs(step)), device=device)
                else:
                    items[i] = arange(start, stop, step, device=device)
            elif not is_weak(item):
                items[i] = as_ndarray_beside(item, *items)
        dtype = result_type(*items)
        parts = [_placed(asarray(item, dtype, device=device), ndim, place) for item in items]
        return concatenate(parts, axis)


def _placed(item: ndarray, ndim: int, place: int) -> ndarray:
    added = ndim - item.ndim
    if added <= 0:
        return item
    first = min(place, added) if place >= 0 else max(place + added + 1, 0)
    places = range(first, first + item.ndim)
    return moveaxis(with_leading_axes(item, ndim), range(added, ndim), places)


r_ = _Concatenator(axis=0, ndim=1, place=-1)
c_ = _Concatenator(axis=-1, ndim=2, place=0)
