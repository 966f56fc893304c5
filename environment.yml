# Everything that builds and runs gpuarr with CUDA 12, for drivers that are too old for CUDA 13.
#
#   conda env create -f environment.yml && conda activate gpuarr && pip install -e .
name: gpuarr
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - numpy>=2
  - cuda-pathfinder>=1.1
  - cuda-version=12.9
  # To build. The old C library lets a build from a login node run on older compute nodes.
  - cuda-nvcc
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  # Loaded on first use. Add cudnn for gpuarr.nn, and nccl for collectives.
  - cuda-nvrtc
  - libcublas
  - libcufft
  - libcusolver
