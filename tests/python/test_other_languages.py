"""What a program in any language needs: network files in a study, JSON, samples, and a look at the weights."""

import io
import json
import shutil
import subprocess

import h5py
import numpy as np
import pandas as pd
import pytest
from results_reader import column


def write_network(path, biases):
    with h5py.File(path, "w", track_order=True) as file:
        file.attrs.update(k=0, n=len(biases))
        file["layers/widths"] = [0, len(biases)]
        file["layers/biases"] = np.array(biases, float)


def test_a_network_file_is_a_construction_known_by_its_weights(beliefbench, tmp_path):
    write_network(tmp_path / "a.h5", [0, 0, 0])
    study = "run --target uniform --construction"
    beliefbench(study, "file:a.h5,gray")
    assert column(tmp_path / "results.h5", "n") == [3, 3]
    assert column(tmp_path / "results.h5", "status") == ["ok", "ok"]
    write_network(tmp_path / "b,c.h5", [0, 0, 0])
    assert "0 of 1 rows to do" in beliefbench(study, "file:b,c.h5").stderr
    write_network(tmp_path / "a.h5", [0, 0, 9])
    assert "1 of 2 rows to do" in beliefbench(study, "file:a.h5,gray").stderr
    rows = json.loads(beliefbench("table results.h5 --format json").stdout)["rows"]
    assert sorted((row["construction"], row["status"]) for row in rows) == [
        ("file:a.h5", "above-tolerance"), ("gray", "ok")]


def test_a_network_file_is_found_beside_its_study_and_fits_one_size(beliefbench, tmp_path):
    (tmp_path / "folder").mkdir()
    write_network(tmp_path / "folder/a.h5", [0.3, 0])
    (tmp_path / "folder/study.toml").write_text('construction = "file:a.h5"\nn = [2, 3]\nprecision = "float16"\n')
    beliefbench("run folder/study.toml --out results.h5")
    assert column(tmp_path / "results.h5", "status") == ["above-tolerance", "unsupported"]
    assert column(tmp_path / "results.h5", "total_bits")[0] == 32
    assert "absent.h5" in beliefbench("run --construction file:absent.h5", code=2).stderr


def test_building_from_a_network_file_takes_its_size_and_never_replaces_it(beliefbench, tmp_path):
    write_network(tmp_path / "a.h5", [0.3, 0])
    command = "build --construction file:a.h5 --precision fixed:3 --format json --out"
    assert json.loads(beliefbench(command, "b.h5").stdout)["total_bits"] == 6
    assert "also an input" in beliefbench(command, "a.h5", code=2).stderr


@pytest.mark.parametrize("command", [
    "target --n 2", "build --construction gray --n 2 --out built.h5", "eval a.h5 --target dirichlet",
    "fit --architecture rbm:1 --n 2 --restarts 1 --out fitted.h5"])
def test_json_has_the_figures_of_the_text(beliefbench, tmp_path, command):
    write_network(tmp_path / "a.h5", [-1000, 0])
    text = dict(line.split()[:2] for line in beliefbench(command).stdout.splitlines())
    figures = json.loads(beliefbench(command, "--format json").stdout)
    assert list(figures) == [*text, "notes"] and figures["n"] == 2
    for name, value in text.items():
        if not name.endswith("_seconds"):
            assert figures[name] == (value if isinstance(figures[name], str) and value != "inf" else
                                     "Infinity" if value == "inf" else float(value))


def test_samples_read_back_as_a_target(beliefbench, tmp_path):
    beliefbench("build --construction tree --k 1 --n 3 --out a.h5")
    (tmp_path / "samples.csv").write_text(beliefbench("sample a.h5 --count 40000 --seed 5").stdout)
    assert json.loads(beliefbench("eval a.h5 --target samples.csv --format json").stdout)["error_tv"] < 0.02
    hidden = pd.read_csv(io.StringIO(beliefbench("sample a.h5 --count 40000 --seed 5 --hidden").stdout))
    assert list(hidden.columns[:5]) == ["y0", "x0", "x1", "x2", "h1_0"]
    assert hidden.iloc[:, :4].equals(pd.read_csv(tmp_path / "samples.csv"))
    assert "--count" in beliefbench("sample a.h5 --count 0", code=2).stderr


def test_show_prints_the_layers_asked_for(beliefbench, tmp_path):
    write_network(tmp_path / "a.h5", [1.25, -3])
    assert [line.split() for line in beliefbench("show a.h5").stdout.splitlines() if line.startswith("x")] == [
        ["x0", "1.25"], ["x1", "-3"]]
    beliefbench("build --construction gray --n 12 --out deep.h5")
    assert "--layers" in beliefbench("show deep.h5", code=2).stderr
    lines = beliefbench("show deep.h5 --layers 2..3").stdout.splitlines()
    assert [line for line in lines if line.startswith("Layer")] == ["Layer 2", "Layer 3"]
    assert "no layer 9" in beliefbench("show a.h5 --layers 9", code=2).stderr


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_each_unit_and_each_weight_that_is_not_zero(beliefbench, tmp_path):
    beliefbench("build --construction gray --n 3 --out a.h5")
    drawing = subprocess.run(["dot", "-Tjson"], input=beliefbench("show a.h5 --format dot").stdout, text=True,
                             capture_output=True, check=True)
    graph = json.loads(drawing.stdout)
    with h5py.File(tmp_path / "a.h5") as file:
        weights = np.count_nonzero(file["layers/weights"]) + np.count_nonzero(file["rbm/weights"])
        units = sum(file["layers/widths"]) + len(file["rbm/hidden_biases"])
    assert drawing.stderr == ""
    assert sum(edge.get("style") != "invis" for edge in graph["edges"]) == weights
    assert sum("shape" in node for node in graph["objects"]) == units
