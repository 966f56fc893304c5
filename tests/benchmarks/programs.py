"""The groups ``programs`` and ``first-run``: whole analyses, warm and with empty kernel caches.

A file of programs has a dict ``WORKLOADS`` of ``(make, run, rtol)``. ``make("small")`` or
``make("gpu")`` returns NumPy arrays, and ``run(xp, *arrays)`` a tuple of arrays. `rtol` is relative
to each result's largest element. Each library runs each program in a process of its own.
"""

import copy
import functools
import json
import pickle
import runpy
import statistics
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import gpuarr as ga

from .case import Scale
from .children import run_child
from .libraries import RIVALS, Gpuarr, describe_error
from .results import OURS, Row
from .threads import map_parallel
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


@dataclass(frozen=True)
class _Program:
    """A program with its inputs, and with NumPy's results unless they go unchecked."""

    file: Path
    name: str
    inputs: Sequence[np.ndarray]
    answers: Sequence[np.ndarray] | None
    rtol: float


def run_programs(
    files: Sequence[Path],
    device: str,
    rivals: Sequence[str],
    scale: Scale,
    check: bool,
    selects: Callable[[str], bool],
) -> Iterator[tuple[Row, Row]]:
    """Yield the warm and the first run of each program."""

    def prepare(entry: tuple[Path, str, Any]) -> _Program | Row:
        file, name, (make, run, rtol) = entry
        try:
            inputs = make("gpu" if scale is Scale.FULL else "small")
            # A program may write to its inputs.
            answers = run(np, *copy.deepcopy(inputs)) if check else None
        except Exception as error:
            return Row(name, name, fault=f"it fails in NumPy, with {describe_error(error)}")
        return _Program(file, name, inputs, answers, rtol)

    entries = [
        (file, name, workload)
        for file in files
        for name, workload in runpy.run_path(str(file))["WORKLOADS"].items()
        if selects(name)
    ]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        programs = map_parallel(prepare, entries)
    for program in programs:
        yield (program, program) if isinstance(program, Row) else _measure(program, device, rivals)


def _measure(program: _Program, device: str, rivals: Sequence[str]) -> tuple[Row, Row]:
    warm = Row(program.name, program.name, checked=program.answers is not None)
    first_seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "inputs").open("wb") as inputs:
            pickle.dump(program.inputs, inputs, pickle.HIGHEST_PROTOCOL)
        for library in (OURS, *rivals):
            arguments = [str(program.file), program.name, library, folder]
            try:
                first_seconds[library], warm.seconds[library] = run_child(
                    __name__, device, arguments
                )
            except Exception as error:
                warm.failures[library] = describe_error(error)
        if program.answers is not None and OURS in warm.seconds:
            runs = pickle.loads(Path(folder, OURS).read_bytes())
            faults = (find_fault(results, program.answers, program.rtol) for results in runs)
            warm.fault = next(filter(None, faults), None)
    return warm, replace(warm, seconds=first_seconds)


def _time_program(file: str, name: str, library_name: str, folder: str) -> list[float]:
    kind = Gpuarr if library_name == OURS else RIVALS[library_name]
    library = kind(str(ga.default_device()))
    with Path(folder, "inputs").open("rb") as stored:
        inputs = map(library.upload, pickle.load(stored))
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
