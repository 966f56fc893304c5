"""The rare functions that NumPy runs for us, on the host."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from gpuarr._config import config
from gpuarr._core import ndarray
from gpuarr._crossing import to_device, to_host

_announced: set[str] = set()


def _announce(name: str) -> None:
    if config.strict:
        raise TypeError(
            f"{name} runs only on the host, which strict mode (GPUARR_STRICT) forbids: "
            "call NumPy's on x.get() if the copy is intended"
        )
    if name not in _announced:
        message = f"{name} runs on the host, so gpuarr copies the arrays there"
        warnings.warn(message, stacklevel=4)
        _announced.add(name)  # not before, since the warning may be raised as an error


def run_on_host(
    name: str, function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    _announce(name)
    copies, keyword_copies = to_host(arguments), to_host(keywords)
    result = function(*copies, **keyword_copies)
    # A result that is an argument, as `out` is, must reach the array that was given.
    given = zip((*arguments, *keywords.values()), (*copies, *keyword_copies.values()), strict=True)
    for ours, copy in given:
        if copy is result and isinstance(copy, np.ndarray):
            if isinstance(ours, ndarray) and ours.flags.writeable:
                ours[...] = copy
            return ours
    return result


class vectorize(np.vectorize):
    """As `numpy.vectorize`: a Python loop over the elements, which runs on the host.

    A function that uses only arithmetic and ufuncs needs none of this, and fuses without it.
    """

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not callable(self.pyfunc):  # a decorator with options, which now gets its function
            return super().__call__(*args, **kwargs)
        arrays = [x for x in (*args, *kwargs.values()) if isinstance(x, ndarray)]
        device = arrays[0].device if arrays else None
        return to_device(run_on_host("vectorize", super().__call__, args, kwargs), device)
