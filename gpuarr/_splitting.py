"""Cutting an array into views."""

import itertools
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from gpuarr._axes import part
from gpuarr._core import as_ndarray, moveaxis, ndarray
from gpuarr._crossing import to_host
from gpuarr._fallback import admits_other_data

_Cuts = SupportsIndex | Sequence[SupportsIndex] | ArrayLike


def _is_count(cuts: Any) -> bool:
    return getattr(cuts, "ndim", None) == 0 or not hasattr(cuts, "__len__")


@admits_other_data
def array_split(ary: ArrayLike, indices_or_sections: _Cuts, axis: int = 0) -> list[ndarray]:
    """Cut at the given positions, or into that many parts, of which the first may be longer."""
    a, cuts = as_ndarray(ary), to_host(indices_or_sections)
    axis = normalize_axis_index(axis, a.ndim)
    if _is_count(cuts):
        count = int(cuts)
        if count <= 0:
            raise ValueError(f"the number of sections must be positive, not {count}")
        length, longer = divmod(a.shape[axis], count)
        lengths = np.full(count, length)
        lengths[:longer] += 1
        cuts = lengths[:-1].cumsum().tolist()
    return [part(a, axis, *ends) for ends in itertools.pairwise([0, *cuts, None])]


@admits_other_data
def split(ary: ArrayLike, indices_or_sections: _Cuts, axis: int = 0) -> list[ndarray]:
    """Cut at the given positions, or into that many equal parts."""
    a, cuts = as_ndarray(ary), to_host(indices_or_sections)
    if _is_count(cuts) and a.shape[axis] % cuts:
        raise ValueError(f"cannot split {a.shape[axis]} elements into {cuts} equal parts")
    return array_split(a, cuts, axis)


def _with_dimensions(function: str, ary: ArrayLike, least: int) -> ndarray:
    a = as_ndarray(ary)
    if a.ndim < least:
        raise ValueError(f"{function}() needs {least} or more dimensions, not {a.ndim}")
    return a


def hsplit(ary: ArrayLike, indices_or_sections: _Cuts) -> list[ndarray]:
    """`split` along the second axis, or along a vector."""
    a = _with_dimensions("hsplit", ary, 1)
    return split(a, indices_or_sections, 1 if a.ndim > 1 else 0)


def vsplit(ary: ArrayLike, indices_or_sections: _Cuts) -> list[ndarray]:
    """`split` along the first axis."""
    return split(_with_dimensions("vsplit", ary, 2), indices_or_sections, 0)


def dsplit(ary: ArrayLike, indices_or_sections: _Cuts) -> list[ndarray]:
    """`split` along the third axis."""
    return split(_with_dimensions("dsplit", ary, 3), indices_or_sections, 2)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    """Return the slices along `axis`, each without that axis."""
    return tuple(moveaxis(_with_dimensions("unstack", x, 1), axis, 0))
