"""Chooses the GPU architectures to build for. They are numbered as in sm_90."""

import re
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .errors import BuildError

OLDEST = 75
# Machine code also runs on later cards of its major version, so these cover every desktop and
# data-centre card.
RELEASE_SET = (75, 80, 86, 89, 90, 100, 120)

# nvidia-smi can hang on a sick GPU, and takes seconds to wake eight healthy ones.
_DETECTION_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Architectures:
    """Machine code for each of `numbers`, and PTX for the newest, which later cards compile."""

    numbers: tuple[int, ...]  # ascending
    origin: str  # why these
    left_out: tuple[str, ...] = ()

    def nvcc_flags(self) -> list[str]:
        """Return the flags that make nvcc generate this code."""
        newest = self.numbers[-1]
        return [
            *(f"-gencode=arch=compute_{number},code=sm_{number}" for number in self.numbers),
            f"-gencode=arch=compute_{newest},code=compute_{newest}",
        ]

    def __str__(self) -> str:
        return f"{_names(self.numbers)} and PTX for compute_{self.numbers[-1]} ({self.origin})"


def requested_architectures(setting: str, known: frozenset[int]) -> Architectures:
    """Interpret GPUARR_CUDA_ARCHS, given the architectures that nvcc knows."""
    origin = "from GPUARR_CUDA_ARCHS"
    if setting.lower() == "all":
        return Architectures(
            tuple(number for number in RELEASE_SET if number in known),
            origin,
            tuple(f"sm_{n}: this nvcc does not know it" for n in RELEASE_SET if n not in known),
        )
    words = re.split(r"[;,\s]+", setting.strip(";, "))
    return Architectures(tuple(sorted({_parse(word, known) for word in words})), origin)


def architectures_for(gpus: Iterable[int], known: frozenset[int]) -> Architectures:
    """Choose for the GPUs present; with none, choose what runs on every supported card."""
    numbers = set()
    left_out = []
    for gpu in sorted(set(gpus)):
        if gpu < OLDEST:
            left_out.append(f"the sm_{gpu} GPU: the oldest supported is sm_{OLDEST}")
            continue
        nearest = max((number for number in known if OLDEST <= number <= gpu), default=OLDEST)
        numbers.add(nearest)
        if nearest != gpu:
            left_out.append(f"sm_{gpu}: this nvcc does not know it, so sm_{nearest} stands in")
    if not numbers:
        return Architectures((OLDEST,), "no supported GPU was found", tuple(left_out))
    return Architectures(tuple(sorted(numbers)), "the GPUs present", tuple(left_out))


def detect_gpus(environ: Mapping[str, str]) -> list[int]:
    """Return the architecture of each GPU in this machine; none if there is no working driver."""
    try:
        listing = subprocess.run(
            ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"],
            env=environ,
            capture_output=True,
            errors="replace",
            timeout=_DETECTION_TIMEOUT_SECONDS,
            check=False,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    capabilities = re.findall(r"^\s*(\d+)\.(\d)\s*$", listing, re.MULTILINE)
    return [int(major + minor) for major, minor in capabilities]


def _parse(word: str, known: frozenset[int]) -> int:
    found = re.fullmatch(r"(?:sm_)?(\d+)\.?(\d)", word)
    if found is None:
        raise BuildError(
            f'GPUARR_CUDA_ARCHS must be "all" or a list such as "80;90", but it contains {word!r}'
        )
    number = int(found[1] + found[2])
    if number < OLDEST:
        raise BuildError(
            f"GPUARR_CUDA_ARCHS asks for sm_{number}, but the oldest supported is sm_{OLDEST}"
        )
    if number not in known:
        usable = _names(sorted(other for other in known if other >= OLDEST))
        raise BuildError(f"GPUARR_CUDA_ARCHS asks for sm_{number}, but this nvcc knows {usable}")
    return number


def _names(numbers: Iterable[int]) -> str:
    return ", ".join(f"sm_{number}" for number in numbers)
