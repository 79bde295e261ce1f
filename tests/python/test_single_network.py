"""The commands target, build and eval."""

import math
import shutil

import h5py
import pytest


@pytest.fixture
def figures(beliefbench):
    return lambda arguments: dict(line.split(None, 1) for line in beliefbench(arguments).stdout.splitlines())


@pytest.fixture
def lsat(repository, tmp_path):
    shutil.copy(repository / "examples/lsat6.csv", tmp_path)
    rows = [line.split(",") for line in (tmp_path / "lsat6.csv").read_text().splitlines() if line[0] in "01"]
    return {sum(int(bit) << unit for unit, bit in enumerate(row[:5])): int(row[5]) for row in rows}


def test_a_count_table_has_its_own_size_and_its_first_column_is_bit_0(beliefbench, lsat, tmp_path):
    assert beliefbench("target --target lsat6.csv --out all.h5").stderr == ""
    beliefbench("target --target lsat6.csv --k 1 --pseudocount 0.5 --out given.h5")
    with h5py.File(tmp_path / "all.h5") as joint, h5py.File(tmp_path / "given.h5") as given:
        assert list(joint["kernel"][0]) == [lsat[x] / 1000 for x in range(32)]
        smoothed = [lsat[1 + 2 * x] + 0.5 for x in range(16)]
        assert list(given["kernel"][1]) == pytest.approx([count / sum(smoothed) for count in smoothed])


def test_an_input_that_never_occurs_gets_a_uniform_row_and_a_warning(beliefbench, tmp_path):
    (tmp_path / "data.csv").write_text("0,1\n0,1\n")
    assert "the first being y = 1" in beliefbench("target --target data.csv --k 1 --out target.h5").stderr
    with h5py.File(tmp_path / "target.h5") as file:
        assert file["kernel"][:].tolist() == [[0, 1], [0.5, 0.5]]


def test_the_likelihood_of_the_training_data_is_minus_its_entropy(figures, lsat):
    figures("build --construction gray --target lsat6.csv --out network.h5")
    shown = figures("eval network.h5 --target lsat6.csv --test lsat6.csv")
    assert float(shown["error_tv"]) < 1e-6
    entropy = -sum(count / 1000 * math.log(count / 1000) for count in lsat.values() if count)
    assert float(shown["test_log_likelihood"]) == pytest.approx(-entropy, abs=1e-5)


def test_a_logarithm_that_rests_on_dropped_mass_says_so(figures, tmp_path):
    (tmp_path / "test.txt").write_text("100000\n")
    figures("build --construction montufar-fixed --target parity --n 6 --sharpness 60 --out network.h5")
    shown = figures("eval network.h5 --target uniform --test test.txt")
    assert "dropped mass" in shown["error_kl"]
    # The likelihood is summed apart from the kernel, and drops nothing.
    assert float(shown["test_log_likelihood"]) == pytest.approx(-60 - math.log(16), abs=1e-6)
    assert "dropped" not in figures("eval network.h5 --target parity")["error_kl"]


def test_minimal_sharpness_only_just_meets_the_tolerance(figures):
    build = "build --construction gray --n 4 --tolerance 1e-3 --out network.h5"
    default = float(figures(build)["sharpness"])
    assert float(figures(f"{build} --sharpness minimal")["sharpness"]) < default
    assert 0.9e-3 < float(figures("eval network.h5 --target dirichlet")["error_tv"]) <= 1e-3
    assert float(figures(f"{build} --sharpness 2.5")["sharpness"]) == 2.5


def test_a_budget_bounds_the_network_that_is_written(figures):
    figures("build --construction sutskever-hinton --n 6 --budget 1000 --out network.h5")
    assert 500 < int(figures("eval network.h5")["parameters"]) <= 1000


@pytest.mark.parametrize("arguments, cause", [
    ("target --target dirichlt --n 2", "did you mean 'dirichlet'"),
    ("target --target absent.csv", "cannot read 'absent.csv': No such file"),
    ("target --target .", "it is a folder"),
    ("target --n 0", "--n: '0'"),
    ("target --n 20 --k 20", "the limit on n + k is 30"),
    ("target", "--n is needed"),
    ("target --target lsat6.csv --n 6", "n = 6 needs more columns than the 5"),
    ("target --target lsat6.csv --missing skip", "--missing: unknown value 'skip'"),
    ("target --target lsat6.csv --pseudocount -1", "--pseudocount: '-1' is below 0"),
    ("target --target lsat6.csv --out lsat6.csv", "also an input"),
    ("target --target network.h5", "its format is 'beliefbench-network'"),
    ("target --n 2 --out absent/out.h5", "cannot write 'absent/out.h5'"),
    ("build --construction grey --n 2 --out network.h5", "did you mean 'gray'"),
    ("build --construction gray --n 2 --tolerance 1 --out network.h5", "--tolerance: '1'"),
    ("build --construction gray --n 2 --sharpness least --out network.h5", "'least'"),
    ("build --construction gray --n 28 --max-memory 1GiB --out network.h5", "--max-memory is 1 GiB"),
    ("eval kernel.h5", "its format is 'beliefbench-kernel'"),
    ("eval lsat6.csv", "is not an HDF5 file"),
    ("eval network.h5 --target kernel.h5", "the kernel has k = 0 and n = 3, but k = 0 and n = 2 are needed"),
    ("eval network.h5 --n 3", "does not match the network"),
    ("eval network.h5 --method fast", "unknown method 'fast'"),
    ("eval network.h5 --test kernel.h5", "a text file of samples"),
    ("eval network.h5 --out network.h5", "also an input"),
])
def test_bad_input_names_its_cause_and_changes_no_file(beliefbench, lsat, tmp_path, arguments, cause):
    beliefbench("build --construction gray --n 2 --out network.h5")
    beliefbench("target --n 3 --out kernel.h5")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in beliefbench(arguments, code=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
