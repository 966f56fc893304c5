"""Whether arrays are equal, or nearly so."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpuarr._core import as_ndarray_beside, as_ndarrays, common_shape, ndarray
from gpuarr._crossing import to_host
from gpuarr._errors import ForeignDataError
from gpuarr._types import is_weak, result_type
from gpuarr._ufuncs import isfinite, isnan


def isclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-05,
    atol: ArrayLike = 1e-08,
    equal_nan: bool = False,
) -> ndarray:
    """Return where `a` is within ``atol + rtol * abs(b)`` of `b`."""
    operands: list[Any] = [
        x if is_weak(x) else as_ndarray_beside(x, a, b, rtol, atol) for x in (a, b, rtol, atol)
    ]
    x, y, relative, absolute = operands
    if is_weak(y):
        x = as_ndarray_beside(x, *operands)
        y = y + 0.0
        is_finite: Any = np.isfinite(y)
    else:
        y = y.astype(result_type(y, 1.0), copy=False)  # the lowest integer has no `abs`
        is_finite = isfinite(y)
    is_close: ndarray = ((abs(x - y) <= absolute + relative * abs(y)) & is_finite) | (x == y)
    return is_close | ((x != x) & (y != y)) if equal_nan else is_close


def allclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-05,
    atol: ArrayLike = 1e-08,
    equal_nan: bool = False,
) -> bool:
    """Return whether `isclose` holds everywhere. This waits for the device."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def _numbers(a1: Any, a2: Any) -> list[ndarray] | None:
    """The two as arrays, unless one is ragged or is not numbers."""
    try:
        return as_ndarrays(a1, a2)
    except (ForeignDataError, ValueError):
        return None


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    """Return whether the shapes and the elements are the same. This waits for the device."""
    if (arrays := _numbers(a1, a2)) is None:
        return np.array_equal(to_host(a1), to_host(a2), equal_nan)
    x, y = arrays
    if x.shape != y.shape:
        return False
    return bool(((x == y) | (isnan(x) & isnan(y)) if equal_nan else x == y).all())


def array_equiv(a1: Any, a2: Any) -> bool:
    """Return whether the two broadcast together and are then equal. This waits for the device."""
    if (arrays := _numbers(a1, a2)) is None:
        return np.array_equiv(to_host(a1), to_host(a2))
    x, y = arrays
    try:
        common_shape(x.shape, y.shape)
    except ValueError:
        return False
    return bool((x == y).all())
