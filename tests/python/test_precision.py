"""Rounding and noise, held against NumPy."""

import json
import math
import shutil
from fractions import Fraction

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


def rounded_by_program(beliefbench, tmp_path, precision, values, exponents=None):
    """Each value as a weight of one wide layer, and what the program makes of the values and exponents."""
    with h5py.File(tmp_path / "given.h5", "w") as file:
        file.attrs.update({"format": "beliefbench-network", "format_version": 1, "k": 1, "n": 1})
        file["layers/widths"] = [1, len(values), 1]
        file["layers/weights"] = np.concatenate([values, np.zeros(len(values))])
        file["layers/biases"] = np.zeros(len(values) + 1)
        if exponents is not None:
            file["layers/exponents"] = np.concatenate([exponents, np.zeros(len(values))]).astype("i4")
    beliefbench("build --construction file:given.h5 --out rounded.h5 --precision", precision)
    with h5py.File(tmp_path / "rounded.h5") as file:
        layers = {name: part[:len(values)] for name, part in file["layers"].items()}
    return layers["weights"], layers.get("exponents")


def from_bfloat16_bits(bits):
    return (bits.astype("u4") << 16).view("f4")


def to_bfloat16_by_bits(values):
    """For values that float32 holds exactly, as hardware does it."""
    bits = np.float32(values).view("u4")
    return from_bfloat16_bits((bits + 0x7FFF + (bits >> 16 & 1)) >> 16)


# A format's codes up to its largest finite number: all of them, or those near the ends and a sample.
CODES_32 = np.r_[0:300, 2**23 - 300:2**23 + 300, 0x7F7FFFFF - 300:0x7F7FFFFF, 0:0x7F7FFFFF:999_983].astype("u4")
HARDWARE = [("float16", "float:5:10", np.arange(0x7BFF, dtype="u2"), lambda bits: bits.view("f2"), np.float16),
            ("bfloat16", "float:8:7", np.arange(0x7F7F, dtype="u2"), from_bfloat16_bits, to_bfloat16_by_bits),
            ("float32", "float:8:23", CODES_32, lambda bits: bits.view("f4"), np.float32)]


@pytest.mark.parametrize("name, spelled, codes, decode, rounding", HARDWARE, ids=[each[0] for each in HARDWARE])
def test_a_float_format_is_the_hardwares_bit_for_bit(beliefbench, tmp_path, name, spelled, codes, decode, rounding):
    low, high = decode(codes).astype("f8"), decode(codes + 1).astype("f8")
    values = np.concatenate([low + share * (high - low) for share in (0, 63 / 128, 1 / 2, 65 / 128)])
    values = np.concatenate([values, -values])
    for precision in (name, spelled):
        found, _ = rounded_by_program(beliefbench, tmp_path, precision, values)
        assert np.array_equal(found.view("u8"), rounding(values).astype("f8").view("u8"))
    tie = high.max() + (high - low).max() / 2
    write_layer(tmp_path / "fits.h5", [0.0, np.nextafter(tie, 0)])
    write_layer(tmp_path / "over.h5", [0.0, -tie])
    beliefbench("eval fits.h5 --precision", spelled)
    assert f"{spelled} holds only sizes under" in beliefbench("eval over.h5 --precision", spelled, code=2).stderr


@pytest.mark.parametrize("exponent_bits, fraction_bits", [(2, 1), (11, 52), (12, 3), (14, 30), (15, 112)])
def test_weights_beyond_a_double_round_as_exact_arithmetic_does(beliefbench, tmp_path, exponent_bits, fraction_bits):
    top = 2 ** (exponent_bits - 1)
    random = np.random.default_rng(1)
    sizes = np.r_[random.integers(-top - fraction_bits, top, 200), -top - fraction_bits + np.arange(100) % 8]
    # Short fractions give ties, and the largest double rounds up to more than a double holds.
    values = np.r_[random.uniform(0.5, 1, 150), random.integers(16, 32, 149) / 32, 1 - 2.0**-53]
    shifts = np.r_[random.integers(-1000, 1000, 299), 1024]
    sizes = np.r_[np.minimum(sizes[:-1], top - 1), 0]
    values, exponents = np.ldexp(values, shifts), sizes - shifts
    found = rounded_by_program(beliefbench, tmp_path, f"float:{exponent_bits}:{fraction_bits}", values, exponents)
    for value, exponent, size, *got in zip(values, exponents.tolist(), sizes.tolist(), *found):
        step = Fraction(2) ** (max(size - 1, 2 - top) - fraction_bits)
        exact = Fraction(value) * Fraction(2) ** exponent
        assert Fraction(got[0]) * Fraction(2) ** int(got[1]) == round(exact / step) * step


def test_overflow_is_exact_beyond_a_double(beliefbench, tmp_path):
    write_layer(tmp_path / "last.h5", [1 - 2.0**-53, 0.0], [2**16])
    beliefbench("eval last.h5 --precision float:17:52")
    assert "under 2^65536" in beliefbench("eval last.h5 --precision float:17:51", code=2).stderr


@pytest.mark.parametrize("construction, n, kind", [("montufar-fixed", 6, "float"), ("gray", 4, "fixed"),
                                                   ("lookup", 5, "float")])
def test_minimal_is_the_cheapest_of_all_formats(beliefbench, tmp_path, construction, n, kind):
    study = f"run --n {n} --tolerance 1e-2 --construction {construction} --precision"
    beliefbench(study, "minimal --out least.h5")
    [row] = read_rows(tmp_path / "least.h5")
    bits = row["weight_bits"]
    assert row["status"] == "ok" and row["used_precision"].startswith(kind)
    assert row["total_bits"] == bits * row["parameters"] > (2**n - 1) * math.log2(25)
    cheaper = [f"fixed:{fewer}" for fewer in range(bits - 2, bits)]
    cheaper += [f"float:{e}:{fewer - 1 - e}" for fewer in range(bits - 2, bits) for e in range(2, fewer - 1)]
    beliefbench(study, ",".join([row["used_precision"], *cheaper]))
    [same] = [each for each in read_rows(tmp_path / "results.h5") if each["status"] == "ok"]
    assert (same["precision"], same["error_tv"]) == (row["used_precision"], row["error_tv"])


def test_minimal_finds_a_format_far_below_one_that_misses(beliefbench, tmp_path):
    beliefbench("run --construction rbm --target parity --n 4 --precision minimal,fixed:8,fixed:27")
    rows = {row["precision"]: row for row in read_rows(tmp_path / "results.h5")}
    assert [rows[name]["status"] for name in ("minimal", "fixed:8", "fixed:27")] == ["ok", "ok", "above-tolerance"]
    assert rows["minimal"]["weight_bits"] <= 8


def test_an_earlier_releases_minimal_is_kept_apart(beliefbench, repository, tmp_path):
    shutil.copy(repository / "tests/data/minimal-was-fixed.h5", tmp_path / "results.h5")
    beliefbench("run --construction montufar-fixed --n 8 --threads 1 --precision minimal")
    old, new = read_rows(tmp_path / "results.h5")
    assert (old["precision"], new["precision"]) == ("minimal-fixed", "minimal") and old["case_id"] != new["case_id"]
    table = "table results.h5 --format json --columns used_precision --precision"
    for precision, used in (("minimal", new["used_precision"]), ("minimal-fixed", f"fixed:{old['weight_bits']}")):
        [row] = json.loads(beliefbench(table, precision).stdout)["rows"]
        assert row["used_precision"] == used
    assert new["weight_bits"] < 40 < old["weight_bits"]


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
    ("--precision float:1:5", "the E of float:E:M"), ("--precision float:8:0", "the M of float:E:M"),
    ("--precision float:8", "float:E:M"), ("--precision float:8:23:1", "unknown precision"),
    ("--noise=-1", "not from 0"), ("--noise nan", "--noise"), ("--precision minimal", "needs a --target")])
def test_a_bad_format_is_refused_by_name(beliefbench, tmp_path, flags, cause):
    write_layer(tmp_path / "network.h5", [1.0, 0.0])
    assert cause in beliefbench("eval network.h5", flags, code=2).stderr
