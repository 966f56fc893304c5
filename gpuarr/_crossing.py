"""Arguments and results on their way between gpuarr and NumPy, in any lists and tuples."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gpuarr._core import asarray, is_scalar_value, ndarray, supports_dtype
from gpuarr._typing import DeviceLike


def _each(nested: Any, change: Callable[[Any], Any]) -> Any:
    if type(nested) in (list, tuple):
        return type(nested)(_each(item, change) for item in nested)
    if type(nested) is dict:
        return {key: _each(item, change) for key, item in nested.items()}
    return change(nested)


def to_host(nested: Any) -> Any:
    """Our arrays become NumPy's, and those that stand for scalars become scalars."""

    def download(x: Any) -> Any:
        if not isinstance(x, ndarray):
            return x
        return x.get()[()] if is_scalar_value(x) else x.get()

    return _each(nested, download)


def to_device(nested: Any, device: DeviceLike) -> Any:
    """Plain NumPy arrays become ours, if gpuarr has their dtype."""

    def upload(x: Any) -> Any:
        is_plain = type(x) is np.ndarray and supports_dtype(x.dtype)
        return asarray(x, device=device) if is_plain else x

    return _each(nested, upload)
