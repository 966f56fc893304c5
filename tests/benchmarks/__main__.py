"""Runs the benchmark with the settings that warm timings need."""

import os
import sys

from . import WARM_SETTINGS

if __name__ == "__main__":
    for variable, value in WARM_SETTINGS.items():
        os.environ.setdefault(variable, value)

    from .command import main  # Imports gpuarr, which reads the settings.

    sys.exit(main(sys.argv[1:]))
