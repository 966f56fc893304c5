"""Seeded random programs give the same results fused, unfused and in NumPy.

PROGRAMS sets how many run on each device, and FIRST_SEED where they start.
"""

import functools
import os

import numpy as np
import pytest

from fusion.programs import generate
from fusion.running import check_program, compiler_mismatch, fusion_mismatch

SHARDS = 20
FIRST_SEED = int(os.getenv("FIRST_SEED", "0"))

pytestmark = pytest.mark.filterwarnings("ignore")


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


@pytest.mark.gpu
@pytest.mark.parametrize("shard", range(SHARDS))
def test_compiled_kernels_agree_with_the_interpreter(shard):
    # A program needs some twenty kernels, so a five-hundredth as many run.
    for seed in seeds(shard, max(1, int(os.getenv("PROGRAMS", "10000")) // 500)):
        check_program(seed, generate(seed), compiler_mismatch)
