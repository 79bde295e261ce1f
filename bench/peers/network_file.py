"""Reads a network file with an RBM at its top, for the peers."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np


@dataclass
class Layer:
    weights: np.ndarray  # One row for each unit.
    biases: np.ndarray


@dataclass
class BeliefNetwork:
    rbm: Layer  # Its hidden units.
    visible_biases: np.ndarray
    layers: list[Layer]


def read_network(path: Path) -> BeliefNetwork:
    with h5py.File(path) as file:
        rbm = Layer(file["rbm/weights"][()], file["rbm/hidden_biases"][()])
        network = BeliefNetwork(rbm, file["rbm/visible_biases"][()], [])
        widths, weights, biases = (file["layers"][name][()] for name in ("widths", "weights", "biases"))
    for inputs, units in zip(widths.tolist(), widths[1:].tolist()):
        network.layers.append(Layer(weights[:units * inputs].reshape(units, inputs), biases[:units]))
        weights, biases = weights[units * inputs:], biases[units:]
    return network


def write_network(path: Path, network: BeliefNetwork) -> None:
    with h5py.File(path, "w") as file:
        file.attrs.update(format="beliefbench-network", format_version=1, k=0, n=len(network.layers[-1].biases))
        file["rbm/weights"] = network.rbm.weights
        file["rbm/hidden_biases"] = network.rbm.biases
        file["rbm/visible_biases"] = network.visible_biases
        file["layers/widths"] = [len(network.visible_biases)] + [len(layer.biases) for layer in network.layers]
        file["layers/weights"] = np.concatenate([layer.weights.ravel() for layer in network.layers])
        file["layers/biases"] = np.concatenate([layer.biases for layer in network.layers])


def all_states(width: int) -> np.ndarray:
    """One column for each state, one row for each bit."""
    return ((np.arange(1 << width) >> np.arange(width)[:, None]) & 1).astype(float)


def top_distribution(network: BeliefNetwork) -> np.ndarray:
    states = all_states(len(network.visible_biases))
    logs = network.visible_biases @ states
    for weights, bias in zip(network.rbm.weights, network.rbm.biases):
        if weights.any():
            logs += np.logaddexp(0, weights @ states + bias)
    mass = np.exp(logs - logs.max())
    return mass / mass.sum()
