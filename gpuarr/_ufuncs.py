"""Every ufunc of the core's table, under each name that NumPy has for it."""

from gpuarr._core import UFUNCS

_OTHER_NAMES = {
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

BY_NAME = {function.__name__: function for function in UFUNCS}
BY_NAME |= {other: BY_NAME[name] for other, name in _OTHER_NAMES.items()}
