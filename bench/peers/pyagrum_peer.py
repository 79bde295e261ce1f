"""The network as a Bayesian network for pyAgrum's exact engines, with an arc for each weight that is not zero."""

from collections.abc import Callable

import numpy as np
import pyagrum

from network_file import BeliefNetwork, all_states, top_distribution

ENGINES = ("LazyPropagation", "VariableElimination")


def add_unit(model: pyagrum.BayesNet, name: str, parents: list[str], off: np.ndarray, on: np.ndarray) -> None:
    """A table's first variable changes fastest: the unit, then its parents in the order of their arcs."""
    model.add(name, 2)
    for parent in parents:
        model.addArc(parent, name)
    model.cpt(name).fillWith(np.column_stack([off, on]).ravel().tolist())


def add_top(model: pyagrum.BayesNet, network: BeliefNetwork) -> list[str]:
    """The RBM's visible units, each given those before it."""
    mass = top_distribution(network) + 1e-300
    names: list[str] = []
    for unit in range(len(network.visible_biases)):
        off, on = mass.reshape(-1, 2, 1 << unit).sum(axis=0)
        add_unit(model, f"u0_{unit}", names, off / (off + on), on / (off + on))
        names.append(f"u0_{unit}")
    return names


def prepare(network: BeliefNetwork, engine: str, threads: int) -> Callable[[], np.ndarray]:
    """Returns the part to be timed: the inference alone, with every table already filled."""
    model = pyagrum.BayesNet()
    above = add_top(model, network)
    for level, layer in enumerate(network.layers, start=1):
        names = [f"u{level}_{unit}" for unit in range(len(layer.biases))]
        for name, weights, bias in zip(names, layer.weights, layer.biases):
            arcs = np.flatnonzero(weights)
            odds = np.exp(np.clip(weights[arcs] @ all_states(len(arcs)) + bias, -50, 50))
            add_unit(model, name, [above[arc] for arc in arcs], 1 / (1 + odds), odds / (1 + odds))
        above = names
    pyagrum.setNumberOfThreads(threads)

    def evaluate() -> np.ndarray:
        inference = getattr(pyagrum, engine)(model)
        inference.addJointTarget(set(above))
        inference.makeInference()
        return np.array(inference.jointPosterior(set(above)).reorganize(above).toarray()).ravel()

    return evaluate
