"""Absurd shapes, too many dimensions and sizes that overflow are refused at once."""

import numpy as np
import pytest

import gpuarr as ga
from conformance import cases, check
from layouts import peak_bytes_of
from support import assert_same, random_array

HUGE = 2**62

CALLS = [
    *(
        f"{make}({shape})"
        for make in ("empty", "zeros", "ones", "rng.random", "rng.standard_normal", "indices")
        for shape in ("(HUGE, 4)", "(2**32, 2**32)", "(2**70,)", "(1,) * 65", "(-1,)", "(2**55,)")
    ),
    *(f"{make}(HUGE)" for make in ("arange", "eye", "tri", "hanning", "triu_indices")),
    *(f"{make}(HUGE)" for make in ("fft.fftfreq", "rng.permutation", "diag_indices")),
    "ga.arange(0, 1e300, 1e-300)",
    "ga.linspace(0, 1, HUGE)",
    "ga.full((HUGE, HUGE), 1)",
    "ga.mgrid[:HUGE, :HUGE]",
    "ga.asarray(nested(65))",
    "ga.array(v, ndmin=65)",
    "v.reshape((1,) * 64 + (4,))",
    "v.reshape(HUGE + 1, 4)",
    "v.reshape(HUGE, HUGE, -1)",
    "v[(None,) * 64]",
    "v[ga.zeros((1,) * 64, int), None]",
    "v.copy().resize(HUGE, 4)",
    "ga.expand_dims(v, tuple(range(64)))",
    "ga.stack([v.reshape((1,) * 63 + (4,))] * 2)",
    "ga.add.outer(v.reshape((1,) * 32 + (4,)), v.reshape((1,) * 32 + (4,)))",
    "ga.broadcast_to(v, (HUGE, HUGE, 4))",
    "ga.lib.stride_tricks.as_strided(v, (HUGE,), (HUGE,))",
    "ga.tile(v, HUGE)",
    "ga.tile(v, (2**31, 2**31))",
    "ga.repeat(v, HUGE)",
    "ga.repeat(v, [HUGE] * 4)",
    "ga.resize(v, (HUGE, 4))",
    "ga.pad(v, HUGE)",
    "ga.diag(v, HUGE)",
    "ga.vander(v, HUGE)",
    "ga.fft.fft(v, HUGE)",
    "ga.fft.irfftn(v, [HUGE], [0])",
    "ga.bincount([HUGE])",
    "ga.bincount([1], minlength=HUGE)",
    "ga.histogram(v, HUGE)",
    "ga.histogramdd(ga.ones((2, 5)), 2**14)",
    "ga.unpackbits(ga.ones(1, 'uint8'), count=HUGE)",
    "ga.unravel_index(1, (HUGE, HUGE))",
    "ga.ravel_multi_index((1, 1), (HUGE, HUGE))",
    "rng.choice(5, HUGE)",
    "rng.multinomial(1, [1.0], (HUGE, 4))",
    "long[:, None] + long",
    "long[:, None] @ long[None]",
    "long[long_index[:, None] + long_index]",
    *(
        call.format(indices)
        for indices in ("ga.broadcast_to(long_index[:1], 2**55)", "many[:, None] + many")
        for call in (
            "v[{}]",
            "ga.add.at(v, {}, 1)",
            "v.take({})",
            "ga.choose({}, [1, 2])",
            "ga.unravel_index({}, (2, 2))",
            "ga.ravel_multi_index([{}], [4])",
        )
    ),
    "ga.take_along_axis(v[None], many[:, None] + many, 1)",
    "ga.zeros(range(HUGE))",
    "v.reshape(range(HUGE))",
    "ga.tensordot(v, v, HUGE)",
    "ga.array_split(v, HUGE)",
    "ga.array_split(v, 2**63 - 1)",
    "ga.split(v[:0], HUGE)",
    "ga.outer(long, long)",
    "ga.kron(long, long)",
    "ga.meshgrid(long, long)",
    "ga.einsum('i,j->ij', long, long)",
    "ga.concatenate([ga.broadcast_to(v[:1], 2**59)] * 32)",
    "ga.sort(ga.broadcast_to(v[:1], 2**55))",
    "ga.broadcast_to(v[:1], 2**55).get()",
]


def nested(depth):
    return [nested(depth - 1)] if depth else 1.0


@pytest.mark.parametrize("call", CALLS)
def test_it_is_refused_and_the_device_works_on(call):
    names = vars(ga) | globals() | {"v": ga.arange(4.0), "rng": ga.random.default_rng(0)}
    names["long"] = ga.broadcast_to(ga.ones(1), 2**40)
    names["long_index"] = ga.broadcast_to(ga.zeros(1, int), 2**40)
    names["many"] = ga.zeros(2**21, int)
    with pytest.raises((ValueError, IndexError, OverflowError, MemoryError)):
        eval(call, names)
    assert names["v"].sum() == 6


@pytest.mark.parametrize(
    "call",
    [
        "indices((N, N, N))",
        "mgrid[:N, :N, 0 : 1 : N * 1j]",
        "fromfunction(max, (N, N, N))",
        "tri(N, 2**40)",
        "triu_indices(N, 0, 2**40)",
        "histogramdd(ones((2, 3)), N)",
        "fft.fftn(ones((1, 1, 1)), (N, N, N), (0, 1, 2))",
        "fft.irfftn(ones((1, 1, 1)), (N, N, N), (0, 1, 2))",
    ],
)
def test_an_overflow_is_found_before_any_axis_is_worked_on(call):
    def refused():
        with pytest.raises(ValueError, match="overflows"):
            eval(call, vars(ga) | {"N": 2**24})

    assert peak_bytes_of(refused)[0] < 2**24


def test_what_has_an_answer_gets_it_at_once():
    assert ga.polyder(ga.arange(4.0), HUGE).shape == (0,)
    assert_same(
        ga.linalg.pinv(ga.zeros((0, 2**40), int)), np.linalg.pinv(np.zeros((0, 2**40), int))
    )


@cases(
    "np.linalg.solve(a + 100 * np.eye(3), a[0])",
    "np.repeat(a, 2)",
    "np.repeat(a, 2, axis=1)",
    "np.repeat(a, 3, axis=-1)",
    "np.repeat(np.zeros((0,) * a.ndim), 2, axis=0)",
    "np.tile(a, 2)",
    "np.tile(a, (2, 1, 3))",
    "np.tile(np.zeros((0,) * a.ndim), 2)",
)
@pytest.mark.parametrize("ndim", [35, 64])
def test_all_64_dimensions_can_be_used(source, ndim):
    a = random_array((2, *(1,) * (ndim - 3), 3, 3), "int8").astype(float)
    assert check(source, roundings=100, a=a)


def test_broadcasting_goes_on_where_numpys_functions_stop():
    deep, row = ga.ones((2, *(1,) * 63)), ga.ones(3)
    shape = (2, *(1,) * 62, 3)
    assert ga.array_equiv(deep, row)
    assert not ga.array_equiv(deep * row, row[1:])
    assert ga.broadcast(deep, row).shape == shape
    assert [each.shape for each in ga.broadcast_arrays(deep, row)] == [shape, shape]
    assert ga.random.default_rng(0).normal(deep, row).shape == shape
    crossed = np.cross([[1.0, 1, 1]] * 2, [0, 1, 3]).reshape(shape)
    assert_same(ga.cross(deep * row, [0, 1, 3]), crossed)
