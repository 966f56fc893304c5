"""Functions whose results turn complex outside the real domain, as in `numpy.emath`.

The dtype depends on the values, so each waits for the device.
"""

from gpuarr._complex_domain import arccos, arcsin, arctanh, log, log2, log10, logn, power, sqrt

__all__ = ["arccos", "arcsin", "arctanh", "log", "log2", "log10", "logn", "power", "sqrt"]
