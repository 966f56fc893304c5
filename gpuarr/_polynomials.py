"""Polynomials as vectors of coefficients, from the highest power down."""

import functools
import warnings
from collections.abc import Callable
from typing import Any, Literal, ParamSpec

import numpy as np
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import arange, as_ndarray, as_ndarray_beside, as_ndarrays, ndarray, ones, zeros
from gpuarr._correlation import convolve
from gpuarr._crossing import to_host
from gpuarr._editing import trim_zeros
from gpuarr._joining import concatenate
from gpuarr._manipulation import atleast_1d
from gpuarr._sorting import sort
from gpuarr._types import result_type
from gpuarr._ufuncs import multiply, sqrt
from gpuarr.linalg import eigvals, inv
from gpuarr.linalg._least_squares import fit

_P = ParamSpec("_P")


def _bare(p: Any) -> Any:
    return p.coeffs if isinstance(p, np.poly1d) else p


def _keeping_class(function: Callable[_P, Any]) -> Callable[_P, Any]:
    """A `poly1d` among the arguments makes the results such."""

    @functools.wraps(function)
    def call(*args: _P.args, **keywords: _P.kwargs) -> Any:
        bare: Any = {name: _bare(value) for name, value in keywords.items()}
        result = function(*map(_bare, args), **bare)
        if not any(isinstance(x, np.poly1d) for x in (*args, *keywords.values())):
            return result
        result = to_host(result)  # the class keeps its coefficients there
        return tuple(map(np.poly1d, result)) if isinstance(result, tuple) else np.poly1d(result)

    return call


def _vectors(*polynomials: ArrayLike) -> list[ndarray]:
    vectors = [atleast_1d(p) for p in as_ndarrays(*polynomials)]
    for vector in vectors:
        if vector.ndim != 1:
            raise ValueError(f"coefficients come in a vector, not {vector.ndim} dimensions")
    return vectors


def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> ndarray:
    """Return a matrix whose `N` columns are the powers of `x`, by default the highest first."""
    x = as_ndarray(x)
    if x.ndim != 1:
        raise ValueError(f"vander() takes a vector, not {x.ndim} dimensions")
    powers = ones((len(x), len(x) if N is None else N), result_type(x, int), like=x)
    rising = (powers if increasing else powers[:, ::-1])[:, 1:]
    factors = _core.broadcast_to(x[:, None], rising.shape)
    multiply.accumulate(factors, 1, powers.dtype, rising)
    return powers


def polyval(p: ArrayLike, x: ArrayLike) -> Any:
    """Return the polynomial's value at `x`, by Horner's rule. The steps fuse."""
    p = _bare(p)
    if isinstance(x, np.poly1d):
        return functools.reduce(lambda y, c: polyadd(polymul(y, x), c), as_ndarray(p), 0)
    x = as_ndarray_beside(x, p)
    # Coefficients that are on the host go to the kernel as arguments.
    is_on_host = isinstance(p, np.ndarray) or (
        isinstance(p, list | tuple) and all(map(np.isscalar, p))
    )
    value: Any = x.dtype.type(0)
    for coefficient in np.asarray(p) if is_on_host else as_ndarray_beside(p, x):
        value = x * value + coefficient
    return value if isinstance(value, ndarray) else _core.zeros_like(x)


def _of_one_length(a1: ArrayLike, a2: ArrayLike) -> list[ndarray]:
    pair = _vectors(a1, a2)
    length = max(map(len, pair))
    return [concatenate((zeros(length - len(p), p.dtype, like=p), p)) for p in pair]


@_keeping_class
def polyadd(a1: ArrayLike, a2: ArrayLike) -> Any:
    """Return the sum of two polynomials."""
    first, second = _of_one_length(a1, a2)
    return first + second


@_keeping_class
def polysub(a1: ArrayLike, a2: ArrayLike) -> Any:
    """Return the difference of two polynomials."""
    first, second = _of_one_length(a1, a2)
    return first - second


@_keeping_class
def polymul(a1: ArrayLike, a2: ArrayLike) -> Any:
    """Return the product of two polynomials."""
    trimmed = [trim_zeros(p, "f") for p in _vectors(a1, a2)]
    return convolve(*(p if len(p) else zeros(1, p.dtype, like=p) for p in trimmed))  # type: ignore[arg-type]


@_keeping_class
def polydiv(u: ArrayLike, v: ArrayLike) -> Any:
    """Return the quotient and the remainder of two polynomials."""
    u, v = (p + 0.0 for p in _vectors(u, v))
    remainder = u.astype(result_type(u, v))
    quotient = zeros(max(len(u) - len(v) + 1, 1), remainder.dtype, like=u)
    scale = 1.0 / v[0]
    for power in range(len(u) - len(v) + 1):
        quotient[power] = factor = scale * remainder[power]
        remainder[power : power + len(v)] -= factor * v
    # NumPy drops the leading coefficients that `allclose` takes for zero, but for the last.
    is_kept = ~(abs(remainder) <= 1e-8)
    is_kept[-1] = True
    return quotient, remainder[int(is_kept.argmax()) :]


def _order(m: int) -> int:
    if int(m) < 0:
        raise ValueError(f"the order must not be negative, but is {m}")
    return int(m)


@_keeping_class
def polyder(p: ArrayLike, m: int = 1) -> Any:
    """Return the `m`-th derivative of a polynomial."""
    (p,) = _vectors(p)
    for _ in range(min(_order(m), len(p) + 1)):
        p = p[:-1] * arange(len(p) - 1, 0, -1, like=p)
    return p


@_keeping_class
def polyint(p: ArrayLike, m: int = 1, k: ArrayLike | None = None) -> Any:
    """Return the `m`-th antiderivative. `k` is one constant of integration, or one for each."""
    p, constants = _vectors(p, 0.0 if k is None else k)
    if len(constants) == 1 and m > 1:
        constants = constants * ones(_order(m), like=p)
    if len(constants) < _order(m):
        raise ValueError(f"k must be one constant or {m}, not {len(constants)}")
    for constant in constants[: _order(m)]:
        p = concatenate((p / arange(len(p), 0, -1, like=p), constant[None]))
    return p


def _real_if_exactly(values: ndarray) -> ndarray:
    return values if values.imag.any() else values.real.copy()


def roots(p: ArrayLike) -> ndarray:
    """Return a polynomial's roots, as the eigenvalues of its companion matrix."""
    (p,) = _vectors(_bare(p))
    leading = trim_zeros(p, "f")
    if len(leading) == 0:
        return zeros(0, like=p)
    core = trim_zeros(leading, "b")
    core = core if core.dtype.kind in "fc" else core.astype(float)
    found = zeros(0, like=p)
    if len(core) > 1:
        companion = _core.eye(len(core) - 1, k=-1, dtype=core.dtype, like=p)
        companion[0] = -core[1:] / core[0]
        found = eigvals(companion)
        found = found if core.dtype.kind == "c" else _real_if_exactly(found)
    return concatenate((found, zeros(len(leading) - len(core), found.dtype, like=p)))


def poly(seq_of_zeros: ArrayLike) -> Any:
    """Return the polynomial with the given roots, or a square matrix's characteristic one."""
    found = atleast_1d(_bare(seq_of_zeros))
    if found.ndim == 2 and found.shape[0] == found.shape[1] > 0:
        found = eigvals(found)
    elif found.ndim != 1:
        raise ValueError(f"poly() takes a vector or a square matrix, not shape {found.shape}")
    if len(found) == 0:
        return 1.0
    dtype = found.dtype if found.dtype.char in "fdFD" else np.dtype(float)
    p = zeros(len(found) + 1, dtype, like=found)
    p[0] = 1
    for root in found.astype(dtype, copy=False):
        p[1:] -= root * p[:-1]
    is_real = dtype.kind == "c" and (sort(found) == sort(found.conj())).all()
    return p.real.copy() if is_real else p


def _check_fit(x: ndarray, y: ndarray, degree: int) -> None:
    if degree < 0:
        raise ValueError(f"the degree must not be negative, but is {degree}")
    if x.ndim != 1 or x.size == 0 or y.ndim not in (1, 2) or len(x) != len(y):
        raise TypeError(
            "polyfit() needs a vector x and a vector or matrix y of the same length, "
            f"not shapes {x.shape} and {y.shape}"
        )


def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: ArrayLike | None = None,
    cov: bool | Literal["unscaled"] = False,
) -> Any:
    """Return the polynomial of degree `deg` that fits `y`, or each column of it, by least squares.

    With `full`, add what `linalg.lstsq` reports, and `rcond`. With `cov`, add the covariances of
    the coefficients. The weights `w` multiply the residuals before they are squared.
    """
    x, y = (a if a.dtype.kind in "fc" else a + 0.0 for a in as_ndarrays(x, y))
    _check_fit(x, y, deg)
    count = int(deg) + 1
    if rcond is None:
        rcond = len(x) * np.finfo(x.dtype).eps
    powers = vander(x, count)
    if w is not None:
        w = as_ndarray_beside(w, x) + 0.0
        if w.shape != x.shape:
            raise TypeError(f"the weights must have shape {x.shape}, not {w.shape}")
        powers *= w[:, None]
        y = y.copy()
        y *= w if y.ndim == 1 else w[:, None]

    # Columns of one length make a far better conditioned problem.
    lengths = sqrt((powers * powers).sum(0))
    powers /= lengths
    is_detailed = bool(full or cov)
    scaled, residuals, rank, singular_values = fit(powers, y, rcond, wants_residuals=is_detailed)
    coefficients = (scaled.T / lengths).T
    if full:
        return coefficients, residuals, rank, singular_values, rcond
    if rank != count:
        warnings.warn("Polyfit may be poorly conditioned", np.exceptions.RankWarning, stacklevel=2)
    if not cov:
        return coefficients

    covariances = inv(powers.T @ powers) / (lengths[:, None] * lengths)
    if y.ndim == 2:
        covariances = covariances[..., None]
    if cov == "unscaled":
        return coefficients, covariances
    if len(x) <= count:
        raise ValueError(f"scaled covariances need more than {count} points, not {len(x)}")
    return coefficients, covariances * (residuals / (len(x) - count))
