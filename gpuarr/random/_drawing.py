"""The few kinds of draw that all distributions are made of."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpuarr import _core
from gpuarr._core import ndarray
from gpuarr._outputs import check_out
from gpuarr._typing import Shape
from gpuarr.random._parameters import Parameter, is_scalar, refuse
from gpuarr.random._philox import Philox4x32

Size = Shape | None


def as_shape(size: Size) -> tuple[int, ...]:
    if size is None:
        return ()
    try:
        return (operator.index(size),)  # type: ignore[arg-type]
    except TypeError:
        return tuple(map(operator.index, size))  # type: ignore[arg-type]


def _blank(size: Size, dtype: DTypeLike, *parameters: Parameter) -> ndarray:
    """An array for the result, on the device of the parameters."""
    shapes = [each.shape for each in parameters if not is_scalar(each)]
    shape = _core.common_shape(*shapes) if size is None and shapes else as_shape(size)
    if shapes and _core.common_shape(shape, *shapes) != shape:
        raise ValueError(f"parameters of shapes {shapes} cannot be broadcast to size {shape}")
    device = next((each.device for each in parameters if isinstance(each, ndarray)), None)
    return _core.empty(shape, dtype, device=device)


def _finished(result: ndarray, size: Size) -> ndarray:
    return result[()] if size is None and result.ndim == 0 else result


def checked_out(out: ndarray, size: Size, dtype: DTypeLike) -> ndarray:
    check_out(out, None)
    if out.dtype != dtype:
        raise TypeError(f"out has dtype {out.dtype}, but dtype is {np.dtype(dtype)}")
    if size is not None:
        check_out(out, as_shape(size))
    return out


def _bound(value: ArrayLike) -> Parameter:
    """Integers that keep their own dtype, since none holds every bound."""
    if not isinstance(value, ndarray) and np.ndim(value) == 0:
        return int(value)  # type: ignore[arg-type]
    bound: Any = value if isinstance(value, ndarray) else np.asarray(value)
    if bound.dtype.kind in "iu":
        return bound
    if isinstance(bound, ndarray):
        return bound.astype(np.int64)
    # NumPy makes floats of a list that has integers on both sides of 2**63.
    return np.vectorize(int, [object])(np.asarray(value, object))


def _limits(dtype: np.dtype[Any]) -> tuple[int, int]:
    return (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def _wrapped(bound: Parameter) -> Parameter:
    if is_scalar(bound):
        return bound % 2**64
    return (bound % 2**64 if bound.dtype == object else bound).astype(np.uint64)


class Drawing:
    _bit_generator: Philox4x32

    def _standard(
        self, kind: str, size: Size, dtype: DTypeLike = np.float64, out: ndarray | None = None
    ) -> ndarray:
        result = _blank(size, dtype) if out is None else checked_out(out, size, dtype)
        in_memory_order = result if result.flags.c_contiguous else result.transpose()
        self._bit_generator._stream.standard(in_memory_order, kind, 0, 1)
        return _finished(result, size) if out is None else out

    def _scaled(self, kind: str, offset: Parameter, scale: Parameter, size: Size) -> ndarray:
        result = _blank(size, np.float64, offset, scale)
        if is_scalar(offset) and is_scalar(scale):
            self._bit_generator._stream.standard(result, kind, offset, scale)
        else:
            self._bit_generator._stream.standard(result, kind, 0, 1)
            result *= scale
            result += offset
        return _finished(result, size)

    def _sample(self, sampler: str, size: Size, *parameters: Parameter) -> ndarray:
        result = _blank(size, _core.sampler_dtype(sampler), *parameters)
        self._bit_generator._stream.sample(result, sampler, parameters)
        return _finished(result, size)

    def _integers(
        self, low: ArrayLike, high: ArrayLike | None, size: Size, dtype: DTypeLike, endpoint: bool
    ) -> ndarray:
        dtype = np.dtype(dtype)
        if dtype.kind not in "biu":
            raise TypeError(f"dtype must be an integer or bool, not {dtype}")
        first, end = (0, _bound(low)) if high is None else (_bound(low), _bound(high))
        result = _blank(size, dtype, first, end)
        if result.size == 0:
            return result
        least, most = _limits(dtype)
        beyond = 0 if endpoint else 1
        refuse(first < least, f"low is out of bounds for {dtype}")
        refuse(end > most + beyond, f"high is out of bounds for {dtype}")
        refuse(first > end if endpoint else first >= end, f"low {'>' if endpoint else '>='} high")
        bounds = _wrapped(first), _wrapped(end - beyond)
        if is_scalar(first) and is_scalar(end):
            self._bit_generator._stream.integers(result, *bounds)
        else:
            result[...] = self._sample("integers", result.shape, *bounds)
        return _finished(result, size)

    def _keys(self, shape: Size, beside: object = None) -> ndarray:
        """Random words of 64 bits. Sorting them gives each order the same chance."""
        keys = _core.empty(as_shape(shape), np.uint64, device=getattr(beside, "device", None))
        self._bit_generator._stream.integers(keys, 0, 2**64 - 1)
        return keys

    def bytes(self, length: int) -> bytes:
        """Return random bytes, on the host."""
        if operator.index(length) < 0:
            raise ValueError(f"length must be at least 0, not {length}")
        return self._keys((length + 7) // 8).get().tobytes()[:length]
