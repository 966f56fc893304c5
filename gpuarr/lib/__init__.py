"""What programs use of `numpy.lib`."""

from numpy.lib import NumpyVersion, array_utils, format, mixins

from gpuarr import emath as scimath
from gpuarr.lib import stride_tricks

__all__ = ["NumpyVersion", "array_utils", "format", "mixins", "scimath", "stride_tricks"]
