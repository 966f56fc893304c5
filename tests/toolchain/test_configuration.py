"""Finding and checking the host compiler and the toolkit."""

import platform
import sys
from pathlib import Path

import pytest

from toolchain.configuration import configure
from toolchain.errors import BuildError
from toolchain.library import plan_library
from toolchain.settings import Settings


@pytest.fixture(autouse=True)
def host_compiler(machine):
    return machine.add_host_compiler()


def configured(machine, **variables):
    environ = machine.environ | {name: str(value) for name, value in variables.items()}
    return configure(Settings.from_environment(environ), environ, machine.system_prefix)


def test_order_of_the_search(machine):
    machine.add_toolkit(machine.system_prefix.name)
    assert configured(machine).cuda.toolkit.root == machine.system_prefix

    variables = {}
    for name in ("CONDA_PREFIX", "PATH", "CUDA_PATH", "CUDA_HOME"):
        prefix = machine.add_toolkit(name)
        variables[name] = f"{machine.environ['PATH']}:{prefix}/bin" if name == "PATH" else prefix
        assert configured(machine, **variables).cuda.toolkit.root == prefix


def test_conda_environment_that_is_not_activated(machine):
    target = "sbsa" if platform.machine() == "aarch64" else platform.machine()
    files = f"targets/{target}-linux"
    prefix = machine.add_toolkit(sys.prefix, include=f"{files}/include", lib=f"{files}/lib")
    Path(sys.prefix, "conda-meta").mkdir()
    toolkit = configured(machine).cuda.toolkit
    assert toolkit.origin == "conda"
    assert toolkit.include_dir == prefix / files / "include"
    assert toolkit.static_runtime == prefix / files / "lib/libcudart_static.a"


def test_wrapper_script_on_path(machine):
    prefix = machine.add_toolkit("elsewhere")
    machine.add_program("nvcc", f'exec {prefix}/bin/nvcc "$@"')
    assert configured(machine).cuda.toolkit.include_dir == prefix / "include"


def test_link_on_path_is_called_by_its_real_name(machine):
    nvcc = machine.add_toolkit("elsewhere") / "bin/nvcc"
    (machine.root / "bin/nvcc").symlink_to(nvcc)
    assert configured(machine).cuda.toolkit.nvcc == nvcc


def test_without_a_toolkit_the_summary_says_so(machine):
    configuration = configured(machine)
    assert configuration.cuda is None
    assert "cpu only" in configuration.summary()
    assert "no CUDA toolkit was found" in configuration.summary()


def test_no_cuda_does_not_look_at_the_toolkit(machine):
    configuration = configured(machine, GPUARR_NO_CUDA=1, CUDA_HOME=machine.root / "nowhere")
    assert configuration.cuda is None
    assert "GPUARR_NO_CUDA is set" in configuration.summary()


@pytest.mark.parametrize(
    ("missing", "message"),
    [
        ("bin/nvcc", "nvcc does not exist"),
        ("include/cuda_runtime.h", "no cuda_runtime.h"),
        ("lib64/libcudart_static.a", "no libcudart_static.a"),
    ],
)
def test_wrong_cuda_home_is_not_replaced_by_another_toolkit(machine, missing, message):
    machine.add_toolkit(machine.system_prefix.name)
    prefix = machine.add_toolkit("partial")
    (prefix / missing).unlink()
    with pytest.raises(BuildError, match=f"CUDA_HOME=.*partial is not .*{message}"):
        configured(machine, CUDA_HOME=prefix)


def test_nvcc_that_cannot_run(machine):
    prefix = machine.add_toolkit("cuda")
    (prefix / "bin/nvcc").chmod(0o644)
    with pytest.raises(BuildError, match="cannot be run"):
        configured(machine, CUDA_HOME=prefix)


def test_old_toolkit_is_an_error_unless_a_later_one_follows(machine):
    old = machine.add_toolkit("old", "11.5.119")
    with pytest.raises(BuildError, match=r"is version 11\.5\.119"):
        configured(machine, CUDA_PATH=old)

    machine.add_toolkit(machine.system_prefix.name)
    configuration = configured(machine, CUDA_PATH=old)
    assert configuration.cuda.toolkit.root == machine.system_prefix
    assert "is version 11.5.119" in configuration.summary()


@pytest.mark.parametrize(
    ("complaint", "message"),
    [
        (
            "host_config.h:9:2: error: #error -- unsupported GNU version! later than 14",
            r"(?s)CUDA 12\.9\.86 does not support .*g\+\+ 1\.2.*CXX.*later than 14",
        ),
        ("cicc: not found", "(?s)cannot preprocess.*cicc: not found"),
    ],
)
def test_nvcc_rejects_the_host_compiler(machine, complaint, message):
    with pytest.raises(BuildError, match=message):
        configured(machine, CUDA_HOME=machine.add_toolkit("cuda", complaint=complaint))


def test_host_compiler_without_cxx20(machine):
    machine.add_host_compiler("g++-7", has_cxx20=False)
    with pytest.raises(BuildError, match=r"g\+\+-7 .* does not support C\+\+20"):
        configured(machine, CXX="g++-7")


def test_missing_host_compiler(machine, host_compiler):
    with pytest.raises(BuildError, match=r"'g\+\+-99'.*CXX"):
        configured(machine, CXX="g++-99")
    host_compiler.unlink()
    with pytest.raises(BuildError, match=r"no C\+\+ compiler"):
        configured(machine)


def test_nvcc_gets_the_compiler_behind_a_launcher(machine, host_compiler):
    machine.add_program("launcher", 'exec "$@"')
    host = configured(machine, CXX="launcher g++ -B somewhere").host
    assert host.command == ("launcher", "g++", "-B", "somewhere")
    assert host.executable == str(host_compiler)


@pytest.mark.parametrize(("named", "adds_its_own"), [("g++", False), ("g++-9", True)])
def test_nvcc_is_not_told_the_same_compiler_twice(
    machine, project, monkeypatch, named, adds_its_own
):
    monkeypatch.chdir(project.root)
    machine.add_toolkit(machine.system_prefix.name)
    library = plan_library(configured(machine, NVCC_PREPEND_FLAGS=f" -ccbin={named}"))
    (kernel,) = (step for step in library.steps if step.label.endswith(".cu"))
    assert ("-ccbin" in kernel.command) == adds_its_own


def test_setting_overrides_the_gpus_present(machine):
    machine.add_toolkit(machine.system_prefix.name)
    machine.add_gpus("8.6")
    assert "sm_86 and PTX for compute_86 (the GPUs present)" in configured(machine).summary()
    chosen = configured(machine, GPUARR_CUDA_ARCHS="80;90")
    assert "sm_80, sm_90 and PTX for compute_90 (from GPUARR_CUDA_ARCHS)" in chosen.summary()
