"""Questions about the types of arrays. They are NumPy's, asked without reading any element."""

from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpuarr._core import is_scalar_value, ndarray
from gpuarr._typing import Casting


def is_weak(x: object) -> TypeGuard[complex]:
    """Whether this is a Python number, which takes on the dtype of the arrays beside it."""
    return type(x) in (int, float, complex)


def outline(x: Any) -> Any:
    """In place of one of our arrays, a NumPy array of its shape and dtype that takes no memory."""
    return np.broadcast_to(np.zeros((), x.dtype), x.shape) if isinstance(x, ndarray) else x


def _dtype_if_ours(x: Any) -> Any:
    return x.dtype if isinstance(x, ndarray) else x


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    """Return the dtype that arrays, dtypes and Python numbers promote to."""
    return np.result_type(*map(_dtype_if_ours, arrays_and_dtypes))


def can_cast(from_: Any, to: DTypeLike, casting: Casting = "safe") -> bool:
    """Return whether the rule allows a cast from a dtype, or an array's, to another."""
    return np.can_cast(_dtype_if_ours(from_), to, casting)


def common_type(*arrays: Any) -> type[np.generic]:
    """Return the inexact scalar type that all of the arrays fit. Integers count as float64."""
    found: type[np.generic] = np.common_type(*map(outline, arrays))
    return found


def min_scalar_type(a: ArrayLike, /) -> np.dtype[Any]:
    """Return the smallest dtype that holds a number; for an array with axes, its own dtype."""
    if isinstance(a, ndarray):
        return a.dtype if a.ndim else np.min_scalar_type(a.get())
    return np.min_scalar_type(a)


def isscalar(element: object) -> bool:
    """Return whether this is a number, a string or one of the 0-d arrays that stand for scalars."""
    return is_scalar_value(element) or np.isscalar(element)


def iscomplexobj(x: Any) -> bool:
    """Return whether the dtype is complex, whatever the values are."""
    if isinstance(x, list | tuple):
        return any(map(iscomplexobj, x))
    return x.dtype.kind == "c" if isinstance(x, ndarray) else bool(np.iscomplexobj(x))


def isrealobj(x: Any) -> bool:
    """Return whether the dtype is not complex, whatever the values are."""
    return not iscomplexobj(x)
