"""The cases of the group ``cpu``: the cpu device against NumPy, whatever the default device."""

import math
from dataclasses import replace

import numpy as np

from .case import Case, Population, Scale, Shape, size_in_bytes
from .reductions import reduction
from .workloads import SEVEN_OPERATIONS, seven_operations, squared_distance, stencil

_SIZE = 2**25
_REAL_DTYPES = [np.dtype(code).name for code in "?bBhHiIqQefd"]

ARITHMETIC = ("a+b", "a*b", "a/3", "a//7", "a*row", "a+column", "a[::2]+b[::2]")
SUMS_AND_MAXIMA = tuple(
    function + axis for function in ("sum", "max") for axis in ("", " axis=0", " axis=1")
)
FUSED = (SEVEN_OPERATIONS, "((a-b)**2).sum()", "5-point stencil")


def cpu_cases(scale: Scale) -> list[Case]:
    """Return the cases of one dtype after those of another."""
    line, square = scale.shape(_SIZE), scale.shape(*[math.isqrt(_SIZE)] * 2)
    tables = [
        scale.shape(_SIZE // 3, 3),
        scale.shape(_SIZE // 200, 200),
        square,
        scale.shape(3, _SIZE // 3),
    ]
    cases = []
    for dtype in _REAL_DTYPES:
        cases += _arithmetic(dtype, line, square)
        for function in ("sum", "max"):
            cases.append(reduction(function, dtype, line, None))
            cases += [
                reduction(function, dtype, shape, axis) for shape in tables for axis in (0, 1)
            ]
        if dtype in ("float32", "float64"):
            cases += _fused(dtype, line, square)
        if dtype in ("uint8", "float32", "float64"):
            cases += _others(dtype, line, square)
    return cases


def _case(operation: str, compute, dtype: str, *shapes: Shape) -> Case:
    """Return an elementwise case whose result has the shape of the first operand."""
    result = compute(np, *(np.ones((3,) * len(shape), dtype) for shape in shapes))
    return Case(
        operation, compute, shapes, size_in_bytes(shapes[0], result.dtype), Population(dtype)
    )


def _arithmetic(dtype: str, line: Shape, square: Shape) -> list[Case]:
    if np.dtype(dtype).kind in "iu":
        division = _case("a//7", lambda xp, a: a // 7, dtype, line)
    else:
        division = _case("a/3", lambda xp, a: a / 3, dtype, line)
    strided = _case("a[::2]+b[::2]", lambda xp, a, b: a[::2] + b[::2], dtype, line, line)
    return [
        _case("a+b", lambda xp, a, b: a + b, dtype, line, line),
        _case("a*b", lambda xp, a, b: a * b, dtype, line, line),
        division,
        _case("a*row", lambda xp, a, row: a * row, dtype, square, square[1:]),
        _case("a+column", lambda xp, a, column: a + column, dtype, square, (square[0], 1)),
        replace(strided, bytes_written=strided.bytes_written // 2),
    ]


def _fused(dtype: str, line: Shape, square: Shape) -> list[Case]:
    distance = _case("((a-b)**2).sum()", squared_distance, dtype, line, line)
    interior = size_in_bytes(tuple(n - 2 for n in square), dtype)
    return [
        _case(SEVEN_OPERATIONS, seven_operations, dtype, line, line),
        replace(distance, bytes_written=size_in_bytes((), dtype), accumulates=True),
        replace(_case("5-point stencil", stencil, dtype, square), bytes_written=interior),
    ]


def _others(dtype: str, line: Shape, square: Shape) -> list[Case]:
    """Return cases that are reported and have no target."""
    cases = [
        _case("a<b", lambda xp, a, b: a < b, dtype, line, line),
        _case("maximum(a,b)", lambda xp, a, b: xp.maximum(a, b), dtype, line, line),
        _case("a+b.T", lambda xp, a, b: a + b.T, dtype, square, square),
    ]
    if np.dtype(dtype).kind == "f":
        cases += [
            _case(f"{name}(a)", lambda xp, a, name=name: getattr(xp, name)(a), dtype, line)
            for name in ("floor", "sqrt", "exp", "sin")
        ]
    for function in ("mean", "var", "argmax"):
        cases.append(reduction(function, dtype, line, None))
        cases += [reduction(function, dtype, square, axis) for axis in (0, 1)]
    return cases
