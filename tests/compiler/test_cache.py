"""Kernels on disk."""

import hashlib
import os
import stat
import time

import pytest

import gpuarr as ga
from gpuarr._core import compile_kernel, counter_values

pytestmark = pytest.mark.usefixtures("nvrtc")

FILL = "template <class T> __global__ void fill(T* x) { *x = 1; }"
MIB = 2**20
DAY = 24 * 60 * 60
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def compiles(text=FILL, entry="fill<int>", architecture=90):
    """Ask for a kernel, and tell whether NVRTC had to run."""
    before = counter_values()["compilations"]
    compile_kernel(text, entry, architecture)
    return counter_values()["compilations"] > before


def plant(path, size, days_old):
    """Make a file that takes no room."""
    path.touch(0o600)
    os.truncate(path, size)
    os.utime(path, (time.time() - days_old * DAY,) * 2)
    return path


@pytest.fixture
def entry(kernels):
    """The file of the kernel that `compiles` asks for by default."""
    assert compiles()
    (path,) = kernels.iterdir()
    return path


def test_another_process_gets_the_same_kernel_without_compiling(python):
    code = "print(compile_kernel(*kernel(1)), compilations(), sep='\\n')"
    first, second = python.run(code), python.run(code)
    assert first[0] == second[0]
    assert (first[1], second[1]) == ("1", "0")


@pytest.mark.parametrize(
    "change", [{"text": FILL + " "}, {"entry": "fill<long>"}, {"architecture": 80}]
)
def test_each_part_of_the_key_matters(entry, change):
    assert compiles(**change)
    assert not compiles(**change)
    assert not compiles()


def test_options_from_the_environment_are_part_of_the_key(entry, monkeypatch):
    monkeypatch.setenv("NVRTC_APPEND_FLAGS", "--use_fast_math")
    assert compiles()


def test_checksum_is_sha256_of_the_key_and_the_kernel(kernels):
    # The names' lengths move the end of the message round SHA-256's block of 64 bytes.
    for length in range(1, 17):
        compile_kernel(f"__global__ void {'f' * length}() {{}}", "f" * length, 9990)
    paths = list(kernels.iterdir())
    assert len(paths) == 16
    for path in paths:
        contents = path.read_bytes()
        digest = hashlib.sha256(path.stem.encode() + contents[64:]).hexdigest()
        assert contents[:64] == digest.encode()


def test_folders_and_entries_are_private_whatever_the_umask(python, kernels):
    python.run("os.umask(0)\ncompile_kernel(*kernel(1))")
    paths = [kernels.parents[1], kernels.parent, kernels, *kernels.iterdir()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o700, 0o700, 0o600]


def flip_a_bit(path):
    contents = bytearray(path.read_bytes())
    contents[len(contents) // 2] ^= 1
    path.write_bytes(contents)


def swap_for_another_kernel(path):
    compiles(entry="fill<float>")
    (other,) = set(path.parent.iterdir()) - {path}
    other.replace(path)


def swap_for_a_link(path):
    path.symlink_to(path.rename(path.parents[1] / "elsewhere"))


def swap_for_a_pipe(path):
    path.unlink()
    os.mkfifo(path, 0o600)


@pytest.mark.parametrize(
    "spoil",
    [
        flip_a_bit,
        swap_for_another_kernel,
        swap_for_a_link,
        swap_for_a_pipe,
        pytest.param(lambda path: os.truncate(path, 0), id="empty"),
        pytest.param(lambda path: os.truncate(path, path.stat().st_size - 1), id="truncated"),
        pytest.param(lambda path: os.truncate(path, 2**36), id="huge"),
        pytest.param(lambda path: path.chmod(0o620), id="group may write"),
        pytest.param(lambda path: path.chmod(0o602), id="all may write"),
        pytest.param(lambda path: os.chown(path, 1, 1), id="not ours", marks=needs_root),
    ],
)
def test_bad_entry_is_compiled_again_and_replaced(entry, spoil):
    good = entry.read_bytes()
    spoil(entry)
    assert compiles()
    assert not compiles()
    assert entry.read_bytes() == good


def test_entry_that_cannot_be_replaced_leaves_no_litter(entry, kernels):
    entry.unlink()
    entry.mkdir()
    assert compiles()
    assert list(kernels.iterdir()) == [entry]


@pytest.mark.parametrize(
    "spoil",
    [
        swap_for_a_link,
        pytest.param(lambda path: path.chmod(0o770), id="group may write"),
        pytest.param(lambda path: os.chown(path, 1, 1), id="not ours", marks=needs_root),
    ],
)
def test_folder_that_is_not_private_is_neither_read_nor_written(entry, kernels, spoil):
    spoil(kernels)
    assert compiles()
    assert compiles(entry="fill<long>")
    assert list(kernels.iterdir()) == [entry]


def test_named_folder_may_be_shared_with_others(entry, kernels):
    kernels.parent.chmod(0o1777)
    assert not compiles()


def test_folder_that_cannot_be_made_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    ga.config.cache_dir = tmp_path / "file" / "cache"
    assert compiles()
    assert compiles()


def test_failed_write_leaves_nothing(python, kernels):
    code = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
print(compile_kernel(*kernel(1))[1])
"""
    assert python.run(code, PYTHONDONTWRITEBYTECODE="1") == ["_Z4fillPi"]
    assert list(kernels.iterdir()) == []


def test_least_recently_used_entries_make_room(python, kernels):
    python.run("compile_kernel(*kernel(1))")
    (reused,) = kernels.iterdir()
    os.utime(reused, (0, 0))
    planted = [plant(kernels / f"{age:064x}.kernel", 100 * MIB, age) for age in (1, 2, 3, 4)]
    python.run("compile_kernel(*kernel(1)), compile_kernel(*kernel(2))")
    assert [path.exists() for path in planted] == [True, True, False, False]
    assert reused.exists()
    assert len(list(kernels.iterdir())) == 4


def test_only_abandoned_temporary_files_are_swept(python, kernels):
    kernels.mkdir(0o700, parents=True)
    abandoned = plant(kernels / f"{1:064x}.partial", 10, days_old=2)
    kept = [
        plant(kernels / f"{2:064x}.partial", 10, days_old=0),
        plant(kernels / "thesis.kernel", 300 * MIB, days_old=9),
        plant(kernels / "thesis.partial", 10, days_old=9),
        plant(kernels / f"{3:064x}", 300 * MIB, days_old=9),
        plant(kernels.parent / f"{4:064x}.kernel", 300 * MIB, days_old=9),
    ]
    python.run("compile_kernel(*kernel(1))")
    assert not abandoned.exists()
    assert all(path.exists() for path in kept)


def test_processes_racing_on_one_cache_agree(python, kernels):
    code = """
import hashlib
print(ga._core.nvrtc_status()["version"], flush=True)
sys.stdin.read()
print([hashlib.sha256(compile_kernel(*kernel(i))[0]).hexdigest() for i in range(8)])
"""
    processes = [python.start(code) for _ in range(4)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
        process.stdin = None
    assert len({tuple(python.finish(process)) for process in processes}) == 1
    assert [path.suffix for path in kernels.iterdir()] == [".kernel"] * 8
    code = "[compile_kernel(*kernel(i)) for i in range(8)]\nprint(compilations())"
    assert python.run(code) == ["0"]
