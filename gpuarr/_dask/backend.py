"""The array back end "gpuarr", which serves Dask's creation functions and `to_backend`."""

import functools
from collections.abc import Callable
from typing import Any

from gpuarr._core import asarray, empty, ndarray
from gpuarr.random import Philox4x32, RandomState


def _create(name: str, example_keyword: str, /, *arguments: Any, **keywords: Any) -> Any:
    """Dask's functions for NumPy make chunks of any type, given an example of it."""
    from dask.array.backends import array_creation_dispatch

    if keywords.get(example_keyword) is None:
        keywords[example_keyword] = empty(0)
    # Setting Dask's configuration instead would change it for other threads too.
    for_numpy: Any = array_creation_dispatch.dispatch("numpy")
    return getattr(for_numpy, name)(*arguments, **keywords)


def _renamed(numbers: Any) -> Any:
    """Dask gives a range the same keys whatever the type of its chunks, and would mix them up."""
    from dask.task_spec import Task

    name = f"gpuarr-{numbers.name}"
    tasks = {(name, i): Task((name, i), asarray, task) for (_, i), task in numbers.dask.items()}
    return type(numbers)(tasks, name, numbers.chunks, meta=numbers._meta)


class _Backend:
    RandomState = RandomState
    default_bit_generator = Philox4x32

    empty = staticmethod(functools.partial(_create, "empty", "meta"))
    full = staticmethod(functools.partial(_create, "full", "meta"))
    ones = staticmethod(functools.partial(_create, "ones", "meta"))
    zeros = staticmethod(functools.partial(_create, "zeros", "meta"))

    @staticmethod
    def arange(*arguments: Any, **keywords: Any) -> Any:
        numbers = _create("arange", "like", *arguments, **keywords)
        # With more layers, Dask has come back here for a range from 0 and shifted it.
        return _renamed(numbers) if len(numbers.dask.layers) == 1 else numbers

    @staticmethod
    def to_backend_dispatch() -> Callable[..., ndarray]:
        return asarray

    @staticmethod
    def to_backend(data: Any, **keywords: Any) -> Any:
        if isinstance(data._meta, ndarray) and not keywords:
            return data
        # Converted here, since Dask would swallow the error for a dtype that gpuarr lacks.
        meta = asarray(data._meta, **keywords)
        convert = functools.partial(asarray, **keywords)
        return data.map_blocks(convert, meta=meta, dtype=meta.dtype)


def _deriving_from(base: type) -> Any:
    # Dask insists on its base class, and this module may not import it.
    return type("GpuarrBackend", (_Backend, base), {})()


def entry_point() -> Any:
    """In the group ``dask.array.backends``, for a program that has not imported gpuarr."""
    from dask.array.backends import ArrayBackendEntrypoint

    return _deriving_from(ArrayBackendEntrypoint)


def register(backends: Any) -> None:
    backend = _deriving_from(backends.ArrayBackendEntrypoint)
    backends.array_creation_dispatch.register_backend("gpuarr", backend)
