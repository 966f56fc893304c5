"""NumPy with the answers of 2.6, which gpuarr gives whichever is installed.

From 2.6 on, every name here is NumPy's own. Before that, those in `_AMENDED` are spelt out with
what the older releases have, so that no test is skipped or asks for less.
"""

import numpy as np

IS_INSTALLED = np.lib.NumpyVersion(np.__version__) >= "2.6.0"


class _Ufunc:
    """A ufunc, but for what a subclass says."""

    def __init__(self, function):
        self.function = function

    def __getattr__(self, name):
        return getattr(self.function, name)

    def __call__(self, *operands, **keywords):
        return self.function(*operands, **keywords)


class _Positive(_Ufunc):
    """Has a loop for bools, which is that of `absolute`."""

    types = ("?->?", *np.positive.types)

    def _serving(self, x, dtype=None):
        stays_bool = np.result_type(x).kind == "b" and np.dtype(dtype or bool).kind == "b"
        return np.absolute if stays_bool else np.positive

    def __call__(self, x, **keywords):
        return self._serving(x, keywords.get("dtype"))(x, **keywords)

    def at(self, a, indices):
        self._serving(a).at(a, indices)


class _Reciprocal(_Ufunc):
    """That of a complex zero has an infinite real part."""

    def __call__(self, x, **keywords):
        is_pole = np.iscomplexobj(x) & np.equal(x, 0) & keywords.get("where", True)
        result = np.reciprocal(x, **keywords)
        if not is_pole.any():
            return result
        amended = np.asarray(result)
        np.copyto(amended.real, np.inf, where=is_pole)
        return amended[()] if np.isscalar(result) else result


class _Divmod(_Ufunc):
    """Refuses to fold with a TypeError."""

    def reduce(self, *arguments, **keywords):
        raise TypeError("divmod has two outputs")

    accumulate = reduceat = reduce


def _minmax(a, axis=None, out=(None, None), keepdims=False, initial=np._NoValue, where=True):
    starts = initial if isinstance(initial, tuple) else (initial, initial)
    a = np.array(a)
    return tuple(
        extreme(a, axis, each_out, keepdims, start, where)
        for extreme, each_out, start in zip((np.min, np.max), out, starts, strict=True)
    )


def _where(condition, *choices):
    """A Python int that does not fit is refused. Before 2.5 it wrapped round."""
    fitted = (np.asarray(z, np.result_type(*choices)) if type(z) is int else z for z in choices)
    return np.where(condition, *fitted)


_AMENDED = {
    "positive": _Positive(np.positive),
    "reciprocal": _Reciprocal(np.reciprocal),
    "divmod": _Divmod(np.divmod),
    "minmax": _minmax,
    "where": _where,
}


def __getattr__(name):
    return _AMENDED[name] if name in _AMENDED and not IS_INSTALLED else getattr(np, name)


def keywords_for(keywords):
    """Under "no", Python numbers are refused as under "equiv", its equal in native byte order."""
    is_lenient = keywords.get("casting") == "no" and not IS_INSTALLED
    return keywords | {"casting": "equiv"} if is_lenient else keywords
