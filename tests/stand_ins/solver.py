"""cuSOLVER, and the batched factorisations of cuBLAS, on SciPy's LAPACK."""

import numpy as np
from scipy.linalg import get_lapack_funcs

from stand_ins import DATA_TYPES, StandIn, blas, matrix, memory

LIBRARY = StandIn()
HANDLE, PARAMETERS, GESVDJ_INFO, SYEVJ_INFO = 0x501F, 0x9A2A, 0x7AC0, 0x7AD0
OBJECTS = {"": HANDLE, "Params": PARAMETERS, "GesvdjInfo": GESVDJ_INFO, "SyevjInfo": SYEVJ_INFO}
LETTERS = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128}
DEVICE_ROOM, HOST_ROOM = 3000, 70
ROOM = "plplp"

unconverged = set()  # the routines that say so of their first matrix

for kind, address in OBJECTS.items():

    @LIBRARY.function("p", f"cusolverDnCreate{kind}")
    def create(place, address=address):
        memory(place, np.uint64)[...] = address

    @LIBRARY.function("p", f"cusolverDnDestroy{kind}")
    def destroy(given, address=address):
        assert given == address


def lapack(name, a, *arguments, **keywords):
    return get_lapack_funcs(name, [a])(a, *arguments, **keywords)


def real(dtype):
    return np.finfo(dtype).dtype


def report(statuses, routine, count=1):
    memory(statuses, np.int32, count)[...] = 0
    memory(statuses, np.int32)[...] = routine in unconverged


def routine(parameters, is_batched=False, answers=""):
    """Register a 64-bit routine and its query. It gets what lies between handles and room."""
    batch = "l" if is_batched else ""

    def register(function):
        name = f"cusolverDnX{function.__name__}"
        # The query of getrf leaves out the pivots.
        asked = parameters.replace("lpi", "li") if function.__name__ == "getrf" else parameters

        @LIBRARY.function(f"pp{asked}pp{batch}", f"{name}_bufferSize")
        def query(handle, options, *arguments):
            assert (handle, options) == (HANDLE, PARAMETERS)
            device, host = arguments[len(asked) :][:2]
            memory(device, np.uint64)[...], memory(host, np.uint64)[...] = DEVICE_ROOM, HOST_ROOM

        @LIBRARY.function(f"pp{parameters}{ROOM}{batch}{answers}", name)
        def run(handle, options, *arguments):
            assert (handle, options) == (HANDLE, PARAMETERS)
            device, device_bytes, host, host_bytes, *rest = arguments[len(parameters) :]
            assert (device_bytes, host_bytes) == (DEVICE_ROOM, HOST_ROOM)
            memory(device, np.uint8, device_bytes)[...] = memory(host, np.uint8, host_bytes)[0] = (
                255
            )
            function(*arguments[: len(parameters)], *rest)

        return function

    return register


def typed(library, parameters, name):
    """Register a function under each of LAPACK's letters. It gets the dtype first."""

    def register(function):
        for letter, dtype in LETTERS.items():
            symbol = name.format(letter)
            symbol = symbol.replace("orgqr", "ungqr") if letter in "CZ" else symbol
            symbol = symbol.replace("syevj", "heevj") if letter in "CZ" else symbol
            library.function(parameters, symbol)(lambda *rest, dtype=dtype: function(dtype, *rest))
        return function

    return register


def batch_of(table, dtype, rows, columns, leading, count):
    assert 0 < count < 2**16
    addresses = memory(table, np.uint64, count).tolist()
    return [matrix(address, dtype, rows, columns, leading) for address in addresses]


def factor_lu(a, pivots):
    a[...], swaps, status = lapack("getrf", a)
    pivots[...] = swaps + 1
    return status


def solve_lu(lu, pivots, b):
    b[...] = lapack("getrs", lu, pivots - 1, b)[0]


def factor_cholesky(a, triangle):
    assert triangle == 0
    a[...], status = lapack("potrf", a, lower=True)
    a[np.triu_indices(len(a), 1)] = np.nan
    return status


@routine("lliplpi")
def getrf(m, n, a_type, a, leading, pivots, compute_type, status):
    assert a_type == compute_type
    factors = matrix(a, DATA_TYPES[a_type], m, n, leading)
    memory(status, np.int32)[...] = factor_lu(factors, memory(pivots, np.int64, n))


@LIBRARY.function("ppilliplpiplp")
def cusolverDnXgetrs(
    handle, options, operation, n, columns,
    a_type, a, a_leading, pivots, b_type, b, b_leading, status,
):  # fmt: skip
    assert (handle, options, operation, a_type) == (HANDLE, PARAMETERS, 0, b_type)
    dtype = DATA_TYPES[a_type]
    sides = matrix(b, dtype, n, columns, b_leading)
    solve_lu(matrix(a, dtype, n, n, a_leading), memory(pivots, np.int64, n), sides)
    report(status, "getrs")


@typed(blas.LIBRARY, "pipippi", "cublas{}getrfBatched")
def getrf_batched(dtype, handle, n, table, leading, pivots, statuses, count):
    assert handle == blas.HANDLE
    pairs = batch_of(table, dtype, n, n, leading, count), memory(pivots, np.int32, (count, n))
    memory(statuses, np.int32, count)[...] = list(map(factor_lu, *pairs))


@typed(blas.LIBRARY, "piiipippipi", "cublas{}getrsBatched")
def getrs_batched(
    dtype, handle, operation, n, columns, a, a_leading, pivots, b, b_leading, status, count
):  # fmt: skip
    assert (handle, operation) == (blas.HANDLE, 0)
    factors = batch_of(a, dtype, n, n, a_leading, count)
    sides = batch_of(b, dtype, n, columns, b_leading, count)
    for each in zip(factors, memory(pivots, np.int32, (count, n)), sides, strict=True):
        solve_lu(*each)
    report(status, "getrs")


@routine("ilipli")
def potrf(triangle, n, a_type, a, leading, compute_type, status):
    assert a_type == compute_type
    factor = matrix(a, DATA_TYPES[a_type], n, n, leading)
    memory(status, np.int32)[...] = factor_cholesky(factor, triangle)


@typed(LIBRARY, "piipipi", "cusolverDn{}potrfBatched")
def potrf_batched(dtype, handle, triangle, n, table, leading, statuses, count):
    assert handle == HANDLE
    batch = batch_of(table, dtype, n, n, leading, count)
    memory(statuses, np.int32, count)[...] = [factor_cholesky(each, triangle) for each in batch]


def factor_qr(a, scales):
    a[...], scales[...], *_ = lapack("geqrf", a)


@routine("lliplipi")
def geqrf(m, n, a_type, a, leading, scales_type, scales, compute_type, status):
    assert a_type == scales_type == compute_type
    dtype = DATA_TYPES[a_type]
    factor_qr(matrix(a, dtype, m, n, leading), memory(scales, dtype, min(m, n)))
    report(status, "geqrf")


@typed(blas.LIBRARY, "piipippi", "cublas{}geqrfBatched")
def geqrf_batched(dtype, handle, m, n, a, leading, scales, status, count):
    assert handle == blas.HANDLE
    batches = (
        batch_of(a, dtype, m, n, leading, count),
        batch_of(scales, dtype, min(m, n), 1, m, count),
    )
    for factors, column in zip(*batches, strict=True):
        factor_qr(factors, column[:, 0])
    report(status, "geqrf")


@typed(LIBRARY, "piiipipp", "cusolverDn{}orgqr_bufferSize")
def orgqr_query(dtype, handle, m, n, k, a, leading, scales, elements):
    memory(elements, np.int32)[...] = DEVICE_ROOM


@typed(LIBRARY, "piiipippip", "cusolverDn{}orgqr")
def orgqr(dtype, handle, m, n, k, a, leading, scales, room, elements, status):
    assert (handle, elements) == (HANDLE, DEVICE_ROOM)
    assert m >= n >= k
    memory(room, dtype, elements)[...] = np.nan
    q = matrix(a, dtype, m, n, leading)
    q[...] = lapack("orgqr", q, memory(scales, dtype, k))[0]
    report(status, "orgqr")


@routine("iiliplipi", is_batched=True)
def syevBatched(job, triangle, n, a_type, a, leading, w_type, w, compute_type, statuses, count):
    dtype = DATA_TYPES[a_type]
    assert (compute_type, DATA_TYPES[w_type]) == (a_type, real(dtype))
    assert count < 30_000
    stack = memory(a, dtype, (count, n, n), (n * leading, 1, leading))
    values, vectors = np.linalg.eigh(stack, "LU"[triangle])
    memory(w, real(dtype), (count, n))[...] = values
    stack[...] = vectors if job else np.nan
    report(statuses, "syevd", count)


@routine("iiliplipi")
def syevd(*arguments):
    syevBatched(*arguments, 1)


@typed(LIBRARY, "piiipipppi", "cusolverDn{}syevjBatched_bufferSize")
def syevj_query(dtype, *arguments):
    memory(arguments[-3], np.int32)[...] = DEVICE_ROOM


@typed(LIBRARY, "piiipippippi", "cusolverDn{}syevjBatched")
def syevj(dtype, handle, job, triangle, n, a, leading, w, room, elements, statuses, options, count):
    assert (handle, options, elements) == (HANDLE, SYEVJ_INFO, DEVICE_ROOM)
    assert n <= 32
    memory(room, dtype, elements)[...] = np.nan
    stack = memory(a, dtype, (count, n, n), (n * leading, 1, leading))
    values, vectors = np.linalg.eigh(stack, "LU"[triangle])
    memory(w, real(dtype), (count, n))[...] = values
    stack[...] = vectors if job and "syevj" not in unconverged else np.nan
    report(statuses, "syevj", count)


@routine("iiliplipiplipli")
def geev(
    left_job, job, n, a_type, a, leading, w_type, w,
    left_type, left, left_leading, right_type, right, right_leading, compute_type, status,
):  # fmt: skip
    assert left_job == 0
    assert a_type == left_type == right_type == compute_type
    dtype = DATA_TYPES[a_type]
    assert DATA_TYPES[w_type] == np.promote_types(dtype, np.complex64)
    given = matrix(a, dtype, n, n, leading)
    *parts, _, vectors, _ = lapack("geev", given, compute_vl=False)
    memory(w, DATA_TYPES[w_type], n)[...] = parts[0] + 1j * sum(parts[1:])
    if job:
        matrix(right, dtype, n, n, right_leading)[...] = vectors
    given[...] = np.nan
    report(status, "geev")


@routine("bblliplipiplipli")
def gesvd(
    u_job, v_job, m, n, a_type, a, leading, s_type, s,
    u_type, u, u_leading, v_type, vh, v_leading, compute_type, status,
):  # fmt: skip
    dtype = DATA_TYPES[a_type]
    assert a_type == u_type == v_type == compute_type
    assert (u_job, DATA_TYPES[s_type]) == (v_job, real(dtype))
    assert m >= n
    given = matrix(a, dtype, m, n, leading)
    left, memory(s, real(dtype), n)[...], right = np.linalg.svd(given, chr(u_job) == "A")
    if chr(u_job) != "N":
        matrix(u, dtype, *left.shape, u_leading)[...] = left
        matrix(vh, dtype, n, n, v_leading)[...] = right
    given[...] = np.nan
    report(status, "gesvd")


@routine("iilliplipiplipli", answers="p")
def gesvdp(
    job, is_economical, m, n, a_type, a, leading, s_type, s,
    u_type, u, u_leading, v_type, v, v_leading, compute_type, status, perturbation,
):  # fmt: skip
    dtype = DATA_TYPES[a_type]
    assert a_type == u_type == v_type == compute_type
    given = matrix(a, dtype, m, n, leading)
    is_singular = np.linalg.matrix_rank(given) < n
    memory(perturbation, np.float64)[...] = is_singular
    left, values, right = np.linalg.svd(given + is_singular, not is_economical)
    memory(s, DATA_TYPES[s_type], n)[...] = values
    matrix(u, dtype, *left.shape, u_leading)[...] = left if job else np.nan
    matrix(v, dtype, n, n, v_leading)[...] = right.conj().T if job else np.nan
    given[...] = np.nan
    report(status, "gesvdp")


@typed(LIBRARY, "piiipippipippi", "cusolverDn{}gesvdjBatched_bufferSize")
def gesvdj_query(dtype, *arguments):
    memory(arguments[-3], np.int32)[...] = DEVICE_ROOM


@typed(LIBRARY, "piiipippipipippi", "cusolverDn{}gesvdjBatched")
def gesvdj(
    dtype, handle, job, m, n, a, leading, s, u, u_leading, v, v_leading,
    room, elements, statuses, options, count,
):  # fmt: skip
    assert (handle, options, elements) == (HANDLE, GESVDJ_INFO, DEVICE_ROOM)
    assert max(m, n) <= 32
    memory(room, dtype, elements)[...] = np.nan
    given = memory(a, dtype, (count, m, n), (n * leading, 1, leading))
    left, values, right = np.linalg.svd(given)
    memory(s, real(dtype), values.shape)[...] = np.nan if "gesvdj" in unconverged else values
    memory(u, dtype, left.shape, (m * u_leading, 1, u_leading))[...] = left if job else np.nan
    memory(v, dtype, right.shape, (n * v_leading, v_leading, 1))[...] = (
        right.conj() if job else np.nan
    )
    given[...] = np.nan
    report(statuses, "gesvdj", count)
