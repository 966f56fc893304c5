"""The test suite; a package so that `python -m tests.benchmarks` finds this one."""
