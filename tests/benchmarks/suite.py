"""Decides what each group runs, against which libraries and with how much effort."""

import functools
import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import gpuarr as ga

from . import WARM_SETTINGS, first_call, memory_saver
from .bandwidth import Bandwidth, measure_bandwidth
from .case import Case, Scale
from .catalogue import cases_of
from .compute import is_available, run_cases
from .libraries import RIVALS, CompiledTorch, Gpuarr, Library, Torch, describe_error
from .pause import run_pauses
from .programs import run_programs
from .report import Report
from .results import Row
from .timing import Effort
from .transfer import run_transfers

_GPU_RIVALS = ("cupy", "torch", "jax")


@dataclass(frozen=True)
class Options:
    """What the command line chose. `rivals` is None where it left them to the default."""

    groups: Sequence[str]
    only: Sequence[str]
    rivals: Sequence[str] | None
    scale: Scale
    sweep_dtype: str
    check: bool
    programs: Sequence[Path]

    def selects(self, title: str) -> bool:
        return not self.only or any(part in title for part in self.only)


class Suite:
    """One run of the benchmark on gpuarr's default device."""

    def __init__(self, options: Options, report: Report) -> None:
        self._options = options
        self._report = report
        self._device = str(ga.default_device())
        self._ours = Gpuarr(self._device)
        self._loaded: dict[str, Library | None] = {}
        # An eighth leaves room for four libraries' operands, and for JAX's pool to stay.
        kept_bytes = ga.memory.info().total_bytes // 8
        if options.scale is Scale.FULL:
            self._effort = Effort(batch_seconds=10e-3, batches=5, kept_bytes=kept_bytes)
        else:
            self._effort = Effort(batch_seconds=0.2e-3, batches=3, kept_bytes=kept_bytes)

    def run(self) -> None:
        self._describe()
        cases = {group: self._cases(group) for group in self._options.groups}
        rivals = {group: self._rivals(group, cases[group]) for group in cases}
        bandwidth = None
        if any(group not in ("call", "cpu") and self._can_run(cases[group]) for group in cases):
            bandwidth = measure_bandwidth(self._yardsticks(), self._options.scale, self._effort)
            self._report.add_bandwidth(bandwidth)

        for group in cases:
            if group == "pause":
                self._run_pauses()
            elif group == "first-call":
                self._run_first_calls()
            elif group in ("programs", "first-run"):
                self._report.add_group(group, self._program_rows[group], self._program_rivals())
            elif group == "cpu":
                self._report.add_group(group, self._cpu_rows(cases[group]), [Library.name])
            else:
                rows = self._rows(group, cases[group], rivals[group], bandwidth)
                self._report.add_group(group, rows, [rival.name for rival in rivals[group]])

    def _describe(self) -> None:
        hardware = self._device
        if self._device != "cpu":
            index = int(self._device.partition(":")[2])
            hardware += f", {ga._core.cuda_status()['gpus'][index]['name']}"
        self._report.state("device", hardware)
        self._report.state("gpuarr", self._ours.version)
        settings = (f"{name}={os.environ.get(name, '')}" for name in WARM_SETTINGS)
        self._report.state("settings", " ".join(settings))
        checked = f"checked against NumPy {np.__version__}"
        self._report.state("values", checked if self._options.check else "NOT CHECKED")
        if self._options.scale is not Scale.FULL:
            self._report.state("caveat", "the targets are stated for the full scale")
        elif self._device == "cpu" and set(self._options.groups) != {"cpu"}:
            self._report.state("caveat", "the targets are stated for a GPU, but for the group cpu")

    def _cases(self, group: str) -> list[Case]:
        cases = cases_of(group, self._options.scale, self._options.sweep_dtype)
        return [case for case in cases if self._options.selects(case.title)]

    def _can_run(self, cases: Sequence[Case]) -> bool:
        return any(is_available(case, self._ours) for case in cases)

    def _rival_names(self, group: str) -> Sequence[str]:
        chosen = self._options.rivals
        # Some shapes take CuPy a thousand times the floor, and JAX compiles for each one. So the
        # sweep has rivals only when it runs alone and they are asked for by name.
        if group == "sweep" and (chosen is None or len(self._options.groups) > 1):
            return ()
        if chosen is not None:
            return chosen
        return ("numpy",) if self._device == "cpu" else _GPU_RIVALS

    def _rivals(self, group: str, cases: Sequence[Case]) -> list[Library]:
        if group == "cpu" or (group != "transfer" and not self._can_run(cases)):
            return []
        kinds = [RIVALS[name] for name in self._rival_names(group)]
        if group == "expression" and Torch in kinds:
            kinds.append(CompiledTorch)
        return [library for kind in kinds if (library := self._load(kind))]

    def _yardsticks(self) -> list[Library]:
        """Return who measures the bandwidth: gpuarr alone would set its own floor."""
        others = [library for name in RIVALS if (library := self._loaded.get(name))]
        for name in ("numpy",) if self._device == "cpu" else _GPU_RIVALS:
            if not others and (library := self._load(RIVALS[name])):
                others.append(library)
        return [self._ours, *others]

    def _load(self, kind: type[Library]) -> Library | None:
        if kind.name not in self._loaded:
            try:
                library = kind(self._device)
            except Exception as error:
                self._loaded[kind.name] = None
                self._report.state(kind.name, f"left out ({describe_error(error)})")
            else:
                self._loaded[kind.name] = library
                self._report.state(kind.name, library.version)
        return self._loaded[kind.name]

    def _rows(
        self, group: str, cases: list[Case], rivals: list[Library], bandwidth: Bandwidth | None
    ) -> Iterator[Row]:
        options, effort = self._options, self._effort
        if group == "transfer":
            return run_transfers(self._ours, rivals, options.scale, options.check, options.selects)
        if group == "sweep":
            effort = replace(effort, batch_seconds=effort.batch_seconds / 5, batches=3)
        if group == "call":
            bandwidth, effort = None, replace(effort, rounds=9)
        return run_cases(cases, self._ours, rivals, bandwidth, effort, options.check)

    def _cpu_rows(self, cases: list[Case]) -> Iterator[Row]:
        ours, numpy = Gpuarr("cpu"), Library("cpu")
        # A dtype at a time, or the operands and answers would take tens of gigabytes.
        for _, alike in itertools.groupby(cases, lambda case: case.population):
            yield from run_cases(
                list(alike), ours, [numpy], None, self._effort, self._options.check
            )

    def _run_first_calls(self) -> None:
        options = self._options
        self._ours.release_cache()
        rows = first_call.run_first_calls(
            self._device, options.scale, options.check, options.selects
        )
        self._report.add_group("first-call", rows, [first_call.BASELINE])

    def _program_rivals(self) -> list[str]:
        """The others cannot run NumPy code as it is."""
        names = [name for name in self._rival_names("programs") if name in ("cupy", "numpy")]
        return [name for name in names if self._load(RIVALS[name])]

    @functools.cached_property
    def _program_rows(self) -> dict[str, Iterator[Row]]:
        """Both groups come from the same processes, which the first of them starts."""
        options = self._options
        self._ours.release_cache()
        pairs = run_programs(
            options.programs,
            self._device,
            self._program_rivals(),
            options.scale,
            options.check,
            options.selects,
        )
        warm, first = itertools.tee(pairs)
        return {"programs": (row for row, _ in warm), "first-run": (row for _, row in first)}

    def _run_pauses(self) -> None:
        options = self._options
        with_rival = self._device != "cpu" and "torch" in self._rival_names("pause")
        rows = run_pauses(with_rival, options.scale, options.check, options.selects)
        self._report.add_group("pause", rows, [memory_saver.NAME] if with_rival else [])
