"""Taking each element from one of several sources."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._coordinates import as_positions, within
from gpuarr._core import as_ndarray, as_ndarray_beside, asarray, broadcast_to, ndarray
from gpuarr._flat import cycled
from gpuarr._outputs import check_destination, check_out
from gpuarr._types import is_weak, result_type
from gpuarr._typing import Casting, IndexMode


def _in_common_dtype(choices: Sequence[Any], beside: ndarray) -> list[Any]:
    """Python's numbers stay on the host, as NumPy's scalars."""
    choices = [x if is_weak(x) else as_ndarray_beside(x, beside) for x in choices]
    dtype = result_type(*choices)
    return [dtype.type(x) if is_weak(x) else x.astype(dtype, copy=False) for x in choices]


def _first_that_holds(conditions: Sequence[ndarray], choices: Sequence[Any], default: Any) -> Any:
    for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
        default = _core.where(condition, choice, default)
    return default


def select(
    condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0
) -> ndarray:
    """Return the choice of the first condition that holds at each element, or else `default`."""
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        counts = f"{len(condlist)} and {len(choicelist)}"
        raise ValueError(f"select() needs as many conditions as choices, and some, not {counts}")
    conditions = [as_ndarray_beside(c, *condlist, *choicelist, default) for c in condlist]
    for position, condition in enumerate(conditions):
        if condition.dtype.kind != "b":
            raise TypeError(f"condition {position} must be bools, not {condition.dtype}")
    *choices, default = _in_common_dtype([*choicelist, default], conditions[0])
    return asarray(_first_that_holds(conditions, choices, default))


def choose(
    a: ArrayLike, choices: Any, out: ndarray | None = None, mode: IndexMode = "raise"
) -> ndarray:
    """Return, for each element of `a`, that of the array among `choices` which it numbers."""
    given = list(choices)
    if not given:
        raise ValueError("choose() needs at least one choice")
    numbers = within(as_positions(as_ndarray_beside(a, *given, out)), len(given), mode)
    given = _in_common_dtype(given, numbers)
    chosen: ndarray = _first_that_holds([numbers == i for i in range(len(given))], given, given[0])
    if out is None:
        return chosen if chosen.ndim else chosen[()]
    check_out(out, None)
    if out.shape != chosen.shape:
        raise TypeError(f"out has shape {out.shape}, not {chosen.shape}")
    out[...] = chosen
    return out


def piecewise(
    x: ArrayLike, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any
) -> ndarray:
    """Apply each function, or constant, to the elements where its condition holds.

    One more than there are conditions is for the other elements, which are otherwise zero.
    """
    x = as_ndarray(x)
    conditions = asarray(condlist, bool, device=x.device)
    if conditions.ndim == 0 or (conditions.ndim == 1 and x.ndim > 0):
        conditions = conditions[None]
    masks = list(conditions)
    if len(funclist) == len(masks) + 1:
        masks.append(~functools.reduce(operator.or_, masks))
    if len(funclist) != len(masks):
        count = len(masks)
        raise ValueError(f"{count} conditions need {count} or {count + 1} functions")
    result = _core.zeros_like(x)
    for mask, piece in zip(masks, funclist, strict=True):
        if not callable(piece):
            result[mask] = piece
        elif (picked := x[mask]).size:
            result[mask] = piece(picked, *args, **kw)
    return result


def copyto(
    dst: ndarray, src: ArrayLike, casting: Casting = "same_kind", where: ArrayLike = True
) -> None:
    """Write `src`, broadcast, into `dst` wherever `where` is true."""
    check_destination("copyto", dst)
    # NumPy judges the cast, and makes that of a number.
    if np.isscalar(src):
        number = np.empty((), dst.dtype)
        np.copyto(number, src, casting)
        source: Any = number[()]
    else:
        source = asarray(src, device=dst.device)
        if not np.can_cast(source.dtype, dst.dtype, casting):
            raise TypeError(f"cannot cast {source.dtype} to {dst.dtype} under the rule {casting!r}")
    if where is True:
        dst[...] = source
        return
    mask = asarray(where, None if hasattr(where, "dtype") else bool, device=dst.device)
    if mask.dtype.kind != "b":
        raise TypeError(f"where must be bools, not {mask.dtype}")
    dst[...] = _core.where(broadcast_to(mask, dst.shape), source.astype(dst.dtype), dst)


def _mask_and_values(function: str, a: ndarray, mask: Any, values: Any) -> tuple[ndarray, ndarray]:
    check_destination(function, a)
    mask = asarray(mask, bool, device=a.device)
    if mask.size != a.size:
        raise ValueError(f"{function}() needs a mask of {a.size} elements, not {mask.size}")
    is_array = isinstance(values, ndarray | np.ndarray) and not _core.is_scalar_value(values)
    if is_array and not np.can_cast(values.dtype, a.dtype):
        raise TypeError(f"{function}() cannot safely cast {values.dtype} to {a.dtype}")
    return mask.reshape(a.shape), asarray(values, a.dtype, device=a.device)


def putmask(a: ndarray, /, mask: ArrayLike, values: ArrayLike) -> None:
    """Where `mask` is true, write the element at the same flat position of `values`, repeated."""
    mask, values = _mask_and_values("putmask", a, mask, values)
    if values.size:
        a[...] = _core.where(mask, cycled(values, a.size).reshape(a.shape), a)


def place(arr: ndarray, mask: ArrayLike, vals: ArrayLike) -> None:
    """Write `vals` one after another, over and over, to the elements where `mask` is true."""
    mask, vals = _mask_and_values("place", arr, mask, vals)
    count = int(mask.count_nonzero())
    if count and not vals.size:
        raise ValueError("place() has no values to write")
    arr[mask] = cycled(vals, count)
