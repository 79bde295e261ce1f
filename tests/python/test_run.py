"""What `run` measures, and how its results open elsewhere."""

import csv
import io
import math
import os
import pty
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from results_reader import column, read_rows


def write_samples(path, rows):
    path.write_text("".join(",".join(row) + "\n" for row in rows.split()))


def test_a_row_has_counts_errors_and_provenance(beliefbench, tmp_path):
    done = beliefbench("run --n 4 --k 0,1 --repetitions 2")
    rows = read_rows(tmp_path / "results.h5")
    assert len(rows) == 20 and len({row["case_id"] for row in rows}) == 10
    assert "sutskever-hinton" in done.stdout
    assert "[20/20]" in done.stderr and "\r" not in done.stderr

    gray = next(row for row in rows if row["construction"] == "gray" and row["k"] == 0)
    assert (gray["layers"], gray["max_width"], gray["parameters"], gray["target_dimension"]) == (5, 4, 84, 15)
    assert (gray["status"], gray["network_kind"], gray["size_origin"]) == ("ok", "joint", "paper")
    assert 0 < gray["error_tv"] < 1e-6 and 0 < gray["nonzero_parameters"] < 84
    assert min(gray[name] for name in ("build_seconds", "eval_seconds", "cpu_seconds", "peak_bytes")) > 0
    [run] = read_rows(tmp_path / "results.h5", "runs")
    assert run["command_line"].endswith("run --n 4 --k 0,1 --repetitions 2")
    assert all(run[name] for name in ("time", "version", "compiler", "flags", "cpu", "simd_target", "host"))
    assert (run["planned_rows"], run["missing_rows"]) == (20, 0)
    assert os.listdir(tmp_path) == ["results.h5"]


def test_the_documented_lines_open_the_results(beliefbench, repository, tmp_path, monkeypatch):
    beliefbench("run --construction gray --n 2,4")
    monkeypatch.chdir(tmp_path)
    page = (repository / "docs/results.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(examples) == 3
    for example in examples:
        assert len(example.splitlines()) == 2
        names = {}
        exec(example, names)
        assert list(np.asarray(names["results"]["n"])) == [2, 4]
        if "pandas" in example or "xarray" in example:
            assert list(np.asarray(names["results"]["construction"])) == ["gray", "gray"]
        if "xarray" in example:
            assert dict(names["results"].sizes) == {"row": 2}
    with h5py.File("results.h5") as file:
        assert [name for group in ("results", "runs") for name in file[group] if f"`{name}`" not in page] == []


def test_a_name_that_is_not_utf8_leaves_the_file_readable(program, tmp_path):
    name = os.fsdecode(b"caf\xe9.csv")
    write_samples(tmp_path / name, "01 11")
    subprocess.run([program, "run", "--construction", "gray", "--target", name], cwd=tmp_path, check=True,
                   capture_output=True)
    assert column(tmp_path / "results.h5", "target") == ["caf\u00e9.csv"]
    assert len(read_rows(tmp_path / "results.h5", "runs")) == 1


def test_theorem_8_misses_the_tolerance_and_says_why(beliefbench, tmp_path):
    with h5py.File(tmp_path / "kernel.h5", "w") as file:
        file["kernel"] = [[0.5, 0, 0, 0.5], [0, 0.5, 0.5, 0]]
    beliefbench("run --construction montufar-trainable,montufar-fixed --target kernel.h5")
    refuted, sound = read_rows(tmp_path / "results.h5")
    assert (refuted["status"], refuted["size_origin"], sound["status"]) == ("above-tolerance", "refuted", "ok")
    assert refuted["message"] and refuted["error_tv"] > 0.1


def test_cases_beyond_reach_keep_their_closed_form_counts(beliefbench, tmp_path):
    beliefbench("run --construction gray,montufar-trainable --n 1,28,32,200")
    rows = {(row["construction"], row["n"]): row for row in read_rows(tmp_path / "results.h5")}
    assert rows["montufar-trainable", 1]["status"] == "unsupported"
    assert [rows["gray", n]["status"] for n in (28, 32, 200)] == ["too-large"] * 3
    assert "--max-memory" in rows["gray", 28]["message"]
    assert rows["gray", 32]["parameters"] == 32 * 2**32 + 2**32 + 32
    assert rows["gray", 200]["parameters"] == -1 and math.isnan(rows["gray", 200]["error_tv"])


def test_a_dry_run_forecasts_and_writes_nothing(beliefbench, tmp_path):
    def plan():
        text = beliefbench("run --construction gray --n 4,24,29 --dry-run --format csv").stdout
        return list(csv.DictReader(io.StringIO(text)))

    small, large, _ = plan()
    assert [row["plan"] for row in plan()] == ["run", "run", "too-large"]
    assert float(large["expected_seconds"]) > float(small["expected_seconds"]) > 0
    assert float(large["expected_bytes"]) > 8 * 2**24
    assert os.listdir(tmp_path) == []
    beliefbench("run --construction gray --n 4")
    assert plan()[0]["plan"] == "done"


def test_the_shipped_studies_are_valid(beliefbench, repository):
    for name in ("default", "quick", "full-scaling", "thread-scaling", "sharpness"):
        assert "gray" in beliefbench("run --dry-run", repository / f"bench/studies/{name}.toml").stdout


def test_flags_override_every_grid_of_a_study_file(beliefbench, tmp_path):
    (tmp_path / "in").mkdir()
    write_samples(tmp_path / "in/data.csv", "011 110 110")
    (tmp_path / "in/s.toml").write_text("""
        out = "r.h5"
        construction = "gray"
        [[grid]]
        target = "data.csv"
        seed = 5
        [[grid]]
        n = [2, 4]
    """)
    beliefbench("run in/s.toml --seed 7")
    rows = read_rows(tmp_path / "in/r.h5")
    assert [(row["target"], row["n"], row["seed"]) for row in rows] == [
        ("in/data.csv", 3, 7), ("dirichlet", 2, 7), ("dirichlet", 4, 7)]


def test_minimal_sharpness_just_meets_the_tolerance(beliefbench, tmp_path):
    beliefbench("run --construction gray --n 4 --tolerance 1e-3 --sharpness auto,minimal,3")
    auto, minimal, blunt = read_rows(tmp_path / "results.h5")
    assert minimal["status"] == "ok" and minimal["error_tv"] > 0.98e-3 and minimal["sharpness"] < auto["sharpness"]
    assert (blunt["sharpness"], blunt["asked_sharpness"], blunt["status"]) == (3, "3", "above-tolerance")


def test_a_budget_counts_rather_than_the_exact_size(beliefbench, tmp_path):
    beliefbench("run --construction montufar-fixed --n 18 --k 3 --budget none,1,200 --max-memory 400M")
    exact, none, some = read_rows(tmp_path / "results.h5")
    assert (exact["status"], none["status"]) == ("too-large", "unsupported")
    assert some["status"] == "above-tolerance" and 0 < some["parameters"] <= 200 and some["size_origin"] == "project"


def test_validation_chooses_the_pseudocount_and_the_test_file_nothing(beliefbench, tmp_path):
    write_samples(tmp_path / "train.csv", "00 00 00 01 01 11")
    # In proportion to the training counts plus 1.
    write_samples(tmp_path / "valid.csv", "00 00 00 00 01 01 01 11 11 10")
    write_samples(tmp_path / "a.csv", "10 00")
    write_samples(tmp_path / "b.csv", "00 00")
    for test in ("a.csv", "b.csv"):
        beliefbench("run --construction gray --budget none,1000 --target train.csv --validation valid.csv --test", test)
    results = tmp_path / "results.h5"
    assert column(results, "pseudocount") == [1] * 4
    assert column(results, "pseudocount_from_validation") == [1] * 4
    expected = [math.log(0.1 * 0.4) / 2] * 2 + [math.log(0.4)] * 2
    assert column(results, "test_log_likelihood") == pytest.approx(expected, abs=1e-4)
    assert column(results, "error_tv") == pytest.approx([0.4 / 3] * 4, abs=1e-5)
    assert len(set(column(results, "case_id"))) == 4


@pytest.mark.parametrize("arguments, cause", [
    ("--construction grey", "did you mean 'gray'"),
    ("--n 0", "--n: '0'"),
    ("--n 9..3", "reversed"),
    ("--threads 0", "--threads"),
    ("--target absent.csv", "absent.csv"),
    ("--target data.csv --n 7", "data.csv"),
    ("--target data.csv --test absent.csv", "absent.csv"),
    ("--target data.csv --out data.csv", "data.csv"),
    ("--n 2 --out no/such/folder.h5", "No such file"),
    ("--n 1..1000 --seed 1..1000", "limit of 100000 cases"),
    ("--shard 2/2", "counts from 0"),
    ("absent.toml", "absent.toml"),
])
def test_bad_input_is_named_and_leaves_no_trace(beliefbench, tmp_path, arguments, cause):
    write_samples(tmp_path / "data.csv", "01 11")
    done = beliefbench("run", arguments, code=2)
    assert cause in done.stderr and "HDF5-DIAG" not in done.stderr
    assert os.listdir(tmp_path) == ["data.csv"] and (tmp_path / "data.csv").read_text() == "0,1\n1,1\n"


def test_a_terminal_shows_the_time_left(program, tmp_path):
    ours, theirs = pty.openpty()
    subprocess.run([program, "run", "--construction", "gray", "--n", "2..4"], cwd=tmp_path, check=True,
                   stdout=subprocess.DEVNULL, stderr=theirs, env={**os.environ, "TERM": "xterm"})
    shown = os.read(ours, 4096).decode()
    assert re.search(r"\r\[1/3\] .* left: gray/n:2/", shown)


def test_the_first_format_version_still_opens(beliefbench, repository, tmp_path):
    # The file has one row, and its journal another.
    for name in ("results-v1.h5", "results-v1.h5.journal"):
        shutil.copy(repository / "tests/data" / name, tmp_path)
    beliefbench("run --construction gray --n 2,3 --threads 1 --out results-v1.h5")
    rows = read_rows(tmp_path / "results-v1.h5")
    assert [(row["n"], row["run"], row["status"]) for row in rows] == [
        (2, 0, "ok"), (3, 0, "ok"), (2, 1, "ok"), (3, 1, "ok")]
    for name in ("case_id", "target_hash"):
        assert [row[name] for row in rows[:2]] == [row[name] for row in rows[2:]]


def test_a_study_of_many_sizes_ends_with_its_summary(beliefbench):
    done = beliefbench("run --n 2,6 --k 0,1 --precision exact,minimal")
    lines = done.stdout.splitlines()
    assert max(map(len, lines)) <= 100 and sum(line.startswith("-  -") for line in lines) == 3
    assert " ".join((done.stdout + done.stderr).split()).count("Theorem 8 is false") == 1
    assert [line for line in lines if line.startswith("Smallest: montufar-trainable, with 223 parameters")]
    assert lines[-1].endswith("report results.h5 --out report.html")
    assert len(done.stderr.splitlines()) < 20
