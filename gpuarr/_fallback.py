"""What NumPy does for us: rare functions, data that are not numbers, and labelled arrays."""

import functools
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from gpuarr._config import config
from gpuarr._core import device_of, is_container, ndarray
from gpuarr._crossing import to_device, to_host
from gpuarr._errors import ForeignDataError
from gpuarr._typing import DeviceLike

_Function = TypeVar("_Function", bound=Callable[..., Any])

_announced: set[str] = set()


def _announce(name: str) -> None:
    if config.strict:
        raise TypeError(
            f"{name} runs only on the host, which strict mode (GPUARR_STRICT) forbids: "
            "call NumPy's on x.get() if that is intended"
        )
    if name not in _announced:
        warnings.warn(f"{name} runs on the host, and gpuarr copies any arrays there", stacklevel=4)
        _announced.add(name)  # not before, since the warning may be raised as an error


def _several(x: Any) -> tuple[Any, ...]:
    return x if isinstance(x, tuple) else (x,)


def run_on_host(
    name: str,
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    keywords: dict[str, Any],
    device: DeviceLike = None,
) -> Any:
    """New results go to `device`. Without one they stay NumPy's."""
    _announce(name)
    copies, keyword_copies = to_host(arguments), to_host(keywords)
    results = function(*copies, **keyword_copies)
    originals = dict(
        zip(
            map(id, (*copies, *_several(keyword_copies.get("out")))),
            (*arguments, *_several(keywords.get("out"))),
            strict=True,
        )
    )

    def deliver(result: Any) -> Any:
        if not (isinstance(result, np.ndarray) and id(result) in originals):
            return result if device is None else to_device(result, device)
        # A result that is an argument, as `out` is, must reach the array that was given.
        original = originals[id(result)]
        if isinstance(original, ndarray) and original.flags.writeable:
            original[...] = result
        return original

    return tuple(map(deliver, results)) if type(results) is tuple else deliver(results)


def run_on_other_data(
    function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    name = f"{function.__name__} of data that are not numbers"
    return run_on_host(name, function, arguments, keywords)


def run_ufunc_on_host(
    function: Any,
    method: str,
    inputs: tuple[Any, ...],
    keywords: dict[str, Any],
    device: DeviceLike,
) -> Any:
    def update(target: Any, *others: Any) -> Any:
        function.at(target, *others)
        return target

    call = update if method == "at" else getattr(function, method)
    result = run_on_host(f"the ufunc {function.__name__}", call, inputs, keywords, device)
    return None if method == "at" else result


def admits_other_data(function: _Function) -> _Function:
    """For what programs also use on strings, dates or objects, as in ``ravel(axes)``."""
    numpys = getattr(np, function.__name__)

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except ForeignDataError:
            pass
        return run_on_other_data(numpys, arguments, keywords)

    return cast(_Function, call)


def defers_to_containers(function: _Function) -> _Function:
    """For what NumPy leaves to an object's own method, as pandas's `mean`, which skips NaN."""
    numpys = getattr(np, function.__name__)

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if is_container(arguments[0] if arguments else keywords.get("a")):
            return numpys(*to_host(arguments), **to_host(keywords))
        return function(*arguments, **keywords)

    return cast(_Function, call)


class vectorize(np.vectorize):
    """As `numpy.vectorize`: a Python loop over the elements, which runs on the host.

    A function that uses only arithmetic and ufuncs needs none of this, and fuses without it.
    """

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not callable(self.pyfunc):  # a decorator with options, which now gets its function
            return super().__call__(*args, **kwargs)
        device = device_of(*args, *kwargs.values())
        return run_on_host("vectorize", super().__call__, args, kwargs, device)
