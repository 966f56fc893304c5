"""Decides by content whether a step's output is up to date.

Beside each output lies a record of the command and of the hash of every file that went into it.
Timestamps never make an output current or stale, so switching branches or copying the checkout
rebuilds only what differs.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from .step import Step

# Changes whenever a file is written or replaced, even if its old contents are put back.
_Revision = tuple[int, int, int, int]
Snapshot = dict[Path, _Revision | None]


@dataclass(frozen=True)
class Record:
    """What is known of a step's last successful run."""

    step_digest: str
    input_digests: dict[str, str | None]  # by portable path; None matches no file
    output_digest: str | None
    seconds: float
    messages: str  # the tool's warnings


class Records:
    """Reads, checks and writes records. Threads may share one for different steps."""

    def __init__(self, source_dirs: Iterable[Path]) -> None:
        """`source_dirs` hold the files that someone may edit during the build."""
        self._source_dirs = tuple(source_dirs)
        self._digests: dict[tuple[Path, _Revision], str] = {}

    def load(self, step: Step) -> Record | None:
        """Return the step's record, current or not. A damaged one counts as none."""
        try:
            return Record(**json.loads(_record_path(step).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def is_current(self, step: Step, record: Record) -> bool:
        """Tell whether running the step would reproduce the output that is there."""
        return (
            record.step_digest == step.digest
            and self._matches(step.output, record.output_digest)
            and all(
                self._matches(step.tool.locate(path), digest)
                for path, digest in record.input_digests.items()
            )
        )

    def snapshot(self) -> Snapshot:
        """Note the state of every source before a step starts.

        Which headers a file includes is known only after compiling it, and by then they may no
        longer be what the compiler read.
        """
        paths = (
            Path(folder, name)
            for source_dir in self._source_dirs
            for folder, _, names in os.walk(source_dir)
            for name in names
        )
        return {path: _revision(path) for path in paths}

    def save(self, step: Step, before: Snapshot, seconds: float, messages: str) -> None:
        """Record a successful run that started at the snapshot `before`."""
        headers = parse_depfile(os.fsdecode(step.depfile.read_bytes())) if step.depfile else []
        input_digests = {}
        for path in {*step.inputs, *headers}:
            # Hash first: an edit between the two looks is then caught by the second.
            digest = self._digest(path)
            if self._was_edited(path, before):
                digest = None
            input_digests[step.tool.portable(str(path))] = digest
        record = Record(step.digest, input_digests, self._digest(step.output), seconds, messages)
        _record_path(step).write_text(json.dumps(asdict(record), indent=1, sort_keys=True))

    def _was_edited(self, path: Path, before: Snapshot) -> bool:
        path = Path(os.path.normpath(path))
        is_source = any(path.is_relative_to(folder) for folder in self._source_dirs)
        return is_source and before.get(path) != _revision(path)

    def _matches(self, path: Path, digest: str | None) -> bool:
        return digest is not None and digest == self._digest(path)

    def _digest(self, path: Path) -> str | None:
        """Hash a file, once per revision, since most headers serve many objects."""
        if (revision := _revision(path)) is None:
            return None
        if (path, revision) not in self._digests:
            try:
                self._digests[path, revision] = hashlib.sha256(path.read_bytes()).hexdigest()
            except OSError:
                return None
        return self._digests[path, revision]


def parse_depfile(text: str) -> list[Path]:
    """Return the prerequisites of the one Make rule that a compiler's -MD writes."""
    _, _, prerequisites = text.replace("\\\n", " ").partition(": ")
    words = re.findall(r"(?:\\[ #]|\S)+", prerequisites)
    return [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words]


def _record_path(step: Step) -> Path:
    return step.output.with_name(f"{step.output.name}.json")


def _revision(path: Path) -> _Revision | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
