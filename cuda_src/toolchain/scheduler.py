"""Runs the stale steps of a build in parallel, the longest chains first."""

import enum
import shlex
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from graphlib import TopologicalSorter

from .errors import BuildError
from .records import Records
from .step import Step

_Graph = dict[Step, list[Step]]  # the steps that each one waits for


class _Status(enum.Enum):
    CURRENT = enum.auto()
    BUILT = enum.auto()
    FAILED = enum.auto()


@dataclass(frozen=True)
class _Outcome:
    status: _Status
    messages: str
    seconds: float = 0.0


def run_steps(steps: Sequence[Step], records: Records, *, jobs: int, force: bool = False) -> int:
    """Bring every output up to date, and return how many steps had to run.

    A failure stops only the steps that need its output, so one build shows all of the errors and
    keeps all of the good objects.
    """
    producers = {step.output: step for step in steps}
    graph = {step: [producers[path] for path in step.inputs if path in producers] for step in steps}
    urgency = _chain_seconds(graph, records)
    order = TopologicalSorter(graph)
    order.prepare()

    ready: list[Step] = []
    running: dict[Future[_Outcome], Step] = {}
    failed: list[Step] = []
    built = 0
    with ThreadPoolExecutor(jobs) as pool:
        while (ready := sorted([*ready, *order.get_ready()], key=urgency.__getitem__)) or running:
            while ready and len(running) < jobs:
                step = ready.pop()
                running[pool.submit(_update, step, records, force=force)] = step
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                step, outcome = running.pop(future), future.result()
                _report(step, outcome)
                built += outcome.status is _Status.BUILT
                if outcome.status is _Status.FAILED:
                    failed.append(step)
                else:
                    order.done(step)
    if failed:
        raise BuildError("could not " + ", ".join(sorted(step.label for step in failed)))
    return built


def _chain_seconds(graph: _Graph, records: Records) -> dict[Step, float]:
    """Estimate the time from each step's start to the end of the longest chain that needs it."""
    seconds = dict.fromkeys(graph, 0.0)
    for step in reversed(list(TopologicalSorter(graph).static_order())):
        record = records.load(step)
        seconds[step] += record.seconds if record else step.estimated_seconds
        for prerequisite in graph[step]:
            seconds[prerequisite] = max(seconds[prerequisite], seconds[step])
    return seconds


def _update(step: Step, records: Records, *, force: bool) -> _Outcome:
    record = records.load(step)
    if record and not force and records.is_current(step, record):
        return _Outcome(_Status.CURRENT, record.messages)

    step.output.parent.mkdir(parents=True, exist_ok=True)
    # ar would add to an old archive, and Cython would trust an old file's timestamp.
    step.output.unlink(missing_ok=True)
    before = records.snapshot()
    start = time.monotonic()
    process = subprocess.run(
        step.command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    seconds = time.monotonic() - start
    messages = process.stdout.rstrip()
    if process.returncode != 0:
        if process.returncode < 0:
            messages += (
                f"\nKilled by signal {-process.returncode}. If memory ran out, lower MAX_JOBS."
            )
        return _Outcome(_Status.FAILED, f"{shlex.join(step.command)}\n{messages}")
    records.save(step, before, seconds, messages)
    return _Outcome(_Status.BUILT, messages, seconds)


def _report(step: Step, outcome: _Outcome) -> None:
    if outcome.status is _Status.FAILED:
        heading = f"FAILED: {step.label}"
    elif outcome.status is _Status.BUILT:
        heading = f"{step.label} ({outcome.seconds:.1f} s)"
    elif outcome.messages:
        # A warning stays in sight until it is mended.
        heading = f"{step.label} (up to date)"
    else:
        return
    print(f"{heading}\n{outcome.messages}".rstrip(), flush=True)
