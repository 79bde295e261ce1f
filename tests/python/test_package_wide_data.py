"""Likelihoods at any width, from Python."""

import pickle
import runpy

import numpy as np
import pandas as pd
import pytest
from wide_networks import log_z, random_rbm, random_rows, rbm_logs, shallow_logs

import beliefbench as bb

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def test_the_digits_example_is_exact(repository):
    pytest.importorskip("sklearn")
    made = runpy.run_path(str(repository / "examples/digits_rbm.py"), run_name="__main__")
    rbm = made["rbm"].rbm
    assert made["log_z"] == pytest.approx(log_z(rbm), rel=1e-12)
    np.testing.assert_allclose(made["log_likelihoods"], rbm_logs(rbm, made["test"]), rtol=1e-10)
    assert made["log_likelihoods"].mean() > -25


def test_rows_keep_their_order_in_every_form():
    rbm, rows = random_rbm(4, 100), random_rows(5, 100)[[4, 0, 4, 2, 1, 0]]
    bb.Network(rbm=rbm).save("net.h5")
    network = pickle.loads(pickle.dumps(bb.load("net.h5")))
    for given in (rows, rows.astype(bool), rows.astype(np.float32), rows.tolist(), pd.DataFrame(rows)):
        np.testing.assert_allclose(bb.log_likelihood(network, given), rbm_logs(rbm, rows), rtol=1e-12)
    for few in (rows[:1], np.zeros((1, 100)), np.ones((2, 100))):
        np.testing.assert_allclose(bb.log_likelihood("net.h5", few), rbm_logs(rbm, few), rtol=1e-12)
    gappy = np.where(np.arange(6)[:, None] == 1, np.nan, rows)
    with pytest.warns(UserWarning, match="dropped 1"):
        assert np.isnan(bb.log_likelihood(network, gappy, missing="drop")).nonzero()[0].tolist() == [1]
    result = bb.evaluate(network, test=rows)
    assert result.kernel is None and result.log_partition == bb.log_partition(network) and result.log_error_bound < 1e-9


@pytest.mark.parametrize("k, n", [(0, 3), (2, 3), (0, 90), (70, 1), (80, 90)])
def test_one_hidden_layer_between_any_inputs_and_outputs(k, n):
    random = np.random.default_rng(4)
    layers = [(random.normal(size=(units, above)), random.normal(size=units)) for units, above in ((5, k), (n, 5))]
    network = bb.Network(layers)
    rows = bb.sample(network, 30).to_numpy()
    np.testing.assert_allclose(bb.log_likelihood(network, rows), shallow_logs(*layers, rows[:, :k], rows[:, k:]),
                               rtol=1e-10, atol=1e-11)
    with pytest.raises(bb.Unsupported, match="RBM"):
        bb.log_partition(network)


@pytest.mark.parametrize("k", [0, 2])
def test_a_bias_that_stands_for_minus_infinity_keeps_the_bound_tight(k):
    weights, hidden, visible = random_rbm(4, 60)
    hidden[0] = visible[-1] = -1e30
    masked = bb.Network(rbm=(weights, hidden, visible), k=k)
    without = bb.Network(rbm=(weights[1:, :-1], hidden[1:], visible[:-1]), k=k)
    rows = random_rows(4, 60)
    rows[:, -1] = 0
    assert bb.evaluate(masked, test=rows).log_error_bound < 1e-10
    assert bb.log_partition(masked) == pytest.approx(log_z(without.rbm), rel=1e-13)
    np.testing.assert_allclose(bb.log_likelihood(masked, rows), bb.log_likelihood(without, rows[:, :-1]), rtol=1e-12)
    with pytest.warns(UserWarning, match="may be off"):
        values = bb.log_likelihood(masked, np.r_[np.ones((1, 60), int), rows[:1]])
    # One bound covers both rows, and it supports only the first.
    np.testing.assert_equal(values, [-1e30, np.nan])


@pytest.mark.parametrize("above", ["rbm", "nothing", "an empty layer"])
def test_huge_biases_under_any_prior(above):
    units = 3 if above == "rbm" else 0
    rbm = (np.ones((2, 3)), np.array([-1e30, 0]), np.array([0, -1e30, 0])) if above == "rbm" else None
    empty = [(np.zeros((0, 0)), np.zeros(0))] if above == "an empty layer" else []
    network = bb.Network([*empty, (np.zeros((40, units)), np.r_[-1e30, np.zeros(39)])], rbm)
    result = bb.evaluate(network, test=np.zeros((2, 40), int))
    assert result.log_error_bound < 1e-10 and result.test_log_likelihood == pytest.approx(-39 * np.log(2), rel=1e-12)


@pytest.mark.parametrize("samples", [random_rows(3, 99), random_rows(3, 101), np.full((3, 100), 0.5), np.zeros(100),
                                     None])
def test_samples_that_do_not_fit_are_refused(samples):
    with pytest.raises(bb.InputError):
        bb.log_likelihood(bb.Network(rbm=random_rbm(4, 100)), samples)


def test_arrays_are_fitted_and_studied():
    source = bb.Network(rbm=(5 * random_rbm(2, 64)[0], np.zeros(2), np.zeros(64)))
    train, valid, test = (bb.sample(source, 256, seed).to_numpy(float) for seed in (1, 2, 3))
    fitted = bb.fit("rbm:2", train, validation=valid, test=test, restarts=1, iterations=50)
    assert fitted.figures["test_log_likelihood"] == pytest.approx(rbm_logs(fitted.rbm, test).mean(), rel=1e-10)
    assert fitted.figures["test_log_likelihood"] > bb.log_likelihood(source, test).mean() - 1
    rows = bb.run(construction="rbm:2:restarts=1:iterations=50", target=train, validation=valid, test=test)
    assert rows["test_log_likelihood"].tolist() == pytest.approx([fitted.figures["test_log_likelihood"]])
