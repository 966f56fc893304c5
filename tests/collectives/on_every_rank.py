"""What the tests run under mpirun: ``on_every_rank.py DEVICE NAME...``."""

import functools
import sys
import time

import numpy as np
import pytest
from mpi4py import MPI

import gpuarr as ga
from gpuarr.distributed import Communicator, _mpi
from support import ALL_DTYPES, assert_equal, assert_same, random_array, small_numbers

WORLD = MPI.COMM_WORLD
RANK, SIZE = WORLD.rank, WORLD.size
UFUNCS = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}


def everyones(shape, dtype, make=small_numbers):
    return np.stack([make(shape, dtype, seed) for seed in range(SIZE)])


def values(comm):
    assert (comm.rank, comm.size) == (RANK, SIZE)
    for dtype in ALL_DTYPES:
        arrays = everyones((7, 2 * SIZE), dtype).mT
        x = ga.asarray(arrays[RANK])
        for op in ["sum"] if arrays.dtype.kind == "c" else UFUNCS:
            want = UFUNCS[op].reduce(arrays, dtype=dtype)
            assert_equal(comm.all_reduce(x, op), want)
            assert_equal(comm.reduce_scatter(x, op), np.split(want, SIZE)[RANK])
        assert_same(comm.broadcast(x, root=SIZE - 1), arrays[-1])
        assert_same(comm.all_gather(x), arrays)
        assert_same(x, arrays[RANK])
    comm.barrier()


def odd_operands(comm):
    assert_same(comm.all_reduce(1.5), np.array(1.5 * SIZE))
    assert_same(comm.all_reduce(ga.ones(3).sum(), "max"), np.array(3.0))
    assert_same(comm.all_gather(RANK), np.arange(SIZE))
    assert_same(
        comm.all_reduce(ga.arange(9, dtype="uint8")[1:]), np.arange(1, 9, dtype="u1") * SIZE
    )
    empty = np.ones((0, 3))
    for call in (comm.all_reduce, comm.reduce_scatter, comm.broadcast):
        assert_same(call(empty), empty)
    assert comm.all_gather(empty).shape == (SIZE, 0, 3)

    with_nans = np.where(np.eye(SIZE, SIZE + 1), np.nan, 1.0)
    for op in UFUNCS:
        assert_same(comm.all_reduce(with_nans[RANK], op), UFUNCS[op].reduce(with_nans))
    with ga.cuda.Stream():
        total = comm.all_reduce(ga.ones(5) * 2)
        assert_same(comm.all_gather(total), np.full((SIZE, 5), 2.0 * SIZE))


def in_pieces(comm):
    whole, _mpi._PIECE_BYTES = _mpi._PIECE_BYTES, 100
    arrays = everyones(31 * SIZE, "float64")
    assert_equal(comm.all_reduce(arrays[RANK], "max"), arrays.max(0))
    assert_equal(comm.reduce_scatter(arrays[RANK], "min"), np.split(arrays.min(0), SIZE)[RANK])
    assert_same(comm.broadcast(arrays[RANK]), arrays[0])
    assert_same(comm.all_gather(arrays[RANK]), arrays)
    _mpi._PIECE_BYTES = whole


def same_bits(comm):
    """Across the sizes of one shot, of two shots and of several turns."""
    for length in (1, 1001, 65535, 131073, 300001, (1 << 21) + 3):
        arrays = everyones(length, "float32", random_array)
        before = ga.counters()
        total = comm.all_reduce(ga.asarray(arrays[RANK]))
        if comm.device != "cpu":
            assert (ga.counters() - before).uploads == 1, "it went through the host"
            assert_same(total, functools.reduce(np.add, arrays))
        assert_same(total, arrays.sum(0), atol=1e-4)
        assert_same(total, WORLD.bcast(total.get()))


def back_to_back(comm):
    for step in range(40):
        time.sleep(0.002 * (step % SIZE == RANK))
        total = comm.all_reduce(ga.full(140_000 if step % 2 else 9, step + RANK, "int32"))
        assert total.min() == total.max() == SIZE * step + sum(range(SIZE))


def pausing(comm):
    x = ga.ones(1 << 19)
    for step, target in enumerate(["host", "disk", "discard"], 1):
        x = comm.all_reduce(x)
        assert_same(x[-2:], np.full(2, float(SIZE**step)))
        if step % SIZE == RANK:  # the ranks need not pause together
            assert ga.pause(to=target).freed_bytes >= x.nbytes
    ga.resume()
    assert_same(comm.all_reduce(ga.ones(2)), np.full(2, float(SIZE)))


def disagreements(comm):
    is_odd_one = RANK == SIZE - 1
    calls = {
        r"\(3,\).*\(4,\)": lambda: comm.all_reduce(ga.ones(3 + is_odd_one)),
        r"\(2, 3\).*\(3, 2\)": lambda: comm.all_gather(ga.ones((3, 2) if is_odd_one else (2, 3))),
        "float32.*int32": lambda: comm.all_reduce(ga.ones(3, "i4" if is_odd_one else "f4")),
        "'sum'.*'max'": lambda: comm.all_reduce(1, "max" if is_odd_one else "sum"),
        "from rank 0.*from rank 1": lambda: comm.broadcast(1, int(is_odd_one)),
        "all_gather.*barrier": lambda: comm.barrier() if is_odd_one else comm.all_gather(1),
        "op must be": lambda: comm.all_reduce(1, "mean" if is_odd_one else "sum"),
        "root must be": lambda: comm.broadcast(1, SIZE),
        "cannot cut": lambda: comm.reduce_scatter(ga.ones(SIZE + 1)),
    }
    for words, call in calls.items():
        with pytest.raises(ValueError, match=words):
            call()
    with pytest.raises(TypeError, match="only with 'sum'"):
        comm.all_reduce(1j, "max")
    assert comm.all_reduce(1) == SIZE


def one_rank_has_no_room(comm):
    x = ga.ones(4 << 20, "float16")
    ga.synchronize()
    is_short = RANK == SIZE - 1
    ga.memory.set_limit("17MiB" if is_short else None)
    with pytest.raises(ga.OutOfMemoryError if is_short else ValueError, match="out of memory"):
        comm.all_reduce(x, "max")
    ga.memory.set_limit(None)
    assert comm.all_reduce(x, "max").min() == 1


def subgroups(comm):
    with Communicator(WORLD.Split(RANK % 2), device=comm.device) as half:
        assert half.all_reduce(RANK) == sum(range(RANK % 2, SIZE, 2))
    with pytest.raises(RuntimeError, match="closed"):
        half.barrier()


def uses_nccl(comm):
    before = ga.counters()
    comm.all_gather(comm.all_reduce(ga.ones(1 << 22)))
    assert (ga.counters() - before).downloads == 0
    assert isinstance(comm._routes._nccl, ga._core.NcclGroup)


def _outlive_the_last_rank(comm, fall_silent):
    comm = Communicator(device=comm.device, timeout=3)
    x = ga.ones(1000)
    if RANK == SIZE - 1:
        fall_silent(comm)
    else:
        with pytest.raises(TimeoutError, match="within 3 s"):
            comm.all_reduce(x)
        with pytest.raises(RuntimeError, match="closed"):
            comm.barrier()
        assert x.sum() == 1000


def absent_rank(comm):
    _outlive_the_last_rank(comm, lambda comm: None)


def rank_stops_before_its_kernel(comm):
    def only_agree(comm):
        comm._exchange("all_reduce of float64 (1000,) with 'sum'")
        WORLD.barrier()  # keeps its buffer until the others have given up

    _outlive_the_last_rank(comm, only_agree)
    if RANK != SIZE - 1:
        WORLD.barrier()


if __name__ == "__main__":
    ga.config.device, *names = sys.argv[1:]
    communicator = Communicator(timeout=120)
    with ga.device(communicator.device):
        for name in names:
            globals()[name](communicator)
            WORLD.barrier()
            if RANK == 0:
                print("passed", name, flush=True)
