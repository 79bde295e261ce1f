"""The dense method in NumPy: one BLAS product for each layer, with every array allocated once."""

from collections.abc import Callable

import numpy as np

from network_file import BeliefNetwork, Layer, all_states, top_distribution


class DenseLayer:
    """Work space for layers of one shape, taken `block` states at a time."""

    def __init__(self, inputs: int, units: int, block: int) -> None:
        block = min(block, 1 << inputs)
        with_bias = np.vstack([all_states(inputs), np.ones(1 << inputs)])
        self.blocks = [np.ascontiguousarray(part) for part in np.hsplit(with_bias, (1 << inputs) // block)]
        self.low_units = units // 2
        self.on = np.empty((units, block))
        self.off = np.empty((units, block))
        self.low = np.empty((1 << self.low_units, block))
        self.high = np.empty((1 << (units - self.low_units), block))

    def fill_table(self, table: np.ndarray, units: range) -> None:
        for index, unit in enumerate(units):
            size = 1 << index
            np.multiply(table[:size], self.on[unit], out=table[size:2 * size])
            table[:size] *= self.off[unit]

    def apply(self, layer: Layer, mass: np.ndarray) -> np.ndarray:
        weights = np.column_stack([layer.weights, layer.biases])
        below = np.zeros((len(self.high), len(self.low)))
        for states, part in zip(self.blocks, mass.reshape(len(self.blocks), -1)):
            # Clipping keeps exp() on its fast path and most products out of the slow subnormal range.
            np.clip(np.matmul(weights, states, out=self.on), -50, 50, out=self.on)
            np.exp(self.on, out=self.on)
            np.reciprocal(np.add(self.on, 1, out=self.off), out=self.off)
            self.on *= self.off
            self.low[0] = 1
            self.high[0] = part
            self.fill_table(self.low, range(self.low_units))
            self.fill_table(self.high, range(self.low_units, len(self.on)))
            below += self.high @ self.low.T
        return below.ravel()


def prepare(network: BeliefNetwork, block: int) -> Callable[[], np.ndarray]:
    """Returns the part to be timed."""
    shapes = {layer.weights.shape for layer in network.layers}
    spaces = {shape: DenseLayer(shape[1], shape[0], block) for shape in shapes}

    def evaluate() -> np.ndarray:
        mass = top_distribution(network)
        for layer in network.layers:
            mass = spaces[layer.weights.shape].apply(layer, mass)
        return mass

    return evaluate
