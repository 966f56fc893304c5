"""Streams and events. They work on the cpu device too, where nothing ever has to wait."""

from gpuarr._core import Event, Stream, current_stream

__all__ = ["Event", "Stream", "current_stream"]
