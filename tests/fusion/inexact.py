"""Lets NumPy follow a program exactly, although its inexact operations round differently.

The unfused run calls those through a `Recorder`, which checks their accuracy and logs them. NumPy's
run calls them through a `Replayer`, which insists on the same operands and adopts the logged
result. Everything else must then agree in every bit, however the program amplifies an error.
"""

import collections

import numpy as np

import gpuarr as ga
import newest_numpy
from fusion.observing import bit_difference
from reduction_reference import ROUNDED, check_reduction
from ufunc_cases import APPROXIMATE, APPROXIMATE_IF_COMPLEX, EXTREMA, check_ufunc

ROUNDED_REDUCTIONS = {*ROUNDED, *(f"nan{name}" for name in ROUNDED)}
# Either of two zeros may win a tie, and a float that no integer holds casts to anything.
UNSPECIFIED = {*EXTREMA, "clip", "min", "max", "nanmin", "nanmax", "ptp", "astype"}
INEXACT = APPROXIMATE | APPROXIMATE_IF_COMPLEX | ROUNDED_REDUCTIONS | UNSPECIFIED
RELATIVELY_ACCURATE = APPROXIMATE - {"logaddexp", "logaddexp2"}  # these two can cancel


def on_host(operand):
    return operand.get() if isinstance(operand, ga.ndarray) else operand


def arrays_among(operands):
    return [np.asarray(x) for x in operands if isinstance(x, np.ndarray | np.generic)]


def is_exact(name, operands, result):
    """Whether a call must give NumPy's bits after all."""
    kinds = {array.dtype.kind for array in arrays_among(operands)}
    if name == "astype":
        return result.dtype.kind not in "iu" or kinds.isdisjoint("fc")
    kinds.add(result.dtype.kind)
    return kinds.isdisjoint("c" if name in APPROXIMATE_IF_COMPLEX else "fc")


def is_moderate(array):
    """Whether it is far from overflow and underflow, where NumPy's answers are its own."""
    sizes = np.abs(array.astype(complex))
    return bool(np.all((sizes < 1e4) & ((sizes > 1e-4) | (sizes == 0))))


def check_accuracy(name, operands, hosts, keywords):
    """Apply the bounds of the tests of ufuncs and reductions, where those hold."""
    arrays = arrays_among(hosts)
    if any(array.size > 2000 or not is_moderate(array) for array in arrays):
        return
    if name in ROUNDED_REDUCTIONS:
        # The reference's own variance of equal numbers is not quite zero.
        has_bound = name.endswith(("sum", "mean")) or (
            name.endswith(("var", "std")) and len(np.unique(hosts[0])) == hosts[0].size
        )
        if has_bound and keywords.keys() <= {"axis", "keepdims"}:
            check_reduction(name, hosts[0], operands[0], **keywords)
    elif name in RELATIVELY_ACCURATE and not any(map(np.iscomplexobj, hosts)):
        check_ufunc(name, *hosts)


class Recorder:
    """Stands in for gpuarr."""

    def __init__(self):
        self.calls = collections.deque()

    def __getattr__(self, name):
        function = getattr(ga, name)

        def record(*operands, **keywords):
            paused = [operand for operand in operands if getattr(operand, "is_paused", False)]
            hosts = [on_host(operand) for operand in operands]
            # Looking must leave no trace, even if the call then fails.
            for operand in paused:
                operand.pause()
            result = function(*operands, **keywords)
            self.calls.append((hosts, result.get()))
            if "out" not in keywords:
                check_accuracy(name, operands, hosts, keywords)
            return result

        return record if name in INEXACT else function


class Replayer:
    """Stands in for NumPy."""

    def __init__(self, calls):
        self.calls = calls

    def __getattr__(self, name):
        function = getattr(newest_numpy, name)

        def replay(*operands, **keywords):
            ours = [array.copy() for array in arrays_among(operands)]
            mask = np.array(keywords.get("where", True))
            result = function(*operands, **keywords)
            assert self.calls, f"only NumPy's {name} succeeded"
            logged, adopted = self.calls.popleft()
            for got, want in zip(arrays_among(logged), ours, strict=True):
                difference = bit_difference(got, want)
                assert difference is None, f"an operand of {name}: {difference}"
            assert (adopted.shape, adopted.dtype) == (result.shape, result.dtype), name
            if is_exact(name, ours, result):
                return result
            # A complex extremum with a NaN has two, and so may its real part in an `out=`.
            is_complex_extremum = name in ("min", "max") and np.iscomplexobj(ours[0])
            if name in UNSPECIFIED and result.dtype.kind == "f" and not is_complex_extremum:
                np.testing.assert_array_equal(adopted, result)
            if isinstance(result, np.generic):
                return adopted[()]
            np.copyto(result, adopted, where=mask if isinstance(function, np.ufunc) else True)
            return result

        return replay if name in INEXACT else function
