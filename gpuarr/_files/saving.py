"""`save`, `load` and their relatives."""

import contextlib
import io
import os
import pickle
import stat
import sys
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np

from gpuarr._files.atomic import File, writing
from gpuarr._files.npy import MAGIC, LoadOptions, Rewound, read_array, write_array
from gpuarr._files.streaming import read_up_to
from gpuarr._typing import DeviceLike


class _NothingToLoadError(EOFError, ValueError):
    """Programs that load array after array from one file stop at NumPy's `EOFError`."""


def save(file: File, arr: Any, allow_pickle: bool = True) -> None:
    """Write an array in NumPy's `.npy` format, a piece at a time.

    A path gets the suffix if it lacks it, and is replaced only once the new file is whole.
    """
    with writing(file, ".npy") as stream:
        write_array(stream, arr, allow_pickle)


def _save_archive(
    file: File, unnamed: tuple[Any, ...], named: dict[str, Any], compress: bool, allow_pickle: bool
) -> None:
    from gpuarr._files.npz import write_archive  # zipfile is slow to import

    numbered = {f"arr_{number}": value for number, value in enumerate(unnamed)}
    if clashes := named.keys() & numbered.keys():
        raise ValueError(f"{min(clashes)} is also the name of an array that is given by position")
    with writing(file, ".npz") as stream:
        write_archive(stream, named | numbered, compress, allow_pickle)


def savez(file: File, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    """Like `save`, for several arrays in one `.npz` file. Unnamed ones are "arr_0" and so on."""
    _save_archive(file, args, kwds, False, allow_pickle)


def savez_compressed(file: File, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    """Like `savez`, with the arrays compressed."""
    _save_archive(file, args, kwds, True, allow_pickle)


def _bytes_left(stream: IO[bytes]) -> int | None:
    """None where only reading would tell, as for a pipe or a compressed file."""
    if isinstance(stream, io.BytesIO):
        return stream.getbuffer().nbytes - stream.tell()
    if isinstance(getattr(stream, "raw", stream), io.FileIO):
        status = os.fstat(stream.fileno())
        return status.st_size - stream.tell() if stat.S_ISREG(status.st_mode) else None
    return None


def load(
    file: File,
    mmap_mode: Literal["r", "r+", "c"] | None = None,
    allow_pickle: bool = False,
    fix_imports: bool = True,
    encoding: Literal["ASCII", "latin1", "bytes"] = "ASCII",
    *,
    max_header_size: int = 10000,
    device: DeviceLike = None,
) -> Any:
    """Read an array from a `.npy` file, a piece at a time, or open a `.npz` file as a mapping.

    An array whose dtype gpuarr lacks, such as one of strings, comes as a NumPy array. With
    `mmap_mode` the result is NumPy's memory map, whose slices can be passed to `asarray`.
    A damaged file is a ValueError, and so is a pickle unless `allow_pickle` is set.
    """
    if encoding not in ("ASCII", "latin1", "bytes"):
        raise ValueError(f"encoding must be 'ASCII', 'latin1' or 'bytes', not {encoding!r}")
    pickling: dict[str, Any] = {"encoding": encoding, "fix_imports": fix_imports}
    options = LoadOptions(
        allow_pickle, pickling, sys.maxsize if allow_pickle else max_header_size, device
    )
    with contextlib.ExitStack() as cleanup:
        is_path = isinstance(file, str | bytes | os.PathLike)
        stream: Any = cleanup.enter_context(Path(os.fsdecode(file)).open("rb")) if is_path else file  # type: ignore[arg-type]
        size = _bytes_left(stream)
        start = read_up_to(stream, len(MAGIC))
        if start == MAGIC and mmap_mode is None:
            return read_array(stream, size, options)
        if start == MAGIC:
            if device is not None or not is_path:
                raise ValueError("mmap_mode needs a path, and leaves the array on the host")
            return np.load(file, mmap_mode, max_header_size=options.max_header_size)

        from gpuarr._files.npz import ZIP_MAGICS, NpzFile

        if start.startswith(ZIP_MAGICS):
            archive = NpzFile(stream, is_path, options)
            cleanup.pop_all()
            return archive
        if not start:
            raise _NothingToLoadError("no data are left in the file")
        if not allow_pickle:
            raise ValueError(
                "the file is in neither the .npy nor the .npz format. If it is a pickle, which can "
                "run code when it is loaded, and you trust it, pass allow_pickle=True"
            )
        return pickle.load(Rewound(start, stream), **pickling)
