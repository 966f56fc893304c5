"""Makes xarray index our arrays as it does NumPy's.

xarray gives whatever has `__array_namespace__` an adapter that refuses pointwise indexing, and that
assigns through two lists of indices to only the diagonal of their block. It has no hook to choose
its other adapter, so the first one's constructor is made to return that.
"""

import functools
import sys
from types import ModuleType
from typing import Any

from gpuarr._core import ndarray


@functools.cache
def _redirect(indexing: ModuleType) -> None:
    standard = getattr(indexing, "ArrayApiIndexingAdapter", None)
    numpy_like = getattr(indexing, "NdArrayLikeIndexingAdapter", None)
    if standard is None or numpy_like is None:
        return

    def choose(kind: type, array: Any = None, *args: Any, **keywords: Any) -> Any:
        return numpy_like(array) if isinstance(array, ndarray) else object.__new__(kind)

    standard.__new__ = staticmethod(choose)


def adapt_if_loaded() -> None:
    """xarray looks for `__array_namespace__` just before it chooses, which is when this runs."""
    if (indexing := sys.modules.get("xarray.core.indexing")) is not None:
        _redirect(indexing)
