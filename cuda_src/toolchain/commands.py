"""The setuptools commands: build_nvcc, and a build_ext that runs it."""

import dataclasses
import os
from functools import cached_property
from pathlib import Path
from typing import cast

from setuptools import Command
from setuptools.command.build_ext import build_ext

from .configuration import Configuration, configure
from .extensions import PACKAGE_DIR, plan_extension
from .library import SOURCE_DIR, Library, plan_library
from .lock import BuildLock
from .records import Records
from .scheduler import run_steps
from .settings import Settings
from .step import BUILD_DIR, Step

SUMMARY_FILE = PACKAGE_DIR / "_build_summary.txt"  # for gpuarr/_info.py


class BuildNvcc(Command):
    """Compiles the C++ and CUDA sources into the static library."""

    command_name = "build_nvcc"
    description = "compile the C++ and CUDA sources into a static library"
    user_options = [  # noqa: RUF012 (setuptools declares it as a list)
        ("debug", "g", "build for a debugger, as DEBUG=1 does"),
        ("force", "f", "rebuild even what is up to date"),
    ]
    boolean_options = ("debug", "force")

    def initialize_options(self) -> None:
        """Set the defaults."""
        self.debug = False
        self.force = False
        self.lock = BuildLock(BUILD_DIR / "lock")
        # build_ext adds its steps here, so that they share the cores with the library's.
        self.further_steps: list[Step] = []

    def finalize_options(self) -> None:
        """Read the environment."""
        settings = Settings.from_environment(os.environ)
        self.settings = dataclasses.replace(settings, debug=settings.debug or bool(self.debug))

    @cached_property
    def configuration(self) -> Configuration:
        """The tools, looked for on first use: making an sdist or metadata needs none."""
        return configure(self.settings, os.environ)

    @cached_property
    def library(self) -> Library:
        """The library that this command makes."""
        return plan_library(self.configuration)

    def summary(self) -> str:
        """Say what is being built, and with what."""
        return f"gpuarr {self.distribution.get_version()}\n{self.configuration.summary()}"

    def run(self) -> None:
        """Print the summary and build."""
        print(self.summary(), flush=True)
        with self.lock:
            steps = [*self.library.steps, *self.further_steps]
            records = Records([SOURCE_DIR, PACKAGE_DIR])
            built = run_steps(steps, records, jobs=self.settings.jobs, force=bool(self.force))
        print(f"{built} built, {len(steps) - built} up to date", flush=True)


class BuildExt(build_ext):
    """Builds the extension modules by content, and installs the build's summary beside them."""

    command_name = "build_ext"

    def run(self) -> None:
        """Build the library and the modules, and put the modules in place."""
        # Reinitialised, since the command line may have run build_nvcc already.
        nvcc = cast("BuildNvcc", self.reinitialize_command("build_nvcc"))
        nvcc.debug = nvcc.debug or bool(self.debug)
        nvcc.force = bool(self.force)
        nvcc.ensure_finalized()
        with nvcc.lock:
            modules = {}
            for extension in self.extensions:
                steps = plan_extension(extension, nvcc.library, nvcc.configuration)
                nvcc.further_steps += steps
                modules[Path(self.get_ext_fullpath(extension.name))] = steps[-1].output
            self.run_command("build_nvcc")

            for destination, module in modules.items():
                _replace_file(destination, module.read_bytes(), mode=0o777)
            destination = SUMMARY_FILE if self.inplace else self.build_lib / SUMMARY_FILE
            _replace_file(destination, f"{nvcc.summary()}\n".encode(), mode=0o666)

    def get_outputs(self) -> list[str]:
        """List the files that an installation consists of."""
        return sorted({*super().get_outputs(), str(self.build_lib / SUMMARY_FILE)})

    def get_output_mapping(self) -> dict[str, str]:
        """Tell an editable installation which files of the checkout stand for the outputs."""
        mapping = super().get_output_mapping()
        if self.inplace:
            mapping[str(self.build_lib / SUMMARY_FILE)] = str(SUMMARY_FILE)
        return mapping


def _replace_file(destination: Path, contents: bytes, mode: int) -> None:
    """Install by renaming: writing into a module would crash the processes that have it mapped."""
    if destination.is_file() and destination.read_bytes() == contents:
        return
    destination.parent.mkdir(parents=True, exist_ok=True)
    partial = destination.with_name(f".{destination.name}.partial")
    partial.touch(mode)
    partial.write_bytes(contents)
    partial.replace(destination)
