"""The transforms. Each comes down to one of NumPy's four that take any number of axes."""

import math
import operator
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import as_ndarray_beside, ndarray
from gpuarr._on_host import by_numpy
from gpuarr._outputs import check_cast, check_out

Norm = Literal["backward", "ortho", "forward"] | None
Lengths = Sequence[int | None] | None
Axes = Sequence[int] | None

_OPPOSITE: dict[Norm, Norm] = {None: "forward", "backward": "forward", "forward": "backward"}


def _steps(name: str, a: ndarray, s: Lengths, axes: Axes) -> list[tuple[int, int]]:
    """Return each axis, with the length of the whole signal along it."""
    if axes is None:
        axes = range(-(a.ndim if s is None else len(s)), 0)
    if s is not None and len(s) != len(axes):
        raise ValueError(f"s has {len(s)} lengths, but there are {len(axes)} axes")
    steps = []
    for place, given in enumerate(axes):
        axis = normalize_axis_index(given, a.ndim)
        length = None if s is None else s[place]
        if length is None and name == "irfftn" and place == len(axes) - 1:
            length = 2 * (a.shape[axis] - 1)
        elif length is None or length == -1:
            length = a.shape[axis]
        if operator.index(length) < 1:
            raise ValueError(f"a transform needs at least 1 point, not {length}")
        steps.append((axis, operator.index(length)))
    return steps


def _along_distinct_axes(
    name: str, a: ndarray, steps: list[tuple[int, int]], norm: Norm
) -> ndarray:
    axes, lengths = zip(*steps, strict=True)
    _core.refuse_absurd_shape(lengths)
    if a.size == 0 or not _core.is_served_by("cuFFT", a):
        result: ndarray = by_numpy(getattr(np.fft, name), a, s=lengths, axes=axes, norm=norm)
        return result
    precision = np.finfo(np.result_type(a.dtype, 1j)).dtype
    result = _core.fourier_transform(name, a, axes, lengths, precision)
    if norm == "ortho":
        return result * math.prod(lengths) ** -0.5
    return result * (1 / math.prod(lengths)) if (norm == "forward") != (name[0] == "i") else result


def _one_axis_at_a_time(name: str, a: ndarray, steps: list[tuple[int, int]], norm: Norm) -> ndarray:
    """In NumPy's order, which matters if an axis comes again with another length."""
    others = "ifftn" if name[0] == "i" else "fftn"
    turns = [(others, step) for step in steps[:-1]] + [(name, steps[-1])]
    for each, step in turns if name == "irfftn" else reversed(turns):
        a = _along_distinct_axes(each, a, [step], norm)
    return a


def _delivered(result: ndarray, out: ndarray | None) -> ndarray:
    if out is None:
        return result
    check_out(out, result.shape)
    check_cast(result.dtype, out, "same_kind")
    out[...] = result
    return out


def _transform(
    name: str, a: ArrayLike, s: Lengths, axes: Axes, norm: Norm, out: ndarray | None
) -> ndarray:
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f"norm must be 'backward', 'ortho' or 'forward', not {norm!r}")
    a = as_ndarray_beside(a, out)
    if name == "rfftn" and a.dtype.kind == "c":
        raise TypeError(f"a real transform needs real numbers, not {a.dtype}")
    steps = _steps(name, a, s, axes)
    if not steps:
        if "rfft" in name:
            raise IndexError("a real transform needs at least one axis")
        return _delivered(a, out)
    has_repeats = len(dict(steps)) < len(steps)
    result = (_one_axis_at_a_time if has_repeats else _along_distinct_axes)(name, a, steps, norm)
    if name == "irfftn" and a.dtype == np.float16 and len(steps) == 1:
        result = result.astype(np.float16)
    return _delivered(result, out)


def _one_length(n: int | None) -> list[int | None]:
    if n is not None and n < 1:
        raise ValueError(f"a transform needs at least 1 point, not {n}")
    return [n]


def fft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the discrete Fourier transform along `axis`, cut or padded to `n` points."""
    return _transform("fftn", a, _one_length(n), [axis], norm, out)


def ifft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the inverse of `fft`."""
    return _transform("ifftn", a, _one_length(n), [axis], norm, out)


def rfft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the transform of real numbers, without its negative frequencies."""
    return _transform("rfftn", a, _one_length(n), [axis], norm, out)


def irfft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the inverse of `rfft`, with `n` points, by default an even number."""
    return _transform("irfftn", a, _one_length(n), [axis], norm, out)


def hfft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the real transform of a Hermitian signal, of which `a` is the first half."""
    return irfft(as_ndarray_beside(a, out).conj(), n, axis, _OPPOSITE.get(norm, norm), out)


def ihfft(
    a: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the inverse of `hfft`."""
    spectrum = rfft(as_ndarray_beside(a, out), n, axis, _OPPOSITE.get(norm, norm))
    return _delivered(spectrum.conj(), out)


def fftn(
    a: ArrayLike,
    s: Lengths = None,
    axes: Axes = None,
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the transform along `axes`, by default all, cut or padded to the lengths `s`."""
    return _transform("fftn", a, s, axes, norm, out)


def ifftn(
    a: ArrayLike,
    s: Lengths = None,
    axes: Axes = None,
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the inverse of `fftn`."""
    return _transform("ifftn", a, s, axes, norm, out)


def rfftn(
    a: ArrayLike,
    s: Lengths = None,
    axes: Axes = None,
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """As `fftn` for real numbers, without the negative frequencies of the last axis."""
    return _transform("rfftn", a, s, axes, norm, out)


def irfftn(
    a: ArrayLike,
    s: Lengths = None,
    axes: Axes = None,
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the inverse of `rfftn`."""
    return _transform("irfftn", a, s, axes, norm, out)


def fft2(
    a: ArrayLike,
    s: Lengths = None,
    axes: Axes = (-2, -1),
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the transform along two axes, cut or padded to the lengths `s`."""
    return _transform("fftn", a, s, axes, norm, out)


def ifft2(
    a: ArrayLike,
    s: Lengths = None,
    axes: Axes = (-2, -1),
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the inverse of `fft2`."""
    return _transform("ifftn", a, s, axes, norm, out)


def rfft2(
    a: ArrayLike,
    s: Lengths = None,
    axes: Axes = (-2, -1),
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """As `fft2` for real numbers, without the negative frequencies of the last axis."""
    return _transform("rfftn", a, s, axes, norm, out)


def irfft2(
    a: ArrayLike,
    s: Lengths = None,
    axes: Axes = (-2, -1),
    norm: Norm = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the inverse of `rfft2`."""
    return _transform("irfftn", a, s, axes, norm, out)
