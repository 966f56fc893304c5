"""Random operands: one buffer for each population, of which every case takes views."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .case import Case, Population, Shape
from .libraries import Library
from .threads import map_chunks

# Operands start where an allocation of their own would, whatever the dtype.
_ALIGNMENT_ELEMENTS = 512
_NAN_FRACTION = 0.01


class Samples:
    """The operands of some cases, generated once and uploaded once to each library."""

    def __init__(self, cases: Iterable[Case]) -> None:
        sizes: dict[Population, int] = {}
        for case in cases:
            end = max((span.stop for span, _ in _placements(case)), default=0)
            sizes[case.population] = max(end, sizes.get(case.population, 0))
        self._host = {kind: random_values(kind, size) for kind, size in sizes.items()}
        self._widened: dict[Population, np.ndarray] = {}
        self._uploaded: dict[tuple[str, Population], Any] = {}

    def on_host(self, case: Case) -> list[np.ndarray]:
        views = _views(self._host[case.population], case)
        return case.prepare(*views) if case.prepare else views

    def in_double_precision(self, case: Case) -> list[np.ndarray]:
        """Return the same values as `on_host`, as float64 or complex128."""
        if case.prepare:
            return [each.astype(np.promote_types(each.dtype, float)) for each in self.on_host(case)]
        if case.population not in self._widened:
            narrow = self._host[case.population]
            wide = np.empty(narrow.size, np.promote_types(narrow.dtype, np.float64))
            map_chunks(lambda chunk: np.copyto(wide[chunk], narrow[chunk]), narrow.size)
            self._widened[case.population] = wide
        return _views(self._widened[case.population], case)

    def on_device(self, case: Case, library: Library) -> list[Any]:
        key = (library.name, case.population)
        if case.prepare:
            operands = list(map(library.upload, self.on_host(case)))
        else:
            if key not in self._uploaded:
                self._uploaded[key] = library.upload(self._host[case.population])
            operands = _views(self._uploaded[key], case)
        library.wait(operands)
        return operands


def random_values(population: Population, size: int) -> np.ndarray:
    """Return integers over their whole range, or floats uniform in [0, 1).

    float16 is uniform in [-1, 1), since a long sum of positive values would overflow it.
    A smaller `size` gives the beginning of the same values.
    """
    values = np.empty(size, population.dtype)

    def fill(chunk: slice) -> None:
        generator = np.random.default_rng(chunk.start)
        part = values[chunk]
        if population.is_constant:
            part[:] = 1
        elif part.dtype == np.bool_:
            part[:] = generator.integers(2, size=part.size, dtype=np.bool_)
        elif part.dtype.kind in "iu":
            words = generator.bit_generator.random_raw(math.ceil(part.nbytes / 8))
            part[:] = words.view(part.dtype)[: part.size]
        elif part.dtype == np.float16:
            part[:] = 2 * generator.random(part.size, np.float32) - 1
        else:
            components = part.view(part.real.dtype)
            generator.random(dtype=components.dtype, out=components)
        if population.with_nans:
            part[np.abs(part) < _NAN_FRACTION] = np.nan

    map_chunks(fill, size)
    return values


def _placements(case: Case) -> Iterator[tuple[slice, Shape]]:
    start = 0
    for shape in case.shapes:
        size = math.prod(shape)
        yield slice(start, start + size), shape
        start += math.ceil(size / _ALIGNMENT_ELEMENTS) * _ALIGNMENT_ELEMENTS


def _views(buffer: Any, case: Case) -> list[Any]:
    return [buffer[span].reshape(shape) for span, shape in _placements(case)]
