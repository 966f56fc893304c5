"""Amends the few of xarray's private functions that mishandle our arrays, since it has no hooks.

Each amendment passes the arrays of every other library on to the original.
"""

import functools
import importlib
import inspect
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import gpuarr
from gpuarr._core import ndarray, supports_dtype
from gpuarr._crossing import to_host

_Function = Callable[..., Any]


def _is_foreign(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and not supports_dtype(dtype)


def _with_readable_keys(original: _Function, self: Any, key: Any) -> Any:
    """xarray takes only NumPy's 0-d arrays for integers, and asks a bare mask for its `data`."""

    def readable(entry: Any) -> Any:
        if isinstance(entry, ndarray):
            return entry.get() if entry.ndim == 0 or entry.dtype == bool else entry
        is_number = isinstance(entry, sys.modules["xarray"].Variable) and entry.ndim == 0
        return entry.data.get() if is_number and isinstance(entry.data, ndarray) else entry

    if isinstance(key, dict):
        return original(self, {name: readable(entry) for name, entry in key.items()})
    return original(self, tuple(map(readable, key)) if type(key) is tuple else readable(key))


def _leaving_labels(original: _Function, array: Any, like: Any) -> Any:
    """`idxmax` would move a coordinate of dates or strings to the device."""
    if isinstance(like, ndarray) and _is_foreign(array.dtype):
        return array
    return original(array, like)


def _leaving_other_data(original: _Function, data: Any, xp: Any = np, dtype: Any = None) -> Any:
    """`where` would move dates or strings to the device of its condition."""
    if xp is gpuarr and _is_foreign(dtype):
        data, xp = to_host(data), np
    return original(data, xp=xp, dtype=dtype)


def _outermost_number(
    step: int, original: _Function, values: Any, axis: Any, keepdims: bool = False
) -> Any:
    """`first` and `last` of a group would have pandas look for NaN, on the host."""
    if not isinstance(values, ndarray):
        return original(values, axis, keepdims=keepdims)
    (axis,) = axis if isinstance(axis, tuple) else (axis,)
    ordered = values if step > 0 else gpuarr.flip(values, axis)
    found = gpuarr.take_along_axis(ordered, gpuarr.isnan(ordered).argmin(axis, keepdims=True), axis)
    return found if keepdims else found.squeeze(axis)


# The owner of a function, its name, and what is called in its place, with the original first.
_AMENDMENTS: tuple[tuple[str, str, _Function], ...] = (
    ("core.variable.Variable", "_broadcast_indexes", _with_readable_keys),
    ("computation.computation", "to_like_array", _leaving_labels),
    ("core.duck_array_ops", "asarray", _leaving_other_data),
    ("core.nputils", "nanfirst", functools.partial(_outermost_number, 1)),
    ("core.nputils", "nanlast", functools.partial(_outermost_number, -1)),
)


def _find(path: str) -> Any:
    # Importing waits, if another thread is halfway through it.
    found: Any = importlib.import_module("xarray")
    for name in path.split("."):
        found = getattr(found, name, None)
    return found


def _parameters(function: _Function) -> list[str]:
    return list(inspect.signature(function).parameters)


def _amend(owner: Any, name: str, amendment: _Function) -> None:
    original = getattr(owner, name, None)
    # One that has changed is left alone, since a misfit would break xarray for every array type.
    if original is None or _parameters(original) != _parameters(amendment)[1:]:
        return

    @functools.wraps(original)
    def amended(*arguments: Any, **keywords: Any) -> Any:
        return amendment(original, *arguments, **keywords)

    setattr(owner, name, amended)


def _redirect_indexing() -> None:
    """Have xarray index our arrays as it does NumPy's.

    Whatever has `__array_namespace__` gets an adapter that refuses pointwise indexing, and that
    assigns through two lists of indices to only the diagonal of their block. So that adapter's
    constructor is made to return the other one.
    """
    standard = _find("core.indexing.ArrayApiIndexingAdapter")
    numpy_like = _find("core.indexing.NdArrayLikeIndexingAdapter")
    if standard is None or numpy_like is None:
        warnings.warn(
            "gpuarr cannot correct this release of xarray's indexing, so an assignment through "
            "several lists of indices may set too few elements: assign to .data with numpy.ix_",
            stacklevel=4,
        )
        return

    def choose(kind: type, array: Any = None, *args: Any, **keywords: Any) -> Any:
        return numpy_like(array) if isinstance(array, ndarray) else object.__new__(kind)

    standard.__new__ = staticmethod(choose)


@functools.cache
def _adapt() -> None:
    _redirect_indexing()
    for path, name, amendment in _AMENDMENTS:
        _amend(_find(path), name, amendment)


def adapt_if_loaded() -> None:
    """xarray looks for `__array_namespace__` before it indexes or computes, which runs this."""
    if sys.modules.get("xarray") is not None:
        _adapt()
