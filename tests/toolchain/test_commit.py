"""Recording the commit."""

import subprocess

from toolchain.commit import describe_commit


def git(folder, *arguments):
    options = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *options, *arguments], cwd=folder, text=True).strip()


def commit(folder):
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message=Change")
    return git(folder, "rev-parse", "HEAD")[:12]


def test_a_new_commit_is_recorded_and_compiles_nothing(project):
    summary = project.root / "gpuarr/_build_summary.txt"
    first = commit(project.root)
    project.build("build_ext", "--inplace")
    assert f" {first}\n" in summary.read_text()

    second = commit(project.root)
    assert project.build("build_ext", "--inplace") == set()
    assert f" {second}\n" in summary.read_text()


def test_only_changes_to_the_sources_are_mentioned(project, monkeypatch):
    monkeypatch.chdir(project.root)
    name = commit(project.root)
    project.write("notes.txt", "")
    assert describe_commit() == name
    project.write("cuda_src/core/new.cpp", "")
    assert describe_commit() == f"{name} with uncommitted changes"


def test_a_surrounding_repository_is_not_taken_for_ours(project, monkeypatch):
    monkeypatch.chdir(project.root)
    commit(project.root.parent)
    assert describe_commit() == "unknown"


def test_the_build_does_without_git(project, monkeypatch):
    monkeypatch.chdir(project.root)
    commit(project.root)
    monkeypatch.setenv("PATH", "")
    assert describe_commit() == "unknown"


def test_an_sdist_carries_its_commit(project, tmp_path, monkeypatch):
    name = commit(project.root)
    project.python("setup.py", "sdist")
    assert git(project.root, "status", "--porcelain") == ""
    subprocess.run(["tar", "xf", *project.root.glob("dist/*.tar.gz")], cwd=tmp_path, check=True)
    monkeypatch.chdir(*tmp_path.glob("gpuarr-*"))
    assert describe_commit() == name
