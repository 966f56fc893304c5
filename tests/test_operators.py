"""Python's operators: plain, reflected and in place."""

import operator
import sys

import numpy as np
import pytest

import gpuarr as ga
from support import ALL_DTYPES, assert_same
from ufunc_cases import as_tuple, outcome, special_values

ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"]
ARITHMETIC += ["lshift", "rshift", "and", "or", "xor"]
BINARY = [
    getattr(operator, f"__{name}__") for name in [*ARITHMETIC, "eq", "ne", "lt", "le", "gt", "ge"]
]
IN_PLACE = [getattr(operator, f"__i{name}__") for name in ARITHMETIC]
LEFT, RIGHT = np.array([[7, 2, 3], [1, 12, 5]], np.int32), np.array([2, 5, 3], np.int16)


@pytest.mark.parametrize("function", [*BINARY, divmod])
@pytest.mark.parametrize(
    "other",
    [RIGHT, RIGHT.tolist(), (2, 5, 3), range(1, 4), 3, True, np.int8(3), np.array(3)],
    ids=repr,
)
def test_binary_operators_with_any_operand_on_either_side(function, other):
    x = ga.asarray(LEFT)
    got = as_tuple(function(x, other)) + as_tuple(function(other, x))
    want = as_tuple(function(LEFT, other)) + as_tuple(function(other, LEFT))
    for ours, theirs in zip(got, want, strict=True):
        assert_same(ours, theirs)


@pytest.mark.parametrize("function", [operator.neg, operator.pos, operator.abs, operator.invert])
def test_unary_operators(function):
    assert_same(function(ga.asarray(LEFT - 4)), function(LEFT - 4))


def test_plus_and_clip_without_bounds_copy_bools():
    x = ga.asarray(LEFT > 4)
    for copy in (+x, x.clip()):
        assert_same(copy, LEFT > 4)
        assert not ga.shares_memory(copy, x)


@pytest.mark.parametrize("function", IN_PLACE)
def test_in_place_operators_write_through_views(function):
    a = LEFT.astype(float if function is operator.itruediv else np.int32)
    x = ga.asarray(a)
    view = x[::-1]
    assert function(view, ga.asarray(RIGHT)) is view
    function(a[::-1], RIGHT)
    assert_same(x, a)


@pytest.mark.parametrize("function", IN_PLACE)
def test_in_place_operators_keep_the_dtype_or_refuse(function):
    for dtype in ALL_DTYPES:
        for other in (1, 1.0, 1j, np.ones(2, np.int64), np.ones((2, 2), bool)):
            assert outcome(function, ga.ones(2, dtype), other) == outcome(
                function, np.ones(2, dtype), other
            )


def test_in_place_operator_rebinds_a_value_but_changes_a_0d_array():
    x = ga.asarray([1, 2])
    total = first = x[0]
    total += 0.5
    assert_same(total, 1.5)
    assert_same(first, 1)
    cell = alias = x[0, ...]
    cell += 5
    assert cell is alias
    assert_same(x, [6, 2])


def test_a_value_repeats_a_list_but_a_0d_array_multiplies_it():
    x = ga.asarray([2])
    assert [None] * x[0] == x[0] * [None] == [None, None]
    assert_same([1, 2] * x[0, ...], [2, 4])


def test_in_place_operator_refuses_a_read_only_array():
    x = ga.broadcast_to(ga.ones(1), 3)
    with pytest.raises(ValueError, match="read-only"):
        x += 1


@pytest.mark.parametrize("exponent", [2, -1, 0.5, 2.0, -1.0, np.int64(2)], ids=repr)
def test_power_operator_picks_the_dtype_that_numpy_does(exponent):
    for dtype in ALL_DTYPES:
        a, x = np.ones(2, dtype), ga.ones(2, dtype)
        assert outcome(operator.pow, x, exponent) == outcome(operator.pow, a, exponent), dtype
        assert outcome(operator.pow, x[0], exponent) == outcome(operator.pow, a[0], exponent), dtype


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex64"])
@pytest.mark.parametrize(("exponent", "name"), [(2, "square"), (0.5, "sqrt"), (-1, "reciprocal")])
def test_power_operator_is_rewritten_as_in_numpy(dtype, exponent, name):
    x = ga.asarray(special_values(dtype))
    want = getattr(ga, name)(x).get()
    assert_same(x**exponent, want)
    x **= exponent
    assert_same(x, want)


def test_unknown_types_get_their_turn():
    class Quantity:
        def __radd__(self, other):
            return "added"

        def __gt__(self, other):
            return "compared"

    x = ga.ones(2)
    assert (x < Quantity()) == "compared"
    assert x + Quantity() == "added"
    x += Quantity()
    assert x == "added"


@pytest.mark.parametrize(
    "call", [lambda x: x + "1", lambda x: None * x, lambda x: x < {}, lambda x: pow(x, 2, 3)]
)
def test_operators_refuse_what_is_not_a_number(call):
    with pytest.raises(TypeError, match=r"operand|not supported|concatenate"):
        call(ga.ones(2, int))


def test_operators_run_no_python_code():
    x, calls = ga.ones(3), []
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code.co_name))
    try:
        x += -((2 * x - x / np.float64(3)) ** 2) < 1
    finally:
        sys.setprofile(None)
    assert calls == []
