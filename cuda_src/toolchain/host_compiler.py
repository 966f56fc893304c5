"""Finds the C++ compiler and checks that it can build the sources."""

import itertools
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass

from .errors import BuildError
from .settings import shell_words

_ADVICE = "Install GCC 11 or later, or Clang 16 or later, and name it in CXX."

_CXX20_PROBE = """
#include <version>
#if !defined(__cpp_concepts) || !defined(__cpp_lib_span) || !defined(__cpp_lib_bit_cast)
#error concepts, std::span or std::bit_cast is missing
#endif
"""


@dataclass(frozen=True)
class HostCompiler:
    """A C++20 compiler with GCC's command line, and the archiver that goes with it."""

    command: tuple[str, ...]  # may have a launcher in front, as in "ccache g++"
    executable: str  # the compiler proper, which nvcc is told to use
    version: str
    archiver: tuple[str, ...]


def find_host_compiler(environ: Mapping[str, str]) -> HostCompiler:
    """Return the compiler named by CXX, or else the first usual one on PATH."""
    search_path = environ.get("PATH", "")
    command = shell_words(environ, "CXX") or _default_command(search_path)
    programs = [command[0], *itertools.takewhile(lambda word: word[:1] != "-", command[1:])]
    located = [_locate(program, "CXX", search_path) for program in programs]
    archiver = shell_words(environ, "AR") or ("ar",)
    _locate(archiver[0], "AR", search_path)

    banner = _run([*command, "--version"], environ).stdout.strip()
    version = banner.partition("\n")[0] or "unknown version"
    probe = _run([*command, "-std=c++20", "-fsyntax-only", "-x", "c++", "-"], environ, _CXX20_PROBE)
    if probe.returncode != 0:
        raise BuildError(
            f"the host compiler {shlex.join(command)} ({version}) does not support C++20. "
            f"{_ADVICE} It said:\n{probe.stdout.strip()}"
        )
    return HostCompiler(command, located[-1], version, archiver)


def _default_command(search_path: str) -> tuple[str, ...]:
    for name in ("g++", "c++", "clang++"):
        if shutil.which(name, path=search_path):
            return (name,)
    raise BuildError(f"no C++ compiler (g++, c++ or clang++) is on PATH. {_ADVICE}")


def _locate(program: str, variable: str, search_path: str) -> str:
    path = shutil.which(program, path=search_path)
    if path is None:
        raise BuildError(f"cannot find the program {program!r}. Install it, or correct {variable}.")
    return path


def _run(
    command: list[str], environ: Mapping[str, str], source: str = ""
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            env=environ,
            input=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise BuildError(f"cannot run the host compiler {command[0]}: {error.strerror}") from None
