"""The rarer ways to ask for an array."""

from collections.abc import Iterable

from numpy.typing import ArrayLike, DTypeLike

from gpuarr._core import array, asarray, ndarray
from gpuarr._typing import DeviceLike, Order
from gpuarr._ufuncs import isfinite

_REQUIREMENTS = ("C_CONTIGUOUS", "F_CONTIGUOUS", "ALIGNED", "WRITEABLE", "OWNDATA", "ENSUREARRAY")
_LETTERS = {key: name[0] for name in _REQUIREMENTS for key in (name, name[0])}
_LETTERS |= {"CONTIGUOUS": "C", "FORTRAN": "F"}


def asanyarray(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
    like: ndarray | None = None,
) -> ndarray:
    """The same as `asarray`, but it refuses a subclass that has its own arithmetic."""
    return array(a, dtype, copy=copy, order=order, subok=True, device=device, like=like)


def asarray_chkfinite(a: ArrayLike, dtype: DTypeLike | None = None, order: Order = None) -> ndarray:
    """The same as `asarray`, but an infinity or a NaN is a ValueError."""
    a = asarray(a, dtype, order)
    if not isfinite(a).all():
        raise ValueError("array must not contain infs or NaNs")
    return a


def require(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    requirements: Iterable[str] | None = None,
    *,
    like: ndarray | None = None,
) -> ndarray:
    """Return `a` with the dtype and the flags, such as "C" or "WRITEABLE", copying if need be."""
    wanted = {_LETTERS[name.upper()] for name in requirements or ()}
    if wanted >= {"C", "F"}:
        raise ValueError("cannot require both C and Fortran order")
    order: Order = "C" if "C" in wanted else "F" if "F" in wanted else "A"
    a = asarray(a, dtype, order, like=like)
    return a if all(a.flags[letter] for letter in wanted - {"E"}) else a.copy(order)
