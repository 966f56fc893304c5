import tracemalloc

import numpy as np
import pytest

import gpuarr as ga
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array


def unaligned(a):
    moved = np.empty(a.nbytes + 1, "uint8")[1:].view(a.dtype).reshape(a.shape)
    moved[...] = a
    return moved


LAYOUTS = {
    "C": lambda a: a,
    "F": np.asfortranarray,
    "permuted": lambda a: a.transpose(1, 2, 0),
    "strided": lambda a: a.T[::-1, 1:, ::2],
    "read-only broadcast": lambda a: np.broadcast_to(a[0], a.shape),
    "byte-swapped": lambda a: a.astype(a.dtype.newbyteorder()).T,
    "unaligned": unaligned,
    "empty": lambda a: a[:, :0],
    "0-d": lambda a: a[0, 0, 0, ...],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_numpy_arrays_keep_values_and_memory_order(layout, device):
    for dtype in ALL_DTYPES:
        a = LAYOUTS[layout](random_array((3, 4, 5), dtype))
        want = a.astype(dtype)
        x = ga.asarray(a)
        assert_same_layout(x, want)
        assert x.device == device
        assert x.flags.writeable
        assert a.size == 0 or x.get().strides == want.strides


@pytest.mark.parametrize("order", "CFAK")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_dtype_and_order_are_honoured(layout, order):
    a = LAYOUTS[layout](random_array((3, 4, 5)))
    assert_same_layout(ga.array(a, "int16", order=order), a.astype("int16", order))
    x, a = ga.asarray(a), a.astype("float64")
    assert_same_layout(ga.array(x, "float32", order=order), a.astype("float32", order))
    assert_same_layout(ga.copy(x, order), np.copy(a, order))


@pytest.mark.parametrize(
    "data",
    [
        True,
        3,
        2**63,
        -0.0,
        1j,
        np.float16(2),
        [],
        [[]],
        [[1, 2], [3, 4.5]],
        (np.int8(1), np.uint8(2)),
        range(4),
        [np.ones(2, "f4")] * 2,
        memoryview(b"abc"),
    ],
    ids=lambda data: type(data).__name__,
)
def test_python_data(data):
    assert_same(ga.asarray(data), np.asarray(data))
    assert_same(ga.array(data, complex, ndmin=3), np.array(data, complex, ndmin=3))
    assert_same(ga.ascontiguousarray(data), np.ascontiguousarray(data))
    assert_same_layout(ga.asfortranarray(data), np.asfortranarray(data))


@pytest.mark.parametrize("dtype", [None, "int16"])
@pytest.mark.parametrize(
    "nest",
    [
        lambda m: [m[0, 0], m[1, 1]],
        lambda m: [m[0, 0], 2.5],
        lambda m: [m, m[::-1]],
        lambda m: ([m[0], [1, 2, 3]], np.ones((2, 3), "int8")),
    ],
)
def test_lists_that_hold_our_arrays_stay_on_the_device(nest, dtype, monkeypatch):
    monkeypatch.setattr(ga.config, "strict", True)
    a = random_array((2, 3), "float32")
    assert_same(ga.asarray(nest(ga.asarray(a)), dtype), np.asarray(nest(a), dtype))


def test_ragged_and_endless_lists_are_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="shapes"):
        ga.asarray([ga.zeros(3), ga.zeros(1)])
    with pytest.raises(ValueError, match="inhomogeneous"):
        ga.asarray([[1, 2], [3]])
    with pytest.raises(ValueError, match="dimensions"):
        ga.asarray(endless)


def test_numpy_data_is_always_copied():
    a = np.zeros(3)
    ga.asarray(a).fill(1)
    assert not a.any()
    with pytest.raises(ValueError, match="copy=False"):
        ga.asarray(a, copy=False)


def test_our_arrays_are_copied_only_when_needed():
    x = ga.ones((2, 3))
    assert ga.asarray(x) is ga.array(x, float, copy=False) is ga.ascontiguousarray(x) is x
    assert not ga.may_share_memory(ga.array(x), x)
    assert not ga.may_share_memory(ga.asarray(x, copy=True), x)
    for change in ({"dtype": "float32"}, {"order": "F"}):
        with pytest.raises(ValueError, match="copy=False"):
            ga.asarray(x, copy=False, **change)


@pytest.mark.parametrize("shape", [(3, 2100, 2001), (12_000_001,)], ids=str)
def test_memory_mapped_file_is_converted_in_chunks(tmp_path, shape):
    a = np.resize(np.arange(1009, dtype=">u2"), shape).T
    np.save(tmp_path / "frames.npy", a)
    mapped = np.load(tmp_path / "frames.npy", mmap_mode="r")
    tracemalloc.start()
    try:
        x = ga.asarray(mapped, "float32")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < x.nbytes / 2
    assert x.flags.f_contiguous
    assert np.array_equal(x.get(), a)


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        (np.ma.array([1.0, 2.0], mask=[True, False]), "filled"),
        ([np.ma.array([1.0], mask=[True])], "filled"),
        ([1.0, np.ma.masked], "filled"),
        ([1, None], "objects"),
        (10**30, "objects"),
        (["a"], "strings"),
        (np.array([b"a"]), "strings"),
        (np.array(["2020-01-01"], "datetime64[D]"), "dates"),
        (np.timedelta64(1, "s"), "durations"),
        (np.zeros(2, "i4,f4"), "each field"),
        (np.zeros(2, np.longdouble), "float64"),
    ],
)
def test_unsupported_data_is_refused_with_advice(data, advice):
    with pytest.raises(TypeError, match=advice):
        ga.asarray(data)


def test_unsupported_data_is_taken_with_a_supported_dtype():
    for a in (np.array([1, 2.5], object), np.array([1, 2.5], np.longdouble), ["1", "2.5"]):
        assert_same(ga.asarray(a, "float32"), np.array([1, 2.5], "float32"))
