"""Views with any strides, as in `numpy.lib.stride_tricks`."""

from gpuarr._strides import as_strided, sliding_window_view

__all__ = ["as_strided", "sliding_window_view"]
