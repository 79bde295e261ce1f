"""Fitted architectures in `run`, and the two studies that use them, on small stand-ins."""

import json
import math
import os
import re
import subprocess
import sys

import pytest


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


def run_tightness(program, repository, out):
    return subprocess.run([sys.executable, repository / "bench/studies/tightness.py", out, "--bits", "2"],
                          env={**os.environ, "BELIEFBENCH_PROGRAM": str(program)}, check=True, capture_output=True,
                          text=True)


def test_tightness_sets_least_sizes_beside_the_bounds_and_resumes(program, repository, tmp_path):
    first = run_tightness(program, repository, tmp_path)
    assert "| 0 | 2 | 1 | **1** | 1 (`rbm`) | [rbm:0](../results/tightness/rbm0-k0-n2.h5) | 1 | 0.5 |" in first.stdout
    next(tmp_path.glob("*/rbm1-k1-n1.json")).unlink()
    second = run_tightness(program, repository, tmp_path)
    assert second.stderr.split() == ["rbm1-k1-n1"]
    assert second.stdout == first.stdout == (tmp_path / "tables.md").read_text()
    assert (tmp_path / "rbm0-k0-n2.h5").exists()


def test_tightness_blames_the_fitter_at_a_size_that_is_proven(program, repository, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(repository / "bench/studies")
    from tightness import FAMILIES, Ladder, study_line

    feeble = tmp_path / "feeble"
    feeble.write_text(f"""#!/bin/sh
        case $1 in fit | hardest) set -- "$@" --iterations 1 ;; esac
        exec "{program}" "$@"
    """)
    feeble.chmod(0o755)
    (tmp_path / "work").mkdir()
    line = study_line(Ladder(str(feeble), tmp_path / "work", FAMILIES[1], k=0, n=2), tmp_path)
    assert line[:5] == [0, 2, 1, "the fitter fails at 1", "1 (`rbm`)"]


def test_the_kept_targets_are_those_of_the_tables(beliefbench, repository):
    lines = re.findall(r"\[(\w+:\d+)\]\(\.\./results/tightness/(.*?)\) \| (.*?) \|",
                       (repository / "docs/tightness.md").read_text())
    assert {name for _, name, _ in lines} == {path.name for path in (repository / "results/tightness").iterdir()}
    for architecture, name, bits in [line for line in lines if line[1].endswith("-k0-n3.h5")]:
        fitted = beliefbench(f"fit --architecture {architecture} --out net.h5 --format json --target",
                             repository / "results/tightness" / name)
        assert json.loads(fitted.stdout)["error_kl"] / math.log(2) == pytest.approx(float(bits), rel=0.01)


def test_the_nltcs_study_is_valid(beliefbench, repository, tmp_path):
    write_samples(tmp_path, 16)
    flags = "--dry-run --format json --target nltcs.train.data --validation nltcs.valid.data"
    cases = json.loads(beliefbench(f"run {flags}", repository / "bench/studies/nltcs-budgets.toml").stdout)["rows"]
    assert {row["construction"] for row in cases if row["plan"] != "run"} == {"shallow:32"}


def test_the_nltcs_study_names_a_missing_file(repository, tmp_path):
    done = subprocess.run([repository / "bench/studies/nltcs-budgets.sh", tmp_path], capture_output=True, text=True)
    assert done.returncode == 2
    assert "nltcs.train.data" in done.stderr
