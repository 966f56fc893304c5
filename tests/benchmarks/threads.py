"""Spreads the host's work over its cores. Each call waits, so no work overlaps a timing."""

import functools
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Long enough to hide a task's overhead, and short enough for its temporaries to be reused by
# the allocator instead of being mapped afresh.
_CHUNK_ELEMENTS = 2**18


def map_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(_pool().map(function, items))


def map_chunks(function: Callable[[slice], Result], size: int) -> list[Result]:
    """Call `function` on consecutive slices that cover ``range(size)``."""
    starts = range(0, size, _CHUNK_ELEMENTS)
    return map_parallel(function, (slice(start, start + _CHUNK_ELEMENTS) for start in starts))


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(len(os.sched_getaffinity(0)))
