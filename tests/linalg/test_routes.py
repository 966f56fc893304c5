"""Which of cuSOLVER's routines are called, and what becomes of their failures."""

import numpy as np
import pytest

import gpuarr as ga
from matrices import assert_close, well_conditioned
from stand_ins import blas, solver, standing_in

pytestmark = pytest.mark.no_device

ALLOCATION_FAILED, INVALID_VALUE = 2, 3


@pytest.fixture(autouse=True)
def stand_ins():
    with standing_in("cuBLAS", "cuSOLVER"):
        yield


@pytest.mark.parametrize("name", ["inv", "det", "cholesky", "qr", "eigh", "svd"])
def test_many_small_matrices_take_few_calls(name):
    getattr(ga.linalg, name)(ga.broadcast_to(ga.eye(4), (500, 4, 4)))
    calls = solver.LIBRARY.calls + blas.LIBRARY.calls
    assert any("Batched" in call for call in calls)
    assert len(calls) < 20


def test_one_matrix_is_factored_once_for_a_stack_of_sides():
    ga.linalg.solve(well_conditioned((5, 5)), ga.ones((50, 5, 2)))
    assert solver.LIBRARY.calls.count("cusolverDnXgetrf") == 1


def test_a_version_without_batched_eigenvalues_takes_them_in_turn(monkeypatch):
    monkeypatch.delitem(solver.LIBRARY.functions, "cusolverDnXsyevBatched")
    monkeypatch.delitem(solver.LIBRARY.functions, "cusolverDnXgeev")
    a = well_conditioned((3, 40, 40))
    with standing_in("cuSOLVER"):
        assert_close(ga.linalg.eigvalsh(a), np.linalg.eigvalsh(a))
        with pytest.raises(RuntimeError, match=r"too old to have cusolverDnXgeev.*pip install"):
            ga.linalg.eig(a)


def test_jacobis_method_has_a_fall_back(monkeypatch):
    monkeypatch.setattr(solver, "unconverged", {"gesvdj", "syevj"})
    a = well_conditioned((3, 4, 4))
    assert_close(ga.linalg.svdvals(a), np.linalg.svdvals(a))
    assert_close(ga.linalg.eigvalsh(a), np.linalg.eigvalsh(a))


@pytest.mark.parametrize("failing", [None, "cusolverDnXgesvdp", "cusolverDnXgesvdp_bufferSize"])
def test_the_polar_method_has_a_fall_back(failing):
    solver.LIBRARY.failures[failing] = [INVALID_VALUE]
    a = well_conditioned((2, 40, 40))
    assert_close(ga.linalg.svd(a).S, np.linalg.svdvals(a))
    assert solver.LIBRARY.calls.count("cusolverDnXgesvd") == (2 if failing else 0)


@pytest.mark.parametrize("name", ["eig", "eigh", "svd"])
def test_no_convergence_is_an_error(name, monkeypatch):
    monkeypatch.setattr(solver, "unconverged", {"geev", "syevd", "gesvd", "gesvdj"})
    with pytest.raises(np.linalg.LinAlgError, match="did not converge"):
        getattr(ga.linalg, name)(ga.eye(3))


def test_a_shortage_halfway_starts_again_from_the_operand():
    a = well_conditioned((2, 70, 70))
    solver.LIBRARY.failures["cusolverDnXgetrf"] = [0, ALLOCATION_FAILED]
    assert_close(ga.linalg.inv(a), np.linalg.inv(a))
    solver.LIBRARY.failures["cusolverDnXgetrf"] = [ALLOCATION_FAILED] * 2
    with pytest.raises(ga.OutOfMemoryError, match="cuSOLVER"):
        ga.linalg.inv(a)


def test_a_size_that_cusolver_refuses_is_named():
    solver.LIBRARY.failures["cusolverDnXsyevd_bufferSize"] = [INVALID_VALUE]
    with pytest.raises(ValueError, match="3 by 3 matrix of float64 is too large"):
        ga.linalg.eigh(ga.eye(3))


def test_a_pause_destroys_the_handles():
    ga.linalg.inv(ga.eye(3))
    ga.pause()
    ga.resume()
    assert solver.LIBRARY.calls.count("cusolverDnDestroy") == 1
