"""Wide networks as arrays, with NumPy's sums for them."""

import h5py
import numpy as np


def states(bits):
    return np.arange(2**bits)[:, None] >> np.arange(bits) & 1


def random_rbm(hidden, visible, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(0, 0.3, (hidden, visible)), random.normal(size=hidden), random.normal(size=visible)


def random_rows(count, columns, seed=1):
    return np.random.default_rng(seed).integers(0, 2, (count, columns))


def hidden_log_weights(rbm):
    weights, hidden, visible = rbm
    h = states(len(hidden))
    return h @ hidden + np.logaddexp(0, h @ weights + visible).sum(axis=1)


def log_z(rbm):
    return np.logaddexp.reduce(hidden_log_weights(rbm))


def rbm_logs(rbm, rows):
    weights, hidden, visible = rbm
    return rows @ visible + np.logaddexp(0, rows @ weights.T + hidden).sum(axis=1) - log_z(rbm)


def shallow_logs(first, second, inputs, outputs):
    h = states(len(first[1]))
    above, below = inputs @ first[0].T + first[1], h @ second[0].T + second[1]
    joint = above @ h.T - np.logaddexp(0, above).sum(axis=1)[:, None]
    return np.logaddexp.reduce(joint + outputs @ below.T - np.logaddexp(0, below).sum(axis=1), axis=1)


def write_rbm(path, rbm):
    with h5py.File(path, "w") as file:
        file.attrs.update(format="beliefbench-network", format_version=1, k=0, n=len(rbm[2]))
        file["rbm/weights"], file["rbm/hidden_biases"], file["rbm/visible_biases"] = rbm
        file["layers/widths"] = [len(rbm[2])]


def read_rbm(path):
    with h5py.File(path) as file:
        return tuple(file["rbm"][name][()] for name in ("weights", "hidden_biases", "visible_biases"))


def write_rows(path, rows):
    np.savetxt(path, rows, fmt="%d", delimiter=",")
