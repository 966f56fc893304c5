"""The command line: ``python -m gpuarr``."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from gpuarr._info import show_config


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    options = _parser().parse_args(arguments)
    if options.command == "info":
        show_config()
        return 0

    # Imported late: `info` is for finding faults, so it depends on as little as it can.
    from gpuarr import _demo

    return _demo.main(options.file)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m gpuarr", description="NumPy arrays on NVIDIA GPUs."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("info", help="show how gpuarr was built and which GPUs it can use")
    demo = commands.add_parser(
        "demo", help="reduce a stack of data beside NumPy, then pause and resume its memory"
    )
    demo.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE.npy",
        help="the data to use (default: a generated image stack)",
    )
    return parser


if __name__ == "__main__":
    sys.exit(main())
