"""Times gpuarr beside other array libraries: ``python -m tests.benchmarks --help``."""

# Without the wait, a batch would time the interpreter while its kernel is still being compiled.
WARM_SETTINGS = {"GPUARR_FUSE": "1", "GPUARR_JIT": "wait"}
