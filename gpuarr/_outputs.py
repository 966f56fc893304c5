"""`out=` and other destinations, for the functions that are written in Python."""

from typing import Literal

import numpy as np

from gpuarr._core import ndarray


def check_destination(function: str, a: object) -> None:
    # Converting anything else would send the values to a copy that nobody sees.
    if not isinstance(a, ndarray):
        raise TypeError(f"{function}() writes into a gpuarr array, not a {type(a).__name__}")


def check_out(out: ndarray, shape: tuple[int, ...] | None) -> None:
    """Without a shape, any will do."""
    if not isinstance(out, ndarray):
        raise TypeError(f"out must be a gpuarr array, not {type(out).__name__}")
    if shape is not None and out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, not {shape}")


def check_cast(
    dtype: np.dtype[np.generic], out: ndarray, rule: Literal["safe", "same_kind"]
) -> None:
    if not np.can_cast(dtype, out.dtype, rule):
        raise TypeError(f"cannot cast {dtype} to out's {out.dtype} under the rule {rule!r}")
