"""DLPack on a GPU, with the libraries that are installed."""

import numpy as np
import pytest

import gpuarr as ga
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array

pytestmark = pytest.mark.gpu

# Enough queued work that a stream which failed to wait would see an unfinished count.
SIZE, ROUNDS = 1 << 26, 100


@pytest.fixture
def torch(device):
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("PyTorch was built without CUDA")
    return module


@pytest.fixture
def cupy(device):
    return pytest.importorskip("cupy")


def counted_up(counter):
    for _ in range(ROUNDS):
        counter += 1
    return counter


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32", "complex128"])
def test_torch_shares_memory(torch, dtype):
    a = random_array((4, 6), dtype)
    x = ga.asarray(a).T[1::2]
    tensor = torch.from_dlpack(x)
    assert tensor.data_ptr() == x.data_ptr
    np.testing.assert_array_equal(tensor.cpu().numpy(), a.T[1::2], strict=True)

    tensor = torch.from_numpy(a).cuda().T[1::2]
    for y in (ga.from_dlpack(tensor), ga.asarray(tensor)):
        assert y.data_ptr == tensor.data_ptr()
        assert_same_layout(y, a.T[1::2])


def test_torch_dtype_that_we_lack_is_refused(torch):
    with pytest.raises(BufferError, match="float32"):
        ga.from_dlpack(torch.zeros(2, dtype=torch.bfloat16, device="cuda"))


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_cupy_shares_memory(cupy, dtype):
    a = random_array((4, 6), dtype)
    x = ga.asarray(a).T[::-2]
    theirs = cupy.from_dlpack(x)
    assert theirs.data.ptr == x.data_ptr
    np.testing.assert_array_equal(theirs.get(), a.T[::-2], strict=True)

    theirs = cupy.asarray(a).T[1::2]
    y = ga.from_dlpack(theirs)
    assert y.data_ptr == theirs.data.ptr
    assert_same_layout(y, a.T[1::2])


def test_torch_stream_is_ordered_with_ours(torch):
    stream = torch.cuda.Stream()
    # The second pass runs with kernels loaded and memory cached, when nothing waits by accident.
    for _ in range(2):
        x = counted_up(ga.zeros(SIZE, "int32"))
        with torch.cuda.stream(stream):
            seen = torch.from_dlpack(x)[-5:].clone()
            assert seen.tolist() == [ROUNDS] * 5
            y = ga.from_dlpack(counted_up(torch.zeros(SIZE, dtype=torch.int32, device="cuda")))
        assert_same(y[-5:], np.full(5, ROUNDS, "int32"))


def test_cupy_stream_is_ordered_with_ours(cupy):
    stream = cupy.cuda.Stream(non_blocking=True)
    for _ in range(2):
        x = counted_up(ga.zeros(SIZE, "int32"))
        with stream:
            seen = cupy.from_dlpack(x)[-5:].copy()
            assert seen.tolist() == [ROUNDS] * 5
            y = ga.from_dlpack(counted_up(cupy.zeros(SIZE, "int32")))
        assert_same(y[-5:], np.full(5, ROUNDS, "int32"))
