"""Rounding and noise, held against NumPy."""

import h5py
import numpy as np
import pytest
from results_reader import read_rows


def write_layer(path, weights, exponents=None):
    """A network of one weight and one bias."""
    with h5py.File(path, "w") as file:
        file.attrs.update({"format": "beliefbench-network", "format_version": 1, "k": 1, "n": 1})
        file["layers/widths"] = [1, 1]
        file["layers/weights"], file["layers/biases"] = weights[:1], weights[1:]
        if exponents is not None:
            file["layers/exponents"] = exponents


def groups_of(path):
    """The parameters of the RBM, if there is one, and of each layer."""
    with h5py.File(path) as file:
        groups = [np.concatenate([part[:].ravel() for part in file["rbm"].values()])] if "rbm" in file else []
        widths, weights, biases = (file["layers"][name][:] for name in ("widths", "weights", "biases"))
        if "exponents" in file["layers"]:
            weights = np.ldexp(weights, file["layers/exponents"][:])
    for above, units in zip(widths.astype(int), widths[1:].astype(int)):
        groups.append(np.concatenate([weights[:above * units], biases[:units]]))
        weights, biases = weights[above * units:], biases[units:]
    return groups


def to_bfloat16(values):
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.rint(fraction * 256), exponent - 8)


def to_fixed(values, bits):
    step = 2.0 ** np.ceil(np.log2(np.abs(values).max() / (2.0 ** (bits - 1) - 1)))
    return np.rint(values / step) * step


ROUNDINGS = {"float64": lambda values: values, "float32": np.float32, "float16": np.float16, "bfloat16": to_bfloat16,
             **{f"fixed:{bits}": lambda values, bits=bits: to_fixed(values, bits) for bits in (2, 3, 8, 17, 70)}}


# Whole weights give ties, and faint noise gives float16 its subnormal numbers.
@pytest.mark.parametrize("network", ["gray --n 5 --sharpness 12", "lookup --k 1 --n 4", "tree --n 5 --noise 1e-6"])
def test_rounding_agrees_with_numpy(beliefbench, tmp_path, network):
    beliefbench("build --out exact.h5 --construction", network)
    for precision, rounding in ROUNDINGS.items():
        beliefbench(f"build --out {precision[:9]}.h5 --precision {precision} --construction", network)
        for exact, rounded in zip(groups_of(tmp_path / "exact.h5"), groups_of(tmp_path / f"{precision[:9]}.h5")):
            assert np.array_equal(rounded, rounding(exact)), precision


def test_noise_is_normal_and_the_same_for_a_file(beliefbench, tmp_path):
    build = "build --construction gray --n 9 --target uniform"
    beliefbench(build, "--out exact.h5")
    beliefbench(build, "--noise 0.01 --seed 5 --out noisy.h5")
    exact, noisy = (np.concatenate(groups_of(tmp_path / name)) for name in ("exact.h5", "noisy.h5"))
    noise = (noisy - exact) / 0.01
    assert len(set(noise)) == len(noise) > 5000
    assert abs(noise.mean()) < 0.05 and abs(noise.std() - 1) < 0.05 and abs((noise**4).mean() - 3) < 0.4
    beliefbench("eval noisy.h5 --out a.h5")
    beliefbench("eval exact.h5 --noise 0.01 --seed 5 --out b.h5")
    beliefbench("eval exact.h5 --noise 0.01 --seed 6 --out c.h5")
    a, b, c = (h5py.File(tmp_path / f"{name}.h5")["kernel"][:] for name in "abc")
    assert np.array_equal(a, b) and not np.array_equal(a, c)


def test_a_weight_overflows_exactly_where_numpy_does(beliefbench, tmp_path):
    write_layer(tmp_path / "fits.h5", [65519.0, 0.0])
    write_layer(tmp_path / "over.h5", [65520.0, 0.0])
    write_layer(tmp_path / "far.h5", [1.0, 0.0], [5000])
    beliefbench("eval fits.h5 --precision float16")
    assert "float16 holds only sizes under 2^16" in beliefbench("eval over.h5 --precision float16", code=2).stderr
    assert "2^5000.0" in beliefbench("eval far.h5 --precision float64", code=2).stderr
    beliefbench("eval far.h5 --precision fixed:3000000")


def test_the_least_bits_meet_the_tolerance_where_one_fewer_does_not(beliefbench, tmp_path):
    study = "run --n 10 --tolerance 1e-3 --construction"
    beliefbench(study, "gray,montufar-fixed --precision minimal-fixed --out least.h5")
    for row in read_rows(tmp_path / "least.h5"):
        bits, name = row["weight_bits"], row["construction"]
        assert (row["status"], row["used_precision"], row["total_bits"]) == \
            ("ok", f"fixed:{bits}", bits * row["parameters"])
        assert (bits > 1000) == (name == "montufar-fixed")
        beliefbench(study, f"{name} --precision fixed:{bits - 1},fixed:{bits} --out {name}.h5")
        fewer, enough = read_rows(tmp_path / f"{name}.h5")
        assert fewer["status"] != "ok" and enough["error_tv"] == row["error_tv"]


def test_precisions_are_cases_of_their_own(beliefbench, tmp_path):
    beliefbench("run --construction montufar-fixed --n 8 --out plain.h5")
    beliefbench("run --construction montufar-fixed --n 8 --precision exact,float32,fixed:8 --noise 0,1e-3")
    rows = read_rows(tmp_path / "results.h5")
    assert len({row["case_id"] for row in rows}) == 6
    assert rows[0]["case_id"] == read_rows(tmp_path / "plain.h5")[0]["case_id"] and rows[0]["weight_bits"] == -1
    assert [row["status"] for row in rows[2:]] == ["unsupported"] * 2 + ["above-tolerance"] * 2
    for shown in (beliefbench("table results.h5"), beliefbench("compare plain.h5 results.h5 --metric noise-free")):
        assert "fixed:8" in shown.stdout


@pytest.mark.parametrize("flags, cause", [
    ("--precision float8", "unknown precision"), ("--precision fixed:1", "the B of fixed:B"),
    ("--noise=-1", "not from 0"), ("--noise nan", "--noise"), ("--precision minimal", "needs a --target")])
def test_a_bad_format_is_refused_by_name(beliefbench, tmp_path, flags, cause):
    write_layer(tmp_path / "network.h5", [1.0, 0.0])
    assert cause in beliefbench("eval network.h5", flags, code=2).stderr
