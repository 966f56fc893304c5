"""What NumPy's own functions do with our arrays."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

import gpuarr
from gpuarr._core import ndarray, stand_in_beside
from gpuarr._errors import ForeignDataError
from gpuarr._fallback import run_on_host, run_on_other_data

# Their first argument is written to.
_WRITERS = ("copyto", "fill_diagonal", "place", "put", "put_along_axis", "putmask")
# What NumPy's wrappers, and libraries that imitate them, pass for an argument that was left out.
_NO_VALUE = inspect.signature(np.sum).parameters["keepdims"].default


class _Counterpart(NamedTuple):
    function: Callable[..., Any]
    takes_like: bool
    destination: str | None
    destination_position: int | None


@functools.cache
def _our_functions() -> dict[object, Callable[..., Any]]:
    modules = (
        (np, gpuarr),
        (np.linalg, gpuarr.linalg),
        (np.fft, gpuarr.fft),
        (np.emath, gpuarr.emath),
        (np.lib.stride_tricks, gpuarr.lib.stride_tricks),
    )
    return {
        theirs: ours
        for their_module, our_module in modules
        for name, ours in vars(our_module).items()
        if callable(ours) and (theirs := vars(their_module).get(name, ours)) is not ours
    }


@functools.cache
def _counterpart_of(function: Callable[..., Any]) -> _Counterpart | None:
    ours = _our_functions().get(function)
    if ours is None:
        return None
    parameters = inspect.signature(ours).parameters
    positional = [name for name, p in parameters.items() if p.kind < p.VAR_POSITIONAL]
    written = positional[0] if function.__name__ in _WRITERS else "out"
    return _Counterpart(
        ours,
        "like" in parameters,
        written if written in parameters else None,
        positional.index(written) if written in positional else None,
    )


def _is_known(kind: Any) -> bool:
    return kind is ndarray or kind.__array_function__ is np.ndarray.__array_function__


def override_function(
    a: ndarray,
    function: Callable[..., Any],
    kinds: Collection[type],
    arguments: tuple[Any, ...],
    keywords: dict[str, Any],
) -> Any:
    if not all(map(_is_known, kinds)):
        return NotImplemented
    counterpart = _counterpart_of(function)
    if counterpart is None:
        name = f"{function.__module__}.{function.__name__}"
        return run_on_host(name, function, arguments, keywords, a.device)
    try:
        return _call(counterpart, arguments, keywords, a)
    except ForeignDataError:
        if counterpart.takes_like:
            raise
    # Our arrays came with strings, dates or objects, as in matplotlib's `bar`. All stay NumPy's.
    return run_on_other_data(function, arguments, keywords)


def _call(
    counterpart: _Counterpart, arguments: tuple[Any, ...], keywords: dict[str, Any], a: ndarray
) -> Any:
    keywords = {name: value for name, value in keywords.items() if value is not _NO_VALUE}
    if counterpart.takes_like:  # NumPy has taken it out, and it is the reason for the call
        keywords["like"] = a
    position = counterpart.destination_position
    if position is not None and position < len(arguments):
        return _call_writing_to(counterpart.function, list(arguments), keywords, position, a)
    if counterpart.destination in keywords:
        name = counterpart.destination
        return _call_writing_to(counterpart.function, list(arguments), keywords, name, a)
    return counterpart.function(*arguments, **keywords)


def _call_writing_to(
    function: Callable[..., Any],
    arguments: list[Any],
    keywords: dict[str, Any],
    key: int | str,
    beside: ndarray,
) -> Any:
    """If the destination is a NumPy array, one of ours stands in for it."""
    holder: Any = arguments if isinstance(key, int) else keywords
    destination = holder[key]
    if not isinstance(destination, np.ndarray):
        return function(*arguments, **keywords)
    holder[key] = stand_in = stand_in_beside(destination, beside)
    result = function(*arguments, **keywords)
    stand_in.get(out=destination)
    return destination if result is stand_in else result
