"""The speed that each group must reach. Every target is a ratio within one run on one card."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import cpu_device, first_call, memory_saver
from .results import Row
from .workloads import SEVEN_OPERATIONS


@dataclass(frozen=True)
class Ratio:
    """A figure of merit of a row, which is None if the row lacks a time that it needs."""

    unit: str
    of: Callable[[Row], float | None]
    lower_is_better: bool


@dataclass(frozen=True)
class Verdict:
    """Whether a target holds: None if nothing that it concerns was measured."""

    text: str
    value: float | None
    holds: bool | None


@dataclass(frozen=True)
class Target:
    """A bound on each of some operations, or on their geometric mean."""

    ratio: Ratio
    bound: float
    only: tuple[str, ...] = ()
    excluding: tuple[str, ...] = ()
    on_mean: bool = False
    subject: str | None = None  # What to call `only`, where that is a long list.

    def judge(self, rows: Sequence[Row]) -> Verdict:
        concerned = [
            row
            for row in rows
            if row.operation not in self.excluding and (not self.only or row.operation in self.only)
        ]
        values = [value for row in concerned if (value := self.ratio.of(row)) is not None]
        if not values:
            return Verdict(f"not measured: {self}", None, None)

        lower_is_better = self.ratio.lower_is_better
        worst = max if lower_is_better else min
        value = statistics.geometric_mean(values) if self.on_mean else worst(values)
        fast_enough = value <= self.bound if lower_is_better else value >= self.bound
        # A wrong answer meets no target, however quickly it came.
        broken = sum(row.broken for row in concerned)
        holds = fast_enough and not broken

        found = f"{value:.3f}" if self.on_mean or len(values) == 1 else f"worst {value:.3f}"
        if len(values) < len(concerned):
            found += f", over {len(values)} of {len(concerned)} cases"
        if broken:
            found += f", {broken} wrong or failed"
        return Verdict(f"{'holds' if holds else 'MISSED'}: {self} ({found})", value, holds)

    def __str__(self) -> str:
        subject = self.subject or ("mean" if self.on_mean else ", ".join(self.only) or "each case")
        if self.excluding:
            subject += f" but {', '.join(self.excluding)}"
        relation = "at most" if self.ratio.lower_is_better else "at least"
        return f"{subject} {relation} {self.bound:g} {self.ratio.unit}"


def _as_fast_as(*rivals: str) -> Ratio:
    whom = f"the better of {' and '.join(rivals)}" if len(rivals) > 1 else "".join(rivals)
    return Ratio(
        f"times as fast as {whom or 'the best rival'}",
        lambda row: row.speedup(*rivals),
        lower_is_better=False,
    )


def _share_of_time(rival: str) -> Ratio:
    return Ratio(
        f"of {rival}'s time",
        lambda row: 1 / speedup if (speedup := row.speedup(rival)) else None,
        lower_is_better=True,
    )


_FLOOR = Ratio("times the floor", lambda row: row.times_floor, lower_is_better=True)
_WAITING = Ratio("ms of waiting", first_call.milliseconds_waited, lower_is_better=True)
_BEST_RIVAL = _as_fast_as()
_COMPILERS = _as_fast_as("torch.compile", "jax")
_CUPY_OR_TORCH = _as_fast_as("cupy", "torch")

TARGETS: dict[str, tuple[Target, ...]] = {
    "reduce": (Target(_FLOOR, 1.15, on_mean=True), Target(_FLOOR, 1.4)),
    "sweep": (Target(_FLOOR, 2),),
    "awkward": (),
    "elementwise": (
        Target(_FLOOR, 1.15, excluding=("a+b.T",)),
        Target(_FLOOR, 1.4, only=("a+b.T",)),
    ),
    "expression": (
        Target(_as_fast_as("torch"), 4, on_mean=True),
        Target(_COMPILERS, 0.8, on_mean=True),
        Target(_COMPILERS, 0.5),
    ),
    "order": (
        Target(_BEST_RIVAL, 6, only=("median",)),
        Target(_BEST_RIVAL, 8, only=("median axis=0",)),
        Target(_BEST_RIVAL, 4, only=("median axis=1",)),
        Target(_BEST_RIVAL, 1.5, only=("sort rows",)),
        Target(_BEST_RIVAL, 0.9, only=("sort", "argsort")),
    ),
    "scan": (
        Target(_BEST_RIVAL, 1, only=("cumsum", "cumsum axis=1")),
        Target(_BEST_RIVAL, 2, only=("cumsum axis=0", "a[a>0.5]", "histogram 256 bins")),
    ),
    "products": (Target(_CUPY_OR_TORCH, 0.95),),
    "solvers": (Target(_CUPY_OR_TORCH, 0.95),),
    "fft": (Target(_CUPY_OR_TORCH, 0.95),),
    "convolution": (Target(_CUPY_OR_TORCH, 0.95),),
    "random": (Target(_CUPY_OR_TORCH, 1),),
    "call": (
        Target(_share_of_time("torch"), 0.6),
        Target(_share_of_time("torch"), 0.15, only=(SEVEN_OPERATIONS,)),
        Target(_share_of_time("cupy"), 0.25, only=("a[10:500]",)),
    ),
    "transfer": (
        Target(_BEST_RIVAL, 4, only=("upload",)),
        Target(_BEST_RIVAL, 5, only=("download",)),
    ),
    "pause": (
        Target(_as_fast_as(memory_saver.NAME), 8, only=("pause",)),
        Target(_as_fast_as(memory_saver.NAME), 4, only=("resume",)),
    ),
    "first-call": (Target(_WAITING, 20),),
    "programs": (Target(_as_fast_as("cupy"), 3, on_mean=True), Target(_as_fast_as("cupy"), 1)),
    "first-run": (Target(_as_fast_as("cupy"), 5, on_mean=True),),
    "cpu": (
        Target(_share_of_time("numpy"), 1.5, only=cpu_device.ARITHMETIC, subject="arithmetic"),
        Target(_share_of_time("numpy"), 1.5, only=cpu_device.SUMS_AND_MAXIMA, subject="sum, max"),
        Target(_share_of_time("numpy"), 1, only=cpu_device.FUSED, subject="fused arithmetic"),
    ),
}
