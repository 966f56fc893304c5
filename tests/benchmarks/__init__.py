"""Times gpuarr beside other array libraries: ``python -m tests.benchmarks --help``."""
