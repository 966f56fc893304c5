"""How `dask.distributed` sends and spills an array: as a header and one buffer of host memory."""

from typing import Any

import numpy as np

from gpuarr import _pickling
from gpuarr._core import broadcast_to, ndarray
from gpuarr._dask.broadcasts import without_repeats


def serialise(a: ndarray) -> tuple[dict[str, Any], list[memoryview]]:
    _, (elements, device, is_value) = _pickling.reduce(without_repeats(a))
    order: Any = "F" if elements.flags.fnc else "C"
    header = {
        "dtype": a.dtype.str,
        "shape": a.shape,
        "sent-shape": elements.shape,
        "order": order,
        "device": device,
        "is-value": is_value,
    }
    return header, [elements.ravel(order).view(np.uint8).data]


def deserialise(header: dict[str, Any], frames: list[memoryview]) -> ndarray:
    (frame,) = frames
    elements = np.frombuffer(frame, header["dtype"])
    elements = elements.reshape(header["sent-shape"], order=header["order"])
    a = _pickling.restore(elements, header["device"], header["is-value"])
    shape = tuple(header["shape"])
    return a if a.shape == shape else broadcast_to(a, shape)


def register(serialize: Any) -> None:
    serialize.register_serialization(ndarray, serialise, deserialise)
