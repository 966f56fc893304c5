import copy
import gc
import operator
import weakref

import numpy as np
import pytest

import gpuarr as ga
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_attributes(dtype):
    a = random_array((3, 4, 5), dtype)
    root = ga.asarray(a)
    x, a = root[1:, ::-2], a[1:, ::-2]
    for name in ("shape", "strides", "dtype", "ndim", "size", "itemsize", "nbytes"):
        assert getattr(x, name) == getattr(a, name)
    assert x.data_ptr - root.data_ptr == 35 * a.itemsize
    assert (ga.shape(x), ga.ndim(x), ga.size(x), ga.size(x, -1)) == (a.shape, 3, 20, 5)


def test_base_is_the_owner():
    x = ga.arange(6)
    assert x.base is None
    assert x.flags.owndata
    assert x[1:].reshape(1, 5).T.base is x
    assert x[0].base is None


def test_view_keeps_memory_alive_and_the_last_one_frees_it():
    gc.collect()
    before = ga.memory.info().resident_bytes
    x = ga.arange(1000)
    view, reference = x[-2:], weakref.ref(x)
    del x
    assert view.tolist() == [998, 999]
    del view
    assert reference() is None
    assert ga.memory.info().resident_bytes == before


def test_read_only_flag_guards_the_array_and_its_later_views():
    x = ga.zeros(3)
    x.flags.writeable = False
    view = x[1:]
    for target in (x, view):
        with pytest.raises(ValueError, match="read-only"):
            target[0] = 1
    for fixed in (view, x[0]):
        with pytest.raises(ValueError, match="writeable"):
            fixed.flags.writeable = True
    x.flags["WRITEABLE"] = view.flags.writeable = True
    view[0] = 1
    assert x.tolist() == [0, 1, 0]
    assert "WRITEABLE : True" in repr(x.flags)


@pytest.mark.parametrize("order", "CFAK")
def test_astype_and_copy_follow_order(order):
    a = random_array((2, 3, 4))
    for axes in [(0, 1, 2), (2, 1, 0), (1, 2, 0)]:
        x, want = ga.asarray(a).transpose(axes), a.transpose(axes)
        assert_same_layout(x.astype("int16", order), want.astype("int16", order))
        assert_same_layout(x.copy(order), want.copy(order))


def test_astype_checks_casting_and_copies_unless_told_not_to():
    x = ga.ones((2, 2))
    assert x.astype(float, copy=False) is ga.astype(x, float, copy=False) is x
    assert not ga.may_share_memory(x.astype(float), x)
    assert x.astype(float, "F", copy=False).flags.f_contiguous
    assert x.astype("float32", casting="same_kind", device="cpu").device == "cpu"
    with pytest.raises(TypeError, match="safe"):
        x.astype("float32", casting="safe")
    with pytest.raises(ValueError, match="casting"):
        x.astype("float32", casting="careful")


def test_the_function_astype_takes_the_methods_keywords():
    x = ga.ones((2, 2))
    assert ga.astype(x, "float32", order="F", subok=False).flags.fnc
    with pytest.raises(TypeError, match="safe"):
        ga.astype(x, "float32", casting="safe")


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_copy_module_makes_independent_arrays(duplicate):
    x = ga.ones((2, 3), order="F")
    y = duplicate(x)
    x.fill(0)
    assert_same_layout(y, np.ones((2, 3), order="F"))


def test_sequence_protocol():
    x = ga.arange(6).reshape(3, 2)
    assert len(x) == 3
    assert [row.tolist() for row in x] == [[0, 1], [2, 3], [4, 5]]
    assert [int(element) for element in reversed(x[0])] == [1, 0]
    assert 5 in x
    assert 6 not in x
    assert None not in x


def test_numbers():
    x = ga.asarray([2.75, 0.0])
    assert (int(x[0]), float(x[0]), complex(x[0])) == (2, 2.75, 2.75 + 0j)
    assert (bool(x[0]), bool(x[1:])) == (True, False)
    assert operator.index(ga.asarray(2**64 - 1)) == 2**64 - 1
    assert f"{x[0]:6.1f}|{x[0]}|{x}" == "   2.8|2.75|[2.75 0.  ]"


@pytest.mark.parametrize(
    ("convert", "data", "error"),
    [
        (len, 1, TypeError),
        (iter, 1, TypeError),
        (bool, [1, 2], ValueError),
        (bool, [], ValueError),
        (int, [1, 2], TypeError),
        (int, np.nan, ValueError),
        (float, 1j, TypeError),
        (operator.index, 1.0, TypeError),
        (operator.index, True, TypeError),
        (operator.index, [1], TypeError),
        (hash, 1, TypeError),
        ("{:.1f}".format, [1.0], TypeError),
        (lambda a: a.__delitem__(0), [1], ValueError),
    ],
)
def test_bad_conversions_raise_what_numpy_raises(convert, data, error):
    for xp in (np, ga):
        with pytest.raises(error):
            convert(xp.asarray(data))


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_values_hash_as_numpys_scalars(dtype):
    a = random_array(3, dtype)
    value = ga.asarray(a)[1]
    for same in (value, value.T, value[()], value.copy()):
        assert hash(same) == hash(a[1])
    assert {a[1].item(): "found"}[value.astype(dtype)] == "found"


def test_nan_value_keeps_its_hash():
    value = ga.full(1, np.nan)[0]
    assert value in {value}


def test_numpy_operands_on_the_left_give_our_arrays():
    a, x = np.arange(3.0), ga.arange(3.0)
    assert_same(a + x, a + a)
    assert_same(np.float32(2) * x, 2 * a)
    assert_same(a < x, a < a)
