"""Tells each part of Dask about our array once the program has imported both, in either order.

Dask has no entry point for chunk types or serialisers, and ``dask_array + x`` fails without ever
calling `x`. Workers, too, import gpuarr only when a task mentions it. So imports are watched.
"""

import sys
from collections.abc import Callable
from typing import Any

from gpuarr._dask import backend, chunks, rechunking, serialising, sizes, triangular

# Each step is given a module, once that has defined the name. The steps run under Python's import
# lock, where loading another module could deadlock, so they import nothing.
_waiting: dict[Callable[[Any], None], tuple[str, str]] = {
    sizes.register: ("dask.sizeof", "sizeof"),
    chunks.register_type: ("dask.array.chunk_types", "register_chunk_type"),
    chunks.register_functions: ("dask.array.backends", "array_creation_dispatch"),
    backend.register: ("dask.array.backends", "array_creation_dispatch"),
    triangular.redirect: ("dask.array.utils", "scipy_linalg_safe"),
    serialising.register: ("distributed.protocol.serialize", "register_serialization"),
    rechunking.redirect: ("distributed.shuffle._core", "_handle_datetime"),
}


def register_with_loaded() -> None:
    for step, (module_name, name) in _waiting.copy().items():
        module = sys.modules.get(module_name)
        # Of several threads that get here, the one that takes the step out runs it.
        if name in getattr(module, "__dict__", ()) and _waiting.pop(step, None) is not None:
            step(module)


class _Watcher:
    """An import finder that finds nothing.

    Dask's packages import more modules after each of those that the steps wait for, so a step has
    run by the time that the program's own import statement ends.
    """

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if _waiting and name.startswith(("dask.", "distributed.")):
            register_with_loaded()


def register_now_and_later() -> None:
    sys.meta_path.insert(0, _Watcher())
    register_with_loaded()
