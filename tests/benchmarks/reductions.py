"""The cases of the groups ``reduce``, ``sweep`` and ``awkward``."""

import itertools
from dataclasses import replace

import numpy as np

from .case import Case, Population, Scale, Shape, describe_shape, size_in_bytes

Axis = int | tuple[int, ...] | None

SWEEP_FUNCTIONS = ("sum", "max", "argmax", "var")
SWEEP_LAYOUTS = (("C", 0), ("C", 1), ("F", 0), ("F", 1))

_EXACT_FUNCTIONS = {"max", "argmax", "argmin", "median"}

_REDUCTIONS: tuple[tuple[str, str, Shape, Axis], ...] = (
    ("sum", "float32", (2**28,), None),
    ("sum", "float64", (2**28,), None),
    ("sum", "float16", (2**28,), None),
    ("sum", "uint8", (2**28,), None),
    ("sum", "int32", (2**28,), None),
    ("max", "float32", (2**28,), None),
    ("argmax", "float32", (2**28,), None),
    ("var", "float32", (2**28,), None),
    ("nanmean", "float32", (2**28,), None),
    ("sum", "float32", (16384, 16384), 0),
    ("sum", "float32", (16384, 16384), 1),
    ("sum", "float32", (89478485, 3), 0),
    ("sum", "float32", (89478485, 3), 1),
    ("sum", "float32", (3, 89478485), 0),
    ("sum", "float32", (3, 89478485), 1),
    ("sum", "float32", (4194304, 64), 0),
    ("sum", "float32", (4194304, 64), 1),
    ("sum", "float32", (268167, 1001), 0),
    ("sum", "float32", (268167, 1001), 1),
    ("sum", "float32", (256, 1024, 1024), 1),
    ("sum", "float32", (64, 256, 128, 128), (0, 2, 3)),
    ("var", "float32", (16384, 16384), 0),
    ("var", "float32", (16384, 16384), 1),
    ("argmax", "float32", (16384, 16384), 0),
    ("argmax", "float32", (16384, 16384), 1),
    ("var", "float32", (89478485, 3), 0),
    ("argmin", "float32", (16777216, 16), 1),
    ("nanstd", "float32", (256, 1024, 1024), 0),
    ("mean", "int16", (2048, 512, 512), 0),
    ("max", "int16", (2048, 512, 512), (1, 2)),
)


def reduction(function: str, dtype: str, shape: Shape, axis: Axis) -> Case:
    """Return the case ``function(a, axis=axis)``."""
    reduced_axes = range(len(shape)) if axis is None else np.atleast_1d(axis)
    result_shape = tuple(n for i, n in enumerate(shape) if i not in reduced_axes)
    result_dtype = getattr(np, function)(np.ones(1, dtype)).dtype
    return Case(
        function if axis is None else f"{function} axis={str(axis).replace(' ', '')}",
        lambda xp, a: getattr(xp, function)(a, axis=axis),
        (shape,),
        size_in_bytes(result_shape, result_dtype),
        Population(dtype, with_nans=function.startswith("nan")),
        needs=function,
        accumulates=function not in _EXACT_FUNCTIONS,
    )


def reduce_cases(scale: Scale) -> list[Case]:
    interior = Case(
        "a[1:-1,1:-1].sum()",
        lambda xp, a: a[1:-1, 1:-1].sum(),
        (scale.shape(16384, 16384),),
        size_in_bytes(()),
        accumulates=True,
    )
    contiguous = [
        reduction(function, dtype, scale.shape(*shape), axis)
        for function, dtype, shape, axis in _REDUCTIONS
    ]
    return [*contiguous, interior]


def awkward_cases(scale: Scale) -> list[Case]:
    """Return the views and dtypes that are hardest on the kernels. No target applies to them."""
    stack, square = scale.shape(1024, 512, 512), scale.shape(16384, 16384)
    half = scale.shape(8192)[0]

    def of_view(view, spelling, function, dtype, shape, axis):
        case = reduction(function, dtype, shape, axis)
        return replace(
            case,
            operation=f"{case.operation} of {spelling}",
            compute=lambda xp, a: case.compute(xp, view(a)),
        )

    def crop(a):
        return a[:, 1:-1, 1:-2]

    return [
        of_view(crop, "a crop", "mean", "float32", stack, 0),
        of_view(crop, "a crop", "var", "float32", stack, (1, 2)),
        of_view(crop, "a crop", "mean", "int16", stack, 0),
        of_view(crop, "a crop", "argmax", "int16", stack, 0),
        of_view(lambda a: a.T, "a.T", "argmax", "float32", square, None),
        reduction("sum", "float32", (half, 2, half, 2), (1, 3)),
        reduction("sum", "float32", scale.shape(2**23, 16, 2), 1),
        reduction("var", "float64", square, 1),
        reduction("var", "int16", stack, 0),
        reduction("var", "uint8", stack, 0),
        reduction("argmax", "uint8", stack, 0),
        reduction("max", "uint8", scale.shape(2**28, 4), 1),
    ]


def sweep_shapes(exponent: int) -> list[Shape]:
    """Return each split of ``2**exponent`` into two powers of two, and odd shapes near them.

    An odd shape's short side lies just past a power of two, where a tile is emptiest. The list
    holds the transpose of each of its shapes.
    """
    size = 2**exponent
    shapes = {(2**i, size // 2**i) for i in range(exponent + 1)}
    for i in range(exponent // 2 + 1):
        short = 2**i | 1
        long = size // short | 1
        shapes |= {(short, long), (long, short)}
    return sorted(shapes)


def sweep_cases(scale: Scale, dtype: str) -> list[Case]:
    shapes = sweep_shapes(26 if scale is Scale.FULL else 8)
    return [
        _sweep_case(function, dtype, shape, order, axis)
        for shape, function, (order, axis) in itertools.product(
            shapes, SWEEP_FUNCTIONS, SWEEP_LAYOUTS
        )
    ]


def sweep_operation(function: str, order: str, axis: int) -> str:
    return f"{function} axis={axis} order={order}"


def _sweep_case(function: str, dtype: str, shape: Shape, order: str, axis: int) -> Case:
    if order == "C":
        stored = reduction(function, dtype, shape, axis)
        compute = stored.compute
    else:
        stored = reduction(function, dtype, shape[::-1], 1 - axis)

        # Transposing inside the call keeps the order real for JAX, whose arrays have no strides.
        def compute(xp, a):
            return getattr(xp, function)(a.T, axis=axis)

    operation = sweep_operation(function, order, axis)
    return replace(
        stored,
        operation=operation,
        compute=compute,
        answer_key=stored.title,
        label=f"{operation} {dtype} {describe_shape(shape)}",
    )
