import itertools

import numpy as np
import pytest

import gpuarr as ga
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array


def random_key(rng, shape):
    def bound(length):
        return None if rng.random() < 0.6 else int(rng.integers(-length - 2, length + 3))

    key = [
        int(rng.integers(-length, length))
        if length and rng.random() < 0.15
        else slice(bound(length), bound(length), int(rng.choice([1, 1, 1, -1, -1, 2, -2, 3])))
        for length in shape
    ]
    first, last = sorted(rng.integers(0, len(key) + 1, 2))
    key[first:last] = [...]
    if rng.random() < 0.3:
        key.insert(rng.integers(len(key) + 1), None)
    return tuple(key)


def random_view(rng, a):
    """A function that makes the same view of a NumPy array and of ours."""
    key, axes, order = random_key(rng, a.shape), rng.permutation(a.ndim), rng.choice(["C", "F"])
    lengths = rng.permutation(np.array(a.shape, int))
    views = [
        lambda m: m[key],
        lambda m: m[key],
        lambda m: m.transpose(axes),
        lambda m: m.reshape(lengths, order=str(order)),
        lambda m: m.squeeze(),
    ]
    return views[rng.integers(len(views))]


@pytest.mark.parametrize("seed", range(len(ALL_DTYPES)))
def test_random_chains_of_views_and_assignments(seed):
    rng = np.random.default_rng(seed)
    for _ in range(15):
        host_root = random_array(rng.integers(3, 8, rng.integers(1, 5)), ALL_DTYPES[seed], seed)
        root = ga.asarray(host_root)
        a, x = host_root, root
        for step in range(5):
            view = random_view(rng, a)
            a, x = view(a), view(x)
            assert_same_layout(x, a)
            key = random_key(rng, a.shape)
            shape = a[key].shape
            a[key] = x[key] = random_array(shape[rng.integers(len(shape) + 1) :], a.dtype, step)
            if a.ndim:
                a[::-1], x[::-1] = a.copy(), x
            assert_same(root, host_root)


def test_every_slice_of_a_short_axis():
    a = np.arange(4)
    x = ga.asarray(a)
    bounds = [None, -(10**30), -5, -4, -1, 0, 2, 4, 10**30]
    for key in itertools.product(bounds, bounds, [None, 3, -1, -2, 10**30, -(10**30)]):
        assert_same_layout(x[slice(*key)], a[slice(*key)])


@pytest.mark.parametrize(
    ("key", "error"),
    [
        (3, IndexError),
        (-4, IndexError),
        ((0, 4), IndexError),
        (2**32, IndexError),
        (10**30, IndexError),
        ((0, 0, 0), IndexError),
        ((..., ...), IndexError),
        ((None,) * 63, IndexError),
        (1.0, IndexError),
        ("a", IndexError),
        (np.float32(1), IndexError),
        (np.array([1.0]), IndexError),
        (slice(1.5), TypeError),
        (slice(None, None, 0), ValueError),
    ],
)
def test_bad_index_raises_what_numpy_raises(key, error):
    for a in (np.zeros((3, 4)), ga.zeros((3, 4))):
        with pytest.raises(error):
            a[key]
        with pytest.raises(error):
            a[key] = 0


def test_device_integers_serve_as_indices_and_bounds():
    a = random_array((5, 6))
    x, numbers = ga.asarray(a), ga.asarray([1, 4, -2], "int8")
    one, four, minus_two = numbers
    assert_same(x[one, minus_two], a[1, -2])
    assert_same(x[four:one:minus_two], a[4:1:-2])
    x[one][:] = a[1] = 0
    x[ga.asarray(2)][:] = a[np.asarray(2)][:] = 0  # a 0-d array selects a copy
    x[ga.asarray(3)] = a[np.asarray(3)] = 7
    assert_same(x, a)


def test_elements_are_copies_that_never_change():
    x = ga.arange(4)
    x[0], x[3] = x[3], x[0]
    for element in x:
        element >>= 1
    first = kept = x[0]
    first += 1
    for derived in (kept[...], kept[None], kept.reshape(1), kept.ravel(), ga.asarray(kept)):
        derived.fill(-1)
    with pytest.raises(TypeError, match="immutable"):
        kept[...] = 0
    assert_same(x, np.array([3, 1, 2, 0]))
    assert (int(first), int(kept)) == (4, 3)


@pytest.mark.parametrize(("limit", "want"), [(2, 2.0), (9, 3.0)])
def test_a_value_can_be_amended_through_a_mask_on_the_device(limit, want):
    x = ga.arange(4.0)
    for value in (x[3], x[:3].sum(), x[2] + 1):
        doubled, copied = value * 2, value[...]
        value[value > limit] = limit
        assert_same(value, want)
        assert ga.isscalar(value)
        assert not value.flags.writeable
        assert (float(doubled), float(copied)) == (6, 3)
        with pytest.raises(TypeError, match="immutable"):
            value[True] = 0
    assert_same(x, np.arange(4.0))


def test_an_ellipsis_gives_a_mutable_view_of_one_element():
    x = ga.zeros(3)
    element = x[1, ...]
    element += 2
    element[()] = element * 2
    assert_same(x, np.array([0.0, 4.0, 0.0]))


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("int8", -2.9),
        ("bool", 0.1),
        ("uint64", 2**64 - 1),
        ("float32", 10**30),
        ("float64", -0.0),
        ("complex64", 1 - 2j),
        ("float16", np.float64(0.1)),
        ("int16", [1.5, 2.5, -3.5]),
        ("uint8", np.array([1, 300, -1])),
        ("float64", np.ones((1, 1, 3), ">i2")),
        ("int32", range(3)),
    ],
)
def test_assignment_converts_as_numpy_does(dtype, value):
    a, x = np.zeros((2, 3), dtype), ga.zeros((2, 3), dtype)
    a[1] = x[1] = value
    assert_same(x, a)


@pytest.mark.parametrize(
    ("key", "value", "error"),
    [
        (0, 300, OverflowError),
        (..., [1, 2, 300], OverflowError),
        (0, float("nan"), ValueError),
        (0, 1j, TypeError),
        (0, None, TypeError),
        (..., [1, 2], ValueError),
        (..., np.ones((2, 3)), ValueError),
        (0, np.ones(2), ValueError),
    ],
)
def test_bad_assignment_raises_what_numpy_raises(key, value, error):
    for a in (np.zeros(3, "int8"), ga.zeros(3, "int8")):
        with pytest.raises(error):
            a[key] = value


def test_assignment_takes_an_array_from_another_device():
    x = ga.zeros(3)
    x[::-1] = ga.arange(3, device="cpu")
    assert_same(x, np.array([2.0, 1.0, 0.0]))


def test_fill_takes_one_value():
    x = ga.zeros((2, 4), "int16")
    x[:, ::2].fill(2.7)
    x[1].fill(x[0, 0] + 1)
    assert_same(x, np.array([[2, 0, 2, 0], [3, 3, 3, 3]], "int16"))
    with pytest.raises(ValueError, match="sequence"):
        x.fill([1, 2, 3, 4])
