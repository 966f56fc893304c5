"""The text of an array: NumPy formats it, from only the elements that are shown."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpuarr._core import asnumpy, fetch_edges, memory_held_by, ndarray, state_and_tag

_PREFIX = "array("
_IMPLIED_DTYPES = ("bool", "int64", "float64", "complex128")
# Variable inspectors call repr on everything, which must not undo an automatic pause.
_MOST_BYTES_RESUMED_BY_REPR = 2**20


def _format_elements(a: ndarray, **layout: Any) -> str:
    options = np.get_printoptions()
    if a.size <= options["threshold"]:
        return np.array2string(a.get(), **layout)
    count = options["edgeitems"]
    # NumPy shows the last element even when it is asked for no edges.
    fetched = max(count, 1)
    edges: NDArray[Any] = fetch_edges(a, fetched)
    for axis, length in enumerate(a.shape):
        if length > 2 * fetched:
            # NumPy neither shows nor measures this filler, but prints "..." in its place.
            edges = np.insert(edges, fetched, 0, axis)
    return np.array2string(edges, threshold=0, **layout)


def _absence(a: ndarray) -> str:
    return "discarded" if state_and_tag(a)[0] == "discarded" else "paused"


def _describe_paused(a: ndarray) -> str:
    return f"{_PREFIX}<{_absence(a)}>, shape={a.shape}, dtype={a.dtype})"


def _was_paused_on_request(a: ndarray) -> bool:
    state, _ = state_and_tag(a)
    if state in ("host", "disk"):
        return not all(held.is_spilled for held in memory_held_by(a))
    return state in ("paused", "discarded")


def does_repr_show_values(a: ndarray) -> bool:
    """Say whether that would resume at most a little, which gpuarr paused by itself."""
    absent = [held for held in memory_held_by(a) if held.state != "resident"]
    return (
        not _was_paused_on_request(a)
        and all(held.is_spilled for held in absent)
        and sum(held.nbytes for held in absent) <= _MOST_BYTES_RESUMED_BY_REPR
    )


def str_of(a: ndarray) -> str:
    # What a program prints must not depend on what has been spilled.
    if _was_paused_on_request(a):
        return _describe_paused(a)
    return str(a.get()) if a.ndim == 0 else _format_elements(a)


def repr_of(a: ndarray) -> str:
    if not does_repr_show_values(a):
        return _describe_paused(a)
    options = np.get_printoptions()
    if a.size <= options["threshold"] or options.get("override_repr") is not None:
        return repr(a.get())

    # NumPy would add the shape of the edges, so the end of the text is put together here.
    text = _PREFIX + _format_elements(a, separator=", ", prefix=_PREFIX, suffix=")")
    details = [f"shape={a.shape}"] if options["legacy"] in (False, "2.2") else []
    if a.dtype.name not in _IMPLIED_DTYPES:
        details.append(f"dtype={a.dtype}")
    if not details:
        return text + ")"
    ending = ", ".join(details) + ")"
    last_line = text.rpartition("\n")[2]
    fits = len(f"{last_line}, {ending}") <= options["linewidth"]
    return text + (", " if fits else ",\n" + " " * len(_PREFIX)) + ending


def one_line(a: ndarray, max_width: int) -> str:
    """The device, and as many of the first and last elements as fit."""
    if not does_repr_show_values(a):
        return f"{a.device} <{_absence(a)}>"[:max_width]
    ends: tuple[list[str], list[str]] = ([], [])

    def text(shown: int) -> str:
        gap = ["..."] if shown < a.size else []
        return " ".join([str(a.device), *ends[0], *gap, *reversed(ends[1])])

    line = text(0)
    for count in range(a.size):
        depth, end = divmod(count, 2)
        number = a.item(-1 - depth if end else depth)
        ends[end].append(f"{number:.4}" if a.dtype.kind in "fc" else str(number))
        if len(longer := text(count + 1)) <= max_width:
            line = longer
        elif len(longer) > max_width + len(" ..."):  # or else the rest may fit in place of the dots
            break
    return line[:max_width]


def _printed_with(**options: Any) -> Any:
    # Any change of options resets the formatter, unless it is given again.
    return np.printoptions(**options, formatter=np.get_printoptions()["formatter"])


def array_repr(
    arr: ArrayLike,
    max_line_width: int | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
) -> str:
    """Return ``repr(arr)``, with these options in place of the current ones."""
    with _printed_with(linewidth=max_line_width, precision=precision, suppress=suppress_small):
        return repr_of(arr) if isinstance(arr, ndarray) else np.array_repr(asnumpy(arr))


def array_str(
    a: ArrayLike,
    max_line_width: int | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
) -> str:
    """Return ``str(a)``, with these options in place of the current ones."""
    with _printed_with(linewidth=max_line_width, precision=precision, suppress=suppress_small):
        return str_of(a) if isinstance(a, ndarray) else np.array_str(asnumpy(a))


def array2string(
    a: ArrayLike,
    max_line_width: int | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
    separator: str = " ",
    prefix: str = "",
    *,
    threshold: int | None = None,
    edgeitems: int | None = None,
    **options: Any,
) -> str:
    """Return the elements as text. The other options are those of `numpy.array2string`."""
    options |= {"max_line_width": max_line_width, "separator": separator, "prefix": prefix}
    options |= {"precision": precision, "suppress_small": suppress_small}
    with _printed_with(threshold=threshold, edgeitems=edgeitems):
        if isinstance(a, ndarray):
            return _format_elements(a, **options)
        return np.array2string(asnumpy(a), **options)


def _number(x: Any) -> Any:
    return asnumpy(x)[()]


def format_float_positional(x: Any, *args: Any, **keywords: Any) -> str:
    """As `numpy.format_float_positional`, with the digits of the number's own dtype."""
    return np.format_float_positional(_number(x), *args, **keywords)


def format_float_scientific(x: Any, *args: Any, **keywords: Any) -> str:
    """As `numpy.format_float_scientific`, with the digits of the number's own dtype."""
    return np.format_float_scientific(_number(x), *args, **keywords)
