import os

import pytest

from toolchain.errors import BuildError
from toolchain.settings import Settings


def test_defaults():
    settings = Settings.from_environment({})
    assert not settings.no_cuda
    assert not settings.debug
    assert settings.jobs == len(os.sched_getaffinity(0))


@pytest.mark.parametrize(("value", "is_on"), [("1", True), ("ON", True), ("0", False), ("", False)])
def test_switches(value, is_on):
    settings = Settings.from_environment({"GPUARR_NO_CUDA": value, "DEBUG": value})
    assert (settings.no_cuda, settings.debug) == (is_on, is_on)


def test_debug_meant_for_another_program_is_ignored():
    assert not Settings.from_environment({"DEBUG": "server:*"}).debug


def test_job_count():
    assert Settings.from_environment({"MAX_JOBS": "7"}).jobs == 7


def test_flags_are_split_as_by_a_shell():
    settings = Settings.from_environment({"CPPFLAGS": "-I'a b'", "CXXFLAGS": "-O1 -g"})
    assert settings.compile_flags == ("-Ia b", "-O1", "-g")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GPUARR_NO_CUDA", "maybe"),
        ("MAX_JOBS", "0"),
        ("MAX_JOBS", "-2"),
        ("MAX_JOBS", "many"),
        ("CXXFLAGS", "-I'unclosed"),
        ("CXXFLAGS", "-O2 -ffast-math"),
        ("LDFLAGS", "-Ofast"),
        ("NVCC_APPEND_FLAGS", "--use_fast_math"),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(BuildError, match=name):
        Settings.from_environment({name: value})
