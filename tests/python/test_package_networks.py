"""The Python package on single networks."""

import doctest
import inspect
import os
import pickle
import runpy
import signal
import subprocess
import sys
import threading
import time

import h5py
import numpy as np
import pandas as pd
import pytest

import beliefbench as bb

pytestmark = pytest.mark.usefixtures("in_empty_folder")

ONE = [(None, [0.0])]


@pytest.mark.parametrize("name", [name for name in bb.__all__ if name != "__version__"] + ["__init__"])
def test_each_docstring_has_an_example_that_holds(name):
    thing = bb if name == "__init__" else getattr(bb, name)
    if inspect.isclass(thing) and issubclass(thing, Exception):
        assert issubclass(thing, ValueError)
        return
    examples = doctest.DocTestFinder(recurse=thing is not bb).find(thing, name, globs={"bb": bb, "np": np})
    outcomes = [doctest.DocTestRunner().run(each) for each in examples]
    assert sum(each.attempted for each in outcomes) > 0
    assert sum(each.failed for each in outcomes) == 0


def test_the_example_scores_the_rbm_as_a_sum_over_all_states_does(repository, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MPLBACKEND", "agg")
    made = runpy.run_path(str(repository / "examples/own_construction.py"), run_name="__main__")
    assert (tmp_path / "own-construction.png").stat().st_size > 5000
    assert made["rows"].groupby("construction")["status"].agg(set).to_dict() == {
        "gray": {"ok"}, "marginals": {"above-tolerance"}}
    states = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(float)
    energy = made["model"]._free_energy
    expected = -energy(made["test"].to_numpy(float)).mean() - np.logaddexp.reduce(-energy(states))
    assert f"BernoulliRBM: {expected:.6f} nats" in capsys.readouterr().out


def test_a_network_of_arrays_has_the_kernel_that_numpy_computes():
    random = np.random.default_rng(1)
    layers = [(np.asfortranarray(random.normal(size=(3, 2))), random.normal(size=3).astype(np.float32)),
              (random.integers(-3, 3, size=(2, 6))[:, ::2], [0.5, -1])]
    expected = np.eye(4)
    for weights, biases in layers:
        above, below = (np.arange(2**size)[:, None] >> np.arange(size) & 1 for size in weights.shape[::-1])
        on = 1 / (1 + np.exp(-(above @ weights.T + np.asarray(biases, float))))
        expected = expected @ np.where(below[None], on[:, None], 1 - on[:, None]).prod(axis=2)
    network = bb.Network(layers)
    assert (network.k, network.n, network.widths, network.parameters) == (2, 2, [2, 3, 2], 17)
    assert bb.evaluate(network).kernel == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("name, n", [("gray", 4), ("montufar-fixed", 11), ("rbm", 3)])
def test_a_network_survives_a_file_and_a_pickle(name, n):
    network = bb.build(name, n=n)
    network.save("network.h5")
    copies = [bb.load("network.h5"), pickle.loads(pickle.dumps(network))]
    h5py.File("network.h5", "w").close()
    for copy in copies:
        assert (bb.evaluate(copy).kernel == bb.evaluate(network).kernel).all()


def test_weights_beyond_a_float_are_given_with_their_exponents():
    network = bb.build("montufar-fixed", n=11)
    with pytest.raises(ValueError, match="exponents=True"):
        network.layer(1)
    assert network.layer(1, exponents=True)[2].max() > 1024


def test_samples_in_any_form_give_one_target(tmp_path):
    samples = np.array([[0, 1], [1, 1], [1, 1], [0, 0]])
    frame = pd.DataFrame(samples, columns=["a", "b"])
    frame.to_csv("samples.csv", index=False)
    counted = frame.value_counts().rename("count").reset_index()
    for source in (samples, samples.astype(float), samples.astype(bool), 2 * samples - 1, samples.tolist(), frame,
                   pd.DataFrame(samples), frame.replace({0: "no", 1: "yes"}), frame.set_axis(["0", "1"], axis=1),
                   frame.set_axis(list("wxyz")), counted, tmp_path / "samples.csv"):
        assert bb.target(source).tolist() == [[0.25, 0, 0.25, 0.5]]
    assert bb.target(frame, inputs="b", outputs="a").tolist() == [[1, 0], [1 / 3, 2 / 3]]
    assert bb.target(np.eye(2)).tolist() == [[1, 0], [0, 1]]


def test_a_warning_names_the_argument_and_points_at_the_caller():
    with pytest.warns(UserWarning, match="^`target`") as caught:
        bb.target(pd.DataFrame({"a": [0, 1, None], "b": [1, 1, 0]}), missing="drop")
    assert caught[0].filename == __file__


@pytest.mark.parametrize("call, cause", [
    (lambda: bb.Network(), "needs `layers`"),
    (lambda: bb.Network(3), "list of"),
    (lambda: bb.Network([np.zeros((2, 2))]), "(weights, biases)"),
    (lambda: bb.Network([(np.zeros((2, 3)), np.zeros(3))]), "must be (3, 3)"),
    (lambda: bb.Network([*ONE, (np.zeros((1, 2)), [0])]), "layer 1 have the shape (1, 2)"),
    (lambda: bb.Network([(None, [np.nan])]), "finite"),
    (lambda: bb.Network([(None, ["1"])]), "real numbers"),
    (lambda: bb.Network([(None, [1j])]), "real numbers"),
    (lambda: bb.Network([(None, [])]), "n >= 1"),
    (lambda: bb.Network([([[1.0]], [0], [[2**40]])]), "exponents"),
    (lambda: bb.Network(ONE, k=2), "must be (1, 2)"),
    (lambda: bb.Network(rbm=(np.zeros((3, 2)), np.zeros(2), np.zeros(3))), "2 hidden by 3 visible"),
    (lambda: bb.Network(rbm=(np.zeros((1, 2)), [0], [0, 0]), k=2), "n >= 1"),
    (lambda: bb.Network(ONE).layer(1), "`index`"),
    (lambda: bb.Network(ONE).save(None), "a path"),
    (lambda: bb.Network(ONE).save("no/such/folder.h5"), "no/such"),
    (lambda: bb.load("absent.h5"), "absent.h5"),
    (lambda: bb.load("a\0b"), "null"),
    (lambda: bb.build("grey", n=2), "gray"),
    (lambda: bb.build(7, n=2), "a name or a function"),
    (lambda: bb.build(lambda p, options: None, n=2), "must return a Network"),
    (lambda: bb.build(lambda p, options: bb.Network(ONE), n=2), "n = 1"),
    (lambda: bb.build("gray", n=2, tolerence=0.1), "tolerance"),
    (lambda: bb.build("gray", n=2, tolerance=float("nan")), "tolerance"),
    (lambda: bb.build("gray", n={2: 3}), "`n`"),
    (lambda: bb.build("gray", n=99), "too large"),
    (lambda: bb.build("gray", [0.5, 0.25, 0.25]), "2^k by 2^n"),
    (lambda: bb.build("gray", np.zeros((1, 4))), "sum to 1"),
    (lambda: bb.build("gray", [1.5, -0.5]), "-0.5"),
    (lambda: bb.build("gray", [[0.2, 0.9], [0.8, 0.1]]), "transpose"),
    (lambda: bb.build("gray", np.eye(2, dtype=int)), "kernel or samples"),
    (lambda: bb.build("gray", np.ones((2, 2, 2)) / 2), "(2, 2, 2)"),
    (lambda: bb.target(np.array([[0, 1], [1, 2], [0, 0]])), "`target`"),
    (lambda: bb.target(pd.DataFrame()), "at least one sample"),
    (lambda: bb.evaluate(None), "a Network"),
    (lambda: bb.evaluate(bb.Network(ONE), target=np.ones(4) / 4), "n = 2"),
    (lambda: bb.evaluate(bb.Network([(None, np.zeros(40))])), "the limit on n + k is 30"),
    (lambda: bb.evaluate(bb.Network([(None, np.zeros(30))])), "`max_memory` is 4 GiB"),
    (lambda: bb.sample(bb.Network(ONE), count=0), "`count`"),
    (lambda: bb.sample(bb.Network(ONE), count=10**15), "max_memory"),
    (lambda: bb.show(bb.build("gray", n=12)), "`layers`"),
    (lambda: bb.fit("rbm:2"), "`n`"),
    (lambda: bb.bounds(n=0), "`n`"),
    (lambda: bb.table(pd.DataFrame()), "read_results"),
    (lambda: bb.run(construction=[lambda p, options: None]), "needs a name"),
    (lambda: bb.run(n=range(10**12)), "values"),
    (lambda: bb.compare("a", "b", max_seconds=1), "run=True"),
])
def test_bad_input_raises_a_value_error_with_its_cause(call, cause):
    with pytest.raises(ValueError) as caught:
        call()
    assert cause in str(caught.value)


def test_an_error_of_a_function_comes_out_as_it_is():
    with pytest.raises(ZeroDivisionError):
        bb.build(lambda p, options: 1 / 0, n=2)


def test_saving_replaces_no_other_kind_of_file(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match="notes.txt"):
        bb.Network(ONE).save("notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.filterwarnings("ignore:cut short")
@pytest.mark.parametrize("hours_of_work", [
    lambda deep: bb.evaluate(deep, max_seconds=1e6),
    lambda deep: bb.sample(deep, count=10**7),
    lambda deep: bb.fit("rbm:64", n=14, restarts=1000, tolerance=1e-12, max_seconds=1e6),
])
def test_another_thread_runs_meanwhile_and_its_ctrl_c_is_heard(hours_of_work):
    random = np.random.default_rng(1)
    deep = bb.Network([(None, np.zeros(15))] + [(random.normal(size=(15, 15)), np.zeros(15))] * 5000)

    def interrupt():
        time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            hours_of_work(deep)
    finally:
        signal.signal(signal.SIGINT, before)
    assert bb.evaluate(bb.Network(ONE)).kernel.tolist() == [[0.5, 0.5]]


def test_a_network_shows_itself_in_a_notebook_at_any_size():
    assert "<table" in bb.build("gray", n=2)._repr_html_()
    assert "first 6 of its" in bb.build("gray", n=12)._repr_html_()
    assert "too wide" in bb.build("rbm", n=10)._repr_html_()


def test_the_stubs_name_what_the_compiled_module_has(repository):
    stubs = (repository / "python/beliefbench/_core.pyi").read_text()
    holders = [bb._core, bb._core.Network, bb._core.Kernel, bb._core.Study, bb._core.TableOptions]
    names = [name for holder in holders for name in vars(holder) if not name.startswith("_")]
    assert [name for name in names if f"{name}(" not in stubs and f"{name}:" not in stubs] == []


def test_the_package_has_the_version_of_the_program_and_of_its_metadata(program, repository):
    assert subprocess.check_output([program, "--version"], text=True).split()[1] == bb.__version__
    assert f'\nversion = "{bb.__version__}"' in (repository / "pyproject.toml").read_text()


def test_the_readme_example_runs(repository):
    code = (repository / "README.md").read_text().split("```python\n")[1].split("```")[0]
    assert "gray" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_idle_threads_spin_briefly_and_the_environment_stays_as_it_was(monkeypatch):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    monkeypatch.setenv("OMP_DISPLAY_ENV", "verbose")
    code = "import os, beliefbench; print('GOMP_SPINCOUNT' in os.environ)"
    done = subprocess.run([sys.executable, "-c", code], text=True, capture_output=True, check=True)
    if "GOMP_SPINCOUNT" not in done.stderr:
        pytest.skip("needs GCC's OpenMP")
    assert "GOMP_SPINCOUNT = '1000'" in done.stderr
    assert done.stdout == "False\n"


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("names", [["# of kids", "b"], ["%", "//"], ["", ""], ["0", "1"], ["y", "n"], [0, 1]])
def test_every_row_of_a_frame_is_a_sample_whatever_its_names(names):
    frame = pd.DataFrame([[1, 1], [0, 0], [0, 0], [0, 0]], columns=names)
    assert bb.target(frame).tolist() == [[0.75, 0, 0, 0.25]]
    coins = bb.Network([(None, [np.log(3)] * 2)])
    expected = (2 * np.log(0.75) + 6 * np.log(0.25)) / 4
    for target in (None, "ising", bb.target("ising", n=2), frame):
        assert bb.evaluate(coins, target=target, test=frame).test_log_likelihood == pytest.approx(expected)


def test_no_row_of_a_frame_is_dropped_unasked():
    tagged = pd.DataFrame({"tag": ["# a", "b", "// c", "d"], "x": [1, 0, 0, 0]})
    assert bb.target(tagged, outputs="x").tolist() == [[0.75, 0.25]]
    assert bb.target(pd.DataFrame({"x": [1, 0, 0, 0]})).tolist() == [[0.75, 0.25]]
    with pytest.raises(ValueError, match="missing"):
        bb.target(pd.DataFrame({"a": [1, None, 0], "b": [1, None, 0]}))


def test_surplus_test_columns_are_named():
    with pytest.warns(UserWarning, match="`test`: .* the first 2 of 3 columns"):
        bb.evaluate(bb.build("gray", n=2), test=np.eye(3, dtype=int))


def test_samples_take_arithmetic_and_a_copy_keeps_its_figures():
    network = bb.build("lookup", [1.0, 0.0])
    signs = 2 * bb.sample(network, 300) - 1
    assert (signs.T @ signs).iloc[0, 0] == 300 and signs["x0"].sum() == -300
    assert pickle.loads(pickle.dumps(network)).figures == network.figures
    assert bb.show(network, layers=np.array(0)) == bb.show(network, layers=0)
