"""python setup.py clean."""

from toolchain.lock import BuildLock


def files(project):
    paths = (path for path in project.root.rglob("*") if path.is_file())
    return {str(path.relative_to(project.root)) for path in paths if path.suffix != ".pyc"}


def test_clean_removes_what_the_build_made_and_nothing_else(project):
    for name in ("build/notes.txt", "build/library/a.o", "dist/a.whl", "gpuarr/mine.so"):
        project.write(name, "")
    before = files(project)
    project.python("setup.py", "egg_info", "build", "build_ext", "--inplace")
    project.write("gpuarr/_core.cpython-399-x86_64-linux-gnu.so", "")
    assert project.ask() == 41

    project.python("setup.py", "clean", CUDA_HOME="not needed")
    assert files(project) == before | {"build/lock"}


def test_clean_changes_nothing_in_a_fresh_checkout(project):
    before = files(project)
    project.python("setup.py", "clean")
    assert files(project) == before


def test_clean_does_not_follow_a_link(project, tmp_path):
    elsewhere = tmp_path / "scratch/data.npy"
    elsewhere.parent.mkdir()
    elsewhere.touch()
    link = project.root / "build/native"
    link.parent.mkdir()
    link.symlink_to(elsewhere.parent)
    project.python("setup.py", "clean")
    assert elsewhere.exists()
    assert not link.is_symlink()


def test_clean_waits_for_a_build(project):
    project.write("build/native/a.o", "")
    with BuildLock(project.root / "build/lock"):
        process = project.start("setup.py", "clean")
        assert any("waiting for another build" in line for line in process.stdout)
        assert (project.root / "build/native/a.o").exists()
    process.communicate()
    assert not (project.root / "build/native").exists()
