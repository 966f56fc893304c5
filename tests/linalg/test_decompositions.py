"""Vectors are fixed only up to a sign or a phase, so they are held to what defines them."""

import numpy as np
import pytest

import gpuarr as ga
from matrices import DTYPES, OBLONGS, SQUARES, adjoint, assert_close, well_conditioned
from support import random_array

pytestmark = pytest.mark.stand_ins("cuBLAS", "cuSOLVER")


def assert_like(got, want):
    assert got._fields == want._fields
    assert [(x.shape, x.dtype) for x in got] == [(x.shape, x.dtype) for x in want]
    assert all(x.flags.c_contiguous for x in got)


def assert_orthonormal(columns):
    product = adjoint(columns) @ columns
    assert_close(
        product, np.broadcast_to(np.eye(columns.shape[-1], dtype=product.dtype), product.shape)
    )


def spoilt(a, upper):
    """With nonsense in the triangle that is not to be read."""
    unread = np.tri(a.shape[-1], k=-1, dtype=bool)
    return np.where(unread if upper else unread.T, np.nan if a.dtype.kind in "fc" else 77, a)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("upper", [False, True])
def test_cholesky(upper, dtype):
    for shape in SQUARES:
        a = well_conditioned(shape, "int64" if dtype == "int16" else dtype)
        a = a @ adjoint(a)
        got = ga.linalg.cholesky(spoilt(a, upper), upper=upper)
        assert_close(got, np.linalg.cholesky(a, upper=upper))


@pytest.mark.parametrize("shape", [(3, 3), (4, 3, 3)])
def test_cholesky_needs_a_positive_definite_matrix(shape):
    a = np.broadcast_to(np.eye(3), shape).copy()
    a.flat[-1] = -1
    with pytest.raises(np.linalg.LinAlgError, match="not positive definite"):
        ga.linalg.cholesky(a)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("mode", ["reduced", "complete"])
def test_qr(mode, dtype):
    for shape in OBLONGS:
        a = well_conditioned(shape, dtype)
        got, want = ga.linalg.qr(a, mode), np.linalg.qr(a, mode)
        assert_like(got, want)
        assert_orthonormal(got.Q)
        assert_close(got.Q @ got.R, a.astype(want.R.dtype))
        assert_close(abs(got.R), abs(want.R))


def test_the_other_modes_of_qr():
    for shape in OBLONGS:
        a = well_conditioned(shape)
        assert_close(abs(ga.linalg.qr(a, "r")), abs(np.linalg.qr(a, "r")))
        (reflectors, scales), want = ga.linalg.qr(a, "raw"), np.linalg.qr(a, "raw")
        assert_close(abs(reflectors), abs(want[0]))
        assert scales.shape == want[1].shape


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("triangle", "LU")
def test_hermitian_eigenvalues(triangle, dtype):
    for shape in SQUARES:
        a = random_array(shape, dtype)
        a = a + adjoint(a)
        got, want = ga.linalg.eigh(spoilt(a, triangle == "U"), triangle), np.linalg.eigh(a)
        assert_like(got, want)
        values, vectors = got
        assert_close(values, want.eigenvalues)
        assert_close(ga.linalg.eigvalsh(spoilt(a, triangle == "U"), triangle), want.eigenvalues)
        assert_orthonormal(vectors)
        assert_close((vectors * values[..., None, :]) @ adjoint(vectors), a.astype(vectors.dtype))


@pytest.mark.parametrize("dtype", DTYPES)
def test_general_eigenvalues(dtype):
    for shape in SQUARES:
        a = random_array(shape, dtype)
        values, vectors = ga.linalg.eig(a)
        want = np.linalg.eigvals(a)
        want = want.astype(np.promote_types(want.dtype, "complex64"))
        for got in (values, ga.linalg.eigvals(a)):
            assert got.dtype == want.dtype
            assert_close(ga.sort(got.real), np.sort(want.real))
            assert_close(ga.sort(got.imag), np.sort(want.imag))
        assert_close(vectors * values[..., None, :], a.astype(want.dtype) @ vectors.get())
        assert_close(ga.linalg.norm(vectors, axis=-2), np.ones_like(want.real))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("full", [False, True])
def test_svd(full, dtype):
    for shape in OBLONGS:
        a = random_array(shape, dtype)
        got, want = ga.linalg.svd(a, full), np.linalg.svd(a, full)
        assert_like(got, want)
        (u, values, vh), k = got, min(shape[-2:])
        assert_close(values, want.S)
        assert_close(ga.linalg.svdvals(a), want.S)
        assert_orthonormal(u)
        assert_orthonormal(vh.mT)
        assert_close((u[..., :k] * values[..., None, :]) @ vh[..., :k, :], a.astype(u.dtype))


@pytest.mark.parametrize("dtype", DTYPES[1:])
@pytest.mark.parametrize("shape", [(100, 100), (130, 100)], ids=str)
def test_svd_of_singular_and_nearly_singular_matrices(shape, dtype):
    left, _, right = np.linalg.svd(random_array(shape, dtype), False)
    graded = [left * np.logspace(0, -digits, 100) @ right for digits in (2, 5, 10, 14, 20)]
    for a in (*graded, np.zeros(shape), np.ones(shape), np.eye(*shape, k=1)):
        matrix = a.astype(dtype)
        u, values, vh = ga.linalg.svd(matrix, False)
        assert_close(values, np.linalg.svdvals(matrix))
        assert_close(ga.linalg.svdvals(matrix), np.linalg.svdvals(matrix))
        assert_orthonormal(u)
        assert_close(u * values @ vh, matrix)


@pytest.mark.parametrize("dtype", DTYPES[1:])
@pytest.mark.parametrize("shape", [(5, 6, 6), (6, 6), (2, 40, 40), (100, 100)], ids=str)
@pytest.mark.parametrize("power", [-0.8, -0.4, 0.4, 0.8])
def test_spectra_of_huge_and_tiny_matrices(power, shape, dtype):
    a = random_array(shape, dtype)
    a = (a + adjoint(a)) * np.finfo(dtype).max ** power
    assert_close(ga.linalg.eigvalsh(a), np.linalg.eigvalsh(a))
    assert_close(ga.linalg.svdvals(a), np.linalg.svdvals(a))


def test_hermitian_svd():
    a = random_array((3, 6, 6), "complex128")
    a = a + adjoint(a)
    u, values, vh = ga.linalg.svd(a, hermitian=True)
    assert_close(values, np.linalg.svdvals(a))
    assert_close(ga.linalg.svd(a, compute_uv=False, hermitian=True), np.linalg.svdvals(a))
    assert_close((u * values[..., None, :]) @ vh, a)


def test_more_matrices_than_a_batch_holds():
    a = random_array((40_000, 2, 2))
    assert_close(ga.linalg.eigvalsh(a), np.linalg.eigvalsh(a))
    assert_close(ga.linalg.svdvals(a), np.linalg.svdvals(a))


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (np.linalg.LinAlgError, lambda xp: xp.linalg.eig([[1, np.inf], [0, 1]])),
        (np.linalg.LinAlgError, lambda xp: xp.linalg.eigvals([[1, np.nan], [0, 1]])),
        (np.linalg.LinAlgError, lambda xp: xp.linalg.svd(xp.full((3, 3), np.nan))),
        (np.linalg.LinAlgError, lambda xp: xp.linalg.eigh(xp.ones((2, 3)))),
        (np.linalg.LinAlgError, lambda xp: xp.linalg.qr(xp.ones(3))),
        (ValueError, lambda xp: xp.linalg.eigh(xp.eye(2), "X")),
        (ValueError, lambda xp: xp.linalg.qr(xp.eye(2), "thin")),
    ],
)
def test_errors_are_numpys(error, call):
    for xp in (np, ga):
        with pytest.raises(error):
            call(xp)
