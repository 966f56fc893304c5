"""The groups ``programs`` and ``first-run``: whole analyses, warm and with empty kernel caches.

A file of programs has a dict ``WORKLOADS`` of ``(make, run, rtol)``. ``make("small")`` or
``make("gpu")`` returns NumPy arrays, and ``run(xp, *arrays)`` a tuple of arrays. `rtol` is relative
to each result's largest element. Each library runs each program in a process of its own.
"""

import functools
import json
import pickle
import runpy
import statistics
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import gpuarr as ga

from .case import Scale
from .children import run_child
from .libraries import RIVALS, Gpuarr, describe_error
from .results import OURS, Row
from .timing import timed

DEFAULT_FILES = [Path(__file__).with_name(name) for name in ("analyses.py", "simulations.py")]
_WARM_RUNS = 5


def find_fault(results: Sequence[np.ndarray], answers: Sequence[np.ndarray], rtol: float):
    for index, (got, want) in enumerate(zip(results, answers, strict=True)):
        if (got.shape, got.dtype) != (want.shape, want.dtype):
            return f"result {index} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}"
        largest = np.abs(want[np.isfinite(want)]).max(initial=0) if want.dtype.kind in "fc" else 0
        if not np.allclose(got, want, rtol=0, atol=rtol * largest, equal_nan=True):
            return f"result {index} differs by more than {rtol:g} of its largest element"
    return None


def run_programs(
    file: Path,
    device: str,
    rivals: Sequence[str],
    scale: Scale,
    check: bool,
    selects: Callable[[str], bool],
) -> Iterator[tuple[Row, Row]]:
    """Yield the warm and the first run of each program."""
    for name, (make, run, rtol) in runpy.run_path(str(file))["WORKLOADS"].items():
        if not selects(name):
            continue
        inputs = make("gpu" if scale is Scale.FULL else "small")
        warm = Row(name, name, checked=check)
        first_seconds = {}
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "inputs").write_bytes(pickle.dumps(inputs))
            for library in (OURS, *rivals):
                try:
                    times = run_child(__name__, device, [str(file), name, library, folder])
                except Exception as error:
                    warm.failures[library] = describe_error(error)
                else:
                    first_seconds[library], warm.seconds[library] = times
            if check and OURS in warm.seconds:
                with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                    answers = run(np, *inputs)
                runs = pickle.loads(Path(folder, OURS).read_bytes())
                faults = (find_fault(results, answers, rtol) for results in runs)
                warm.fault = next(filter(None, faults), None)
        yield warm, replace(warm, seconds=first_seconds)


def _time_program(file: str, name: str, library_name: str, folder: str) -> list[float]:
    kind = Gpuarr if library_name == OURS else RIVALS[library_name]
    library = kind(str(ga.default_device()))
    inputs = map(library.upload, pickle.loads(Path(folder, "inputs").read_bytes()))
    call = functools.partial(runpy.run_path(file)["WORKLOADS"][name][1], library.xp, *inputs)
    library.wait([])

    def run_once() -> tuple[float, Any]:
        return timed(call, library.wait)

    first, first_results = run_once()
    ga.config.jit = "wait"
    _, warm_results = run_once()
    if library_name == OURS:
        runs = [list(map(library.download, each)) for each in (first_results, warm_results)]
        Path(folder, OURS).write_bytes(pickle.dumps(runs))
    return [first, statistics.median(run_once()[0] for _ in range(_WARM_RUNS))]


if __name__ == "__main__":
    print(json.dumps(_time_program(*json.loads(sys.argv[1]))))
