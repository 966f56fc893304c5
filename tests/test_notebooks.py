"""The notebooks run from top to bottom, with their own checks, and are stored without outputs."""

import json
import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# Runs in a notebook's kernel once it has started a cluster. Dask brings psutil.
CHECK_LISTENERS = """
import psutil

listening = {
    connection.laddr.ip
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]
    for connection in process.net_connections()
    if connection.status == psutil.CONN_LISTEN
}
assert listening == {"127.0.0.1"}, listening
"""

each_notebook = pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.name
)


@pytest.mark.no_device
@each_notebook
def test_stored_without_outputs(path):
    cells = [cell for cell in json.loads(path.read_text())["cells"] if cell["cell_type"] == "code"]
    assert cells
    assert all(cell["outputs"] == [] and cell["execution_count"] is None for cell in cells)


@pytest.mark.no_device
@each_notebook
def test_the_readme_names_it_and_its_links_lead_to_files(path):
    assert f"(notebooks/{path.name})" in (ROOT / "README.md").read_text()
    targets = re.findall(r"\]\((\.\./[^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []


@each_notebook
def test_runs_and_draws_its_plots(path, device, tmp_path, monkeypatch):
    nbclient = pytest.importorskip("nbclient")
    nbformat = pytest.importorskip("nbformat")
    pytest.importorskip("ipykernel")
    pytest.importorskip("matplotlib")
    # The kernel must import this checkout, and draw into the notebook whatever the shell prefers.
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("GPUARR_DEVICE", device)

    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    for index, cell in enumerate(notebook.cells):
        if "local_cluster(" in cell.source:
            pytest.importorskip("distributed")
            notebook.cells.insert(index + 1, nbformat.v4.new_code_cell(CHECK_LISTENERS))
            break
    nbclient.NotebookClient(notebook, timeout=300).execute(cwd=str(tmp_path))

    plots = [cell for cell in notebook.cells if "plt.show()" in cell.source]
    assert plots
    for cell in plots:
        assert any("image/png" in output.get("data", {}) for output in cell.outputs), cell.source
