"""The functions of `testing`. NumPy's module is slow to import, so the first call does that."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gpuarr._crossing import to_host


def _on_host(name: str, change: Callable[[Any], Any] = to_host) -> Callable[..., Any]:
    def assertion(*args: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True  # for pytest
        return getattr(np.testing, name)(*change(args), **change(keywords))

    assertion.__name__ = assertion.__qualname__ = name
    assertion.__module__ = "gpuarr.testing"
    assertion.__doc__ = f"As `numpy.testing.{name}`."
    return assertion


assert_ = _on_host("assert_")
assert_allclose = _on_host("assert_allclose")
assert_almost_equal = _on_host("assert_almost_equal")
assert_approx_equal = _on_host("assert_approx_equal")
assert_array_almost_equal = _on_host("assert_array_almost_equal")
assert_array_almost_equal_nulp = _on_host("assert_array_almost_equal_nulp")
assert_array_equal = _on_host("assert_array_equal")
assert_array_less = _on_host("assert_array_less")
assert_array_max_ulp = _on_host("assert_array_max_ulp")
assert_equal = _on_host("assert_equal")
# Their arguments are for the function under test.
assert_raises = _on_host("assert_raises", lambda given: given)
assert_raises_regex = _on_host("assert_raises_regex", lambda given: given)
