"""Runs the groups whose cases compute on the device."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from .bandwidth import Bandwidth
from .case import Case
from .libraries import Library, describe_error
from .reference import compute_answers, find_fault
from .results import Row
from .samples import Samples
from .timing import Effort, seconds_per_call


def is_available(case: Case, ours: Library) -> bool:
    return case.needs is None or hasattr(ours.xp, case.needs)


def result_on_host(result: Any, library: Library) -> Any:
    return result if isinstance(result, float) else library.download(result)


def run_cases(
    cases: Sequence[Case],
    ours: Library,
    rivals: Sequence[Library],
    bandwidth: Bandwidth | None,
    effort: Effort,
    check: bool,
) -> Iterator[Row]:
    """Yield a row for each case. An error is recorded in its row, and the run goes on."""
    runnable = [case for case in cases if is_available(case, ours)]
    samples = Samples(runnable)
    answers = compute_answers(runnable, samples) if check else {}

    for case in cases:
        row = Row(case.operation, case.title, available=is_available(case, ours))
        if not row.available:
            yield row
            continue
        if bandwidth is not None:
            row.bytes_moved = case.bytes_read + case.bytes_written
            row.floor = bandwidth.floor(case.bytes_read, case.bytes_written)
        for library in (ours, *rivals):
            if library.traces and not case.traceable:
                continue
            answer = answers.get(case.answer) if library is ours else None
            # Released in a step of its own, once a failure no longer holds on to its arrays.
            for step in (
                functools.partial(_measure, row, case, library, samples, effort, answer),
                library.release_cache,
            ):
                try:
                    step()
                except Exception as error:
                    row.failures.setdefault(library.name, describe_error(error))
        yield row


def _measure(
    row: Row, case: Case, library: Library, samples: Samples, effort: Effort, answer: Any
) -> None:
    call = functools.partial(library.bind(case.compute), *samples.on_device(case, library))
    row.seconds[library.name] = seconds_per_call(call, library.wait, case.bytes_written, effort)
    if answer is not None:
        # After the timing, so that the result comes from the kernels that were timed.
        row.fault = find_fault(result_on_host(call(), library), answer, case.tie_fraction)
        row.checked = True
