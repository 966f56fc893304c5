"""Several arrays in NumPy's `.npz` format: a zip archive of `.npy` files."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import IO, Any, Self

from gpuarr._files.npy import MAGIC, LoadOptions, read_array, write_array
from gpuarr._files.streaming import read_up_to

# An archive starts with its first member, or with its directory if it has none.
ZIP_MAGICS = (b"PK\3\4", b"PK\5\6")
_DEFLATE_LIMIT = 1032  # bytes out for a byte in
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)


def write_archive(
    stream: IO[bytes], arrays: dict[str, Any], is_compressed: bool, allow_pickle: bool
) -> None:
    method = zipfile.ZIP_DEFLATED if is_compressed else zipfile.ZIP_STORED
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, value in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                write_array(member, value, allow_pickle)


class _Attributes:
    def __init__(self, archive: Mapping[str, Any]) -> None:
        self._archive = archive

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self._archive:
            raise AttributeError(name)
        return self._archive[name]

    def __dir__(self) -> list[str]:
        return list(self._archive)


class NpzFile(Mapping[str, Any]):
    """An open `.npz` file. Each use of ``file[name]`` or ``file.f.name`` loads that array."""

    def __init__(self, stream: IO[bytes], owns_stream: bool, options: LoadOptions) -> None:
        self._owned = stream if owns_stream else None
        self._options = options
        self._size = stream.seek(0, io.SEEK_END)
        try:
            self.zip = zipfile.ZipFile(stream)
        except _DAMAGE as error:
            raise ValueError(f"the .npz file is truncated or damaged: {error}") from error
        members = {member.filename: member for member in self.zip.infolist()}
        by_name = {name.removesuffix(".npy"): member for name, member in members.items()}
        self.files = list(by_name)
        self._members = members | by_name

    @property
    def f(self) -> Any:
        """The arrays as attributes."""
        return _Attributes(self)

    def __getitem__(self, name: str) -> Any:
        if name not in self._members:
            raise KeyError(f"{name} is not in the archive, which has {self.files}")
        member = self._members[name]
        # The directory could be as wrong as a header.
        bounds = {zipfile.ZIP_STORED: self._size, zipfile.ZIP_DEFLATED: self._size * _DEFLATE_LIMIT}
        bound = bounds.get(member.compress_type)
        try:
            if member.header_offset < 0 or member.flag_bits & 1:
                raise zipfile.BadZipFile("it is encrypted, or its place is wrong")
            with self.zip.open(member) as stream:
                start = read_up_to(stream, len(MAGIC))
                if start != MAGIC and not member.filename.endswith(".npy"):
                    return start + stream.read()
                if start != MAGIC:
                    raise zipfile.BadZipFile("it is not in the .npy format")
                a = read_array(stream, bound and min(bound, member.file_size), self._options)
                while stream.read(2**20):  # the checksum is checked at the end
                    pass
                return a
        except (*_DAMAGE, OSError) as error:  # bz2 reports damage as an OSError with no number
            if isinstance(error, OSError) and error.errno is not None:
                raise
            raise ValueError(f"{name!r} in the .npz file is damaged: {error}") from error

    def __contains__(self, name: object) -> bool:
        return name in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __repr__(self) -> str:
        return f"NpzFile {self.zip.filename!r} with keys: {', '.join(self.files)}"

    def close(self) -> None:
        """Close the file, unless it was passed to `load` already open."""
        self.zip.close()
        if self._owned is not None:
            self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if self._owned is not None:
            self._owned.close()
