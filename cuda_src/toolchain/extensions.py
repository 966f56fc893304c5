"""The steps that turn a .pyx file into an extension module linked with the static library."""

import dataclasses
import sys
import sysconfig
from pathlib import Path

import numpy as np
from Cython.Shadow import __version__ as cython_version
from setuptools import Extension

from .configuration import Configuration
from .errors import BuildError
from .library import SOURCE_DIR, Library, host_compiler
from .step import Step, Tool, compile_step

PACKAGE_DIR = Path("gpuarr")
SUMMARY_FILE = PACKAGE_DIR / "_build_summary.txt"  # for gpuarr/_build.py
_EXPORTS = SOURCE_DIR / "toolchain" / "exports.map"

# The generated C++ is the largest file of the build, so it should start first.
_ESTIMATED_COMPILE_SECONDS = 60


def plan_extension(
    extension: Extension, library: Library, configuration: Configuration
) -> tuple[Step, Step, Step]:
    """Return the steps that translate, compile and link. The last one's output is the module."""
    (source,) = map(Path, extension.sources)
    translation = _translate(source, extension.name)
    compilation = compile_step(
        _compiler(extension, configuration),
        translation.output,
        source.with_suffix(".cpp"),
        _ESTIMATED_COMPILE_SECONDS,
    )
    return translation, compilation, _link(extension, compilation, library, configuration)


def _translate(source: Path, module_name: str) -> Step:
    cython = Tool(
        "cython",
        (sys.executable, "-m", "cython", "--cplus", "-3", "-I."),
        # The versions stand for the .pxd files that the two packages ship.
        identity=(cython_version, np.__version__),
        movable={"python": Path(sys.executable)},
    )
    output = cython.output_dir / source.with_suffix(".cpp")
    declarations = sorted([*PACKAGE_DIR.rglob("[!.]*.pxd"), *PACKAGE_DIR.rglob("[!.]*.pxi")])
    return Step(
        label=f"cythonize {source}",
        tool=cython,
        arguments=("--module-name", module_name, str(source), "-o", str(output)),
        inputs=(source, *declarations),
        output=output,
    )


def _compiler(extension: Extension, configuration: Configuration) -> Tool:
    # The bindings only convert and forward, so -O3 would cost build time and gain nothing.
    base = host_compiler(configuration, "bindings", ["-O2", "-g0"])
    headers = {
        "python": Path(sysconfig.get_path("include")),
        "python-platform": Path(sysconfig.get_path("platinclude")),
        "numpy": Path(np.get_include()),
    }
    if not (headers["python"] / "Python.h").is_file():
        raise BuildError(
            f"Python.h is not in {headers['python']}. Install Python's headers: the package is "
            "python3-dev on Debian and Ubuntu, and python3-devel on Fedora."
        )
    flags = (
        *(f"-I{folder}" for folder in extension.include_dirs),
        # Not -isystem: GCC would resolve links in the paths, and hide that they are movable.
        *(f"-I{folder}" for folder in headers.values()),
        # Cython's output counts on the arithmetic and aliasing that CPython is built with.
        "-fwrapv",
        "-fno-strict-aliasing",
        "-DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION",
        "-DNPY_TARGET_VERSION=NPY_2_0_API_VERSION",
        *extension.extra_compile_args,
    )
    return dataclasses.replace(
        base,
        command=base.command + flags,
        identity=(*base.identity, sysconfig.get_config_var("SOABI"), np.__version__),
        movable=headers,
    )


def _link(
    extension: Extension, compilation: Step, library: Library, configuration: Configuration
) -> Step:
    """Link without Python's own link flags, which may hold run paths into its installation."""
    archives = [library.path]
    movable = {}
    if configuration.cuda:
        archives.append(configuration.cuda.toolkit.static_runtime)
        movable["cuda"] = configuration.cuda.toolkit.root
    linker = Tool(
        "module",
        (
            *configuration.host.command,
            *configuration.settings.compile_flags,  # -fsanitize and -flto are needed here too
            *configuration.settings.link_flags,
            "-shared",
            "-pthread",
            # Our copy of the CUDA runtime must not stand in for PyTorch's, nor the reverse.
            "-Wl,--exclude-libs,ALL",
            f"-Wl,--version-script={_EXPORTS}",
        ),
        identity=(compilation.tool.digest, str(library.path)),
        movable=movable,
    )
    inputs = (compilation.output, *archives)
    output = linker.output_dir / f"{extension.name}.so"
    arguments = (*map(str, inputs), "-ldl", "-lrt", *extension.extra_link_args, "-o", str(output))
    return Step(f"link {extension.name}", linker, arguments, (*inputs, _EXPORTS), output)
