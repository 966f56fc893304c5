"""Checks that an extension module can be given to other machines and share a process."""

import os
import re
import subprocess
from pathlib import Path

from .errors import BuildError

_ALLOCATOR_HOOKS = ("gpuarr_torch_allocate", "gpuarr_torch_free")
# glibc's parts, and the unwinder: with a second copy of that, a thread cannot exit through C++.
_SYSTEM_LIBRARY = re.compile(r"(lib(c|dl|gcc_s|m|pthread|rt)|ld-linux[-\w]*)\.so\.\d+")


def check_module(module: Path) -> None:
    """Raise an error that lists every unwanted library, run path and exported symbol."""
    dynamic = _output("readelf", "--dynamic", str(module))
    libraries = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
    run_paths = ":".join(re.findall(r"\((?:RPATH|RUNPATH)\).*\[(.*)\]", dynamic)).split(":")
    symbols = _output("nm", "--dynamic", "--defined-only", "--portability", str(module))
    exported = {line.split()[0] for line in symbols.splitlines()}
    allowed = {f"PyInit_{module.name.partition('.')[0]}", *_ALLOCATOR_HOOKS}
    faults = [
        *(f"needs {name}" for name in libraries if not _SYSTEM_LIBRARY.fullmatch(name)),
        *(f"searches {path}" for path in run_paths if path and not path.startswith("$ORIGIN")),
        *(f"exports {name}" for name in sorted(exported - allowed)),
    ]
    if faults:
        raise BuildError(f"{module.name} is not fit for a release: it " + ", ".join(faults))


def _output(*command: str) -> str:
    environ = os.environ | {"LC_ALL": "C"}
    return subprocess.run(
        command, env=environ, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
