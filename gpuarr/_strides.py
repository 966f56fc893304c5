"""Views with any strides."""

import operator
from collections.abc import Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike

from gpuarr._core import array, ndarray, with_strides


def as_strided(
    x: ArrayLike,
    shape: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    subok: bool = False,
    writeable: bool = True,
    *,
    check_bounds: bool | None = None,
) -> ndarray:
    """Return a view from the first element of `x` with any shape and strides, in bytes.

    A view that would leave the array's memory is always refused, since it could ruin the GPU's
    context.
    """
    if check_bounds is False:
        raise ValueError("check_bounds=False is not supported: the bounds are always checked")
    x = array(x, copy=None, subok=subok)
    shape = x.shape if shape is None else tuple(shape)
    if strides is None and x.flags.c_contiguous:
        strides = [x.itemsize * int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]
    view = with_strides(x, shape, x.strides if strides is None else strides)
    if not writeable:
        view.flags.writeable = False
    return view


def sliding_window_view(
    x: ArrayLike,
    window_shape: int | Sequence[int],
    axis: int | Sequence[int] | None = None,
    *,
    subok: bool = False,
    writeable: bool = False,
) -> ndarray:
    """Return a view of every window along `axis`, or along all axes. Its own axes come last."""
    x = array(x, copy=None, subok=subok)
    window = list(map(operator.index, np.atleast_1d(window_shape)))
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim, None, True)
    if len(window) != len(axes):
        raise ValueError(f"a window of {len(window)} dimensions cannot go along {len(axes)} axes")
    places = list(x.shape)
    for along, length in zip(axes, window, strict=True):
        if not 0 <= length <= places[along]:
            raise ValueError(f"a window of {length} does not fit an axis of {places[along]}")
        places[along] -= length - 1
    strides = [*x.strides, *(x.strides[along] for along in axes)]
    return as_strided(x, places + window, strides, writeable=writeable)
