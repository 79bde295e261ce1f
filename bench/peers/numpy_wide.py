"""Sums over the hidden states of a wide network in NumPy, in two forms.

The direct form takes log1p(exp(z)) on blocks of states, as one would first write it. The tables form is beliefbench's
own method, with no exponential for each state. Neither guards against large weights.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from network_file import all_states

LOW_BITS = 8
UNITS_IN_PRODUCT = 64


@dataclass
class WideNetwork:
    """An RBM, or a sigmoid belief network with the same weights."""

    hidden_biases: np.ndarray
    weights: np.ndarray  # One row for each visible unit.
    visible_biases: np.ndarray


def log_sum(logs: np.ndarray) -> np.ndarray:
    """Over the last axis, in place."""
    top = logs.max(axis=-1, keepdims=True)
    logs -= top
    return np.log(np.exp(logs, out=logs).sum(axis=-1)) + top[..., 0]


def high_states(network: WideNetwork, share: float) -> np.ndarray:
    states = all_states(len(network.hidden_biases) - LOW_BITS)
    return states[:, :round(share * states.shape[1])]


def direct_softplus_sums(network: WideNetwork, share: float) -> Iterator[np.ndarray]:
    low = network.weights[:, :LOW_BITS] @ all_states(LOW_BITS)
    logits = np.empty_like(low)
    for high in (network.weights[:, LOW_BITS:] @ high_states(network, share)).T + network.visible_biases:
        np.add(low, high[:, None], out=logits)
        yield np.log1p(np.exp(logits, out=logits), out=logits).sum(axis=0)


def table_softplus_sums(network: WideNetwork, share: float) -> Iterator[np.ndarray]:
    """log(1 + e^(high + low)) is high + log(e^-high + e^low). Whole rows of states keep NumPy's loops long."""
    low = np.exp(network.weights[:, :LOW_BITS] @ all_states(LOW_BITS))
    factors = np.empty((UNITS_IN_PRODUCT, low.shape[1]))
    products = np.empty((-(-len(low) // UNITS_IN_PRODUCT), low.shape[1]))
    for high in (network.weights[:, LOW_BITS:] @ high_states(network, share)).T + network.visible_biases:
        inverse = np.exp(-high)[:, None]
        for product, first in zip(products, range(0, len(low), UNITS_IN_PRODUCT)):
            units = slice(first, first + UNITS_IN_PRODUCT)
            np.multiply.reduce(np.add(low[units], inverse[units], out=factors[:len(inverse[units])]), out=product)
        yield np.log(products).sum(axis=0) + high.sum()


def state_logs(network: WideNetwork, form: str, power: int, share: float) -> np.ndarray:
    """c . h plus `power` times the sum of the softpluses, with a row for each state of the high bits."""
    sums = (direct_softplus_sums if form == "direct" else table_softplus_sums)(network, share)
    biases = network.hidden_biases
    linear = (biases[LOW_BITS:] @ high_states(network, share))[:, None] + biases[:LOW_BITS] @ all_states(LOW_BITS)
    return linear + power * np.array(list(sums))


def log_partition(network: WideNetwork, form: str, share: float = 1) -> np.ndarray:
    """A `share` under 1 takes only the first states, to time a slow form."""
    return log_sum(state_logs(network, form, 1, share).reshape(1, -1))


def directed_log_likelihoods(network: WideNetwork, rows: np.ndarray, form: str, share: float = 1) -> np.ndarray:
    logs = state_logs(network, form, -1, share)
    tilts = rows @ network.weights
    low = tilts[:, :LOW_BITS] @ all_states(LOW_BITS)
    high = tilts[:, LOW_BITS:] @ high_states(network, share)
    if form == "direct":
        for index, row in enumerate(logs):
            for first in range(0, len(rows), 256):
                high[first:first + 256, index] += log_sum(low[first:first + 256] + row)
    else:
        low_tops, tops = low.max(axis=1, keepdims=True), logs.max(axis=1)
        sums = np.exp(low - low_tops) @ np.exp(logs.T - tops)
        high += np.log(sums, out=sums)
        high += tops
        high += low_tops
    return log_sum(high) + rows @ network.visible_biases - np.logaddexp(0, network.hidden_biases).sum()
