"""Files of the kinds that users bring, and the right answer for each."""

import json
import shutil

import h5py
import numpy as np
import pytest


@pytest.fixture(autouse=True)
def inputs(repository, tmp_path):
    shutil.copytree(repository / "tests/data/inputs", tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("arguments, weights", [
    ("counts-named-freq.csv --outputs smoker,ill", [70, 20, 7, 3]),
    ("counts-named-obs.csv --counts Obs", [70, 20, 7, 3]),
    ("counts-named-obs.csv --counts none --n 2", [1, 1, 1, 1]),
    ("coded-1-2.csv", [1, 0, 0, 1, 0, 1, 1, 0]),
    ("names.arff --outputs b", [1, 3]),
    ("accent-forms.csv", [1, 0, 1, 2]),
    ("annealer.csv --outputs a,b --counts num_occurrences", [900, 60, 30, 10]),
    ("annealer-numbered.csv --n 2 --counts num_occurrences", [900, 60, 30, 10]),
    ("sparse-shots.csv --counts shots", [900, 0, 0, 0, 0, 0, 0, 100]),
    ("freq-in-hertz.csv --outputs left,right --counts none", [1, 1, 3, 1]),
    ("hash-ids.csv --outputs a,b", [0, 1, 2, 1]),
    ("numbered-header.csv --header yes", [2, 0, 0, 1]),
    ("registers.csv", [900, 50, 40, 10]),
    ("none-word.csv --missing drop", [0, 2, 0, 0]),
    ("counts.json", [520, 10, 5, 465]),
    ("series.csv --counts 2", [520, 10, 5, 465]),
    ("count-and-share.csv --outputs bitstring", [520, 0, 0, 480]),
])
def test_samples(beliefbench, tmp_path, arguments, weights):
    beliefbench("target --out target.h5 --target", arguments)
    with h5py.File(tmp_path / "target.h5") as file:
        np.testing.assert_allclose(file["kernel"][0], np.array(weights) / sum(weights))


def test_a_first_sample_that_could_number_the_columns_gets_a_warning(beliefbench):
    assert "--header yes" in beliefbench("target --target numbered-header.csv").stderr


def test_target_says_how_it_read_the_file(beliefbench):
    def shown(arguments):
        return dict(line.split(None, 1) for line in beliefbench("target --target", arguments).stdout.splitlines())

    table = shown("counts-named-freq.csv --inputs smoker --outputs ill")
    assert [table[name] for name in ("rows", "samples", "distinct_patterns", "counts", "y0", "x0")] == [
        "4", "100", "4", "column 4 ('Freq')", "column 2 ('smoker'): No = 0, Yes = 1",
        "column 3 ('ill'): No = 0, Yes = 1"]
    assert shown("coded-1-2.csv")["x2"] == "column 3 ('C'): 1 = 0, 2 = 1"


@pytest.mark.parametrize("arguments, causes", [
    ("target --target counts-named-obs.csv --n 2", ["--counts Obs", "--counts none"]),
    ("run --target counts-named-obs.csv --n 2", ["--counts Obs"]),
    ("run --target coded-1-2.csv --validation coded-1-2.csv --test ./coded-1-2.csv", ["--validation and --test"]),
    ("target --target annealer.csv --outputs a,b", ["--counts num_occurrences", "--counts none"]),
    ("target --target annealer-numbered.csv --n 2", ["--counts num_occurrences", "--counts none"]),
    ("target --target sparse-shots.csv --outputs state", ["--counts shots", "--counts none"]),
    ("target --target freq-in-hertz.csv --outputs left,right", ["--counts freq", "--counts none"]),
    ("target --target hex-keys.csv", ["line 2", "bit strings"]),
    ("target --target series.csv", ["--counts 2"]),
    ("target --target count-and-share.csv", ["--outputs bitstring"]),
    ("target --target lzf.h5", ["LZF filter"]),
    ("compare other-format.old.json other-format.new.json", ["no time in it"]),
    ("history add history.h5 other-format.old.json --commit a --machine m", ["no time in it"]),
    ("compare text-inside.json text-inside.json", ["line 3", "'loading table'", "--benchmark_out"]),
    ("compare windows-path.json windows-path.json", ["line 1", "backslash", "--benchmark_out"]),
])
def test_refusals(beliefbench, arguments, causes):
    message = beliefbench(arguments, code=2).stderr
    assert [cause for cause in causes if cause not in message] == []


@pytest.mark.parametrize("name, code, verdicts", [
    ("one-repetition", 1, {("sort", "real_time"): "slower"}),
    ("same-name", 1, {("map", "real_time"): "same", ("map #2", "real_time"): "slower"}),
    ("mixed-encoding", 1, {("wait/5µs", "real_time"): "slower"}),
    ("workload", 0, {("parse", "real_time"): "skipped", ("parse", "items_per_second"): "faster"}),
    ("library-version", 3, {("work/threads:4", "real_time"): "inconclusive"}),
    ("five-repetitions", 1, {("c0", "real_time"): "slower"}),
])
def test_comparisons(beliefbench, name, code, verdicts):
    rows = json.loads(beliefbench(f"compare {name}.old.json {name}.new.json --format json", code=code).stdout)["rows"]
    assert verdicts.items() <= {(row["case"], row["metric"]): row["verdict"] for row in rows}.items()


def test_a_nan_of_msvc_is_a_missing_sample(beliefbench):
    assert "No regression found in 2 cases" in beliefbench("compare msvc-nan.json msvc-nan.json").stdout


def test_a_case_that_no_longer_fits_is_worse(beliefbench):
    for name, limit in (("old", "4GiB"), ("new", "20MiB")):
        beliefbench(f"run --construction gray --n 4,18 --max-memory {limit} --out {name}.h5")
        beliefbench(f"history add history.h5 {name}.h5 --commit {name} --metric status")
    rows = json.loads(beliefbench("compare old.h5 new.h5 --metric status --format json", code=1).stdout)["rows"]
    assert [row["verdict"] for row in rows] == ["unchanged", "worse"]
    assert "1 better" in beliefbench("compare new.h5 old.h5 --metric status --strict").stdout
    assert "too-large" in beliefbench("history check history.h5", code=1).stdout
