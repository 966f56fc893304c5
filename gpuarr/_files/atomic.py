"""Writing a file so that it is always whole: the old one or the new."""

import contextlib
import errno
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, TypeAlias

File: TypeAlias = str | os.PathLike[str] | IO[Any]


@contextlib.contextmanager
def _emptied_on_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with contextlib.suppress(OSError):
            os.truncate(path, 0)
        raise


@contextlib.contextmanager
def replacing(name: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to. What is there takes the place of `name` if the block succeeds."""
    given = Path(os.fsdecode(name))
    if given.exists() and not given.is_file():
        yield given  # a pipe or a device has no contents to keep
        return
    if given.exists() and given.stat().st_size == 0:
        # It is likely to be open, as a NamedTemporaryFile is, and then a rename would not reach it.
        with _emptied_on_failure(given):
            yield given
        return
    target = given.resolve()  # so that a link stays a link
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        folder = tempfile.TemporaryDirectory(prefix=".gpuarr-", dir=target.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(given)) from None
    with folder:
        # The name tells NumPy whether to compress text, and gzip records it.
        draft = Path(folder.name, given.name)
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        if target.exists():
            with contextlib.suppress(PermissionError):
                os.chown(draft, -1, target.stat().st_gid)
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)


@contextlib.contextmanager
def writing(file: File, suffix: str = "") -> Iterator[IO[bytes]]:
    """Yield an open file as it is. A path gets `suffix` if need be, and is replaced at the end."""
    if not isinstance(file, str | bytes | os.PathLike):
        if not hasattr(file, "write"):
            raise TypeError(f"a path or an open file is needed, not {type(file).__name__}")
        yield file
        return
    name = os.fsdecode(file).removesuffix(suffix) + suffix
    with replacing(name) as draft, draft.open("wb") as stream:
        yield stream
