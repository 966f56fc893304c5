"""The steps that compile cuda_src/ into one static library."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .configuration import Configuration, Cuda
from .portable_headers import embedding_step, portable_headers
from .step import Step, Tool, compile_step
from .toolkit import Toolkit

SOURCE_DIR = Path("cuda_src")
_CUDA_BACKEND_DIR = SOURCE_DIR / "backend" / "cuda"
_CUDA_STAND_IN = SOURCE_DIR / "backend" / "no_cuda.cpp"

# For all host code, nvcc's too. Without contraction every step rounds, as it does in NumPy.
_HOST_CODE_FLAGS = (
    "-fPIC",
    "-fvisibility=hidden",
    "-fvisibility-inlines-hidden",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-pthread",
)
_WARNING_FLAGS = ("-Wall", "-Wextra")


@dataclass(frozen=True)
class Library:
    """The static library, and how to make it."""

    path: Path
    steps: tuple[Step, ...]


def plan_library(configuration: Configuration) -> Library:
    """Find the sources that belong to this configuration, and plan their compilation."""
    cuda = configuration.cuda
    # Nothing reads the floating-point flags, and GCC keeps loops with branches scalar for them.
    host = host_compiler(configuration, "host", ["-O3", "-fno-trapping-math"])
    portable = [path for path in _sources(".cpp") if not path.is_relative_to(_CUDA_BACKEND_DIR)]
    if cuda is None:
        groups = [(host, portable)]
    else:
        # Only the back end sees the toolkit, so the other objects serve both kinds of build.
        backend = [path for path in _sources(".cpp") if path.is_relative_to(_CUDA_BACKEND_DIR)]
        groups = [
            (host, [path for path in portable if path != _CUDA_STAND_IN]),
            (_with_cuda_headers(host, cuda.toolkit), backend),
            (_device_compiler(configuration, cuda), _sources(".cu")),
        ]
    compilations = [
        compile_step(compiler, source, source.relative_to(SOURCE_DIR), _estimate_seconds(source))
        for compiler, sources in groups
        for source in sources
    ]
    generations = []
    if headers := portable_headers(SOURCE_DIR):
        embedding = embedding_step(SOURCE_DIR, headers)
        generations.append(embedding)
        compilations.append(compile_step(host, embedding.output, Path(embedding.output.name), 1))

    # "q" keeps members of the same name, such as the two back ends' files; "D" omits timestamps.
    archiver = Tool(
        "library-cuda" if cuda else "library-cpu",
        (*configuration.host.archiver, "qcsD"),
        identity=tuple(compiler.digest for compiler, _ in groups),
    )
    path = archiver.output_dir / "libgpuarr.a"
    objects = tuple(step.output for step in compilations)
    archive = Step(f"archive {path}", archiver, (str(path), *map(str, objects)), objects, path)
    return Library(path, (*generations, *compilations, archive))


def host_compiler(configuration: Configuration, name: str, release_flags: Sequence[str]) -> Tool:
    """Return the C++ compiler. The user's flags override the optimisation, but not the rest."""
    settings = configuration.settings
    debug_flags = ("-Og", "-g", "-D_GLIBCXX_ASSERTIONS")
    command = (
        *configuration.host.command,
        *(debug_flags if settings.debug else (*release_flags, "-DNDEBUG")),
        *_WARNING_FLAGS,
        f"-I{SOURCE_DIR}",
        *settings.compile_flags,
        "-std=c++20",
        *_HOST_CODE_FLAGS,
    )
    return Tool(name, command, identity=(configuration.host.version,))


def _with_cuda_headers(host: Tool, toolkit: Toolkit) -> Tool:
    # Naming /usr/include again would reorder the search, and break libstdc++'s #include_next.
    is_searched = toolkit.include_dir == Path("/usr/include")
    flags = () if is_searched else ("-isystem", str(toolkit.include_dir))
    return Tool(
        "host-cuda",
        host.command + flags,
        identity=(*host.identity, toolkit.version),
        movable={"cuda": toolkit.root},
    )


def _device_compiler(configuration: Configuration, cuda: Cuda) -> Tool:
    settings = configuration.settings
    # conda names the compiler already, and nvcc would warn of a second spelling in every file.
    is_named = f"-ccbin={shlex.join(configuration.host.command)}" in settings.nvcc_flags
    command = (
        str(cuda.toolkit.nvcc),
        *(() if is_named else ("-ccbin", configuration.host.executable)),
        *(("-g", "-lineinfo") if settings.debug else ("-O3", "-DNDEBUG")),
        f"-I{SOURCE_DIR}",
        "-std=c++20",
        "--fmad=false",
        *cuda.architectures.nvcc_flags(),
        "-Xcompiler=" + ",".join(_HOST_CODE_FLAGS + _WARNING_FLAGS),
    )
    return Tool(
        "device",
        command,
        identity=(configuration.host.version, cuda.toolkit.version, *settings.nvcc_flags),
        movable={"cuda": cuda.toolkit.root},
    )


def _sources(suffix: str) -> list[Path]:
    # Editors leave lock files and backups whose names start with a dot.
    return sorted(SOURCE_DIR.rglob(f"[!.]*{suffix}"))


def _estimate_seconds(source: Path) -> float:
    """Guess roughly: kernels instantiate templates, so even a short .cu file is slow."""
    return (20 if source.suffix == ".cu" else 2) + source.stat().st_size / 2000
