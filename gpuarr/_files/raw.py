"""Text, and bytes with no header. NumPy reads and formats them."""

import io
import os
import pickle
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpuarr._core import device_like, ndarray
from gpuarr._crossing import to_device, to_host
from gpuarr._files.atomic import File, replacing, writing
from gpuarr._files.streaming import write_elements


def _read(reader: Callable[..., Any], like: ndarray | None, *args: Any, **keywords: Any) -> Any:
    device = device_like(None, like)
    return to_device(reader(*args, **keywords), device)


def loadtxt(fname: Any, *args: Any, like: ndarray | None = None, **keywords: Any) -> Any:
    """Read a table with `numpy.loadtxt`. Strings and records stay NumPy arrays."""
    return _read(np.loadtxt, like, fname, *args, **keywords)


def genfromtxt(fname: Any, *args: Any, like: ndarray | None = None, **keywords: Any) -> Any:
    """Read a table with `numpy.genfromtxt`. Strings, records and masked arrays stay NumPy's."""
    return _read(np.genfromtxt, like, fname, *args, **keywords)


def fromfile(
    file: File,
    dtype: DTypeLike = float,
    count: int = -1,
    sep: str = "",
    offset: int = 0,
    *,
    like: ndarray | None = None,
) -> Any:
    """Read bytes with no header, or text if there is a `sep`, with `numpy.fromfile`."""
    return _read(np.fromfile, like, file, dtype, count, sep, offset)


def fromstring(
    string: str | bytes,
    dtype: DTypeLike = float,
    count: int = -1,
    *,
    sep: str,
    like: ndarray | None = None,
) -> Any:
    """Read numbers that `sep` separates."""
    return _read(np.fromstring, like, string, dtype, count, sep=sep)


def frombuffer(
    buffer: Any,
    dtype: DTypeLike = float,
    count: int = -1,
    offset: int = 0,
    *,
    like: ndarray | None = None,
) -> Any:
    """Return a copy of the elements in a buffer on the host. NumPy's would share them."""
    return _read(np.frombuffer, like, buffer, dtype, count, offset)


def fromiter(
    iter: Iterable[Any], dtype: DTypeLike, count: int = -1, *, like: ndarray | None = None
) -> Any:
    """Return a vector of the items. Each that is a gpuarr array waits for the device."""
    return _read(np.fromiter, like, map(to_host, iter), dtype, count)


def savetxt(fname: File, X: ArrayLike, *args: Any, **keywords: Any) -> None:
    """Write a table with `numpy.savetxt`. A path is replaced only once the new file is whole."""
    if not isinstance(fname, str | os.PathLike):
        np.savetxt(fname, to_host(X), *args, **keywords)
        return
    with replacing(fname) as draft:
        np.savetxt(draft, to_host(X), *args, **keywords)


def tofile(a: ndarray, file: File, sep: str, format: str) -> None:
    with writing(file) as stream:
        if sep:
            a.get().tofile(stream, sep, format)
        elif isinstance(stream, io.TextIOWrapper):
            stream.flush()
            write_elements(stream.buffer, a)
        else:
            write_elements(stream, a)


def dump(a: ndarray, file: File) -> None:
    with writing(file) as stream:
        pickle.dump(a, stream)
