"""Lets one build at a time work in a checkout."""

import fcntl
import os
from pathlib import Path


class BuildLock:
    """An exclusive lock between processes, which its holder may enter again.

    The kernel releases it when the process ends, so a killed build leaves nothing to clean up.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor = -1
        self._depth = 0

    def __enter__(self) -> None:
        if self._depth == 0:
            self._acquire()
        self._depth += 1

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            os.close(self._descriptor)

    def _acquire(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("waiting for another build in this checkout", flush=True)
            fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        except OSError as error:
            # Some cluster file systems are mounted without locks, and one build needs none.
            print(f"building without a lock on {self._path}: {error.strerror}", flush=True)
