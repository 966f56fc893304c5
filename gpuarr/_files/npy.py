"""One array in NumPy's `.npy` format."""

import io
import math
import tokenize
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy_format

from gpuarr._core import as_ndarray, holds_our_arrays, ndarray, supports_dtype
from gpuarr._crossing import to_host
from gpuarr._errors import ForeignDataError
from gpuarr._files.streaming import (
    read_elements,
    read_pieces,
    read_up_to,
    truncation,
    write_elements,
)
from gpuarr._typing import DeviceLike

MAGIC = npy_format.MAGIC_PREFIX
_LENGTH_BYTES = {b"\1\0": 2, b"\2\0": 4, b"\3\0": 4}  # of the header, by version


@dataclass(frozen=True)
class LoadOptions:
    allow_pickle: bool
    pickle_keywords: dict[str, Any]
    max_header_size: int
    device: DeviceLike


@dataclass(frozen=True)
class _Header:
    octets: bytes
    shape: tuple[int, ...]
    is_fortran: bool
    dtype: np.dtype[Any]


class Rewound(io.RawIOBase):
    """A stream with what has been read of it put back in front, even if it cannot seek."""

    def __init__(self, taken: bytes, stream: IO[bytes]) -> None:
        self._taken, self._stream = io.BytesIO(taken), stream

    def readinto(self, buffer: Any) -> int:
        octets = self._taken.read(len(buffer))
        octets += read_up_to(self._stream, len(buffer) - len(octets))
        buffer[: len(octets)] = octets
        return len(octets)


def write_array(stream: IO[bytes], value: Any, allow_pickle: bool) -> None:
    try:
        a = as_ndarray(value) if holds_our_arrays(value) else None
    except ForeignDataError:
        a, value = None, to_host(value)
    if a is None:
        npy_format.write_array(stream, np.asanyarray(value), allow_pickle=allow_pickle)
        return
    header = {"descr": a.dtype.str, "fortran_order": a.flags.fnc, "shape": a.shape}
    npy_format.write_array_header_1_0(stream, header)
    write_elements(stream, a.T if a.flags.fnc else a)


def _read_exactly(stream: IO[bytes], count: int) -> bytes:
    octets = read_up_to(stream, count)
    if len(octets) < count:
        raise ValueError("the file is truncated: it ends within its header")
    return octets


def _read_header(stream: IO[bytes], max_size: int) -> _Header:
    version = _read_exactly(stream, 2)
    if version not in _LENGTH_BYTES:
        raise ValueError(f"version {version[0]}.{version[1]} of the .npy format is not known")
    length = _read_exactly(stream, _LENGTH_BYTES[version])
    if (size := int.from_bytes(length, "little")) > max_size:
        raise ValueError(
            f"the header claims {size} bytes: the file is damaged, or needs a larger "
            "max_header_size"
        )
    text = length + _read_exactly(stream, size)
    # Version 3 differs from 2 only in the encoding of field names, which NumPy reads again.
    parse = (
        npy_format.read_array_header_1_0 if version[0] == 1 else npy_format.read_array_header_2_0
    )
    try:
        shape, is_fortran, dtype = parse(io.BytesIO(text), max_header_size=max_size)
    except (ValueError, TypeError, IndexError, SyntaxError, tokenize.TokenError) as error:
        raise ValueError(f"the file's header is damaged: {error}") from error
    if any(type(length) is not int or length < 0 for length in shape):
        raise ValueError(f"the file's header is damaged: it gives the shape {shape}")
    return _Header(MAGIC + version + text, shape, is_fortran, dtype)


def read_array(stream: IO[bytes], size: int | None, options: LoadOptions) -> ndarray | Any:
    """Read on from just after `MAGIC`. `size`, if known, bounds the bytes from its start."""
    header = _read_header(stream, options.max_header_size)
    count = math.prod(header.shape)
    if header.dtype.hasobject:
        if not options.allow_pickle:
            raise ValueError(
                "the file holds pickled objects, which can run code when they are loaded: "
                "pass allow_pickle=True if you trust it"
            )
    elif size is not None and count * header.dtype.itemsize > size - len(header.octets):
        raise truncation(count * header.dtype.itemsize, size - len(header.octets))

    if not supports_dtype(header.dtype):
        if size is None and not header.dtype.hasobject:  # NumPy would take the memory on trust
            pieces = read_pieces(stream, count * header.dtype.itemsize, np.dtype(np.uint8))
            stream = io.BytesIO(b"".join(piece.data for piece in pieces))
        return npy_format.read_array(
            Rewound(header.octets, stream),
            options.allow_pickle,
            options.pickle_keywords,
            max_header_size=options.max_header_size,
        )
    line = read_elements(stream, count, header.dtype, size is not None, options.device)
    line.shape = header.shape[::-1] if header.is_fortran else header.shape
    return line.T if header.is_fortran else line
