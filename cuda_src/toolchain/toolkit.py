"""Finds the CUDA toolkit and checks that it works with the host compiler."""

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from . import compiler_wheels
from .errors import BuildError
from .host_compiler import HostCompiler

SYSTEM_PREFIX = Path("/usr/local/cuda")
OLDEST_MAJOR_VERSION = 12  # the first with C++20

_WITHOUT_CUDA = "set GPUARR_NO_CUDA=1 to build the CPU device alone"


@dataclass(frozen=True)
class Toolkit:
    """The parts of a CUDA installation that the build uses."""

    nvcc: Path
    version: str
    origin: str  # how it was found
    root: Path
    include_dir: Path
    static_runtime: Path
    architectures: frozenset[int]  # those that this nvcc can generate code for

    def __str__(self) -> str:
        # gpuarr loads libraries from the folder named here. That of the wheels is temporary, so
        # anyone could create it afterwards.
        if compiler_wheels.is_their_root(self.root):
            return f"{self.version} from NVIDIA's wheels"
        return f"{self.version} in {self.root} (from {self.origin})"


@dataclass(frozen=True)
class ToolkitSearch:
    """The toolkit, if there is one, and the reasons for passing over others before it."""

    toolkit: Toolkit | None
    passed_over: tuple[str, ...]


class _UnusableToolkitError(Exception):
    """Says what an installation lacks."""


def find_toolkit(environ: Mapping[str, str], system_prefix: Path = SYSTEM_PREFIX) -> ToolkitSearch:
    """Return the first usable toolkit.

    Having none is no error. Having only broken ones is: their owner expects a GPU build, and pip
    would hide a warning.
    """
    passed_over: dict[Path, str] = {}
    for origin, nvcc in _candidates(environ, system_prefix):
        if nvcc.resolve() in passed_over:
            continue
        try:
            return ToolkitSearch(_inspect(nvcc, origin, environ), tuple(passed_over.values()))
        except _UnusableToolkitError as problem:
            if origin == "CUDA_HOME":
                raise BuildError(
                    f"CUDA_HOME={environ[origin]} is not a usable CUDA toolkit: {problem}. "
                    f"Correct or unset CUDA_HOME, or {_WITHOUT_CUDA}."
                ) from None
            passed_over[nvcc.resolve()] = f"the toolkit from {origin}: {problem}"
    if passed_over:
        reasons = "".join(f"\n  {reason}" for reason in passed_over.values())
        raise BuildError(
            f"found no usable CUDA toolkit:{reasons}\n"
            f"Point CUDA_HOME at CUDA {OLDEST_MAJOR_VERSION} or later, or {_WITHOUT_CUDA}."
        )
    return ToolkitSearch(None, ())


def check_host_compiler(toolkit: Toolkit, host: HostCompiler, environ: Mapping[str, str]) -> None:
    """Fail once and clearly, before every .cu file does, if nvcc rejects the host compiler."""
    # nvcc includes the header with its version checks even in an empty file.
    arguments = ["-ccbin", host.executable, "-E", "-x", "cu", os.devnull, "-o", os.devnull]
    probe = _run(toolkit.nvcc, arguments, environ)
    if probe.returncode == 0:
        return
    if complaint := re.search(r"#?error[-:# ]*(unsupported .*)", probe.stdout, re.IGNORECASE):
        raise BuildError(
            f"CUDA {toolkit.version} does not support the host compiler {host.executable} "
            f"({host.version}). Name a supported one in CXX, or {_WITHOUT_CUDA}. "
            f"nvcc said:\n{complaint[1]}"
        )
    raise BuildError(
        f"{toolkit.nvcc} cannot preprocess an empty file with the host compiler "
        f"{host.executable} ({host.version}). It said:\n{probe.stdout.strip()}"
    )


def _candidates(environ: Mapping[str, str], system_prefix: Path) -> Iterator[tuple[str, Path]]:
    for variable in ("CUDA_HOME", "CUDA_PATH"):
        if prefix := environ.get(variable):
            yield variable, Path(prefix, "bin", "nvcc").absolute()
    if on_path := shutil.which("nvcc", path=environ.get("PATH", "")):
        yield "PATH", Path(on_path).absolute()
    # Calling an environment's python by its full path does not set CONDA_PREFIX.
    own_environment = sys.prefix if Path(sys.prefix, "conda-meta").is_dir() else None
    for origin, place in (
        ("conda", environ.get("CONDA_PREFIX")),
        ("conda", own_environment),
        ("the default location", system_prefix),
        *(("NVIDIA's wheels", root) for root in compiler_wheels.installed_roots()),
    ):
        if place and (nvcc := Path(place, "bin", "nvcc")).exists():
            yield origin, nvcc


def _inspect(nvcc: Path, origin: str, environ: Mapping[str, str]) -> Toolkit:
    if not nvcc.is_file():
        raise _UnusableToolkitError(f"{nvcc} does not exist")
    if nvcc.is_symlink() and not nvcc.with_name("nvcc.profile").exists():
        nvcc = nvcc.resolve()  # nvcc looks for its parts beside the name it was called by
    version = _version(nvcc, environ)
    root = _installation_root(nvcc, environ)
    # Distributions keep nvcc's own parts apart, and the headers and libraries under /usr.
    prefixes = [root, nvcc.parent.parent]
    machine = platform.machine()
    target = "sbsa" if machine == "aarch64" else machine
    header = _find_file("cuda_runtime.h", prefixes, [f"targets/{target}-linux/include", "include"])
    static_runtime = _find_file(
        "libcudart_static.a",
        prefixes,
        [f"targets/{target}-linux/lib", "lib64", "lib", f"lib/{machine}-linux-gnu"],
    )
    listing = _run(nvcc, ["--list-gpu-code"], environ).stdout
    architectures = frozenset(int(number) for number in re.findall(r"\bsm_(\d+)\b", listing))
    return Toolkit(nvcc, version, origin, root, header.parent, static_runtime, architectures)


def _version(nvcc: Path, environ: Mapping[str, str]) -> str:
    try:
        banner = _run(nvcc, ["--version"], environ).stdout
    except OSError as error:
        raise _UnusableToolkitError(f"{nvcc} cannot be run ({error.strerror})") from None
    found = re.search(r"\bV((\d+)\.\d+\.\d+)", banner)
    if found is None:
        raise _UnusableToolkitError(f"{nvcc} --version printed {banner.strip()!r}")
    if int(found[2]) < OLDEST_MAJOR_VERSION:
        raise _UnusableToolkitError(
            f"{nvcc} is version {found[1]}, and C++20 needs {OLDEST_MAJOR_VERSION} or later"
        )
    return found[1]


def _installation_root(nvcc: Path, environ: Mapping[str, str]) -> Path:
    """Ask nvcc where it lives, since the one on PATH is often a wrapper script."""
    plan = _run(nvcc, ["--dryrun", "-E", "-x", "cu", os.devnull], environ).stdout
    found = re.search(r"^#\$ _HERE_=(.+)$", plan, re.MULTILINE)
    return (Path(found[1]) if found else nvcc.parent).parent


def _find_file(name: str, prefixes: list[Path], folders: list[str]) -> Path:
    for prefix in prefixes:
        for folder in folders:
            if (path := prefix / folder / name).is_file():
                return path
    raise _UnusableToolkitError(f"{prefixes[0]} has nvcc but no {name}")


def _run(
    nvcc: Path, arguments: list[str], environ: Mapping[str, str]
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [nvcc, *arguments],
        env=environ,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
