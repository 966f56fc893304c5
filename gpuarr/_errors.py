"""The exceptions that gpuarr adds to Python's and NumPy's."""


class OutOfMemoryError(MemoryError):
    """There is no room for an allocation or a resume. Nothing was lost, so it can be retried."""

    __module__ = "gpuarr"


class DiscardedError(RuntimeError):
    """An array was used after ``pause(to="discard")`` and before ``resume()``."""

    __module__ = "gpuarr"


class ForeignDataError(TypeError):
    """Data on the host have a dtype that gpuarr lacks."""
