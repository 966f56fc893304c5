"""Views with any strides."""

import operator
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, NDArray

from gpuarr._core import array, ndarray, with_strides
from gpuarr._crossing import to_host
from gpuarr._outputs import check_destination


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
    if not isinstance(x, ndarray):
        if strides is not None and isinstance(x, np.ndarray) and not x.flags.forc:
            raise ValueError(
                "the copy of this NumPy array would have other strides: convert it with asarray() "
                "first, and work out the strides from that"
            )
        writeable = False  # a write would reach only the copy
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
    if writeable:
        check_destination("sliding_window_view", x)
    x = array(x, copy=None, subok=subok)
    window = list(map(operator.index, np.atleast_1d(to_host(window_shape))))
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


# NumPy's `as_strided` lets no other array type take over. It applies strides that were worked out
# from ours to what `__array__` returns, so a compact copy would be read wrongly, and beyond its
# end. matplotlib's `plot_surface` does that.


def is_called_by_numpys_as_strided() -> bool:
    caller = sys._getframe().f_back
    return caller is not None and caller.f_code is np.lib.stride_tricks.as_strided.__code__


def host_copy_with_strides(a: ndarray) -> NDArray[Any]:
    """A read-only copy of the elements and of the gaps between them."""
    reaches = [(length - 1) * stride for length, stride in zip(a.shape, a.strides, strict=True)]
    rising = a[tuple(slice(None, None, -1 if reach < 0 else 1) for reach in reaches)]
    span = with_strides(rising, sum(map(abs, reaches)) // a.itemsize + 1, a.itemsize).get()
    span.flags.writeable = False
    return np.ndarray(a.shape, a.dtype, span, -sum(min(reach, 0) for reach in reaches), a.strides)
