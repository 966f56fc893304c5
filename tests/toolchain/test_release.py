"""The release wheel, as far as it needs neither auditwheel nor patchelf."""

import subprocess
import zipfile
from pathlib import Path

import pytest

from toolchain.audit import check_module
from toolchain.errors import BuildError

BUILD = """
import sys
from pathlib import Path
from cuda_src.toolchain.release import build_wheel
build_wheel(Path(sys.argv[1]))
"""

# Instantiates templates of the C++ library, which hidden visibility leaves exported.
BINDINGS_WITH_TEMPLATES = '''
cdef extern from *:
    """
    #include <map>
    #include <string>
    std::map<std::string, int> counts;
    int count(const char* key) { return ++counts[key]; }
    extern "C" [[gnu::visibility("default")]] void gpuarr_torch_free() {}
    """
    int count(const char* key)

def ask():
    return count("a")
'''

FIT = 'extern "C" void PyInit__core() {}\n'


def test_release_wheel(project, machine, tmp_path):
    project.write("gpuarr/_bindings/answer.pxi", BINDINGS_WITH_TEMPLATES)
    project.python("setup.py", "build_py")
    (staging,) = project.root.glob("build/lib.*")
    (staging / "gpuarr/left_over.py").touch()
    toolkit = machine.add_toolkit("cuda", "13.0.88")
    project.python("-c", BUILD, tmp_path, CUDA_HOME=toolkit, CXXFLAGS="-march=native")

    (wheel,) = tmp_path.glob("built/gpuarr-*+cu130-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    package = tmp_path / "site/gpuarr"
    assert not (package / "left_over.py").exists()
    summary = (package / "_build_summary.txt").read_text()
    assert summary.splitlines()[0] == f"gpuarr {wheel.name.split('-')[1]}"
    assert "sm_75, sm_80, sm_86, sm_89, sm_90 and PTX" in summary
    assert "-march" not in summary

    (module,) = package.glob("*.so")
    exported = subprocess.check_output(["nm", "-D", "--defined-only", module], text=True)
    assert exported.split()[2::3] == ["PyInit__core", "gpuarr_torch_free"]
    assert "libstdc++" not in subprocess.check_output(["readelf", "-d", module], text=True)
    project.root = package.parent
    assert project.ask() == 1


def link(folder, source, *flags):
    module = Path(folder, "_core.cpython-312-x86_64-linux-gnu.so")
    command = ["g++", "-shared", "-fPIC", "-Wl,--as-needed", *flags]
    subprocess.run([*command, "-x", "c++", "-", "-o", module], input=source, text=True, check=True)
    return module


@pytest.mark.parametrize(
    ("source", "flags", "fault"),
    [
        ('extern "C" void stray() {}', [], "exports stray"),
        ("static int* number = new int;", [], r"needs libstdc\+\+\.so\.6"),
        ("", ["-Wl,-rpath,$ORIGIN/lib:/opt/lib"], "searches /opt/lib"),
        ("", ["-Wl,--disable-new-dtags,-rpath,lib"], "searches lib"),
    ],
)
def test_audit_names_the_one_fault(tmp_path, source, flags, fault):
    with pytest.raises(BuildError, match=f"release: it {fault}$"):
        check_module(link(tmp_path, FIT + source, *flags))
