"""Special functions of real numbers, as in `scipy.special`. The ufuncs fuse like any other."""

from gpuarr._core import SPECIAL_UFUNCS as _TABLE
from gpuarr._logsumexp import logsumexp

globals().update(_TABLE)
__all__ = sorted([*_TABLE, logsumexp.__name__])
