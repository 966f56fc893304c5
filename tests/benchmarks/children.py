"""Measurements in a new process whose kernel caches are empty."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

_PROJECT_ROOT = Path(__file__).parents[2]
_TIMEOUT_SECONDS = 300


def run_child(module: str, device: str, arguments: list[Any]) -> Any:
    """The module gets its arguments as JSON, and prints its result so."""
    with tempfile.TemporaryDirectory() as cache:
        settings = {"GPUARR_DEVICE": device, "GPUARR_JIT": "background", "GPUARR_CACHE_DIR": cache}
        child = subprocess.run(
            [sys.executable, "-m", module, json.dumps(arguments)],
            cwd=_PROJECT_ROOT,
            env=os.environ | settings | {"CUPY_CACHE_DIR": str(Path(cache, "cupy"))},
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    if child.returncode != 0:
        raise RuntimeError(child.stderr.strip().rpartition("\n")[2] or f"status {child.returncode}")
    return json.loads(child.stdout)
