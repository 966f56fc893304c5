"""Distributions of vectors, which lie along the result's last axis."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from gpuarr import _core, linalg
from gpuarr._core import as_ndarray_beside, ndarray
from gpuarr._ufuncs import exp, isnan, maximum, sqrt
from gpuarr.random._drawing import Drawing, Size, as_shape
from gpuarr.random._parameters import CHANCE, WEIGHT, count, real, refuse


def _covariance_factor(cov: ndarray, method: str, check_valid: str, tol: float) -> ndarray:
    """Return a matrix that gives `cov` when multiplied by its transpose."""
    if method == "cholesky":
        return linalg.cholesky(cov)
    if method == "eigh":
        variances, axes = linalg.eigh(cov)
    else:
        axes, variances, _ = linalg.svd(cov)
    factor: ndarray = axes * sqrt(abs(variances))
    if (
        check_valid != "ignore"
        and not (abs(factor @ factor.mT - cov) <= tol + tol * abs(cov)).all()
    ):
        message = "covariance is not symmetric positive-semidefinite."
        if check_valid == "raise":
            raise ValueError(message)
        warnings.warn(message, RuntimeWarning, stacklevel=4)
    return factor


class Multivariate(Drawing):
    def _split(self, sampler: str, weights: ndarray, totals: ndarray) -> ndarray:
        """Share each total among the categories by halving them, in few launches however many."""
        categories = weights.shape[-1]
        width = 1 << (categories - 1).bit_length()
        level = _core.zeros((*weights.shape[:-1], width), weights.dtype, device=weights.device)
        level[..., :categories] = weights
        levels = []
        while level.shape[-1] > 1:
            levels.append(level)
            level = level[..., ::2] + level[..., 1::2]
        counts = totals[..., None]
        for level in reversed(levels):
            first = self._sample(sampler, counts.shape, level[..., ::2], level[..., 1::2], counts)
            shares = _core.empty_like(counts, shape=(*totals.shape, level.shape[-1]))
            shares[..., ::2], shares[..., 1::2] = first, counts - first
            counts = shares
        return counts[..., :categories].copy()

    def multinomial(self, n: ArrayLike, pvals: ArrayLike, size: Size = None) -> ndarray:
        """Count the outcomes of `n` trials. The last outcome takes what chance is left."""
        trials = as_ndarray_beside(count("n", n), pvals)
        chances = _core.array(as_ndarray_beside(real("pvals", pvals, CHANCE), trials))
        if chances.ndim == 0 or chances.shape[-1] == 0:
            raise ValueError("pvals must have at least one chance along a last axis")
        others = chances[..., :-1].sum(-1)
        refuse(others > 1 + 1e-12, "sum(pvals[:-1]) > 1.0")
        chances[..., -1] = maximum(1 - others, 0)
        natural = _core.common_shape(trials.shape, chances.shape[:-1])
        shape = natural if size is None else as_shape(size)
        if _core.common_shape(natural, shape) != shape:
            raise ValueError(f"n and pvals cannot be broadcast to size {shape}")
        return self._split("weighted_binomial", chances, _core.broadcast_to(trials, shape))

    def dirichlet(self, alpha: ArrayLike, size: Size = None) -> ndarray:
        """Draw vectors of shares that sum to 1."""
        shapes = _core.as_ndarray(real("alpha", alpha, WEIGHT))
        if shapes.ndim != 1:
            raise ValueError(f"alpha must have one dimension, not {shapes.ndim}")
        # Small shapes give gamma variates that would all underflow.
        logarithms = self._sample("log_gamma", (*as_shape(size), shapes.size), shapes)
        weights = exp(logarithms - logarithms.max(-1, keepdims=True, initial=-np.inf))
        shares = weights / weights.sum(-1, keepdims=True)
        return _core.where(isnan(shares), 0, shares)

    def _multivariate_normal(
        self, mean: ArrayLike, cov: ArrayLike, size: Size, check_valid: str, tol: float, method: str
    ) -> ndarray:
        if method not in ("svd", "eigh", "cholesky"):
            raise ValueError(f"method must be 'svd', 'eigh' or 'cholesky', not {method!r}")
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError(f"check_valid must be warn, raise or ignore, not {check_valid!r}")
        centre = as_ndarray_beside(real("mean", mean), cov)
        spread = as_ndarray_beside(real("cov", cov), centre)
        if centre.ndim != 1 or spread.shape != centre.shape * 2:
            shapes = f"{centre.shape} and {spread.shape}"
            raise ValueError(f"mean and cov must have shapes (n,) and (n, n), not {shapes}")
        factor = _covariance_factor(spread, method, check_valid, tol)
        normals = _core.empty_like(centre, shape=(*as_shape(size), centre.size))
        return centre + self._standard("normal", None, out=normals) @ factor.mT
