"""Keeps the triangular solves of `dask.array.linalg` on the device.

Dask hands every array but CuPy's to SciPy, and has no lookup for this. So the function that chooses
between those two is wrapped. That changes nothing for other array types.
"""

import functools
from typing import Any

from numpy.typing import ArrayLike

from gpuarr._core import as_ndarrays, ndarray
from gpuarr._triangles import triu
from gpuarr.linalg import solve


def solve_triangular(a: ArrayLike, b: ArrayLike, lower: bool = False) -> ndarray:
    a, b = as_ndarrays(a, b)
    if lower:
        return solve_triangular(a[::-1, ::-1], b[::-1])[::-1]
    # An upper triangle is its own LU factor, so no rows are swapped and this is back substitution.
    return solve(triu(a), b)


def redirect(utils: Any) -> None:
    theirs = utils.scipy_linalg_safe

    @functools.wraps(theirs)
    def choose(name: str, *operands: Any, **keywords: Any) -> Any:
        if name == "solve_triangular" and any(isinstance(x, ndarray) for x in operands):
            return solve_triangular(*operands, **keywords)
        return theirs(name, *operands, **keywords)

    utils.scipy_linalg_safe = choose
