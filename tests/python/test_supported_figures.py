"""A single network's figures are about the right columns, and are given only where they can be trusted."""

import json
import math

import h5py
import pytest
from results_reader import column

TRAINING = "pet,ill\n" + "dog,yes\n" * 6 + "cat,yes\ncat,no\n"


@pytest.fixture
def figures(beliefbench):
    return lambda arguments: json.loads(beliefbench(arguments, "--format json").stdout)


@pytest.fixture
def trained(beliefbench, tmp_path):
    (tmp_path / "train.csv").write_text(TRAINING)
    beliefbench("build --construction gray --target train.csv --out net.h5")


@pytest.mark.parametrize("text", [
    "pet,ill\ndog,yes\n",
    "note,ILL,pet\nanything,1,Dog\n",
    "dog,yes\ndog,yes\n",
    "x1,x0\n1,1\n",
])
@pytest.mark.parametrize("making", [
    "build --construction gray --target train.csv",
    "build --construction file:net.h5 --precision float64",
    "fit --architecture rbm:2 --target train.csv",
])
def test_a_network_finds_and_codes_the_columns_that_it_was_made_from(beliefbench, figures, trained, tmp_path, making,
                                                                     text):
    (tmp_path / "test.csv").write_text(text)
    beliefbench(making, "--out made.h5")
    assert figures("eval made.h5 --test test.csv")["test_log_likelihood"] == pytest.approx(math.log(0.75), abs=1e-3)


def test_a_target_is_matched_to_the_network_too(beliefbench, figures, trained, tmp_path):
    (tmp_path / "swapped.csv").write_text("".join(",".join(line.split(",")[::-1]) + "\n" for line in TRAINING.split()))
    assert figures("eval net.h5 --target swapped.csv")["error_tv"] < 1e-6
    assert figures("fit --from net.h5 --target swapped.csv --out again.h5")["iteration"] == 0
    beliefbench("run --construction file:net.h5,gray --target swapped.csv")
    assert column(tmp_path / "results.h5", "status") == ["ok", "ok"]


def test_other_columns_are_refused_until_they_are_named(beliefbench, figures, trained, tmp_path):
    (tmp_path / "test.csv").write_text("a,b\n1,1\n")
    message = beliefbench("eval net.h5 --test test.csv", code=2).stderr
    assert "lacks the column 'pet'" in message and "--outputs" in message
    assert figures("eval net.h5 --test test.csv --outputs a,b")["test_log_likelihood"] == pytest.approx(
        math.log(0.75), abs=1e-5)


@pytest.fixture
def layouts(tmp_path):
    """Samples with and without names, and one in another order that has the likelihood 0.75 given b."""
    (tmp_path / "abc.csv").write_text("a,b,c\n" + "1,0,0\n" * 3 + "0,0,0\n" + "0,1,1\n")
    (tmp_path / "bare.csv").write_text("1,0,0\n" * 3 + "0,0,0\n" + "0,1,1\n")
    (tmp_path / "cba.csv").write_text("c,b,a\n0,0,1\n")


@pytest.mark.parametrize("commands", [
    ["eval net.h5 --inputs b"],
    ["eval net.h5 --outputs a,c"],
    ["eval net.h5 --target bare.csv"],
    ["fit --from net.h5 --target bare.csv --out again.h5", "eval again.h5"],
    ["build --construction file:net.h5 --target bare.csv --out again.h5", "eval again.h5"],
    ["build --construction file:net.h5 --target drawn.csv --out again.h5", "eval again.h5"],
])
def test_no_flag_or_nameless_target_undoes_the_matching(beliefbench, figures, layouts, tmp_path, commands):
    beliefbench("build --construction gray --target abc.csv --inputs b --out net.h5")
    (tmp_path / "drawn.csv").write_text(beliefbench("sample net.h5").stdout)
    for command in commands[:-1]:
        beliefbench(command)
    assert figures(commands[-1] + " --test cba.csv")["test_log_likelihood"] == pytest.approx(math.log(0.75), abs=1e-5)


def test_a_networks_rivals_get_its_columns(beliefbench, layouts, tmp_path):
    beliefbench("build --construction gray --target abc.csv --inputs b --out net.h5")
    beliefbench("run --construction gray,file:net.h5 --target abc.csv --test cba.csv")
    assert column(tmp_path / "results.h5", "test_log_likelihood") == pytest.approx([math.log(0.75)] * 2, abs=1e-5)


def test_the_column_of_counts_is_remembered(beliefbench, figures, tmp_path):
    (tmp_path / "weighted.csv").write_text("a,wt\n0,1\n1,4\n1,5\n0,2\n")
    beliefbench("build --construction gray --target weighted.csv --counts wt --out net.h5")
    assert figures("eval net.h5 --target weighted.csv")["error_tv"] < 1e-6


def test_columns_named_like_other_units_are_not_guessed(beliefbench, tmp_path):
    (tmp_path / "units.csv").write_text("x0,x1\n1,0\n1,0\n1,1\n")
    beliefbench("build --construction gray --target units.csv --outputs x1,x0 --out net.h5")
    assert "--outputs" in beliefbench("eval net.h5 --target units.csv", code=2).stderr


def test_a_replaced_network_keeps_no_columns_of_the_old_one(beliefbench, trained, tmp_path):
    with h5py.File(tmp_path / "net.h5") as file:
        assert list(file["columns/name"].asstr()) == ["pet", "ill"]
    beliefbench("build --construction gray --n 2 --out net.h5")
    with h5py.File(tmp_path / "net.h5") as file:
        assert "columns" not in file


def test_a_fit_without_a_step_leaves_the_old_network(beliefbench, trained, tmp_path):
    before = (tmp_path / "net.h5").read_bytes()
    done = beliefbench("fit --architecture dbn:3 --n 10 --max-seconds 1e-9 --out net.h5", code=2)
    assert "first step" in done.stderr and "--max-seconds" in done.stderr
    assert (tmp_path / "net.h5").read_bytes() == before


@pytest.fixture
def loose(tmp_path):
    """An RBM whose input 1 is too rare for floating point, so that nothing can be conditioned on it."""
    with h5py.File(tmp_path / "loose.h5", "w") as file:
        file.attrs.update(k=1, n=1)
        file["rbm/weights"], file["rbm/hidden_biases"] = [[0.0, 0.0]], [0.0]
        file["rbm/visible_biases"], file["layers/widths"] = [-2000.0, -4.7], [2]
    (tmp_path / "test.csv").write_text("y,x,count\n1,1,5\n0,0,3\n")


def test_a_loose_bound_supports_no_figure(beliefbench, figures, loose, tmp_path):
    found = figures("eval loose.h5 --target uniform --test test.csv")
    assert found["error_bound"] > 0.5
    assert not found.keys() & {"error_tv", "error_tv_mean", "error_kl", "error_max_abs"}
    # A likelihood is summed in logarithms, under a bound of its own.
    expected = -4.7 * 5 / 8 - math.log1p(math.exp(-4.7))
    assert found["test_log_likelihood"] == pytest.approx(expected, abs=1e-9) and found["log_error_bound"] < 1e-9
    beliefbench("run --construction file:loose.h5 --target uniform --test test.csv")
    assert column(tmp_path / "results.h5", "status") == ["unresolved"]
    assert math.isnan(column(tmp_path / "results.h5", "error_kl")[0])


def test_a_loose_kernel_is_neither_written_nor_taken_as_a_target(beliefbench, loose, tmp_path):
    assert "error bound" in beliefbench("eval loose.h5 --out kernel.h5", code=2).stderr
    assert not (tmp_path / "kernel.h5").exists()
    with h5py.File(tmp_path / "kernel.h5", "w") as file:
        file["kernel"], file.attrs["error_bound"] = [[0.5, 0.5]], 1.0
    assert "error bound" in beliefbench("target --target kernel.h5", code=2).stderr
