"""The demo, on generated data, real data and files that it must refuse."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gpuarr as ga
from gpuarr._demo import main
from support import ALL_DTYPES

SURVIVED = "all 4 answers are the same, bit for bit"


def noise(*shape, dtype="float32"):
    return (np.random.default_rng(0).random(shape) * 100).astype(dtype)


def with_values(data, index, value):
    data[index] = value
    return data


@pytest.fixture
def run_on(tmp_path, capsys):
    def run(data):
        np.save(tmp_path / "data.npy", data)
        return main(tmp_path / "data.npy"), capsys.readouterr().out

    return run


def test_the_command_shows_a_generated_stack(device, monkeypatch):
    monkeypatch.setenv("GPUARR_DEVICE", device)
    run = subprocess.run(
        [sys.executable, "-m", "gpuarr", "demo"],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert len(re.findall(r"\dx +(identical|within)", run.stdout)) == 4
    assert run.stdout.startswith(f"device  {device}")
    assert SURVIVED in run.stdout

    size = re.search(r"^data .*, (\S+ .iB)$", run.stdout, re.MULTILINE)[1]
    before, during, after = (
        re.findall(r"[\d.]+ (?:.i)?B", line)
        for line in run.stdout.splitlines()
        if line.startswith(("before", "paused", "resumed"))
    )
    assert (before[0], before[2]) == (after[0], after[2]) == (size, "0 B")
    assert (during[0], during[2]) == ("0 B", size)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_every_dtype(run_on, dtype):
    status, output = run_on(noise(5, 6, 7, dtype=dtype))
    assert status == 0, output
    assert f"{dtype}, shape (5, 6, 7)" in output


AWKWARD_ARRAYS = {
    "0-d": np.array(2.5),
    "1-d": noise(1000),
    "5-d": noise(2, 3, 1, 4, 5),
    "big-endian": noise(30, 40, dtype=">f8"),
    "F order": np.asfortranarray(noise(10, 20, 30)),
    "infinities": with_values(noise(30, 40), (3, slice(2)), (np.inf, -np.inf)),
    "centred": noise(300, 40) - noise(300, 40).mean(axis=0),
    "NumPy's float32 sum drifts": np.full((2**20, 2), 0.1, np.float32),
    "NumPy's float16 sum overflows": noise(5000, 3, dtype="float16"),
}


@pytest.mark.parametrize("name", AWKWARD_ARRAYS)
def test_awkward_arrays(run_on, name):
    status, output = run_on(AWKWARD_ARRAYS[name])
    assert status == 0, output
    assert SURVIVED in output


@pytest.mark.parametrize("gaps", [(2, 3), (slice(None), 3), ...], ids=["one", "column", "all"])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_nans_are_skipped(run_on, gaps):
    status, output = run_on(with_values(noise(30, 40), gaps, np.nan))
    assert status == 0, output
    assert "nanstd(axis=0)" in output


def test_an_elevation_model(run_on):
    cbook = pytest.importorskip("matplotlib.cbook")
    with cbook.get_sample_data("jacksboro_fault_dem.npz") as archive:
        status, output = run_on(archive["elevation"])
    assert status == 0, output
    assert "int16, shape (344, 403)" in output


def test_an_mri_slice(run_on):
    cbook = pytest.importorskip("matplotlib.cbook")
    with cbook.get_sample_data("s1045.ima.gz") as scan:
        status, output = run_on(np.frombuffer(scan.read(), ">u2").reshape(256, 256))
    assert status == 0, output
    assert "uint16, shape (256, 256)" in output


@pytest.mark.parametrize("function", ["mean", "max"])
def test_a_wrong_answer_is_reported(run_on, monkeypatch, function):
    right = getattr(ga, function)
    monkeypatch.setattr(ga, function, lambda array, axis: right(array, axis=axis) * 1.001)
    status, output = run_on(noise(30, 40))
    assert status == 1
    assert re.search(rf"^{function}\(.*DIFFERS", output, re.MULTILINE)


def test_data_lost_in_the_pause_are_reported(run_on, monkeypatch):
    arrays = []
    upload, resume = ga.asarray, ga.resume

    def remember(data):
        arrays.append(upload(data))
        return arrays[-1]

    def resume_with_damage():
        resume()
        arrays[0][0, 0] = -1

    monkeypatch.setattr(ga, "asarray", remember)
    monkeypatch.setattr(ga, "resume", resume_with_damage)
    status, output = run_on(noise(30, 40))
    assert status == 1
    assert "CHANGED: mean(axis=0), std(axis=0), min()" in output


def test_a_file_too_large_for_the_device(device, tmp_path, capsys):
    np.lib.format.open_memmap(tmp_path / "large.npy", "w+", np.uint8, (2**28,))
    ga.memory.trim()
    before = ga.memory.info()
    ga.memory.set_limit(before.resident_bytes + before.cached_bytes + 2**26, device)
    try:
        assert main(tmp_path / "large.npy") == 1
    finally:
        ga.memory.set_limit(before.limit_bytes, device)
    assert re.fullmatch(r"gpuarr demo: out of memory: .+\n", capsys.readouterr().err)


@pytest.mark.no_device
def test_a_gpu_that_is_not_there_gets_one_line(monkeypatch, tmp_path):
    np.save(tmp_path / "data.npy", noise(3, 4))
    monkeypatch.setenv("GPUARR_DEVICE", "cuda")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    run = subprocess.run(
        [sys.executable, "-m", "gpuarr", "demo", tmp_path / "data.npy"],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 1
    assert re.fullmatch(r"gpuarr demo: .*cuda:0.*\n", run.stderr)


def edited(change):
    def write(path):
        np.save(path, noise(100))
        path.write_bytes(change(path.read_bytes()))

    return write


def archive(path):
    with path.open("wb") as file:
        np.savez(file, noise(3))


NOT_NPY = "not a complete .npy file"
BAD_FILES = {
    "missing": (lambda path: None, "No such file"),
    "directory": (Path.mkdir, "Is a directory"),
    "no bytes": (Path.touch, NOT_NPY),
    "text": (lambda path: path.write_text("1, 2, 3\n4, 5, 6\n"), NOT_NPY),
    "archive": (archive, NOT_NPY),
    "pickle": (lambda path: path.write_bytes(pickle.dumps(noise(3))), NOT_NPY),
    "objects": (lambda path: np.save(path, np.array([{}, 1])), NOT_NPY),
    "truncated data": (edited(lambda content: content[:-1]), NOT_NPY),
    "truncated header": (edited(lambda content: content[:40]), NOT_NPY),
    "damaged header": (edited(lambda content: content.replace(b"}", b"(", 1)), NOT_NPY),
    "no elements": (lambda path: np.save(path, np.empty((0, 3))), "empty"),
    "strings": (lambda path: np.save(path, np.array(["a"])), "not numbers"),
    "dates": (lambda path: np.save(path, np.zeros(2, "datetime64[s]")), "not numbers"),
    "records": (lambda path: np.save(path, np.zeros(2, "f4,i4")), "not numbers"),
    "long doubles": (lambda path: np.save(path, np.ones(2, np.longdouble)), "double precision"),
}


@pytest.mark.no_device
@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_one_line(tmp_path, capsys, name):
    write, reason = BAD_FILES[name]
    path = tmp_path / "bad.npy"
    write(path)
    assert main(path) == 1
    output = capsys.readouterr()
    (line,) = output.err.splitlines()
    assert line.startswith(f"gpuarr demo: {path}: ")
    assert reason in line.removeprefix(f"gpuarr demo: {path}: ")
    assert output.out == ""
