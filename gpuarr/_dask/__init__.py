"""Makes our array a chunk of `dask.array`. Only `workers` imports Dask when it is imported."""
