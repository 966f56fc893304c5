"""The PEP 517 back end: that of setuptools, which also asks for nvcc where it is missing."""

import os

from setuptools import build_meta
from setuptools.build_meta import (
    build_editable,
    build_sdist,
    build_wheel,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

from .configuration import compiler_requirements
from .errors import BuildError

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

_ConfigSettings = dict[str, str | list[str] | None] | None


def get_requires_for_build_wheel(config_settings: _ConfigSettings = None) -> list[str]:
    """List what the front end must install, beside the requirements in pyproject.toml."""
    return [*_compiler(), *build_meta.get_requires_for_build_wheel(config_settings)]


def get_requires_for_build_editable(config_settings: _ConfigSettings = None) -> list[str]:
    """The same for an editable installation."""
    return [*_compiler(), *build_meta.get_requires_for_build_editable(config_settings)]


def _compiler() -> list[str]:
    try:
        return compiler_requirements(os.environ)
    except BuildError as error:
        # As setuptools reports it: without a traceback.
        raise SystemExit(f"error: {error}") from None
