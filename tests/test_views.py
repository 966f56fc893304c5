import itertools

import numpy as np
import pytest
from numpy.exceptions import AxisError

import gpuarr as ga
from support import ALL_DTYPES, COMPLEX_DTYPES, assert_same, assert_same_layout, random_array

LAYOUTS = {
    "C": lambda a: a,
    "F": lambda a: a.T,
    "permuted": lambda a: a.transpose(1, 0, 2),
    "reversed": lambda a: a[::-1, :, ::-1],
    "inner step": lambda a: a[..., ::2],
    "outer step": lambda a: a[::2],
    "cropped": lambda a: a[:, 1:3],
    "unit axes": lambda a: a[:, None, 2:3],
    "empty": lambda a: a[:, :0],
}


@pytest.fixture(params=LAYOUTS)
def pair(request):
    a = random_array((4, 3, 6), "int32")
    return LAYOUTS[request.param](a), LAYOUTS[request.param](ga.asarray(a))


def shapes_of_size(size):
    if size == 0:
        return [(0,), (3, 0), (0, 2, 5)]
    divisors = [n for n in range(1, size + 1) if size % n == 0]
    pairs = itertools.product(divisors, repeat=2)
    return [(-1,), (1, -1, 1), *((m, -1, n) for m, n in pairs if size % (m * n) == 0)]


@pytest.mark.parametrize("order", "CFA")
def test_reshape_copies_exactly_when_numpy_does(pair, order):
    a, x = pair
    for shape in shapes_of_size(a.size):
        want, got = a.reshape(shape, order=order), x.reshape(shape, order=order)
        assert_same_layout(got, want)
        if a.size == 0 or np.shares_memory(a, want):
            assert x.reshape(shape, order=order, copy=False).data_ptr == got.data_ptr == x.data_ptr
        else:
            assert got.data_ptr != x.data_ptr
            with pytest.raises(ValueError, match="without a copy"):
                x.reshape(shape, order=order, copy=False)


def test_ravel_in_memory_order_leaves_broadcast_axes_in_place():
    a = np.arange(6).reshape(2, 3).T
    assert_same(ga.broadcast_to(a, (2, 3, 2)).ravel("K"), np.broadcast_to(a, (2, 3, 2)).ravel("K"))


def test_reshape_with_copy_never_shares():
    x = ga.arange(6)
    ga.reshape(x, (2, 3), copy=True).fill(0)
    assert_same(x.reshape(3, 2), np.arange(6).reshape(3, 2))


@pytest.mark.parametrize("order", "CFAK")
def test_ravel_and_flatten(pair, order):
    a, x = pair
    assert_same_layout(x.ravel(order), a.ravel(order))
    assert_same_layout(x.flatten(order), a.flatten(order))
    if a.size:
        assert ga.may_share_memory(ga.ravel(x, order), x) == np.shares_memory(a.ravel(order), a)
        assert not ga.may_share_memory(x.flatten(order), x)


@pytest.mark.parametrize(
    "rearrange",
    [
        lambda xp, a: a.T,
        lambda xp, a: a.mT,
        lambda xp, a: a.transpose(),
        lambda xp, a: a.transpose(*np.roll(range(a.ndim), 1)),
        lambda xp, a: xp.transpose(a, range(-a.ndim, 0)),
        lambda xp, a: xp.matrix_transpose(a),
        lambda xp, a: xp.swapaxes(a, 0, -1),
        lambda xp, a: xp.moveaxis(a, 0, -1),
        lambda xp, a: xp.moveaxis(a, (2, 0), (0, 1)),
        lambda xp, a: xp.squeeze(a[None]),
        lambda xp, a: a[None, ..., None].squeeze((0, -1)),
        lambda xp, a: xp.expand_dims(a, -1),
        lambda xp, a: xp.expand_dims(a, (3, 0)),
        lambda xp, a: xp.broadcast_to(a, (2, *a.shape)),
        lambda xp, a: a.view(),
    ],
)
def test_rearranging_axes_gives_numpys_view(pair, rearrange):
    a, x = pair
    got, want = rearrange(ga, x), rearrange(np, a)
    assert_same_layout(got, want)
    assert got.data_ptr == x.data_ptr
    for flag in ("C_CONTIGUOUS", "F_CONTIGUOUS", "WRITEABLE", "OWNDATA"):
        assert got.flags[flag] == want.flags[flag]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda xp, a: a.reshape(5), ValueError),
        (lambda xp, a: a.reshape(-1, 4), ValueError),
        (lambda xp, a: a.reshape(-1, -1), ValueError),
        (lambda xp, a: a[:0].reshape(0, -1), ValueError),
        (lambda xp, a: a.reshape(2**62, 2**62, -1), ValueError),
        (lambda xp, a: a.reshape(6, *[1] * 64), ValueError),
        (lambda xp, a: a.reshape(6, order="K"), ValueError),
        (lambda xp, a: a.reshape(6.0), TypeError),
        (lambda xp, a: a.reshape(), TypeError),
        (lambda xp, a: a.ravel("X"), ValueError),
        (lambda xp, a: a.transpose(0), ValueError),
        (lambda xp, a: a.transpose(0, 0), ValueError),
        (lambda xp, a: a.transpose(0, 2), AxisError),
        (lambda xp, a: a.swapaxes(0, -3), AxisError),
        (lambda xp, a: a[0].mT, ValueError),
        (lambda xp, a: a.squeeze(0), ValueError),
        (lambda xp, a: xp.moveaxis(a, (0, 1), 0), ValueError),
        (lambda xp, a: xp.expand_dims(a, 3), AxisError),
        (lambda xp, a: xp.expand_dims(a, (1, 1)), ValueError),
        (lambda xp, a: xp.broadcast_to(a, (3, 3)), ValueError),
        (lambda xp, a: xp.broadcast_to(a, (4, 2, 3)).fill(0), ValueError),
        (lambda xp, a: a.T.view("int8"), ValueError),
        (lambda xp, a: a.view("complex128"), ValueError),
        (lambda xp, a: a[0, 0, ...].view("int8"), ValueError),
        (lambda xp, a: a.imag.fill(1), ValueError),
        (lambda xp, a: setattr(a, "imag", 1), TypeError),
    ],
)
def test_bad_requests_raise_what_numpy_raises(call, error):
    for xp in (np, ga):
        with pytest.raises(error):
            call(xp, xp.zeros((2, 3)))


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_real_and_imaginary_parts(dtype):
    a = random_array((3, 4), dtype)
    x = ga.asarray(a)
    assert_same_layout(ga.real(x[::-1]), a[::-1].real)
    assert_same(ga.imag(x.T), a.T.imag)


@pytest.mark.parametrize("dtype", COMPLEX_DTYPES)
def test_parts_can_be_assigned(dtype):
    x = ga.zeros((2, 2), dtype)
    x.real = [1, 2]
    x.imag = 3
    x.imag[0, 0] = -1
    assert_same(x, np.array([[1 - 1j, 2 + 3j], [1 + 3j, 2 + 3j]], dtype))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "float32", "int64", "complex128"])
def test_view_reinterprets_the_bytes(dtype):
    a = random_array((4, 8), "float32")
    assert_same_layout(ga.asarray(a)[::-2].view(dtype), a[::-2].view(dtype))


def test_view_refuses_misaligned_and_byte_swapped_elements():
    x = ga.zeros((3, 9), "uint8")
    for misaligned in (x[0, 1:], x[:, :8]):
        with pytest.raises(ValueError, match="aligned"):
            misaligned.view("int32")
    with pytest.raises(TypeError, match="byte order"):
        x[0, :8].view(">i4")


def test_may_share_memory():
    x = ga.arange(10)
    assert ga.may_share_memory(x[:6], x[::-1][:5])
    assert not ga.may_share_memory(x[:5], x[5:])
    assert not ga.may_share_memory(x, x.copy())
    assert not ga.may_share_memory(x, x.get())


def test_may_share_memory_with_numpy():
    a = np.zeros(10)
    x = ga.from_dlpack(a)
    assert ga.may_share_memory(a, a[2:])
    assert ga.may_share_memory(x, a[2:])
    assert ga.may_share_memory(a, x[2:])
    assert not ga.may_share_memory(x[:5], a[5:])
