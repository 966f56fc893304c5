"""The unit of a build: one command that makes one file."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

# Not setuptools' build_temp, which pip points at a new folder for every editable install.
BUILD_DIR = Path("build")
NATIVE_DIR = BUILD_DIR / "native"


@dataclass(frozen=True)
class Tool:
    """A program with the flags that it is always given.

    Note [Movable folders]
    pip installs NumPy, Cython and the other build requirements in a new temporary folder each
    time. `movable` gives such folders fixed names, which stand for them in every hash and record.
    """

    name: str
    command: tuple[str, ...]
    identity: tuple[str, ...] = ()  # what else shapes the output, such as versions
    movable: Mapping[str, Path] = field(default_factory=dict)

    def portable(self, text: str) -> str:
        """Replace movable folders by their names."""
        # The longest goes first, since one folder may lie inside another.
        for name, folder in sorted(self.movable.items(), key=lambda item: -len(str(item[1]))):
            text = text.replace(str(folder), f"<{name}>")
        return text

    def locate(self, portable_path: str) -> Path:
        """Undo `portable` for a path."""
        for name, folder in self.movable.items():
            portable_path = portable_path.replace(f"<{name}>", str(folder))
        return Path(portable_path)

    @property
    def digest(self) -> str:
        """A hash that is equal for tools that give equal output."""
        return hash_words(self.portable(word) for word in (*self.command, *self.identity))

    @property
    def output_dir(self) -> Path:
        """A folder of this tool's own, so that builds with other flags do not evict its output."""
        return NATIVE_DIR / f"{self.name}-{self.digest[:10]}"


@dataclass(frozen=True, eq=False)
class Step:
    """One run of a tool. It follows the steps whose outputs are among its inputs."""

    label: str
    tool: Tool
    arguments: tuple[str, ...]
    inputs: tuple[Path, ...]
    output: Path
    depfile: Path | None = None  # where the tool lists the headers that it read
    estimated_seconds: float = 1.0  # orders the first build; later ones use measured times

    @property
    def command(self) -> tuple[str, ...]:
        """The whole command line."""
        return self.tool.command + self.arguments

    @property
    def digest(self) -> str:
        """A hash of all that shapes the output, except the contents of files."""
        words = (*self.arguments, *map(str, self.inputs))
        return hash_words([self.tool.digest, *map(self.tool.portable, words)])


def compile_step(compiler: Tool, source: Path, name: Path, estimated_seconds: float) -> Step:
    """Compile `source` to `name`.o in the compiler's folder. GCC, Clang and nvcc spell it alike."""
    output = compiler.output_dir / f"{name}.o"
    depfile = output.with_suffix(".d")
    return Step(
        label=f"compile {name}",
        tool=compiler,
        arguments=("-MD", "-MF", str(depfile), "-c", str(source), "-o", str(output)),
        inputs=(source,),
        output=output,
        depfile=depfile,
        estimated_seconds=estimated_seconds,
    )


def hash_words(words: Iterable[str]) -> str:
    """Hash a sequence of strings, boundaries included."""
    return hashlib.sha256(json.dumps(list(words)).encode()).hexdigest()
