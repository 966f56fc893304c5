"""Everything that is decided before the first file is compiled, and its summary."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from . import compiler_wheels
from .architectures import Architectures, architectures_for, detect_gpus, requested_architectures
from .host_compiler import HostCompiler, find_host_compiler
from .settings import Settings
from .toolkit import SYSTEM_PREFIX, Toolkit, check_host_compiler, find_toolkit


@dataclass(frozen=True)
class Cuda:
    """How the cuda device is built."""

    toolkit: Toolkit
    architectures: Architectures


@dataclass(frozen=True)
class Configuration:
    """The settings and the tools that were found for them."""

    settings: Settings
    host: HostCompiler
    cuda: Cuda | None
    left_out: tuple[str, ...]  # each a thing and the reason

    def summary(self) -> str:
        """Say what was found and what was left out, in two columns."""
        settings = self.settings
        rows = [
            ("Devices", "cpu, cuda" if self.cuda else "cpu only"),
            ("Mode", "debug" if settings.debug else "release"),
            ("Host compiler", self.host.version),
        ]
        flags = settings.compile_flags + settings.link_flags
        if self.cuda:
            rows += [
                ("CUDA toolkit", str(self.cuda.toolkit)),
                ("Architectures", str(self.cuda.architectures)),
            ]
            flags += settings.nvcc_flags
        if flags:
            rows.append(("Extra flags", shlex.join(flags)))
        rows += [("Left out", reason) for reason in self.left_out]
        return "\n".join(summary_row(label, text) for label, text in rows)


def summary_row(label: str, text: str) -> str:
    """Lay out one line of the summary."""
    return f"  {label:<16}{text}"


def compiler_requirements(
    environ: Mapping[str, str], system_prefix: Path = SYSTEM_PREFIX
) -> list[str]:
    """List the wheels to install before the build: none, unless only they can give it a GPU."""
    if Settings.from_environment(environ).no_cuda or find_toolkit(environ, system_prefix).toolkit:
        return []
    return [compiler_wheels.REQUIREMENT] if compiler_wheels.driver_runs_their_code() else []


def configure(
    settings: Settings, environ: Mapping[str, str], system_prefix: Path = SYSTEM_PREFIX
) -> Configuration:
    """Find and check the tools."""
    host = find_host_compiler(environ)
    if settings.no_cuda:
        return Configuration(settings, host, None, ("the cuda device: GPUARR_NO_CUDA is set",))

    search = find_toolkit(environ, system_prefix)
    if (toolkit := search.toolkit) is None:
        reason = (
            "the cuda device: no CUDA toolkit was found through CUDA_HOME, CUDA_PATH, PATH, "
            f"conda, {system_prefix} or NVIDIA's wheels"
        )
        return Configuration(settings, host, None, (reason,))

    check_host_compiler(toolkit, host, environ)
    if settings.architectures:
        architectures = requested_architectures(settings.architectures, toolkit.architectures)
    else:
        architectures = architectures_for(detect_gpus(environ), toolkit.architectures)
    left_out = search.passed_over + architectures.left_out
    return Configuration(settings, host, Cuda(toolkit, architectures), left_out)
