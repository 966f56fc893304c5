"""A Dask cluster with a worker for each GPU.

Arrays work as chunks of `dask.array` without this module.
"""

from gpuarr._dask.cluster import local_cluster

__all__ = ["local_cluster"]
