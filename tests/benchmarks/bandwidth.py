"""The device's memory bandwidth, which puts a floor under each case."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .case import Population, Scale, size_in_bytes
from .libraries import Library, describe_error
from .samples import random_values
from .timing import Effort, seconds_per_call


@dataclass
class Bandwidth:
    """The rates that each library reached, in bytes a second. A copy counts both directions."""

    probe_bytes: int
    read: dict[str, float] = field(default_factory=dict)
    copy: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    def floor(self, bytes_read: int, bytes_written: int) -> float | None:
        """Return the seconds that moving these bytes takes at the best rates.

        Writes, and as many reads, go at the rate of a copy; the other reads at that of reading.
        """
        if not (self.read and self.copy):
            return None
        only_read = max(bytes_read - bytes_written, 0)
        copied = bytes_read + bytes_written - only_read
        return only_read / max(self.read.values()) + copied / max(self.copy.values())


def measure_bandwidth(libraries: Iterable[Library], scale: Scale, effort: Effort) -> Bandwidth:
    """Let each library read and copy an array so large that caches and launches do not count."""
    (side,) = scale.shape(2**15)
    bandwidth = Bandwidth(size_in_bytes((side, side)))
    for library in libraries:
        try:
            _probe(library, side, effort, bandwidth)
            library.release_cache()
        except Exception as error:
            bandwidth.failures[library.name] = describe_error(error)
    return bandwidth


def _probe(library: Library, side: int, effort: Effort, bandwidth: Bandwidth) -> None:
    # An outer sum fills gigabytes with varied values and uploads almost nothing.
    seed = library.upload(random_values(Population(), side))
    array = (seed[:, None] + seed[None, :]).reshape(-1)
    library.wait([array])
    size = bandwidth.probe_bytes

    read = min(seconds_per_call(scan, library.wait, 0, effort) for scan in (array.sum, array.max))
    bandwidth.read[library.name] = size / read
    copy = seconds_per_call(lambda: library.copy(array), library.wait, size, effort)
    bandwidth.copy[library.name] = 2 * size / copy
