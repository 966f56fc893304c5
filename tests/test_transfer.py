import numpy as np
import pytest

import gpuarr as ga
from processes import run_python
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array


@pytest.mark.parametrize("download", [ga.asnumpy, np.asarray, ga.ndarray.get, ga.ndarray.to_numpy])
def test_downloads_are_new_arrays_in_the_same_order(download):
    a = random_array((3, 4, 5))
    x = ga.asarray(a)
    for view in (lambda m: m, lambda m: m.T, lambda m: m.transpose(1, 0, 2)[::-2]):
        got, want = download(view(x)), view(a).copy("K")
        np.testing.assert_array_equal(got, want, strict=True)
        assert got.strides == want.strides
        got.fill(0)
    assert_same(x, a)


def test_asnumpy_passes_host_data_through():
    a = np.zeros(2)
    assert ga.asnumpy(a) is a


def test_get_fills_out_in_any_layout():
    a = random_array((3, 4))
    for out in (np.zeros((3, 4)), np.zeros((3, 4), order="F"), np.zeros((6, 4))[::-2]):
        assert ga.asarray(a).get(out=out) is out
        np.testing.assert_array_equal(out, a)


@pytest.mark.parametrize(
    ("out", "error"),
    [
        ([0.0] * 3, TypeError),
        (np.zeros(3, "float32"), TypeError),
        (np.ma.zeros(3), TypeError),
        (np.zeros(4), ValueError),
        (np.frombuffer(bytes(24)), ValueError),
    ],
)
def test_get_refuses_an_unfit_out(out, error):
    with pytest.raises(error):
        ga.ones(3).get(out=out)


def test_array_protocol_casts_and_must_copy():
    x = ga.arange(3)
    np.testing.assert_array_equal(np.asarray(x, "float32"), np.arange(3, dtype="f4"), strict=True)
    with pytest.raises(ValueError, match="copy"):
        np.asarray(x, copy=False)


@pytest.mark.gpu
def test_strict_mode_forbids_only_implicit_downloads(monkeypatch):
    monkeypatch.setattr(ga.config, "strict", True)
    x = ga.arange(2)
    with pytest.raises(TypeError, match="GPUARR_STRICT"):
        np.asarray(x)
    assert x.tolist() == x.get().tolist() == np.asarray(x.to_device("cpu")).tolist() == [0, 1]
    assert (float(x[1]), x.item(1), repr(x)) == (1.0, 1, "array([0, 1])")


def test_to_device_takes_no_other_stream():
    x = ga.ones(2)
    assert x.to_device(x.device, stream=None) is x
    with pytest.raises(ValueError, match="stream"):
        x.to_device("cpu", stream=7)


def test_to_device_there_and_back(device):
    a = random_array((4, 5)).T[::-1]
    x = ga.asarray(a)
    assert x.to_device(device) is x
    on_host = x.to_device("cpu")
    assert on_host.device == "cpu"
    assert_same_layout(on_host.to_device(x.device), a.copy("K"))


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_item_and_tolist_give_python_numbers(dtype):
    a = random_array((3, 4), dtype)
    x, a = ga.asarray(a).T[::-1], a.T[::-1]
    assert x.tolist() == a.tolist()
    for index in [(5,), (-1,), (2, 1), ((-1, 0),)]:
        assert x.item(*index) == a.item(*index)
    assert x[:1, :1].item() == a[0, 0].item()
    assert type(x[0, 0].tolist()) is type(a.item(0))


@pytest.mark.parametrize(
    ("index", "error"),
    [
        ((), ValueError),
        ((6,), IndexError),
        ((0, 3), IndexError),
        ((0, 0, 0), ValueError),
        ((0.0,), TypeError),
    ],
)
def test_bad_item_raises_what_numpy_raises(index, error):
    for xp in (np, ga):
        with pytest.raises(error):
            xp.zeros((2, 3)).item(*index)


@pytest.mark.parametrize("size", [1, 8, 16, 17])
def test_short_downloads_bring_every_byte_value(size):
    values = np.arange(256 + size).astype("uint8")
    x = ga.asarray(values)
    for start in range(256):
        assert_same(x[start : start + size], values[start : start + size])


@pytest.mark.parametrize("size", [1, 2**22])
def test_a_number_is_read_after_the_work_before_it(size):
    x = ga.asarray(np.zeros(size, "int32"))
    for step in range(1, 200):
        x += 1
        assert x[-1:].get() == step


@pytest.mark.gpu
@pytest.mark.parametrize("cache_size", ["32768K", "307200K", None])
def test_uploads_arrive_whatever_cache_the_host_has(device, tmp_path, cache_size):
    if cache_size:
        folder = tmp_path / "sys/devices/system/cpu/cpu0/cache/index3"
        folder.mkdir(parents=True)
        (folder / "size").write_text(f"{cache_size}\n")
    code = f"""
import numpy as np
values = np.random.default_rng(0).integers(256, size=2**25 + 11, dtype="uint8")[3:]
x = ga.zeros(1, device="{device}")
ga._core.set_system_root("{tmp_path}")
print(np.array_equal(ga.asarray(values, device=x.device).get(), values))
"""
    assert run_python(code).stdout == "True\n"
