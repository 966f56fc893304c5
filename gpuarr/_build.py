"""Reads what the build recorded about itself.

It is a text file beside the extension module, so that a new commit recompiles nothing.
"""

from pathlib import Path

_SUMMARY_FILE = Path(__file__).with_name("_build_summary.txt")


def build_summary() -> str:
    """Return what the build printed, which pip does not show; empty if that file is lost."""
    try:
        return _SUMMARY_FILE.read_text(encoding="utf-8").rstrip()
    except FileNotFoundError:
        return ""


def build_version() -> str:
    """Return the version, which ends the summary's first line."""
    return build_summary().partition("\n")[0].removeprefix("gpuarr ") or "0+unknown"
