"""Fitted architectures in `run`, and the two studies that use them, on small stand-ins."""

import csv
import json
import os
import subprocess
import sys


def exported(beliefbench, path):
    return json.loads(beliefbench("export --format json", path).stdout)["rows"]


def write_samples(folder, bits):
    for shift, part in enumerate(["train", "valid", "test"]):
        states = [(index * index * 2654435761 >> shift) % 2**bits for index in range(40)]
        lines = [",".join(str(state >> bit & 1) for bit in range(bits)) for state in states]
        (folder / f"nltcs.{part}.data").write_text("\n".join(lines) + "\n")


def test_run_and_fit_find_the_same_network(beliefbench, tmp_path):
    write_samples(tmp_path, 5)
    data = "--target nltcs.train.data --validation nltcs.valid.data --test nltcs.test.data --seed 4"
    names = ["shallow:2:restarts=2", "rbm:2:restarts=2", "dbn:3:restarts=2"]
    beliefbench(f"run --construction {','.join(names)} {data} --out results.h5")
    rows = exported(beliefbench, "results.h5")
    assert [row["construction"] for row in rows] == names
    for row in rows:
        output = beliefbench(f"fit --architecture {row['construction']} {data} --out net.h5").stdout
        figures = dict(line.split()[:2] for line in output.splitlines())
        for column in ["parameters", "error_tv", "test_log_likelihood"]:
            assert float(figures[column]) == row[column]
        assert "validation chose weight decay" in row["message"]


def test_tightness_sets_least_sizes_beside_the_bounds(program, repository, tmp_path):
    (tmp_path / "small.toml").write_text("""
        tolerance = 1e-3
        target = ["dirichlet", "parity"]
        n = 2
        [[grid]]
        k = 1
        construction = ["shallow:0", "shallow:1", "shallow:3"]
        [[grid]]
        k = 0
        construction = "shallow:0"
        [[grid]]
        k = 0
        construction = "dbn:2"
    """)
    subprocess.run([sys.executable, repository / "bench/studies/tightness.py", "out", "--study", "small.toml"],
                   cwd=tmp_path, env={**os.environ, "BELIEFBENCH_PROGRAM": str(program)}, check=True)
    tables = (tmp_path / "out/tables.md").read_text()
    assert "| 0 | 2 | > 0, > 0, > 0 | > 0 (best error 0.5) | 1 | 1 | 3 | 3 |" in tables
    assert "evidence, not proof" in tables
    with open(tmp_path / "out/least-sizes.csv") as file:
        sizes = {(row["family"], row["k"], row["target"]): row["least_size"] for row in csv.DictReader(file)}
    assert sizes["shallow", "1", "parity"] == "3"
    assert sizes["dbn", "0", "dirichlet"] == "2"


def test_the_shipped_studies_are_valid(beliefbench, repository, tmp_path):
    def planned(name, flags=""):
        study = repository / f"bench/studies/{name}.toml"
        return json.loads(beliefbench(f"run --dry-run --format json {flags}", study).stdout)["rows"]

    sizes = {(row["k"], row["n"]) for row in planned("tightness") if row["construction"] == "shallow:12"}
    assert sizes == {(k, n) for k in range(5) for n in range(1, 6 - k)}
    write_samples(tmp_path, 16)
    cases = planned("nltcs-budgets", "--target nltcs.train.data --validation nltcs.valid.data")
    assert {row["construction"] for row in cases if row["plan"] != "run"} == {"shallow:32"}


def test_the_nltcs_study_names_a_missing_file(repository, tmp_path):
    done = subprocess.run([repository / "bench/studies/nltcs-budgets.sh", tmp_path], capture_output=True, text=True)
    assert done.returncode == 2
    assert "nltcs.train.data" in done.stderr
