"""The group ``transfer``: from pageable NumPy memory to the device, and back to a new array."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .case import Population, Scale, describe_bytes, size_in_bytes
from .libraries import Library, describe_error
from .reference import find_fault
from .results import Row
from .samples import random_values
from .timing import round_trip_seconds, timed


def run_transfers(
    ours: Library,
    rivals: Sequence[Library],
    scale: Scale,
    check: bool,
    selects: Callable[[str], bool],
) -> Iterator[Row]:
    shape = scale.shape(2**28)
    size = size_in_bytes(shape)
    up = Row("upload", f"upload {describe_bytes(size)} from NumPy", size)
    down = Row("download", f"download {describe_bytes(size)} to NumPy", size)
    wanted = [row for row in (up, down) if selects(row.title)]
    if not wanted:
        return

    # As integers, so that the comparison is exact.
    host = random_values(Population("int32"), shape[0])
    for library in (ours, *rivals):
        try:
            up.seconds[library.name], down.seconds[library.name] = _time_transfers(library, host)
            if check and library is ours:
                up.fault = down.fault = find_fault(ours.download(ours.upload(host)), host)
                up.checked = down.checked = True
            library.release_cache()
        except Exception as error:
            up.failures[library.name] = down.failures[library.name] = describe_error(error)
    yield from wanted


def _time_transfers(library: Library, host: np.ndarray) -> tuple[float, float]:
    # Each download needs an upload of its own, because JAX remembers an array's host copy.
    def round_trip() -> tuple[float, float]:
        up, (array,) = timed(lambda: [library.upload(host)], library.wait)
        down, _ = timed(lambda: library.download(array), lambda _: None)
        return up, down

    return round_trip_seconds(round_trip)
