"""Products of vectors, matrices and tensors."""

import operator
import string
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpuarr import _core
from gpuarr._core import as_ndarray_beside, ndarray
from gpuarr._types import outline
from gpuarr._typing import Axes, Casting, Order
from gpuarr._ufuncs import multiply

matmul = _core.GUFUNCS["matmul"]
matvec = _core.GUFUNCS["matvec"]
vecdot = _core.GUFUNCS["vecdot"]
vecmat = _core.GUFUNCS["vecmat"]

_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def _together(a: ArrayLike, b: ArrayLike, *others: object) -> tuple[ndarray, ndarray]:
    return as_ndarray_beside(a, b, *others), as_ndarray_beside(b, a, *others)


def dot(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Sum products over the last axis of `a` and the last but one, or the only one, of `b`."""
    return as_ndarray_beside(a, b, out).dot(b, out)


def vdot(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """Return the dot product of the flattened arrays, with `a` conjugated."""
    return _core.flat_product(*_together(a, b))


def inner(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """Sum products over the last axes of `a` and `b`."""
    return _core.inner_product(*_together(a, b))


def outer(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Return the matrix of each element of `a` times each of `b`."""
    a, b = _together(a, b, out)
    return multiply(a.reshape(a.size, 1), b.reshape(1, b.size), out=out)


def tensordot(a: ArrayLike, b: ArrayLike, axes: SupportsIndex | Sequence[Axes] = 2) -> ndarray:
    """Sum products over some axes: a pair of lists, or the last `axes` of `a` and first of `b`."""
    try:
        count = operator.index(axes)  # type: ignore[arg-type]
    except TypeError:
        a_axes, b_axes = axes  # type: ignore[misc]
    else:
        a_axes, b_axes = range(-count, 0), range(count)
    return _core.tensor_product(*_together(a, b), a_axes, b_axes)


def kron(a: ArrayLike, b: ArrayLike) -> ndarray:
    """Return the Kronecker product: a block for each element of `a`, which is that times `b`."""
    a, b = _together(a, b)
    if a.ndim == 0 or b.ndim == 0:
        return multiply(a, b)
    ndim = max(a.ndim, b.ndim)
    blocks, within = ((1,) * (ndim - x.ndim) + x.shape for x in (a, b))
    product = multiply(
        a.reshape([each for length in blocks for each in (length, 1)]),
        b.reshape([each for length in within for each in (1, length)]),
        order="C",
    )
    return product.reshape(list(map(operator.mul, blocks, within)))


def cross(
    a: ArrayLike,
    b: ArrayLike,
    axisa: int = -1,
    axisb: int = -1,
    axisc: int = -1,
    axis: int | None = None,
) -> ndarray:
    """Return the cross products of vectors of 3 elements, which lie along the given axes."""
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = _together(a, b)
    a, b = _core.moveaxis(a, axisa, -1), _core.moveaxis(b, axisb, -1)
    if (a.shape[-1], b.shape[-1]) != (3, 3):
        raise ValueError(f"cross needs vectors of 3 elements, not {a.shape[-1]} and {b.shape[-1]}")
    result = _core.empty_like(
        a, np.result_type(a, b), "C", shape=_core.common_shape(a.shape, b.shape)
    )
    for i, j, k in [(0, 1, 2), (1, 2, 0), (2, 0, 1)]:
        result[..., i] = a[..., j] * b[..., k] - a[..., k] * b[..., j]
    return _core.moveaxis(result, -1, axisc)


def _spelt(sublist: Any) -> str:
    """Turn one of einsum's lists of numbers into letters that sort alike."""
    letters = []
    for label in sublist:
        if label is not Ellipsis and not 0 <= operator.index(label) < len(_LETTERS):
            raise ValueError(f"einsum: a subscript must be from 0 to 51, not {label}")
        letters.append("..." if label is Ellipsis else _LETTERS[label])
    return "".join(letters)


def _subscripts_and_operands(arguments: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    if len(arguments) < 2:
        raise ValueError("einsum needs subscripts and at least one operand")
    first = arguments[0]
    if isinstance(first, str | bytes):
        return first if isinstance(first, str) else first.decode("latin-1"), arguments[1:]
    text = ",".join(map(_spelt, arguments[1::2]))
    if len(arguments) % 2 == 0:
        return text, arguments[::2]
    return f"{text}->{_spelt(arguments[-1])}", arguments[:-1:2]


def _path(optimize: Any) -> Sequence[Sequence[int]]:
    """Return the steps that `optimize` dictates. A search method dictates none."""
    if isinstance(optimize, list | tuple) and optimize:
        if optimize[0] == "einsum_path":
            return optimize[1:]
        if len(optimize) == 2 and isinstance(optimize[0], str):
            optimize = optimize[0]  # the other is a limit on memory
    if optimize not in (None, False, True, "greedy", "optimal"):
        raise TypeError(
            "optimize must be a bool, 'greedy', 'optimal' or a path from numpy.einsum_path, "
            f"not {optimize!r}"
        )
    return ()


def einsum(
    *operands: Any,
    out: ndarray | None = None,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    casting: Casting = "safe",
    optimize: bool | str | Sequence[Any] = False,
) -> ndarray:
    """Sum products in Einstein's notation, as in ``einsum("ij,jk->ik", a, b)``.

    The operands are multiplied in pairs, in a cheap order, unless `optimize` is a path from
    `numpy.einsum_path`. With one operand and nothing to sum, the result is a view.
    """
    subscripts, arrays = _subscripts_and_operands(operands)
    return _core.einstein_sum(subscripts, arrays, _path(optimize), out, dtype, order, casting)


def einsum_path(*operands: Any, optimize: Any = "greedy") -> tuple[list[Any], str]:
    """Return NumPy's order of products for `einsum`, and a report. Only shapes are looked at."""
    return np.einsum_path(*map(outline, operands), optimize=optimize)
