"""Names for the kinds of argument that many functions take."""

from collections.abc import Sequence
from typing import Literal, SupportsIndex, TypeAlias

from gpuarr._core import ArrayDevice

Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
ReducedAxes: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None
Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Order: TypeAlias = Literal["C", "F", "A", "K"] | None
DeviceLike: TypeAlias = ArrayDevice | str | None
JitMode: TypeAlias = Literal["background", "wait", "off"]
PauseTarget: TypeAlias = Literal["host", "disk", "discard"]
OnPaused: TypeAlias = Literal["resume", "raise"]
Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
IndexMode: TypeAlias = Literal["raise", "wrap", "clip"]
