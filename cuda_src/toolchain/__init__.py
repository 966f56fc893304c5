"""The build: finds the compilers and turns the sources into a library and extension modules.

Each module uses only those above it:

    errors            the one exception that a user sees
    settings          the environment variables
    host_compiler     finds and checks the C++ compiler
    compiler_wheels   NVIDIA's wheels, which stand in for a toolkit
    toolkit           finds and checks the CUDA toolkit
    architectures     chooses the GPUs to build for
    configuration     all of those choices together, and their summary
    step              one command that makes one file
    records           whether a step's output is up to date
    scheduler         runs steps in parallel
    lock              one build at a time in a checkout
    embedder          a program that writes headers into a C++ file
    portable_headers  the headers that NVRTC reads, and the step that embeds them
    library           the steps that make the static library
    extensions        the steps that make an extension module
    commit            which commit the sources are from
    cleaning          removes what the build made
    commands          the setuptools commands
    backend           what pip calls
    audit             checks a module's libraries, run paths and symbols
    release           a program that builds a manylinux wheel

As everywhere in setuptools, relative paths start at the directory of setup.py, which is the
current one.
"""
