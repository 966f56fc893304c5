import pytest

from toolchain.architectures import architectures_for, detect_gpus, requested_architectures
from toolchain.errors import BuildError

KNOWN = frozenset({70, 75, 80, 86, 87, 89, 90, 100})


@pytest.mark.parametrize("setting", ["80;100", "100,80;80;", "8.0 10.0", "sm_80; sm_100"])
def test_spellings_of_a_list(setting):
    assert requested_architectures(setting, KNOWN).numbers == (80, 100)


def test_all_leaves_out_what_nvcc_does_not_know():
    chosen = requested_architectures("all", KNOWN)
    assert chosen.numbers == (75, 80, 86, 89, 90, 100)
    assert chosen.left_out == ("sm_120: this nvcc does not know it",)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("hopper", "contains 'hopper'"),
        (";", "must be"),
        ("70", "oldest supported is sm_75"),
        ("80;120", "sm_120, but this nvcc knows sm_75, sm_80"),
    ],
)
def test_bad_lists(setting, message):
    with pytest.raises(BuildError, match=message):
        requested_architectures(setting, KNOWN)


def test_only_the_newest_gets_ptx():
    assert requested_architectures("90;80", KNOWN).nvcc_flags() == [
        "-gencode=arch=compute_80,code=sm_80",
        "-gencode=arch=compute_90,code=sm_90",
        "-gencode=arch=compute_90,code=compute_90",
    ]


@pytest.mark.parametrize(
    ("gpus", "numbers", "left_out"),
    [
        ([], (75,), 0),
        ([90, 86, 90], (86, 90), 0),
        ([61, 89], (89,), 1),
        ([70], (75,), 1),
        ([120], (100,), 1),
    ],
)
def test_choice_for_the_gpus_present(gpus, numbers, left_out):
    chosen = architectures_for(gpus, KNOWN)
    assert (chosen.numbers, len(chosen.left_out)) == (numbers, left_out)


def test_detection(machine):
    assert detect_gpus(machine.environ) == []
    machine.add_gpus("8.6", "12.0")
    assert detect_gpus(machine.environ) == [86, 120]


def test_detection_with_a_broken_driver(machine):
    machine.add_program("nvidia-smi", "echo 'NVML library version: 580.9'; exit 18")
    assert detect_gpus(machine.environ) == []
