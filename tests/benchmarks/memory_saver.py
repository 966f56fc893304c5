"""Times torch-memory-saver, in a child process because it exits when it meets an error."""

import contextlib
import importlib.util
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from .timing import round_trip_seconds, timed

NAME = "torch-memory-saver"

_PROJECT_ROOT = Path(__file__).parents[2]
_RESULT_PREFIX = "result: "
_TIMEOUT_SECONDS = 120


def measure(size: int, array_counts: Sequence[int]) -> dict[int, tuple[float, float] | str]:
    """Return the seconds to pause and to resume `size` bytes, or why not, by number of arrays."""
    if importlib.util.find_spec("torch_memory_saver") is None:
        return dict.fromkeys(array_counts, "not installed")

    times: dict[int, tuple[float, float]] = {}
    reasons = []
    # Both hooks share the code that pauses, but they depend on different details of the host.
    for hook_mode in ("torch", "preload"):
        missing = [count for count in array_counts if count not in times]
        if not missing:
            break
        try:
            child = _run_child(hook_mode, size, missing)
        except subprocess.TimeoutExpired:
            reasons.append(f"{hook_mode} hook: no answer in {_TIMEOUT_SECONDS} s")
            break
        except Exception as error:
            reasons.append(f"{hook_mode} hook: {error}")
            continue
        # The exit status says little, as PyTorch may abort while it dismantles a custom pool.
        for line in child.stdout.splitlines():
            if line.startswith(_RESULT_PREFIX):
                count, pausing, resuming = json.loads(line.removeprefix(_RESULT_PREFIX))
                times[count] = (pausing, resuming)
        last_words = child.stderr.strip().rpartition("\n")[2] or f"status {child.returncode}"
        reasons.append(f"{hook_mode} hook: {last_words[:200]}")
    return {count: times.get(count, "; ".join(reasons)) for count in array_counts}


def _run_child(
    hook_mode: str, size: int, array_counts: Sequence[int]
) -> subprocess.CompletedProcess[str]:
    with contextlib.ExitStack() as environment:
        if hook_mode == "preload":
            from torch_memory_saver import configure_subprocess

            environment.enter_context(configure_subprocess())
        return subprocess.run(
            [sys.executable, "-m", __name__, hook_mode, str(size), *map(str, array_counts)],
            cwd=_PROJECT_ROOT,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )


def _time_in_child(size: int, count: int) -> tuple[float, float]:
    import torch
    from torch_memory_saver import torch_memory_saver as saver

    tag = f"{count} arrays"
    with saver.region(tag=tag, enable_cpu_backup=True):
        tensors = [torch.empty(size // count // 4, device="cuda") for _ in range(count)]
    for tensor in tensors:
        tensor.uniform_()
    torch.cuda.synchronize()

    def round_trip() -> tuple[float, float]:
        free_before, _ = torch.cuda.mem_get_info()
        pausing, _ = timed(lambda: saver.pause(tag), lambda _: torch.cuda.synchronize())
        free_during, _ = torch.cuda.mem_get_info()
        resuming, _ = timed(lambda: saver.resume(tag), lambda _: torch.cuda.synchronize())
        if free_during - free_before < size // 2:
            raise RuntimeError("pausing freed no memory")
        return pausing, resuming

    return round_trip_seconds(round_trip)


def _main(hook_mode: str, size: str, *array_counts: str) -> None:
    import torch
    from torch_memory_saver import torch_memory_saver as saver

    torch.zeros(1, device="cuda")  # The hook calls the driver, and needs a current context.
    saver.hook_mode = hook_mode
    for count in map(int, array_counts):
        times = _time_in_child(int(size), count)
        print(_RESULT_PREFIX + json.dumps([count, *times]), flush=True)


if __name__ == "__main__":
    _main(*sys.argv[1:])
