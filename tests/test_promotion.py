"""Which dtype a ufunc gives, or which error, for every mixture of operands."""

import itertools
import operator

import numpy as np
import pytest

import gpuarr as ga
import newest_numpy
from support import ALL_DTYPES, INTEGER_DTYPES, assert_same
from ufunc_cases import UFUNCS, check_ufunc, on_device, outcome, special_values

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's, and ComplexWarning

ARRAYS = [np.ones(0, dtype) for dtype in ALL_DTYPES]
SCALARS = [True, 1, 1.0, 1j, np.uint8(1), np.int64(1), np.float32(1)]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def check_outcomes(name, candidates, **keywords):
    ours, theirs = getattr(ga, name), getattr(newest_numpy, name)
    pairs = [(candidate, on_device(candidate)) for candidate in candidates]
    for chosen in itertools.product(pairs, repeat=theirs.nin):
        hosted, placed = zip(*chosen, strict=True)
        want = outcome(theirs, *hosted, **newest_numpy.keywords_for(keywords))
        assert outcome(ours, *placed, **keywords) == want, (hosted, keywords)


@pytest.mark.parametrize("name", UFUNCS)
def test_result_dtypes(name):
    check_outcomes(name, ARRAYS + SCALARS)


@pytest.mark.parametrize("name", UFUNCS)
def test_dtype_keyword(name):
    operands = [np.ones(0, code) for code in "?bLfD"] + [1, 1.0]
    for dtype in ALL_DTYPES:
        check_outcomes(name, operands, dtype=dtype)


@pytest.mark.parametrize("casting", ["no", "equiv", "safe", "same_kind", "unsafe"])
@pytest.mark.parametrize("name", ["add", "divide", "less", "logical_or", "sqrt", "absolute"])
def test_casting_keyword(name, casting):
    for dtype in (None, "bool", "uint8", "float32"):
        check_outcomes(name, [*ARRAYS, 1, 1.0, 1j], dtype=dtype, casting=casting)


@pytest.mark.parametrize("casting", ["no", "equiv", "safe", "same_kind", "unsafe"])
def test_casting_to_out(casting):
    for a, out in itertools.product(ARRAYS, repeat=2):
        got = outcome(ga.maximum, a, a, out=ga.asarray(out), casting=casting)
        assert got == outcome(np.maximum, a, a, out=out, casting=casting), (a, out)


@pytest.mark.parametrize("first", ALL_DTYPES)
def test_mixed_dtypes_give_the_right_values(first):
    for second in ALL_DTYPES:
        for name in ("add", "less", "equal", "logical_and"):
            check_ufunc(name, special_values(first)[:40, None], special_values(second)[:40])


def test_dtype_keyword_sets_the_precision_of_the_arithmetic():
    a = np.array([200, 255], np.uint8)
    assert_same(ga.add(a, a, dtype="uint16"), np.add(a, a, dtype="uint16"))
    assert_same(ga.add(a, a, out=ga.empty(2, "uint16")), (a + a).astype("uint16"))


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_python_int_must_fit_an_integer_array(dtype):
    info, x = np.iinfo(dtype), ga.zeros(2, dtype)
    for number in (info.min, info.max):
        assert_same(x + number, np.full(2, number, dtype))
    for number in (info.min - 1, info.max + 1, 10**30, -(10**400)):
        with pytest.raises(OverflowError, match=f"out of bounds for {dtype}"):
            x + number


def test_python_int_beside_floats():
    for dtype, number in itertools.product("efdF", (2**24 + 1, 2**63, -(2**70), 2**60 + 2**36 + 1)):
        check_ufunc("add", np.zeros(2, dtype), number)
    check_ufunc("divide", np.array([3], np.uint8), 2**70)
    with pytest.raises(OverflowError, match="too large to convert to float"):
        ga.ones(2) * 10**400


@pytest.mark.parametrize("compare", COMPARISONS)
@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_comparisons_with_any_python_int_are_exact(compare, dtype):
    a, info = special_values(dtype), np.iinfo(dtype)
    x = ga.asarray(a)
    for number in (info.min - 1, info.min, -1, info.max, info.max + 1, 2**63, 10**400, -(2**70)):
        assert_same(compare(x, number), [compare(item, number) for item in a.tolist()])
        assert_same(compare(number, x), [compare(number, item) for item in a.tolist()])


@pytest.mark.parametrize("compare", COMPARISONS)
def test_comparisons_of_int64_with_uint64_are_exact(compare):
    signed = np.array([-(2**63), -1, 0, 2**53, 2**53 + 1, 2**63 - 1])
    unsigned = np.array([0, 2**53, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1], np.uint64)[:, None]
    for a, b in itertools.permutations([signed, unsigned]):
        assert_same(compare(ga.asarray(a), ga.asarray(b)), compare(a, b))
        assert_same(compare(ga.asarray(a), b.flat[2]), compare(a, b.flat[2]))


def test_python_ints_alone_may_need_uint64():
    check_ufunc("negative", 2**63)
    check_ufunc("less", -1, 2**63)
    check_ufunc("less", 2**70, 5)


def test_dtype_functions_take_our_arrays():
    x = ga.zeros(3, "int8")
    assert ga.result_type(x, 1) == ga.int8
    assert ga.result_type(x, ga.zeros((), "uint8"), ga.float16) == ga.float16
    assert ga.promote_types(x.dtype, ga.uint8) == ga.int16
    assert ga.can_cast(x, ga.int16)
    assert not ga.can_cast(x, ga.uint64)
