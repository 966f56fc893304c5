"""NumPy's settings for floating-point errors, which gpuarr's operations do not heed."""

import warnings
from typing import Any

import numpy as np

_KINDS = ("all", "divide", "over", "under", "invalid")


def _warn_if_relied_on(modes: list[Any]) -> None:
    if any(mode not in (None, "ignore", "warn") for mode in modes):
        warnings.warn(
            "gpuarr does not detect floating-point errors, so this setting applies only to NumPy's "
            "own arrays. Test the results with isfinite()",
            stacklevel=3,
        )


class errstate(np.errstate):
    """As `numpy.errstate`. Asking for more than a warning warns, since gpuarr raises none."""

    __module__ = "gpuarr"
    __slots__ = ()

    def __init__(self, **settings: Any) -> None:
        _warn_if_relied_on([settings.get(kind) for kind in _KINDS])
        super().__init__(**settings)


def seterr(
    all: Any = None, divide: Any = None, over: Any = None, under: Any = None, invalid: Any = None
) -> Any:
    """As `numpy.seterr`. Asking for more than a warning warns, since gpuarr raises none."""
    _warn_if_relied_on([all, divide, over, under, invalid])
    return np.seterr(all, divide, over, under, invalid)
