"""Likelihoods, fits and studies with more columns than a kernel can have, from the command line."""

import io
import json
import signal
import subprocess

import numpy as np
import pandas as pd
import pytest
from wide_networks import (hidden_log_weights, log_z, random_rbm, random_rows, rbm_logs, read_rbm, states, write_rbm,
                           write_rows)

RBM = random_rbm(5, 69)
ROWS = random_rows(40, 69)


@pytest.fixture
def figures(beliefbench, tmp_path):
    write_rbm(tmp_path / "net.h5", RBM)
    write_rows(tmp_path / "test.data", ROWS)
    return lambda command: json.loads(beliefbench(command + " --format json").stdout)


def write_clusters(folder, columns):
    random = np.random.default_rng(2)
    centres = random_rows(4, columns)
    made = {name: centres[random.integers(0, 4, 200)] ^ (random.random((200, columns)) < 0.1)
            for name in ("train", "valid", "held")}
    for name, rows in made.items():
        write_rows(folder / f"{name}.data", rows)
    return made


@pytest.mark.parametrize("columns", [8, 26, 31, 64, 65, 10_000])
def test_each_width_is_scored_in_little_memory(figures, tmp_path, columns):
    rbm, rows = random_rbm(6, columns), random_rows(12, columns)
    write_rbm(tmp_path / "net.h5", rbm)
    write_rows(tmp_path / "test.data", rows)
    found = figures("eval net.h5 --test test.data --per-sample out.csv --max-memory 100MiB")
    assert 0 < found["log_error_bound"] < 1e-6
    assert found["log_partition"] == pytest.approx(log_z(rbm), rel=1e-12)
    assert found["test_log_likelihood"] == pytest.approx(rbm_logs(rbm, rows).mean(), rel=1e-12)
    assert pd.read_csv(tmp_path / "out.csv")["log_likelihood"].tolist() == pytest.approx(rbm_logs(rbm, rows), rel=1e-12)


def test_per_sample_keeps_rows_that_repeat_count_for_nothing_or_are_dropped(figures, tmp_path):
    order, counts = [3, 0, 3, 1, 2, 0], np.array([2, 1, 5, 0, 7, 1])
    frame = pd.DataFrame(ROWS[order]).add_prefix("c").astype("Int64").assign(count=counts)
    frame.iloc[4, 66] = pd.NA
    frame.to_csv(tmp_path / "counts.csv", index=False)
    expected = rbm_logs(RBM, ROWS[order])
    expected[4], counts[4] = np.nan, 0
    for _ in "first", "replaced":
        found = figures("eval net.h5 --test counts.csv --missing drop --per-sample out.csv")
    written = pd.read_csv(tmp_path / "out.csv")
    assert list(written.columns) == ["log_likelihood"]
    np.testing.assert_allclose(written["log_likelihood"], expected, rtol=1e-12)
    assert found["test_log_likelihood"] == pytest.approx(np.nansum(expected * counts) / counts.sum(), rel=1e-12)


def test_errors_against_samples_are_those_of_the_kernel(figures, tmp_path):
    weights, hidden, visible = random_rbm(3, 23)
    write_rbm(tmp_path / "net.h5", (weights, hidden, visible - 4))
    write_rows(tmp_path / "test.data", np.random.default_rng(3).random((300, 23)) < 0.04)
    by_samples, by_kernel = (figures("eval net.h5 --target test.data" + more) for more in ("", " --out kernel.h5"))
    assert "error_max_abs" in by_kernel.keys() - by_samples.keys() and 0.05 < by_kernel["error_tv"] < 0.9
    assert abs(by_samples["error_tv"] - by_kernel["error_tv"]) <= by_samples["error_bound"] + by_kernel["error_bound"]
    assert by_samples["error_kl"] == pytest.approx(by_kernel["error_kl"], rel=1e-9)
    assert by_samples["target_hash"] == by_kernel["target_hash"]


def test_a_wide_network_is_rounded_disturbed_shown_and_drawn_from(beliefbench, figures, tmp_path):
    assert figures("eval net.h5")["log_partition"] == pytest.approx(log_z(RBM), rel=1e-12)
    halves = tuple(part.astype(np.float16).astype(float) for part in RBM)
    assert figures("eval net.h5 --test test.data --precision float16")["test_log_likelihood"] == pytest.approx(
        rbm_logs(halves, ROWS).mean(), rel=1e-12)
    figures("build --construction file:net.h5 --noise 0.1 --out noisy.h5")
    noisy = read_rbm(tmp_path / "noisy.h5")
    assert (noisy[0] - RBM[0]).std() == pytest.approx(0.1, rel=0.2)
    assert figures("eval net.h5 --noise 0.1")["log_partition"] == pytest.approx(log_z(noisy), rel=1e-12)

    weights, hidden, visible = random_rbm(12, 300)
    write_rbm(tmp_path / "net.h5", rbm := (weights / 3, hidden, visible))
    drawn = pd.read_csv(io.StringIO(beliefbench("sample net.h5 --count 4000 --hidden").stdout))
    means = np.exp(hidden_log_weights(rbm) - log_z(rbm)) @ states(12)
    np.testing.assert_allclose(drawn.filter(like="r").mean(), means, atol=0.04)
    write_rbm(tmp_path / "net.h5", random_rbm(30, 784))
    assert "x783" in beliefbench("show net.h5").stdout


@pytest.mark.parametrize("command, cause", [
    ("eval net.h5 --test test.data --out kernel.h5", "--out needs the whole kernel"),
    ("eval net.h5 --target ising", "the limit on n + k is 30"),
    ("eval net.h5 --target test.data --pseudocount 1", "--pseudocount needs the whole kernel"),
    ("eval net.h5 --target test.data --precision minimal", "--precision minimal needs the whole kernel"),
    ("eval net.h5 --test test.data --method dense", "--method dense needs the whole kernel"),
    ("build --construction gray --target test.data --out made.h5", "gray needs the whole kernel"),
    ("target --target test.data", "the limit on n + k is 30"),
    ("fit --architecture dbn:3 --target test.data --out made.h5", "30"),
    ("fit --architecture rbm:60 --target test.data --out made.h5", "60"),
    ("eval large.h5 --test test.data", "40"),
    ("eval net.h5 --per-sample out.csv", "needs --test"),
    ("eval net.h5 --test test.data --per-sample test.data", "is also an input"),
    ("eval net.h5 --test test.data --per-sample large.h5", "is not replaced"),
])
def test_what_cannot_be_done_is_refused_with_its_limit(beliefbench, figures, tmp_path, command, cause):
    write_rbm(tmp_path / "large.h5", random_rbm(60, 69))
    message = beliefbench(command, code=2).stderr
    assert cause in message and "PiB" not in message
    assert sorted(path.name for path in tmp_path.iterdir()) == ["large.h5", "net.h5", "test.data"]


def test_a_long_sum_shows_progress_and_stops(beliefbench, program, tmp_path):
    write_rbm(tmp_path / "net.h5", random_rbm(34, 200))
    assert "--max-seconds" in beliefbench("eval net.h5 --max-seconds 0.2", code=2).stderr
    with subprocess.Popen([program, "eval", "net.h5", "--threads", "1"], cwd=tmp_path, stderr=subprocess.PIPE,
                          text=True) as running:
        line = running.stderr.readline()
        running.send_signal(signal.SIGINT)
    assert "%" in line and running.returncode == -signal.SIGINT


@pytest.mark.parametrize("columns", [26, 70])
def test_a_fit_reports_the_likelihoods_of_the_file_that_it_writes(figures, tmp_path, columns):
    rows = write_clusters(tmp_path, columns)
    found = figures("fit --architecture rbm:4 --target train.data --validation valid.data --test held.data "
                    "--restarts 1 --iterations 60 --max-memory 200MiB --out fitted.h5")
    rbm = read_rbm(tmp_path / "fitted.h5")
    for name, part in (("train", "train"), ("validation", "valid"), ("test", "held")):
        assert found[f"{name}_log_likelihood"] == pytest.approx(rbm_logs(rbm, rows[part]).mean(), rel=1e-10)
    # The source's entropy is 0.33 nats a column, and log 4 for the cluster.
    assert found["test_log_likelihood"] > -0.4 * columns - np.log(4)
    more = figures("fit --from fitted.h5 --target train.data --iterations 20 --out fitted.h5")
    assert more["train_log_likelihood"] >= found["train_log_likelihood"]


@pytest.mark.parametrize("k", [0, 35])
def test_a_study_shows_test_likelihood_against_parameters(beliefbench, tmp_path, k):
    write_clusters(tmp_path, 70)
    fitted = ["shallow:1", "shallow:3"] + ["rbm:3"] * (k == 0)
    (tmp_path / "study.toml").write_text(f"""
        construction = {[name + ":restarts=1:iterations=40" for name in fitted] + ["gray"]}
        k = {k}
        target = "train.data"
        validation = "valid.data"
        test = "held.data"
        """)
    assert "test LL" in beliefbench("run study.toml").stdout
    assert "0 of" in beliefbench("run study.toml").stderr
    rows = pd.read_csv(io.StringIO(beliefbench("export results.h5").stdout)).set_index("construction")
    assert rows["status"]["gray"] == "too-large" and "the limit on n + k is 30" in rows["message"]["gray"]
    rows = rows.drop("gray").sort_values("parameters")
    assert rows["test_log_likelihood"].iloc[-1] > rows["test_log_likelihood"].iloc[0] + 1
    assert (rows["log_error_bound"] < 1e-8).all()
    assert rows["log_partition"].notna().tolist() == rows.index.str.startswith("rbm").tolist()
    table = beliefbench("table results.h5").stdout
    assert all(f"{value:.5g}" in table for value in rows["test_log_likelihood"])
    beliefbench("report results.h5 --out report.html")
    assert "Likelihood against parameters" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("target", ["", "--target test.data"])
def test_a_wide_file_joins_a_study(beliefbench, figures, target):
    beliefbench(f"run --construction file:net.h5 --precision exact,float16 --test test.data {target}")
    rows = pd.read_csv(io.StringIO(beliefbench("export results.h5").stdout)).set_index("precision")
    assert rows["test_log_likelihood"]["exact"] == pytest.approx(rbm_logs(RBM, ROWS).mean(), rel=1e-12)
    assert 0 < abs(rows["log_partition"]["float16"] - log_z(RBM)) < 0.1
