"""The group ``first-call``: how long a case waits for a compiler or a loader.

That is its first call, in a new process with an empty kernel cache, less a warm call in this
process, with the compiler off. Uploading the operands creates the context, before the clock starts.
"""

import functools
import json
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gpuarr as ga

from .case import Case, Scale
from .catalogue import cases_of
from .children import run_child
from .compute import is_available, result_on_host
from .libraries import Gpuarr, describe_error
from .reference import compute_answers, judge
from .results import OURS, Row
from .samples import Samples
from .timing import timed

BASELINE = "warm, JIT off"

# The sweep is left out: it has the same kernels as ``reduce``, in 880 cases.
_GROUPS = ("reduce", "awkward", "elementwise", "expression", "order", "scan", "random", "call")


def run_first_calls(
    device: str, scale: Scale, check: bool, selects: Callable[[str], bool]
) -> Iterator[Row]:
    ours = Gpuarr(device)
    for group in _GROUPS:
        chosen = [(i, case) for i, case in enumerate(cases_of(group, scale)) if selects(case.title)]
        # Starting a process takes as long at any scale.
        chosen = chosen if scale is Scale.FULL else chosen[:1]
        runnable = [case for _, case in chosen if is_available(case, ours)]
        samples = Samples(runnable)
        answers = compute_answers(runnable, samples) if check else {}
        for index, case in chosen:
            row = Row(case.operation, case.title, available=is_available(case, ours))
            if row.available:
                try:
                    row.seconds[BASELINE] = _time_interpreted(case, samples, ours)
                    _measure(
                        row, case, device, [group, index, scale.value], answers.get(case.answer)
                    )
                except Exception as error:
                    row.failures[OURS] = describe_error(error)
            yield row


def milliseconds_waited(row: Row) -> float | None:
    return 1e3 * (row.seconds[OURS] - row.seconds[BASELINE]) if OURS in row.seconds else None


def _measure(row: Row, case: Case, device: str, which: list[Any], answer: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = None if answer is None else str(Path(folder, "result"))
        row.seconds[OURS] = run_child(__name__, device, [*which, file])
        if file is not None:
            with Path(file).open("rb") as result:
                row.fault, row.checked = judge(case, pickle.load(result), answer), True


def _bound(case: Case, samples: Samples, ours: Gpuarr) -> Callable[[], Any]:
    return functools.partial(ours.bind(case.compute), *samples.on_device(case, ours))


def _time_interpreted(case: Case, samples: Samples, ours: Gpuarr) -> float:
    call = _bound(case, samples, ours)
    mode, ga.config.jit = ga.config.jit, "off"
    try:
        return min(timed(call, ours.wait)[0] for _ in range(2))
    finally:
        ga.config.jit = mode


def _time_first_call(group: str, index: int, scale: str, result_file: str | None) -> float:
    case = cases_of(group, Scale(scale))[index]
    ours = Gpuarr(str(ga.default_device()))
    seconds, result = timed(_bound(case, Samples([case]), ours), ours.wait)
    if result_file is not None:
        with Path(result_file).open("wb") as file:
            pickle.dump(result_on_host(result, ours), file, pickle.HIGHEST_PROTOCOL)
    return seconds


if __name__ == "__main__":
    print(json.dumps(_time_first_call(*json.loads(sys.argv[1]))))
