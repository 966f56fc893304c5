"""Elementwise work gives the same bits unfused, interpreted and compiled."""

import numpy as np
import pytest

import gpuarr as ga
from fusion.observing import check_executors_agree
from support import ALL_DTYPES, random_array
from ufunc_cases import UFUNCS, as_tuple, special_values

SIZE = 259
KINDS = ["biu", "f", "c"]


def sample_dtypes(name):
    """Three of the dtypes with a loop for a ufunc. They vary, so that each is met often."""
    firsts = {types[0] for types in getattr(np, name).types}
    dtypes = [dtype for dtype in ALL_DTYPES if np.dtype(dtype).char in firsts]
    groups = [[dtype for dtype in dtypes if np.dtype(dtype).kind in kinds] for kinds in KINDS]
    return [group[UFUNCS.index(name) % len(group)] for group in groups if group]


def awkward_array(dtype, seed):
    """Special values in a random order, and then ordinary ones."""
    specials = np.random.default_rng(seed).choice(special_values(dtype), SIZE // 2)
    ordinary = random_array(SIZE - len(specials), dtype, seed)
    return np.concatenate([specials, ordinary / 50 if ordinary.dtype.kind in "fc" else ordinary])


@pytest.mark.parametrize("name", UFUNCS)
def test_ufuncs(name):
    function = getattr(ga, name)
    for dtype in sample_dtypes(name):
        hosts = [awkward_array(dtype, seed) for seed in range(function.nin)]
        if name == "ldexp":
            hosts[1] = awkward_array("int64", 1)
        elif name == "power" and hosts[1].dtype.kind == "i":
            hosts[1] = np.maximum(hosts[1], 0)
        first, *others = map(ga.asarray, hosts)
        keep = ga.asarray(np.arange(SIZE) % 16 > 0)

        def compute(first=first, others=others, keep=keep):
            # The selections put the ufunc in the middle of an expression.
            results = as_tuple(function(ga.where(keep, first, first[::-1]), *others))
            return [ga.where(keep, result, result.dtype.type(0)) for result in results]

        check_executors_agree(compute)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_a_cast_within_an_expression_rounds_as_a_stored_one(dtype):
    x, y = (ga.asarray(awkward_array("float64", seed)) for seed in range(2))
    check_executors_agree(lambda: (x * 1.1).astype(dtype) * y.astype(dtype) + y)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64"])
def test_each_step_is_rounded(dtype):
    # A fused multiply-add, or a wider intermediate, would keep what the product rounded off.
    x, y = (ga.asarray(random_array(SIZE, dtype, seed)) for seed in range(2))
    product = ga.asarray((x * y).get())
    assert not (x * y - product).any()
    check_executors_agree(lambda: (x * y + x) / y)


def test_scalars_are_arguments_and_not_part_of_a_kernel():
    x = ga.asarray(awkward_array("float32", 0))
    check_executors_agree(lambda: [x * scalar + 1 for scalar in (0, -0.0, 1, 0.1, np.inf, np.nan)])


# Each takes a function that makes a C-ordered array of a given shape.
LAYOUTS = {
    "aligned": lambda new: (new(4096), new(4096)),
    "odd tail": lambda new: (new(4099), new(4099)),
    "shorter than a load": lambda new: (new(3), new(3)),
    "unaligned alike": lambda new: (new(4100)[1:], new(4100)[1:]),
    "unaligned differently": lambda new: (new(4100)[1:-2], new(4100)[3:]),
    "reversed": lambda new: (new(4099)[::-1], new(4099)),
    "stepped": lambda new: (new(3000)[::3], new(2000)[::-2]),
    "0-d operand": lambda new: (new(4099), new(())),
    "broadcast row": lambda new: (new((37, 64)), new(64)),
    "broadcast column": lambda new: (new((37, 67)), new((37, 1))),
    "outer": lambda new: (new((67, 1)), new(129)),
    "padded rows": lambda new: (new((37, 80))[:, :64], new((37, 67))[:, 3:]),
    "transposed": lambda new: (new((128, 64)), new((64, 128)).T),
    "transposed with edges": lambda new: (new((131, 67)), new((67, 131)).T),
    "transposed and narrow": lambda new: (new((1031, 3)), new((3, 1031)).T),
    "transposed and reversed": lambda new: (new((131, 67))[::-1], new((67, 131)).T[:, ::-1]),
    "3-d permuted": lambda new: (new((5, 67, 35)), new((35, 5, 67)).transpose(1, 2, 0)),
    "5-d broadcast": lambda new: (new((3, 1, 5, 1, 7)), new((4, 1, 6, 1))),
    "8-d reversed axes": lambda new: (new((2, 3) * 4), new((3, 2) * 4).T),
}
each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


def operands(layout, *dtypes):
    remaining = enumerate(dtypes)

    def new(shape):
        seed, dtype = next(remaining)
        return ga.asarray(random_array(shape, dtype, seed))

    return layout(new)


@each_layout
@pytest.mark.parametrize("dtypes", [("float32", "float32"), ("uint8", "complex128")], ids="-".join)
def test_layouts_of_inputs(layout, dtypes):
    a, b = operands(layout, *dtypes)
    check_executors_agree(lambda: (a - b) * b + 1)


@each_layout
def test_masked_writes_leave_the_rest_alone(layout):
    a, b = operands(layout, "int16", "float32")
    *outer, length = np.broadcast_shapes(a.shape, b.shape)

    def compute():
        padded = ga.asarray(random_array((*outer, length + 2), "float32"))
        ga.subtract(a * 3, b, out=padded[..., 1:-1], where=a > b)
        return padded

    check_executors_agree(compute)


@pytest.mark.parametrize("name", ["odd tail", "reversed", "outer", "transposed with edges"])
def test_two_outputs(name):
    a, b = operands(LAYOUTS[name], "float32", "float32")

    def compute():
        quotient, remainder = ga.divmod(a * 3, b)
        outputs = [ga.zeros(quotient.shape, dtype, order) for dtype, order in ("fC", "dF")]
        ga.divmod(a + 1, b, out=tuple(outputs))
        return [quotient + remainder, quotient, *outputs]

    check_executors_agree(compute)


@pytest.mark.parametrize("name", ["odd tail", "unaligned differently", "stepped", "transposed"])
def test_updates_in_place(name):
    def compute():
        a, b = operands(LAYOUTS[name], "float32", "float16")
        a -= (a - b) * 0.1
        b[...] = a * b
        return a, b

    check_executors_agree(compute)


@pytest.mark.large
def test_more_than_2_to_the_32_elements():
    side = 2**16 + 16
    x = ga.arange(side, dtype="uint8")
    table = x[:, None] - x
    ga.synchronize()
    both = table + table.T
    ga.synchronize()
    assert table.item(-1, 0) == (side - 1) % 256
    assert not both.any()


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "complex128"])
@pytest.mark.parametrize("shape", [(17, 40), (130, 67), (3, 33, 70), (35, 2, 66)])
def test_transposed_inputs_of_each_width_and_with_partial_squares(shape, dtype):
    a = ga.asarray(random_array(shape, dtype, seed=1))
    b = ga.asarray(random_array(shape[::-1], dtype, seed=2))

    def compute():
        updated, masked = a.copy(), a.copy()
        ga.synchronize()
        updated += b.T[::-1]
        ga.subtract(b.T, b[::-1].T, out=masked, where=a > 50)
        return updated, masked, (a * b.T).copy()

    check_executors_agree(compute)
