"""`gpuarr.distributed`, under a real mpirun. The checks themselves are in on_every_rank.py."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gpuarr as ga
from processes import run_python

SCRIPT = Path(__file__).with_name("on_every_rank.py")
# Open MPI needs leave to run as root, as in a container, and with more ranks than cores.
OPEN_MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
ALONE = ["values", "odd_operands", "in_pieces", "pausing"]


def run_ranks(count, device, names):
    mpirun = shutil.which("mpirun", path=Path(sys.executable).parent) or shutil.which("mpirun")
    if mpirun is None or importlib.util.find_spec("mpi4py") is None:
        pytest.skip("needs mpirun and mpi4py")
    folders = [SCRIPT.parents[1], Path(ga.__file__).parents[1], os.getenv("PYTHONPATH")]
    settings = {
        "PYTHONPATH": os.pathsep.join(map(str, filter(None, folders))),
        "CUDA_VISIBLE_DEVICES": os.getenv("CUDA_VISIBLE_DEVICES", "0").split(",")[0],
    }
    # With `-m mpi4py`, one rank's exception ends them all.
    python = [sys.executable, "-W", "error::UserWarning", "-m", "mpi4py"]
    result = subprocess.run(
        [mpirun, "-n", str(count), *python, SCRIPT, device, *names],
        env=os.environ | OPEN_MPI_SETTINGS | settings,
        capture_output=True,
        text=True,
        check=False,
        timeout=300,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert [line[7:] for line in result.stdout.splitlines() if line[:7] == "passed "] == names


def test_one_rank(device):
    run_ranks(1, device, ALONE if device == "cpu" else [*ALONE, "uses_nccl"])


@pytest.mark.parametrize("count", [2, 3, 4])
def test_several_ranks(count, device):
    mishaps = ["disagreements", "one_rank_has_no_room"]
    run_ranks(count, device, [*ALONE, "same_bits", "back_to_back", *mishaps, "subgroups"])


def test_a_rank_that_never_calls(device):
    run_ranks(2, device, ["absent_rank"])


@pytest.mark.gpu
@pytest.mark.parametrize("count", [2, 4])
def test_a_kernel_gives_up_on_a_silent_peer(count, device):
    run_ranks(count, device, ["rank_stops_before_its_kernel", "same_bits"])


@pytest.mark.no_device
def test_mpi_is_imported_only_for_a_communicator():
    code = """
import sys
assert "mpi4py" not in sys.modules
sys.modules["mpi4py"] = None
try:
    ga.distributed.Communicator()
except ImportError as error:
    print(error)
"""
    assert "pip install mpi4py" in run_python(code).stdout
