"""What the benchmark found for one case."""

from dataclasses import dataclass, field

OURS = "gpuarr"


@dataclass
class Row:
    """The measurements of one case.

    Attributes:
        operation: The name that the targets refer to.
        title: The operation with its dtype and size.
        bytes_moved: Read plus written, or None where a rate would mean nothing.
        floor: The least seconds that memory bandwidth allows, where it is the limit.
        available: Whether gpuarr has the function.
        seconds: The time of a call, by library.
        failures: Why a library has no time, by library.
        checked: Whether gpuarr's values were compared with NumPy's.
        fault: What was wrong with gpuarr's result.
        remark: Anything else that was measured.
    """

    operation: str
    title: str
    bytes_moved: int | None = None
    floor: float | None = None
    available: bool = True
    seconds: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    checked: bool = False
    fault: str | None = None
    remark: str | None = None

    @property
    def broken(self) -> bool:
        """Whether gpuarr raised an error or gave a wrong result."""
        return self.fault is not None or OURS in self.failures

    @property
    def times_floor(self) -> float | None:
        if self.floor is None or OURS not in self.seconds:
            return None
        return self.seconds[OURS] / self.floor

    def speedup(self, *rivals: str) -> float | None:
        """Return how many times as fast gpuarr is as the best of `rivals`, or of all timed."""
        names = rivals or self.seconds.keys() - {OURS}
        times = [self.seconds[name] for name in names if name in self.seconds]
        if not times or OURS not in self.seconds:
            return None
        return min(times) / self.seconds[OURS]
