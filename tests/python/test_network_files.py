"""Kernel and network files, as h5py reads ours and as we read those that it writes."""

import itertools
import resource
import signal

import h5py
import numpy as np
import pytest


def figures(done):
    return dict(line.split(None, 1) for line in done.stdout.splitlines())


def read(path, name="kernel"):
    with h5py.File(path) as file:
        return file[name][:]


def write(path, datasets, attributes=None, **options):
    with h5py.File(path, "w", **options) as file:
        file.attrs.update({name: value for name, value in (attributes or {}).items() if value is not None})
        for name, value in datasets.items():
            if value is not None:
                file[name] = value


def states(bits):
    return (np.arange(2**bits)[:, None] >> np.arange(bits)) & 1


def kernel_by_the_manual(path):
    """The network's kernel, from docs/formats.md alone."""
    with h5py.File(path) as file:
        k, n = (int(np.ravel(file.attrs[name])[0]) for name in "kn")
        widths, weights, biases = (file["layers"][name][:].ravel() for name in ("widths", "weights", "biases"))
        widths, weights = widths.astype(int), weights.astype(float)
        if "exponents" in file["layers"]:
            weights = np.ldexp(weights, file["layers/exponents"][:].ravel().astype(int))
        mass = np.eye(2**k)
        if joint := "rbm" in file:
            v = states(widths[0])
            hidden = v @ file["rbm/weights"][:].T + file["rbm/hidden_biases"][:]
            energy = v @ file["rbm/visible_biases"][:] + np.logaddexp(0, hidden).sum(axis=1)
            mass = np.exp(energy - energy.max())
    for above, units in itertools.pairwise(widths):
        logits = states(above) @ weights[:above * units].reshape(units, above).T + biases[:units]
        weights, biases = weights[above * units:], biases[units:]
        signs = 2 * states(units) - 1
        mass = mass @ np.exp(-np.logaddexp(0, -logits[:, None, :] * signs).sum(axis=2))
    kernel = mass.reshape(2**n, 2**k).T if joint else mass
    return kernel / kernel.sum(axis=1, keepdims=True)


ATTRIBUTES = {"format": "beliefbench-network", "format_version": 1, "k": 1, "n": 2}
LAYERS = {"layers/widths": [1, 3, 2], "layers/weights": np.arange(9.0) - 4, "layers/biases": np.arange(5.0) - 2,
          "layers/exponents": [0, 1, -1, 0, -2, 0, 1, 0, -3]}
RBM = {"rbm/weights": np.arange(6.0).reshape(2, 3) / 4, "rbm/hidden_biases": [0.5, -1],
       "rbm/visible_biases": [1, 0, -2], "layers/widths": [3]}


@pytest.mark.parametrize("construction, k, n", [("gray", 0, 4), ("sutskever-hinton", 1, 2), ("montufar-fixed", 1, 2)])
def test_h5py_reads_what_we_write(beliefbench, tmp_path, construction, k, n):
    beliefbench(f"target --target ising --k {k} --n {n} --out target.h5")
    beliefbench(f"build --construction {construction} --target target.h5 --tolerance 1e-3 --out network.h5")
    shown = figures(beliefbench("eval network.h5 --target ising --out kernel.h5"))
    expected = kernel_by_the_manual(tmp_path / "network.h5")
    with h5py.File(tmp_path / "kernel.h5") as file:
        assert (file.attrs["format"], file.attrs["format_version"]) == ("beliefbench-kernel", 1)
        assert (file.attrs["method"], file.attrs["error_bound"]) == (shown["method"], float(shown["error_bound"]))
        assert file.attrs["eval_seconds"] > 0
        assert file["kernel"].dtype == np.float64
        np.testing.assert_allclose(file["kernel"], expected, atol=1e-11, rtol=0)
    error = np.abs(expected - read(tmp_path / "target.h5")).sum(axis=1).max() / 2
    assert float(shown["error_tv"]) == pytest.approx(error, abs=1e-10)
    assert error < 1e-3


@pytest.mark.parametrize("integer, real, text, shape", [
    ("i1", "f2", np.bytes_, (-1,)),
    (">i4", ">f4", lambda text: np.array([text], dtype="S32"), (-1,)),
    ("f8", "f8", lambda text: np.array([text], dtype=h5py.string_dtype("ascii")), (1, -1)),
    ("i8", np.longdouble, lambda text: np.array(text.encode(), dtype=h5py.string_dtype("utf-8", 19)), (-1, 1)),
    ("i2", "i2", str, (-1,)),
])
def test_we_read_any_width_and_kind_of_string(beliefbench, tmp_path, integer, real, text, shape):
    arrays = {name: np.array(values, dtype=integer if "widths" in name or "exp" in name else real).reshape(shape)
              for name, values in LAYERS.items()}
    numbers = {name: np.array([ATTRIBUTES[name]], dtype=integer) for name in ("k", "n", "format_version")}
    write(tmp_path / "network.h5", arrays, {"format": text("beliefbench-network"), **numbers}, userblock_size=512)
    write(tmp_path / "plain.h5", LAYERS, ATTRIBUTES)
    beliefbench("eval network.h5 --out kernel.h5")
    np.testing.assert_allclose(read(tmp_path / "kernel.h5"), kernel_by_the_manual(tmp_path / "plain.h5"), atol=1e-12)


def test_an_rbm_alone_needs_no_empty_arrays(beliefbench, tmp_path):
    write(tmp_path / "short.h5", RBM, ATTRIBUTES)
    write(tmp_path / "full.h5", {**RBM, "layers/weights": [], "layers/biases": []}, ATTRIBUTES)
    for name in ("short.h5", "full.h5"):
        beliefbench(f"eval {name} --out kernel.h5")
        np.testing.assert_allclose(read(tmp_path / "kernel.h5"), kernel_by_the_manual(tmp_path / "full.h5"), atol=1e-12)


@pytest.mark.parametrize("values", [
    np.array([[0.1, 0.2, 0.3, 0.4], [0.7, 0.1, 0.1, 0.1]], dtype=dtype) for dtype in ("f2", "f4", ">f8")
] + [np.eye(2, dtype="u1"), np.eye(2, dtype=bool), np.array([0.25, 0.75])])
def test_a_kernel_needs_only_its_dataset(beliefbench, tmp_path, values):
    with h5py.File(tmp_path / "theirs.h5", "w") as file:
        file.create_dataset("kernel", data=values, compression="gzip")
    beliefbench("target --target theirs.h5 --out ours.h5")
    expected = np.atleast_2d(values).astype(float)
    np.testing.assert_allclose(read(tmp_path / "ours.h5"), expected / expected.sum(axis=1, keepdims=True), rtol=1e-14)


def refused(beliefbench, arguments, cause, **options):
    message = beliefbench(arguments, code=2, **options).stderr
    assert cause in message
    assert len(message.splitlines()) == 1


@pytest.mark.parametrize("values, cause", [
    ([[0.5, 0.5], [0.5, 0.4]], "row 1 sums to 0.9"),
    ([[0.9, 0.3], [0.1, 0.7]], "its columns do"),
    ([[1.5, -0.5]], "-0.5 in row 0, column 1"),
    ([[np.nan, 1]], "nan in row 0, column 0"),
    ([[0.5, 0.25, 0.25]], "1 by 3"),
    ([[0.5], [0.5]], "transpose"),
    (np.full((2, 2, 2), 0.5), "2 by 2 by 2"),
    (1.0, "2^k by 2^n"),
    ([["a", "b"]], "holds strings"),
    ([[1j, 0]], "neither integers"),
    (None, "no /kernel"),
])
def test_bad_kernels(beliefbench, tmp_path, values, cause):
    write(tmp_path / "bad.h5", {"kernel": values})
    refused(beliefbench, "target --target bad.h5", cause)


@pytest.mark.parametrize("datasets, attributes, cause", [
    ({"layers/weights": [0] * 8 + [np.nan]}, {}, "/layers/weights holds NaN at index 8"),
    ({"layers/biases": [0, np.inf, 0, 0, 0]}, {}, "/layers/biases holds an infinity at index 1"),
    ({"layers/weights": np.zeros(8)}, {}, "8 values, where the widths call for 9"),
    ({"layers/weights": np.zeros((3, 3))}, {}, "must be one-dimensional"),
    ({"layers/exponents": [0]}, {}, "/layers/exponents has a mismatched shape"),
    ({"layers/exponents": [2**40] * 9}, {}, "/layers/exponents holds 1099511627776 at index 0, out of the range"),
    ({"layers/exponents": [0.5] * 9}, {}, "whole numbers"),
    ({"layers/widths": [1, -3, 2]}, {}, "/layers/widths holds -3"),
    ({"layers/widths": [1, 2**30, 2**30, 2]}, {}, "limit"),
    ({"layers/widths": []}, {}, "is empty"),
    ({"layers/biases": None}, {}, "/layers/biases is missing"),
    ({**RBM, "rbm/weights": np.zeros((3, 2))}, {}, "2 hidden by 3 visible"),
    ({**RBM, "rbm/visible_biases": None}, {}, "/rbm/visible_biases is missing"),
    ({**RBM, "rbm/hidden_biases": [0, np.nan]}, {}, "/rbm/hidden_biases holds NaN"),
    ({}, {"n": 3}, "the last width is 2"),
    ({}, {"n": 0}, "'n' is 0"),
    ({}, {"k": None}, "'k' is missing"),
    ({}, {"k": "one"}, "'k' is not a number"),
    ({}, {"k": [1, 1]}, "'k' has 2 values"),
    ({}, {"format_version": 2}, "use a newer beliefbench"),
    ({}, {"format": "beliefbench-kernel"}, "its format is 'beliefbench-kernel'"),
])
def test_bad_networks(beliefbench, tmp_path, datasets, attributes, cause):
    write(tmp_path / "bad.h5", {**LAYERS, **datasets}, {**ATTRIBUTES, **attributes})
    refused(beliefbench, "eval bad.h5 --out kernel.h5", cause)
    assert [path.name for path in tmp_path.iterdir()] == ["bad.h5"]


@pytest.mark.parametrize("command, name, shape", [
    ("target --target", "kernel", (2**15, 2**15)),
    ("target --target", "kernel", (2**40, 2**40)),
    ("eval", "layers/widths", (2**50,)),
])
def test_absurd_declared_sizes(beliefbench, tmp_path, command, name, shape):
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        file.attrs.update(k=1, n=1)
        file.create_dataset(name, shape=shape, dtype="f8", chunks=(64,) * len(shape))
    refused(beliefbench, f"{command} huge.h5", "over the limit")


@pytest.mark.parametrize("command", ["target --n 14", *(f"build --construction gray --n {n}" for n in (3, 12))])
@pytest.mark.parametrize("room", [0, 1024, 4000])
def test_a_write_that_fails_midway_leaves_the_old_file(beliefbench, program, tmp_path, command, room):
    if room == 0 and b"libomp.so" in program.read_bytes():
        pytest.skip("Clang's OpenMP library cannot start without a file of 1,024 bytes")

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    beliefbench(f"{command} --seed 2 --out out.h5")
    precious = (tmp_path / "out.h5").read_bytes()
    refused(beliefbench, f"{command} --out out.h5", "cannot write 'out.h5': File too large", preexec_fn=limit_file_size)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"out.h5": precious}


def test_what_pandas_and_numpy_write_gives_the_same_target(beliefbench, tmp_path):
    pd = pytest.importorskip("pandas")
    bits = np.random.default_rng(1).integers(0, 2, (40, 4))
    frame = pd.DataFrame(bits, columns=list("abxy"))
    writers = [
        frame.to_csv,
        pd.DataFrame(bits).to_csv,
        frame.sample(frac=1, random_state=1).astype(bool).to_csv,
        frame.value_counts().rename("count").to_csv,
        lambda path: pd.DataFrame(bits).to_csv(path, index=False),
        lambda path: frame.to_csv(path, header=False),
        lambda path: frame.astype(float).to_csv(path, sep=";", decimal=",", encoding="utf-16"),
        lambda path: path.write_text(frame.to_string()),
        lambda path: np.savetxt(path, 2 * bits - 1, header="a b x y"),
    ]
    expected = np.bincount(bits @ [1, 2, 4, 8], minlength=16)[None, :] / len(bits)
    for writer in writers:
        writer(tmp_path / "samples.csv")
        beliefbench("target --target samples.csv --out target.h5")
        np.testing.assert_array_equal(read(tmp_path / "target.h5"), expected)
