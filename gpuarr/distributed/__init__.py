"""Collectives over the processes that ``mpirun`` starts. This needs mpi4py."""

from gpuarr.distributed._communicator import Communicator

__all__ = ["Communicator"]
