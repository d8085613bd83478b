"""The notebook, the manual's examples and the type stub."""

import html
import re

import mypy.api
import nbclient
import nbformat
from conftest import ROOT


def test_the_notebook_runs_and_everything_shows_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell('trace.visits(region="^MPI_Wiat");'))
    nbclient.execute(notebook, cwd=ROOT / "examples")
    assert "no region matches" in notebook.cells.pop().outputs[0].text
    shown = [each["data"] for cell in notebook.cells for each in cell.get("outputs", [])]
    summary, table, plot, origins, prediction, frame, report = shown
    assert "6 processes" in summary["text/html"]
    assert ">MPI_Waitall</td>" in table["text/html"]
    assert "<svg" in plot["image/svg+xml"]
    assert "boundary_physics" in origins["text/html"]
    assert ">speedup</td>" in prediction["text/html"]
    assert "cause.process" in frame["text/html"]
    assert html.unescape(report["text/html"]).lower().count("<!doctype html>") == 1


def test_names_stay_text_in_a_notebook(awkward):
    trace, names = awkward
    visits = trace.visits()
    for shown in (visits, visits.table(), visits.by("region"), visits[0], trace.profile()):
        assert html.escape(names[0]).encode() in shown._repr_html_().encode()
        assert "<script>" not in shown._repr_html_()
    assert "<script" not in trace.result()._repr_html_() + trace.profile().plot()._repr_svg_()


def test_the_manuals_examples_run(tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "doc/python.md").read_text(), re.S)
    exec("\n".join(blocks), {})
    assert "boundary_physics" in capsys.readouterr().out
    assert (tmp_path / "visits.parquet").stat().st_size > 0


def test_a_type_checker_knows_luas_methods(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = """import earl
with earl.open("x", threads=2) as t:
    rows: earl.Table = t.visits(region="x").by("region").sum("duration")
    speedup: float = t.whatif(region="x", scale=0.5).speedup
    name: str = t.locations[0].node.name
    t.analyze(patterns="x").waits().table(["time"]).to_pandas()
    t.vists()
    t.visits().top("3")
"""
    report, _, _ = mypy.api.run(["--strict", "--follow-imports=silent", "-c", code])
    assert re.findall(r"^<string>:(\d+): error", report, re.M) == ["7", "8"], report
