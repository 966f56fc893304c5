import numpy as np
import pytest

import gpuarr as ga
from layouts import LAYOUTS, in_any_layout, laid_out
from matrices import assert_close
from stand_ins import fft as cufft
from stand_ins import standing_in
from support import ALL_DTYPES, assert_same, random_array

pytestmark = pytest.mark.stand_ins("cuFFT")

ONE_AXIS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
SEVERAL_AXES = [name + suffix for suffix in "2n" for name in ONE_AXIS[:4]]
NORMS = [None, "backward", "ortho", "forward"]


def takes_real(name):
    return name.startswith(("rfft", "ihfft"))


def signal_for(name, shape, seed=0):
    return random_array(shape, "float64" if takes_real(name) else "complex128", seed)


def compare(name, x, host, *arguments, **keywords):
    want = getattr(np.fft, name)(host, *arguments, **keywords)
    got = getattr(ga.fft, name)(x, *arguments, **keywords)
    if host.dtype == "float16":  # for which NumPy rounds the scale to float16
        assert_same(got, want, atol=2e-3 * abs(want).max())
    else:
        assert_close(got, want)
    assert_same(x, host)
    assert not ga.may_share_memory(got, x)


@pytest.mark.parametrize("name", ONE_AXIS + SEVERAL_AXES)
def test_every_dtype_and_norm(name):
    for i, dtype in enumerate(ALL_DTYPES):
        if not (takes_real(name) and "complex" in dtype):
            host = random_array((3, 6, 10), dtype)
            compare(name, ga.asarray(host), host, norm=NORMS[i % 4])


@pytest.mark.parametrize("name", ONE_AXIS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_lengths_along_each_axis(name, layout):
    host = signal_for(name, (5, 8, 7))
    for axis in range(3):
        for n in (None, 1, 2, 5, 6, 16, 131):
            compare(name, laid_out(host, layout), host, n, axis)


@pytest.mark.parametrize("seed", range(12))
def test_random_calls(seed):
    rng = np.random.default_rng(seed)
    for _ in range(25):
        name, ndim = rng.choice(SEVERAL_AXES[4:]), rng.integers(1, 6)
        host = signal_for(name, rng.choice([1, 2, 3, 4, 6], ndim), seed)
        axes = rng.choice(ndim, rng.integers(1, ndim + 1), replace=rng.random() < 0.2).tolist()
        lengths = rng.choice([-1, 1, 2, 4, 5], len(axes)).tolist()
        compare(name, in_any_layout(rng, host), host, lengths, axes, rng.choice(NORMS))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("axis", range(3))
def test_results_are_stored_as_the_input_is(order, axis):
    for name in ONE_AXIS:
        result = getattr(ga.fft, name)(ga.ones((4, 6, 8), order=order), axis=axis)
        assert result.flags[f"{order}_CONTIGUOUS"]


def test_out_may_be_the_input():
    host = signal_for("fft", (6, 8))
    x = ga.array(host)
    assert ga.fft.fft2(x, out=x) is x
    assert_close(x, np.fft.fft2(host))
    narrow = ga.empty((6, 5), "complex64")
    assert_close(ga.fft.ihfft(host.real, out=narrow), np.fft.ihfft(host.real).astype("complex64"))


def test_empty_arrays():
    for shape, n in [((0, 4), None), ((3, 0), 4)]:
        assert_same(ga.fft.fft(ga.ones(shape), n), np.fft.fft(np.ones(shape), n))


@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
@pytest.mark.parametrize("axes", [None, 0, (2, 1), [-1, -1], ()])
def test_shifts(name, axes):
    for shape in [(5, 4, 7), (1, 0, 2)]:
        host = random_array(shape, "int8")
        want = getattr(np.fft, name)(host, axes) if axes != () else host
        assert_same(getattr(ga.fft, name)(host, axes), want)


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
@pytest.mark.parametrize("n", [1, 2, 7, np.int64(10)])
def test_frequencies(name, n):
    assert_same(getattr(ga.fft, name)(n, 0.3), getattr(np.fft, name)(n, 0.3))


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda xp: xp.fft.fft(xp.ones(4), 0)),
        (ValueError, lambda xp: xp.fft.fft(xp.ones(4), -1)),
        (ValueError, lambda xp: xp.fft.fft(xp.ones(0))),
        (ValueError, lambda xp: xp.fft.irfft(xp.ones(1))),
        (ValueError, lambda xp: xp.fft.hfft(xp.ones(4), norm="unit")),
        (ValueError, lambda xp: xp.fft.fftn(xp.eye(4), (2, 2), (0,))),
        (ValueError, lambda xp: xp.fft.fft(xp.ones(4), out=xp.ones(3, complex))),
        (ValueError, lambda xp: xp.fft.fftfreq(4.0)),
        (IndexError, lambda xp: xp.fft.fft(xp.ones(4), axis=1)),
        (IndexError, lambda xp: xp.fft.fft2(xp.ones(4))),
        (TypeError, lambda xp: xp.fft.rfft(xp.ones(4, complex))),
        (TypeError, lambda xp: xp.fft.fft(xp.ones(4), 2.5)),
        (TypeError, lambda xp: xp.fft.fft(xp.ones(4), out=xp.ones(4))),
    ],
)
def test_errors_are_numpys(error, call):
    for xp in (np, ga):
        with pytest.raises(error):
            call(xp)


@pytest.mark.large
@pytest.mark.parametrize("name", ["rfft", "irfft"])
def test_a_batch_that_is_split(name):
    host = random_array((7, 1025), "float32")
    rows = np.arange(2**17 + 3) % 7
    got = getattr(ga.fft, name)(ga.asarray(host)[rows], 1025)
    assert_close(got, getattr(np.fft, name)(host, 1025)[rows])


@pytest.mark.no_device
def test_plans_are_reused_bounded_and_freed_by_a_pause():
    with standing_in("cuFFT"):
        for n in range(2, 100):
            ga.fft.fft(ga.ones(n))
            ga.fft.ifft(ga.ones(2))
        assert cufft.LIBRARY.calls.count("cufftXtMakePlanMany") == 98
        assert len(cufft.plans) == 32
        ga.pause()
        ga.resume()
        assert not cufft.plans


@pytest.mark.no_device
def test_a_plan_that_fails_is_not_kept():
    with standing_in("cuFFT"):
        cufft.LIBRARY.failures["cufftXtMakePlanMany"] = [8, 2]
        with pytest.raises(ValueError, match=r"cuFFT cannot transform signals of shape \(5,\)"):
            ga.fft.fft(ga.ones(5))
        # The second failure is a shortage, for which room is made.
        assert_close(ga.fft.fft(ga.ones(5)), np.fft.fft(np.ones(5)))
        assert len(cufft.plans) == 1
