"""Writing a file so that it is always whole: the old one or the new."""

import contextlib
import errno
import os
import secrets
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, TypeAlias

File: TypeAlias = str | os.PathLike[str] | IO[Any]


@contextlib.contextmanager
def replacing(name: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to. What is there takes the place of `name` if the block succeeds."""
    given = Path(os.fsdecode(name))
    if given.exists() and not given.is_file():
        yield given  # a pipe or a device has no contents to keep
        return
    target = given.resolve()  # so that a link stays a link
    # The suffix tells NumPy whether to compress text.
    draft = target.with_name(f".gpuarr-{secrets.token_hex(8)}{given.suffix[:8]}")
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    try:
        if mode is not None and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        draft.touch(0o666 if mode is None else 0o600, exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(given)) from None
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        if mode is not None:
            with contextlib.suppress(PermissionError):
                os.chown(draft, -1, target.stat().st_gid)
            draft.chmod(mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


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
