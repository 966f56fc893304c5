"""Moving elements between a stream and a device through one small buffer on the host."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from gpuarr._blocks import blocks
from gpuarr._core import asarray, empty, ndarray
from gpuarr._joining import concatenate
from gpuarr._typing import DeviceLike

# Large enough for a transfer to use several threads.
_BUFFER_BYTES = 2**24


def write_elements(stream: IO[bytes], a: ndarray) -> None:
    """In C order."""
    buffer = np.empty(min(a.size, _BUFFER_BYTES // a.itemsize), a.dtype)
    for key in blocks(a.shape, len(buffer)):
        piece = a[key]
        piece.get(out=buffer[: piece.size].reshape(piece.shape))
        octets = buffer[: piece.size].view(np.uint8).data
        while octets:  # an unbuffered file may take only a part
            taken = stream.write(octets)
            octets = octets[len(octets) if taken is None else taken :]


def read_up_to(stream: IO[bytes], count: int) -> bytes:
    """Fewer bytes mean the end of the file, even from a pipe."""
    parts = []
    while count and (part := stream.read(count)):
        parts.append(part)
        count -= len(part)
    return b"".join(parts)


def read_pieces(stream: IO[bytes], count: int, dtype: np.dtype[Any]) -> Iterator[NDArray[Any]]:
    step = _BUFFER_BYTES // dtype.itemsize
    for start in range(0, count, step):
        wanted = min(step, count - start) * dtype.itemsize
        octets = read_up_to(stream, wanted)
        if len(octets) < wanted:
            raise truncation(count * dtype.itemsize, start * dtype.itemsize + len(octets))
        yield np.frombuffer(octets, dtype)


def truncation(promised: int, present: int) -> ValueError:
    return ValueError(
        f"the file is truncated or damaged: its header promises {promised} bytes of elements, "
        f"and {present} follow"
    )


def read_elements(
    stream: IO[bytes], count: int, dtype: np.dtype[Any], are_present: bool, device: DeviceLike
) -> ndarray:
    """Unless the elements are known to be there, memory is taken only as they arrive."""
    pieces = read_pieces(stream, count, dtype)
    if count and not are_present:
        return concatenate([asarray(piece, device=device) for piece in pieces])
    line, start = empty(count, dtype, device=device), 0
    for piece in pieces:
        line[start : start + len(piece)] = piece
        start += len(piece)
    return line
