"""Lets our arrays through the peer-to-peer rechunk, which Dask chooses by itself on a cluster.

It measures the pieces by `memoryview`, which no GPU array can serve. The function that prepares a
piece for that is wrapped, and gives a stand-in of the right size. The pieces travel as usual.
"""

import functools
from typing import Any

import numpy as np

from gpuarr._core import ndarray


def redirect(shuffle: Any) -> None:
    theirs = shuffle._handle_datetime

    @functools.wraps(theirs)
    def measurable(piece: Any) -> Any:
        if isinstance(piece, ndarray):
            return np.broadcast_to(np.uint8(0), piece.nbytes)
        return theirs(piece)

    shuffle._handle_datetime = measurable
