"""out=, where= and order=, the kinds of operand, and calls that must be refused."""

import itertools

import numpy as np
import pytest

import gpuarr as ga
from support import assert_same, assert_same_layout, random_array


def test_out_is_returned_however_it_is_given():
    a, out = random_array(5), ga.empty(5)
    assert ga.add(a, 1, out) is out
    assert ga.add(out, 1, out=out) is out
    assert ga.add(out, 1, out=(out,)) is out
    assert_same(out, a + 1 + 1 + 1)


def test_either_of_two_outputs_may_be_given():
    a = random_array(5, "int32")
    quotient, remainder = ga.empty(5, "int32"), ga.empty(10, "float64")[::2]
    assert ga.divmod(a, 7, quotient)[0] is quotient
    results = ga.divmod(a, 7, out=(None, remainder))
    assert results[1] is remainder
    assert_same(quotient, a // 7)
    assert_same(results[0], a // 7)
    assert_same(remainder, (a % 7).astype(float))


def test_inputs_broadcast_to_out():
    assert_same(ga.add([1, 2], 1, out=ga.empty((3, 2), int)), [[2, 3]] * 3)


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "int64", "complex128"])
@pytest.mark.parametrize("mask_shape", [(), (70,), (50, 1), (50, 70)], ids=str)
def test_where_leaves_the_other_elements_alone(dtype, mask_shape):
    a, want = random_array((50, 70), dtype), random_array((70, 50), dtype, seed=1).T
    mask, out = random_array(mask_shape, bool, seed=2), ga.asarray(want)
    ga.negative(a, out=out, where=ga.asarray(mask))
    assert_same(out, np.negative(a, out=want, where=mask))


def test_where_masks_both_outputs():
    outs = ga.full(3, 9.0), ga.full(3, 9, "int32")
    ga.frexp([8.0, 8.0, 3.0], out=outs, where=[True, False, True])
    assert_same(outs[0], [0.5, 9, 0.75])
    assert_same(outs[1], np.int32([4, 9, 2]))


@pytest.mark.parametrize(
    "where", [True, False, 1, np.False_, None, [0, 5], np.array([True, False])], ids=repr
)
def test_where_takes_scalars_and_lists(where):
    want = np.add([1, 2], 1, out=np.zeros(2), where=where)
    assert_same(ga.add([1, 2], 1, out=ga.zeros(2), where=where), want)


def test_where_without_out_warns_and_takes_part_in_broadcasting():
    mask = ga.ones((3, 1), bool)
    with pytest.warns(UserWarning, match="uninitialised"):
        assert_same(ga.add([1, 2], 1, where=mask), [[2, 3]] * 3)


def layouts_of(a):
    for axes in itertools.permutations(range(a.ndim)):
        yield a.transpose(axes).copy().transpose(np.argsort(axes))


@pytest.mark.parametrize("order", ["K", "A", "C", "F"])
@pytest.mark.parametrize(
    "other_shape", [(), (4,), (3, 1), (2, 1, 4), (2, 3, 1), (2, 3, 4)], ids=str
)
def test_results_are_stored_in_the_order_that_numpy_chooses(order, other_shape):
    pairs = itertools.product(
        layouts_of(random_array((2, 3, 4))), layouts_of(random_array(other_shape))
    )
    for (a, b), key in itertools.product(pairs, [np.s_[:], np.s_[::-1], np.s_[:, :1]]):
        assert_same_layout(
            ga.add(ga.asarray(a)[key], b, order=order), np.add(a[key], b, order=order)
        )


def test_zero_dimensional_results_are_values_unless_out_says_otherwise():
    assert not ga.add(1, 2).flags.writeable
    assert not any(part.flags.writeable for part in ga.modf(ga.asarray(1.5)))
    assert ga.add(1, 2, out=...).flags.writeable
    out = ga.zeros(())
    assert ga.add(1, 2, out=out).flags.writeable
    assert_same(out, 3.0)


def test_host_operands_go_to_the_device_of_the_others():
    x = ga.ones(2, device="cpu")
    assert ga.add([1, 2], x).device == "cpu"
    assert ga.add(np.ones(2), 1, out=x, where=[True, False]) is x
    assert ga.add([1, 2], 1).device == ga.add(1, 1).device == ga.default_device()


@pytest.mark.gpu
def test_operands_on_different_devices_are_refused():
    with pytest.raises(ValueError, match="different devices"):
        ga.add(ga.ones(2), ga.ones(2, device="cpu"))


def test_dropping_imaginary_parts_warns():
    z = ga.asarray([1 + 2j])
    with pytest.warns(np.exceptions.ComplexWarning):
        assert_same(ga.add(z, z, out=ga.empty(1), casting="unsafe"), [2.0])
    with pytest.warns(np.exceptions.ComplexWarning):
        assert_same(ga.add(z, z, dtype=float, casting="unsafe"), [2.0])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: ga.add(x), TypeError, "from 2 to 3 positional"),
        (lambda x: ga.add(x, x, x, x), TypeError, "from 2 to 3 positional"),
        (lambda x: ga.add(x, x, x, out=x), TypeError, "both by position and by keyword"),
        (lambda x: ga.add(x, x, axis=0), TypeError, "axis"),
        (lambda x: ga.add(x, "1"), TypeError, "does not support dtype"),
        (lambda x: ga.add(x, None), TypeError, "does not support dtype"),
        (lambda x: ga.add(x, np.ma.ones(3)), TypeError, "masked"),
        (lambda x: ga.add(x, [1, 2], out=x), ValueError, r"shapes \(3,\) \(2,\)"),
        (lambda x: ga.add(x, [[1], [2]], out=x), ValueError, "non-broadcastable output"),
        (lambda x: ga.add(x, x, out=np.ones(3)), TypeError, "must be a gpuarr array"),
        (lambda x: ga.add(1, 1, out=x[0]), TypeError, "not a scalar"),
        (lambda x: ga.add(x, x, out=(x, x)), ValueError, "tuple"),
        (lambda x: ga.modf(x, out=x), TypeError, "tuple of 2"),
        (lambda x: ga.modf(x, out=(x, ga.broadcast_to(x, 3))), ValueError, "read-only"),
        (lambda x: ga.add(x, 1j, out=x), TypeError, "from complex128 to float64"),
        (lambda x: ga.add(x, x, out=x, where=x), TypeError, "must be boolean"),
        (lambda x: ga.add(x, x, casting="any"), ValueError, "casting must be"),
        (lambda x: ga.add(x, x, casting=None), TypeError, "casting must be"),
        (lambda x: ga.add(x, x, order="Z"), ValueError, "order must be"),
        (lambda x: ga.add(x, x, subok=1), TypeError, "subok"),
        (lambda x: ga.invert(x), TypeError, r"'invert' is not supported .*\(float64\)"),
        (lambda x: ga.negative(x > 0), TypeError, "does not take booleans"),
    ],
)
def test_bad_calls_are_refused_and_write_nothing(call, error, message):
    x = ga.ones(3)
    with pytest.raises(error, match=message):
        call(x)
    assert_same(x, np.ones(3))
