"""Seeded random programs give the same results fused, unfused and in NumPy.

PROGRAMS sets how many run on each device, and FIRST_SEED where they start.
"""

import functools
import os

import numpy as np
import pytest

import gpuarr as ga
from fusion.programs import Statement, generate
from fusion.running import check_program, compiler_mismatch, fusion_mismatch

SHARDS = 20
FIRST_SEED = int(os.getenv("FIRST_SEED", "0"))

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.usefixtures("empty_pool")]


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def seeds(shard, count):
    if shard >= count:
        pytest.skip("there are fewer programs than shards")
    return range(FIRST_SEED + shard, FIRST_SEED + count, SHARDS)


@pytest.mark.parametrize("shard", range(SHARDS))
def test_fused_unfused_and_numpy_agree(device, shard):
    on_cpu = device == "cpu"
    compare = fusion_mismatch if on_cpu else functools.partial(fusion_mismatch, jit="background")
    for seed in seeds(shard, int(os.getenv("PROGRAMS", "500" if on_cpu else "10000"))):
        check_program(seed, generate(seed, can_share=on_cpu), compare)


@pytest.mark.no_device
def test_an_array_from_outside_the_program_does_not_make_the_runs_differ():
    bystander = ga.asarray(np.ones(100))
    lines = {
        "v0 = xp.asarray(np.ones(5))": "v0 = np.ones(5)",
        "h1 = np.from_dlpack(v0)": "h1 = v0",
        "v0.pause()": "",
        "ga.pause()": "",
    }
    assert fusion_mismatch([Statement(*line) for line in lines.items()]) is None
    assert bystander.is_paused


@pytest.mark.gpu
@pytest.mark.parametrize("shard", range(SHARDS))
def test_compiled_kernels_agree_with_the_interpreter(shard):
    # A program needs some twenty kernels, so a five-hundredth as many run.
    for seed in seeds(shard, max(1, int(os.getenv("PROGRAMS", "10000")) // 500)):
        check_program(seed, generate(seed), compiler_mismatch)
