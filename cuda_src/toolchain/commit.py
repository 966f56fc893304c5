"""Names the git commit that the sources are from."""

import subprocess
from pathlib import Path

# An sdist has no repository, so it carries the answer.
COMMIT_FILE = Path("cuda_src/toolchain/commit.txt")

_BUILT_FROM = ("cuda_src", "gpuarr", "pyproject.toml", "setup.py")


def describe_commit() -> str:
    """Return the commit's hash, and say whether the sources differ from it."""
    # Without this check git would describe any repository that the sources were unpacked in.
    if Path(".git").exists():
        try:
            commit = _git("rev-parse", "--short=12", "HEAD")
            changes = _git("status", "--porcelain", "--untracked-files=normal", "--", *_BUILT_FROM)
        except (OSError, subprocess.CalledProcessError):
            return "unknown"
        return f"{commit} with uncommitted changes" if changes else commit
    if COMMIT_FILE.is_file():
        return COMMIT_FILE.read_text(encoding="utf-8").strip()
    return "unknown"


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    return subprocess.run(command, capture_output=True, errors="replace", check=True).stdout.strip()
