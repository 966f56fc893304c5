"""The setuptools commands: build_nvcc, a build_ext that runs it, sdist and clean."""

import contextlib
import dataclasses
import os
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, cast

from setuptools import Command
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

from .cleaning import remove_build_products
from .commit import COMMIT_FILE, describe_commit
from .configuration import Configuration, configure, summary_row
from .extensions import PACKAGE_DIR, SUMMARY_FILE, plan_extension
from .library import SOURCE_DIR, Library, plan_library
from .lock import BuildLock
from .records import Records
from .scheduler import run_steps
from .settings import Settings
from .step import BUILD_DIR, Step

_LOCK_FILE = BUILD_DIR / "lock"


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
        self.lock = BuildLock(_LOCK_FILE)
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

    @cached_property
    def summary(self) -> str:
        """What is being built, and with what."""
        self.get_finalized_command("egg_info")  # adds a release's local version
        heading = f"gpuarr {self.distribution.get_version()}"
        commit = summary_row("Commit", describe_commit())
        return f"{heading}\n{commit}\n{self.configuration.summary()}"

    def run(self) -> None:
        """Print the summary and build."""
        print(self.summary, flush=True)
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
            _replace_file(destination, f"{nvcc.summary}\n".encode(), mode=0o666)

    def get_outputs(self) -> list[str]:
        """List the files that an installation consists of."""
        return sorted({*super().get_outputs(), str(self.build_lib / SUMMARY_FILE)})

    def get_output_mapping(self) -> dict[str, str]:
        """Tell an editable installation which files of the checkout stand for the outputs."""
        mapping = super().get_output_mapping()
        if self.inplace:
            mapping[str(self.build_lib / SUMMARY_FILE)] = str(SUMMARY_FILE)
        return mapping


class Sdist(sdist):
    """Makes an sdist that knows its commit."""

    command_name = "sdist"

    def make_release_tree(self, base_dir: str | os.PathLike[str], files: list[str]) -> None:
        """Lay out the archive's files, and add the commit."""
        super().make_release_tree(base_dir, files)
        _replace_file(base_dir / COMMIT_FILE, f"{describe_commit()}\n".encode(), mode=0o666)


class Clean(Command):
    """Removes what the build made."""

    command_name = "clean"
    description = "remove the objects, the extension modules and the build's summary"
    user_options: ClassVar[list[Any]] = []

    def initialize_options(self) -> None:
        """There are no options."""

    def finalize_options(self) -> None:
        """There are no options."""

    def run(self) -> None:
        """Wait for any build, and remove. The lock file stays, as another may be waiting on it."""
        with BuildLock(_LOCK_FILE) if _LOCK_FILE.exists() else contextlib.nullcontext():
            remove_build_products(module.name for module in self.distribution.ext_modules or ())


def _replace_file(destination: Path, contents: bytes, mode: int) -> None:
    """Install by renaming: writing into a module would crash the processes that have it mapped."""
    if destination.is_file() and destination.read_bytes() == contents:
        return
    destination.parent.mkdir(parents=True, exist_ok=True)
    partial = destination.with_name(f".{destination.name}.partial")
    partial.touch(mode)
    partial.write_bytes(contents)
    partial.replace(destination)
