"""Insists on a build, and reads what that recorded about itself.

The record is a text file beside the extension module, so that a new commit recompiles nothing.
"""

from importlib.util import find_spec
from pathlib import Path

_SUMMARY_FILE = Path(__file__).with_name("_build_summary.txt")

if find_spec("gpuarr._core") is None:
    raise ImportError(
        f"the sources in {_SUMMARY_FILE.parent} have not been built for this Python. Build them "
        "with `pip install -e .`, or leave their folder to use a gpuarr that is installed."
    )


def build_summary() -> str:
    """Return what the build printed, which pip does not show; empty if that file is lost."""
    try:
        return _SUMMARY_FILE.read_text(encoding="utf-8").rstrip()
    except FileNotFoundError:
        return ""


def build_version() -> str:
    """Return the version, which ends the summary's first line."""
    return build_summary().partition("\n")[0].removeprefix("gpuarr ") or "0+unknown"
