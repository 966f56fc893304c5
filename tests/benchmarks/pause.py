"""The group ``pause``: giving device memory back and taking it again, with the data kept."""

import gc
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import gpuarr as ga

from . import memory_saver
from .case import Population, Scale, describe_bytes
from .libraries import describe_error
from .results import OURS, Row
from .samples import random_values
from .timing import round_trip_seconds, timed

_LINES = 1024
_ARRAY_COUNTS = (1, _LINES)
# The driver counts for the whole card, so other programs can take a little of the gain.
_LEAST_GAIN = 0.9


def run_pauses(
    with_rival: bool, scale: Scale, check: bool, selects: Callable[[str], bool]
) -> Iterator[Row]:
    line_length = 2**20 if scale is Scale.FULL else 2**12
    line = random_values(Population("uint32"), line_length)
    size = _LINES * line.nbytes

    pairs = {
        count: (_row("pause", size, count), _row("resume", size, count)) for count in _ARRAY_COUNTS
    }
    pairs = {n: pair for n, pair in pairs.items() if any(selects(row.title) for row in pair)}
    rival = memory_saver.measure(size, list(pairs)) if with_rival and pairs else {}

    for count, (pause, resume) in pairs.items():
        try:
            _measure(pause, resume, line, count, check)
        except Exception as error:
            pause.failures[OURS] = resume.failures[OURS] = describe_error(error)
        outcome = rival.get(count)
        if isinstance(outcome, str):
            pause.failures[memory_saver.NAME] = resume.failures[memory_saver.NAME] = outcome
        elif outcome is not None:
            pause.seconds[memory_saver.NAME], resume.seconds[memory_saver.NAME] = outcome
        yield from (row for row in (pause, resume) if selects(row.title))


def _row(operation: str, size: int, count: int) -> Row:
    layout = "one array" if count == 1 else f"{count} arrays"
    return Row(operation, f"{operation} {describe_bytes(size)} as {layout}", size)


def _measure(pause: Row, resume: Row, line: np.ndarray, count: int, check: bool) -> None:
    # Each line is the same random one plus an offset of its own, so a misplaced page shows.
    offsets = np.arange(_LINES, dtype=line.dtype).reshape(count, -1, 1)
    device_line = ga.asarray(line)
    arrays = [device_line + ga.asarray(part) for part in offsets]
    ga.synchronize()
    del device_line
    gc.collect()
    ga.memory.trim()  # Or pausing would be credited with memory that was merely cached.

    gains: list[int] = []
    still_mapped: list[int] = []

    def round_trip() -> tuple[float, float]:
        before = ga.memory.info()
        pausing, report = timed(lambda: ga.pause(to="host"), _synchronize)
        during = ga.memory.info()
        resuming, _ = timed(ga.resume, _synchronize)
        # The cpu device's backup lives in the same memory, so there the host gains nothing.
        on_gpu = arrays[0].device.type == "cuda"
        gains.append(during.free_bytes - before.free_bytes if on_gpu else report.freed_bytes)
        still_mapped.append(during.resident_bytes + during.cached_bytes)
        return pausing, resuming

    pause.seconds[OURS], resume.seconds[OURS] = round_trip_seconds(round_trip)

    gain, size = max(gains), _LINES * line.nbytes
    pause.remark = f"{gain / 2**20:.0f} MiB came free, {max(still_mapped) / 2**20:.0f} MiB stayed"
    if gain < _LEAST_GAIN * size:
        pause.fault = f"only {gain} of {size} bytes came free"
    if check:
        resume.fault = _find_damage(arrays, line, offsets)
        pause.checked = resume.checked = True


def _find_damage(arrays: list[Any], line: np.ndarray, offsets: np.ndarray) -> str | None:
    for index, (array, part) in enumerate(zip(arrays, offsets, strict=True)):
        for actual, offset in zip(array.get(), part, strict=True):
            if not np.array_equal(actual, line + offset):
                return f"array {index} changed, in line {offset[0]} of {_LINES}"
    return None


def _synchronize(_: Any) -> None:
    ga.synchronize()
