"""Removes what builds have made in a checkout, and nothing else."""

import shutil
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from .extensions import SUMMARY_FILE
from .step import BUILD_DIR, NATIVE_DIR


def remove_build_products(module_names: Iterable[str]) -> None:
    """Remove them for every version of Python. People keep other things in build/, which stay."""
    for path in sorted(_products(module_names)):
        print(f"removing {path}")
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def _products(module_names: Iterable[str]) -> Iterator[Path]:
    platform = sysconfig.get_platform()
    staging = (f"lib.{platform}-*", f"temp.{platform}-*", f"bdist.{platform}")
    patterns = [str(NATIVE_DIR), "gpuarr.egg-info", *(str(BUILD_DIR / name) for name in staging)]
    modules = (Path(name.replace(".", "/") + ".cpython-*.so") for name in module_names)
    for installed in (SUMMARY_FILE, *modules):
        patterns += [str(installed), str(installed.with_name(f".{installed.name}.partial"))]
    for pattern in patterns:
        yield from Path().glob(pattern)
