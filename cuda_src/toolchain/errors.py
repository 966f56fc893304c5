"""The exception that ends a build."""

from setuptools.errors import BaseError


class BuildError(BaseError):
    """A problem that the user can mend. setuptools prints it without a traceback."""
