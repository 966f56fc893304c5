"""How elementwise work walks memory: strides, tiles, alignment, overlap and size."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gpuarr as ga
from support import INTEGER_DTYPES, assert_same, random_array

ONE_OF_EACH_SIZE = ["uint8", "int16", "float32", "int64", "complex128"]


def random_view(rng, shape, dtype):
    """A buffer, and a function that makes of it or of its copy a jumbled view with `shape`."""
    axes = rng.permutation(len(shape))
    steps = rng.choice([1, 1, 1, -1, 2], len(shape))
    margins = rng.integers(0, 2, len(shape))
    stored = [
        shape[axis] * abs(step) + margin
        for axis, step, margin in zip(axes, steps, margins, strict=True)
    ]
    trim = tuple(slice(int(margin), None) for margin in margins)
    stride = tuple(slice(None, None, int(step)) for step in steps)
    buffer = random_array(stored, dtype, seed=rng.integers(2**32))
    return buffer, lambda a: a[trim][stride].transpose(np.argsort(axes).tolist())


@pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE)
@pytest.mark.parametrize(
    "shape",
    [(1,), (5003,), (1500, 3), (3, 2500), (70, 65), (400, 2, 2), (5, 1, 33, 4), (3,) * 5],
    ids=str,
)
def test_random_strides_and_broadcasts(dtype, shape):
    rng = np.random.default_rng(len(shape))
    for _ in range(6):
        thin = [length if rng.random() < 0.5 else 1 for length in shape]
        buffers, views = zip(
            *(random_view(rng, s, dtype) for s in (shape, thin, shape)), strict=True
        )
        placed = [ga.asarray(buffer) for buffer in buffers]
        ga.subtract(*(view(x) for view, x in zip(views, placed, strict=True)))
        np.subtract(*(view(a) for view, a in zip(views, buffers, strict=True)))
        assert_same(placed[2], buffers[2])


@pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE)
@pytest.mark.parametrize("size", [1, 31, 32, 33, 2047, 2048, 2049, 300_001])
def test_any_length_and_alignment_writes_no_further_than_it_should(dtype, size):
    a = random_array(size + 8, dtype)
    x = ga.asarray(a)
    for i, j, k in [(0, 0, 0), (1, 0, 0), (0, 0, 1), (7, 2, 3)]:
        want, out = np.zeros_like(a), ga.zeros_like(x)
        ga.add(x[i : i + size], x[j : j + size], out=out[k : k + size])
        want[k : k + size] = a[i : i + size] + a[j : j + size]
        assert_same(out, want)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize("columns", [3, 1000, 4096])
def test_arrays_large_enough_for_full_tiles(dtype, columns):
    a = np.resize(random_array(10_007, dtype), (5_000_000 // columns, columns))
    x = ga.asarray(a)
    assert_same(x - x[0], a - a[0])
    assert_same(x[1:, 1:] > x[:-1, :1], a[1:, 1:] > a[:-1, :1])
    assert_same(x[::-1].astype("float64"), a[::-1].astype("float64"))


@pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE)
@pytest.mark.parametrize("run", [15, 16, 17, 63, 64, 127, 511, 512])
def test_tiles_of_several_runs(dtype, run):
    a = random_array((40, 7, 2 * run + 1), dtype)
    x = ga.asarray(a)
    for m, xp in ((a, np), (x, ga)):
        left, right = m[:, 1:, :run], m[::-1, :-1, :run:-1]
        xp.add(right[:, :, :1], m[:, 1:, 1::2], out=left)
        xp.subtract(left[0], left, out=right, where=left.real > 0)
    assert_same(x, a)


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_division_by_one_number(dtype):
    limits = np.iinfo(dtype)
    near_powers = [s * 2**n + k for s in (1, -1) for n in range(65) for k in (-1, 0, 1)]
    edges = [v for v in {*near_powers, *range(-128, 256)} if limits.min <= v <= limits.max]
    noise = np.random.default_rng(0).integers(limits.min, limits.max, 300, dtype)
    a = np.concatenate([np.array(edges, dtype), noise])
    x = ga.asarray(a)
    with np.errstate(all="ignore"):
        for divisor in a[: len(edges) + 20]:
            assert_same(x // divisor, a // divisor)
            assert_same(x % divisor, a % divisor)
        # All but the last are the same.
        divisors = np.append(np.full(a.size - 1, 7, dtype), a.dtype.type(3))
        for b in (divisors, divisors[:1]):
            for got, want in zip(divmod(x, ga.asarray(b)), divmod(a, b), strict=True):
                assert_same(got, want)


DIGESTS = """
import warnings, zlib
import numpy as np, gpuarr as ga
from reduction_reference import REDUCTIONS
from support import REAL_DTYPES, random_array

def show(label, function, *operands, **keywords):
    try:
        result = function(*operands, **keywords)
    except (TypeError, ValueError):
        return
    values = (result[-1] if isinstance(result, tuple) else result).get()
    # Which of two NaNs survives an operation is up to the compiler.
    print(label, zlib.crc32(np.where(values == values, values, values.dtype.type(1)).tobytes()))

warnings.simplefilter("ignore")
specials = np.array([np.nan, np.inf, -np.inf, -0.0, 0.0, 0.5, -2.5, 1e-7, 3e9, -1e19])
for dtype in REAL_DTYPES:
    a, b = (random_array((300, 131), dtype, seed) for seed in range(2))
    a[0, :100], b[0, :100] = specials.repeat(10), np.tile(specials, 10)
    x, y = ga.asarray(a), ga.asarray(b)
    for name, ufunc in sorted(vars(ga).items()):
        if isinstance(ufunc, ga.ufunc):
            show(f"{name} {dtype}", ufunc, *(x[:3], y[:3], y[3:6])[: ufunc.nin])
    for target in REAL_DTYPES:
        show(f"{dtype} to {target}", x[:3, ::-1].astype, target)
    show(f"// {dtype}", ga.floor_divide, x[:3, ::2], 7)
    for name in REDUCTIONS:
        for operand in (x, x[1:], x[1:].reshape(-1, 13)):
            for axis in (None, 0, 1):
                show(f"{name} {dtype} {axis}", getattr(ga, name), operand, axis=axis)
"""


@pytest.mark.no_device
def test_the_cpu_gives_the_same_bits_without_avx2():
    def digests(avx2):
        path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
        settings = {"GPUARR_DEVICE": "cpu", "_GPUARR_AVX2": avx2, "PYTHONPATH": path}
        command = [sys.executable, "-c", DIGESTS]
        return subprocess.check_output(command, env=os.environ | settings, text=True).splitlines()

    wide = digests("1")
    assert len(wide) > 3000
    assert digests("0") == wide


def test_more_axes_than_one_launch_describes():
    a = random_array((2,) * 16 + (3, 2), "int16")
    x = ga.asarray(a)
    assert_same(x.T.copy(), a.T)
    assert_same(ga.clip(x.T[::-1], x.T.copy(), 50), np.clip(a.T[::-1], a.T, 50))


def test_64_dimensions():
    a = random_array((3,) + (1,) * 62 + (2,))
    assert_same(ga.asarray(a) + ga.asarray(a).T[:1, ..., 1:], a + a.T[:1, ..., 1:])


@pytest.mark.parametrize("shapes", [((0,), ()), ((2, 0), (2, 1)), ((0, 1), (3,))], ids=str)
def test_empty_operands(shapes):
    a, b = map(np.ones, shapes)
    assert_same(ga.asarray(a) + ga.asarray(b), a + b)


OVERLAPS = [
    (np.s_[1:], np.s_[:-1]),
    (np.s_[:-1], np.s_[1:]),
    (np.s_[:, 1:], np.s_[:, :-1]),
    (np.s_[:], np.s_[::-1]),
    (np.s_[:], np.s_[:]),
    (np.s_[:], np.s_[:1]),
    (np.s_[:], np.s_[:, 5:6]),
    (np.s_[:], np.s_[7, 7, ...]),
    (np.s_[:, ::2], np.s_[:, 1::2]),
    (np.s_[:, ::2], np.s_[:, :100]),
    (np.s_[:, 2::2], np.s_[:, :-2:2]),
]


@pytest.mark.parametrize(("target", "source"), OVERLAPS, ids=str)
def test_overlapping_input_is_read_before_it_is_written(target, source):
    a = random_array((200, 200), "int32")
    x = ga.asarray(a)
    for m in (a, x):
        m[target] += m[source]
        m -= m.T
        m[target] = m[source]
    assert_same(x, a)


def test_overlap_between_views_of_different_dtypes():
    a = random_array(6000, "int32")
    x = ga.asarray(a)
    x[...] = x.view("int16")[:6000]
    a[...] = a.view("int16")[:6000].copy()
    assert_same(x, a)
    x.view("float32")[...] = x
    assert_same(x.view("float32"), a.astype("float32"))


def test_two_outputs_may_replace_the_inputs():
    a, b = random_array(5000, "int64"), random_array(5000, "int64", seed=1) | 1
    for order in itertools.permutations(range(2)):
        operands = ga.asarray(a), ga.asarray(b)
        results = ga.divmod(*operands, out=tuple(operands[i] for i in order))
        assert_same(results[0], a // b)
        assert_same(results[1], a % b)


def test_mask_may_overlap_the_output():
    a = random_array(5000, bool)
    x = ga.asarray(a)
    ga.logical_not(x[1:], out=x[1:], where=x[:-1])
    np.logical_not(a[1:], out=a[1:], where=a[:-1].copy())
    assert_same(x, a)


def test_overlap_with_memory_that_came_back_through_dlpack():
    x = ga.arange(5000)
    x[1:] += ga.from_dlpack(x)[:-1]
    assert_same(x[1:], 2 * np.arange(1, 5000) - 1)


def test_views_that_cannot_clash_are_not_copied():
    x = ga.ones(2**20)
    ga.memory.reset_peak()
    before = ga.memory.info().peak_bytes
    x += x
    x[::2] += x[1::2]
    x[: 2**19] += x[2**19 :]
    assert ga.memory.info().peak_bytes == before


@pytest.mark.large
def test_more_than_2_to_the_32_elements():
    rows, columns = 2**16 + 1, 2**16 + 3
    a, b = random_array((rows, 1), "uint8"), random_array(columns, "uint8", seed=1)
    x = ga.asarray(a) + ga.asarray(b)
    x += 1
    for row in (0, 2**15, rows - 2, rows - 1):
        assert_same(x[row], a[row] + b + 1)
    assert_same(x[:, -1], a[:, 0] + b[-1] + 1)
