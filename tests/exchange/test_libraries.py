"""Sharing GPU memory with the libraries that are installed."""

from types import SimpleNamespace

import numpy as np
import pytest

import delays
import gpuarr as ga
from delays import SEVENS, copy_late, twice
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


@pytest.fixture
def jax(device, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    module = pytest.importorskip("jax")
    if module.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    return module


@pytest.fixture
def numba_cuda(device):
    module = pytest.importorskip("numba.cuda")
    if not module.is_available():
        pytest.skip("Numba has no GPU")
    return module


def interface_of(array):
    """Without DLPack, which gpuarr would prefer."""
    return SimpleNamespace(owner=array, __cuda_array_interface__=array.__cuda_array_interface__)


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


def test_cupy_and_torch_read_our_interface(cupy, torch):
    a = random_array((4, 6))
    x = ga.asarray(a).T[1::2]
    assert cupy.asarray(x).data.ptr == torch.as_tensor(x, device="cuda").data_ptr() == x.data_ptr
    cupy.asarray(x)[...] += 1
    torch.as_tensor(x, device="cuda").mul_(2)
    assert_same(x, (a.T[1::2] + 1) * 2)


def test_we_read_their_interfaces(cupy, torch):
    a = random_array((4, 6))
    for theirs in (cupy.asarray(a).T[1::2], torch.from_numpy(a).cuda().T[1::2]):
        y = ga.asarray(interface_of(theirs))
        assert y.data_ptr == theirs.__cuda_array_interface__["data"][0]
        assert_same_layout(y, a.T[1::2])


def test_each_side_keeps_the_others_memory_alive(cupy, torch):
    want = np.arange(1 << 20)
    lent = [
        take(ga.arange(1 << 20)) for take in (torch.from_dlpack, cupy.from_dlpack, cupy.asarray)
    ]
    makers = (lambda: cupy.arange(1 << 20), lambda: torch.arange(1 << 20, device="cuda"))
    borrowed = [ga.asarray(wrap(make())) for make in makers for wrap in (interface_of, lambda x: x)]
    ga.memory.trim()
    cupy.get_default_memory_pool().free_all_blocks()
    torch.cuda.empty_cache()
    for each in (*lent, *borrowed):
        assert each[::1000].tolist() == want[::1000].tolist()


def test_jax_shares_memory(jax):
    a = random_array((4, 6), "float32")
    x = ga.asarray(a).T
    theirs = jax.dlpack.from_dlpack(x, copy=False)
    assert theirs.unsafe_buffer_pointer() == x.data_ptr
    np.testing.assert_array_equal(theirs, a.T, strict=True)

    theirs = jax.numpy.asarray(a) * 2
    for y in (ga.from_dlpack(theirs), ga.asarray(theirs), ga.asarray(interface_of(theirs))):
        assert y.data_ptr == theirs.unsafe_buffer_pointer()
        assert_same(y, a * 2)
    assert not y.flags.writeable


def test_jax_waits_for_our_stream_and_we_for_it(jax):
    stream = ga.cuda.Stream()
    count = jax.jit(
        lambda a: jax.lax.fori_loop(0, ROUNDS, lambda _, b: jax.numpy.roll(b, 1) + 1, a)
    )

    @twice
    def _():
        x = ga.zeros(1 << 20, "int32")  # a segment of its own, which is as aligned as JAX needs
        with stream:
            copy_late(x)
        assert (jax.dlpack.from_dlpack(x) + 0)[: delays.SIZE].tolist() == SEVENS
        with stream:
            y = ga.from_dlpack(count(jax.numpy.zeros(SIZE, "int32")))
            assert y[-5:].tolist() == [ROUNDS] * 5


def test_numba_views_our_arrays(numba_cuda):
    stream = ga.cuda.Stream()

    @twice
    def _():
        x = delays.zeros()
        with stream:
            copy_late(x)
        theirs = numba_cuda.as_cuda_array(x)
        assert theirs.__cuda_array_interface__["data"][0] == x.data_ptr
        assert theirs.copy_to_host().tolist() == SEVENS


@pytest.mark.filterwarnings("ignore:.*Grid size")
def test_numba_runs_kernels_on_our_arrays(numba_cuda, monkeypatch):
    # Some releases of its compiler still look for this name, which NumPy 2.5 has dropped.
    monkeypatch.setattr(np, "row_stack", np.vstack, raising=False)

    @numba_cuda.jit
    def double(a):
        a[numba_cuda.threadIdx.x] *= 2

    stream, theirs = ga.cuda.Stream(), numba_cuda.stream()

    @twice
    def _():
        x = delays.zeros()
        with stream:
            copy_late(x)
        double[1, delays.SIZE // 2, theirs](x[::2])
        theirs.synchronize()
        assert x.tolist() == [14, 7] * (delays.SIZE // 2)


def test_we_share_numbas_memory(numba_cuda):
    a = random_array((4, 6))
    theirs = numba_cuda.to_device(a, stream=numba_cuda.stream())
    for y in (ga.asarray(theirs[1:, ::2]), ga.asarray(interface_of(theirs[1:, ::2]))):
        y += 1
    ga.synchronize()
    a[1:, ::2] = a[1:, ::2] + 1 + 1
    np.testing.assert_array_equal(theirs.copy_to_host(), a)


@pytest.fixture(params=["default", "own"])
def our_stream(request, device):
    return ga.cuda.Stream() if request.param == "own" else ga.cuda.current_stream()


def test_torchs_default_stream_is_ordered_after_an_export_by_interface(torch, our_stream):
    @twice
    def _():
        x = delays.zeros()
        with our_stream:
            copy_late(x)
            tensor = torch.as_tensor(x, device="cuda")
        assert tensor.tolist() == SEVENS


def test_torch_stream_is_ordered_with_ours(torch, our_stream):
    stream = torch.cuda.Stream()

    @twice
    def _():
        x = delays.zeros()
        with our_stream:
            copy_late(x)
        with torch.cuda.stream(stream):
            assert torch.from_dlpack(x).tolist() == SEVENS
            counter = counted_up(torch.zeros(SIZE, dtype=torch.int32, device="cuda"))
            with our_stream:
                y = ga.from_dlpack(counter)
        assert y[-5:].tolist() == [ROUNDS] * 5


@pytest.mark.parametrize("protocol", ["dlpack", "interface"])
def test_cupy_stream_is_ordered_with_ours(cupy, our_stream, protocol):
    stream = cupy.cuda.Stream(non_blocking=True)
    their_copy_late = cupy.RawKernel(delays.SOURCE, "copy_late")
    take = cupy.from_dlpack if protocol == "dlpack" else cupy.asarray
    offer = (lambda x: x) if protocol == "dlpack" else interface_of

    @twice
    def _():
        x = delays.zeros()
        with our_stream:
            copy_late(x)
        with stream:
            assert take(x).tolist() == SEVENS
            theirs = cupy.zeros(delays.SIZE, "int32")
            their_copy_late(*delays.launch_arguments(theirs, np.uintp(0)))
            with our_stream:
                y = ga.asarray(offer(theirs))
        assert y.tolist() == SEVENS


def test_other_libraries_can_work_on_our_stream(torch):
    stream = ga.cuda.Stream()

    @twice
    def _():
        x = delays.zeros()
        tensor = torch.from_dlpack(x)
        with stream, torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            copy_late(x)
            assert tensor.tolist() == SEVENS
