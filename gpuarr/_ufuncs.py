"""Every ufunc of the core's table, under each name that NumPy has for it."""

from gpuarr._core import UFUNCS

_ALIASES = {
    "abs": "absolute",
    "acos": "arccos",
    "acosh": "arccosh",
    "asin": "arcsin",
    "asinh": "arcsinh",
    "atan": "arctan",
    "atan2": "arctan2",
    "atanh": "arctanh",
    "bitwise_invert": "invert",
    "bitwise_left_shift": "left_shift",
    "bitwise_not": "invert",
    "bitwise_right_shift": "right_shift",
    "conj": "conjugate",
    "mod": "remainder",
    "pow": "power",
    "true_divide": "divide",
}

globals().update(UFUNCS, **{alias: UFUNCS[name] for alias, name in _ALIASES.items()})
__all__ = [*UFUNCS, *_ALIASES]
