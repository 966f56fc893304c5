"""Choosing the device for a block of code."""

import contextlib
from collections.abc import Iterator

from gpuarr import _core
from gpuarr._core import ArrayDevice


@contextlib.contextmanager
def device(name: ArrayDevice | str) -> Iterator[ArrayDevice]:
    """Make `name` this thread's default device inside a ``with`` block.

    New arrays go there. Existing ones stay where they are, and so does the work on them.
    """
    chosen = ArrayDevice(name)
    former = _core.exchange_thread_device(chosen)
    try:
        yield chosen
    finally:
        _core.exchange_thread_device(former)
