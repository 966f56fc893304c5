"""The environment variables that steer a build."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from .errors import BuildError

_ON = frozenset({"1", "true", "yes", "on"})
_OFF = frozenset({"", "0", "false", "no", "off"})

# These change results, and when linked in they flush subnormals for the whole process.
_FAST_MATH_FLAGS = frozenset(
    {
        "-Ofast",
        "-ffast-math",
        "-ffinite-math-only",
        "-funsafe-math-optimizations",
        "-use_fast_math",
        "--use_fast_math",
    }
)


@dataclass(frozen=True)
class Settings:
    """What the user asked for. docs/install.md describes each variable."""

    no_cuda: bool
    architectures: str
    debug: bool
    jobs: int
    compile_flags: tuple[str, ...]
    link_flags: tuple[str, ...]
    nvcc_flags: tuple[str, ...]  # nvcc reads these from the environment by itself

    @classmethod
    def from_environment(cls, environ: Mapping[str, str]) -> Self:
        """Parse the variables, and refuse values that make no sense."""
        return cls(
            no_cuda=_switch(environ, "GPUARR_NO_CUDA"),
            architectures=environ.get("GPUARR_CUDA_ARCHS", "").strip(),
            # Other programs give DEBUG values of their own, so none is an error.
            debug=environ.get("DEBUG", "").strip().lower() in _ON,
            jobs=_job_count(environ),
            compile_flags=_flags(environ, "CPPFLAGS") + _flags(environ, "CXXFLAGS"),
            link_flags=_flags(environ, "LDFLAGS"),
            nvcc_flags=_flags(environ, "NVCC_PREPEND_FLAGS") + _flags(environ, "NVCC_APPEND_FLAGS"),
        )


def shell_words(environ: Mapping[str, str], name: str) -> tuple[str, ...]:
    """Split a variable as a shell would; an unset one has no words."""
    try:
        return tuple(shlex.split(environ.get(name, "")))
    except ValueError as error:
        raise BuildError(f"cannot parse {name}={environ[name]!r}: {error}") from None


def _switch(environ: Mapping[str, str], name: str) -> bool:
    value = environ.get(name, "").strip().lower()
    if value not in _ON | _OFF:
        raise BuildError(f"{name} must be 1 or 0, not {environ[name]!r}")
    return value in _ON


def _job_count(environ: Mapping[str, str]) -> int:
    value = environ.get("MAX_JOBS", "").strip()
    if not value:
        # Under a batch scheduler the job has fewer cores than the machine.
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if not value.isdecimal() or int(value) == 0:
        raise BuildError(f"MAX_JOBS must be a positive integer, not {value!r}")
    return int(value)


def _flags(environ: Mapping[str, str], name: str) -> tuple[str, ...]:
    flags = shell_words(environ, name)
    for flag in flags:
        if flag in _FAST_MATH_FLAGS:
            raise BuildError(
                f"{name} contains {flag}, under which results differ from NumPy's. Remove it."
            )
    return flags
