"""Networks: made from arrays, saved, shown and drawn from."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import PathLike, integer, numbers_of, path, switch, word, wrong_type
from ._core import InputError, TooLarge
from ._notices import Text

if TYPE_CHECKING:
    import pandas as pd

Reals = NDArray[np.float64]


def _finite(name: str, value: object, dimensions: int) -> Reals:
    with np.errstate(over="ignore"):
        array = numbers_of(name, value).astype(np.float64)
    if array.ndim != dimensions:
        raise InputError(f"{name} must have {dimensions} dimension(s), but the shape is {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, but there is a {array[~np.isfinite(array)][0]}")
    return array


def _parts(name: str, value: object, lengths: tuple[int, ...], form: str) -> Sequence[Any]:
    if not isinstance(value, (tuple, list)) or len(value) not in lengths:
        raise InputError(f"{name} must be {form}")
    return value


def _checked_rbm(rbm: object) -> tuple[Reals, Reals, Reals]:
    parts = _parts("`rbm`", rbm, (3,), "(weights, hidden_biases, visible_biases)")
    weights = _finite("the RBM's weights", parts[0], 2)
    hidden, visible = _finite("the RBM's hidden biases", parts[1], 1), _finite("the RBM's visible biases", parts[2], 1)
    if weights.shape != (len(hidden), len(visible)):
        raise InputError(f"the RBM's weights have the shape {weights.shape}, but its biases call for {len(hidden)} "
                         f"hidden by {len(visible)} visible")
    return weights, hidden, visible


def _checked_layer(index: int, layer: object, above: int | None) -> tuple[Reals, Reals, NDArray[np.int32] | None]:
    parts = _parts(f"layer {index}", layer, (2, 3), "(weights, biases)")
    biases = _finite(f"the biases of layer {index}", parts[1], 1)
    name = f"the weights of layer {index}"
    weights = np.zeros((len(biases), 0)) if parts[0] is None else _finite(name, parts[0], 2)
    wanted = (len(biases), weights.shape[1] if above is None else above)
    if weights.shape != wanted:
        raise InputError(f"{name} have the shape {weights.shape}, but must be {wanted}: a row for each of its biases, "
                         "and a column for each unit above")
    if len(parts) == 2:
        return weights, biases, None
    exponents = numbers_of(f"the exponents of layer {index}", parts[2])
    if exponents.shape != wanted or exponents.dtype.kind == "f" or (abs(exponents * 1.0) > _core.max_exponent).any():
        raise InputError(f"the exponents of layer {index} must be integers in the shape {wanted}, of at most "
                         f"{_core.max_exponent} in size")
    return weights, biases, exponents.astype(np.int32)


class Network:
    """Directed layers of stochastic binary units, under k inputs or under an RBM. It never changes.

    A layer is (weights, biases), with a row of weights for each unit and a column for each unit above. Without inputs,
    the first layer's weights may be None. An RBM is (weights, hidden_biases, visible_biases), hidden by visible; the
    last layer then holds the k inputs followed by the outputs.

    >>> copy = bb.Network(layers=[([[20.0]], [-10.0])])
    >>> copy
    <A feed-forward network with k = 1 and n = 1: 2 parameters in 2 layers of up to 1 units>
    >>> bb.evaluate(copy).kernel.round(3).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

    figures: dict[str, Any]
    """What `build` or `fit` reported, under the names of a results file's columns."""

    def __init__(self, layers: Iterable[Sequence[ArrayLike | None]] = (), rbm: Sequence[ArrayLike] | None = None,
                 k: int | None = None, _columns: Sequence[Any] = ()) -> None:
        if not isinstance(layers, Iterable):
            raise wrong_type("layers", "a list of (weights, biases)", layers)
        k = None if k is None else integer("k", k, 0, 2**30)
        top = None if rbm is None else _checked_rbm(rbm)
        widths = [len(top[2])] if top else [] if k is None else [k]
        checked = []
        for index, layer in enumerate(layers):
            checked.append(_checked_layer(index, layer, widths[-1] if widths else None))
            units, above = checked[-1][0].shape
            widths += [units] if widths else [above, units]
        if not top and not checked:
            raise InputError("a network needs `layers`, an `rbm`, or both")
        k = (k or 0) if top else widths[0]
        self._core = _core.Network(k, widths[-1] - k if top else widths[-1], top, widths, checked, _columns)
        self.figures = {}

    @classmethod
    def _of(cls, core: _core.Network, figures: dict[str, Any]) -> Network:
        network = cls.__new__(cls)
        network._core, network.figures = core, figures
        return network

    @property
    def k(self) -> int:
        """The number of inputs."""
        return self._core.k

    @property
    def n(self) -> int:
        """The number of outputs."""
        return self._core.n

    @property
    def depth(self) -> int:
        """The number of directed layers."""
        return self._core.depth

    @property
    def parameters(self) -> int:
        """The number of weights and biases."""
        return self._core.parameters()

    @property
    def widths(self) -> list[int]:
        """Layer i leads from widths[i] units to widths[i + 1]. The first are the inputs, or an RBM's visible units."""
        return self._core.widths()

    @property
    def rbm(self) -> tuple[Reals, Reals, Reals] | None:
        """Copies of (weights, hidden_biases, visible_biases), if the network has an RBM."""
        return self._core.rbm()

    def layer(self, index: int, exponents: bool = False) -> tuple[NDArray[Any], ...]:
        """Copies of a directed layer's (weights, biases).

        Montúfar's weights soon outgrow a float. With `exponents` the result is (weights, biases, exponents), where a
        weight stands for itself times 2 to its exponent. Network takes that form too.

        >>> weights, biases = bb.build("montufar-fixed", n=2).layer(-1)
        >>> weights.shape, biases.shape
        ((2, 3), (2,))
        """
        if self.depth == 0:
            raise InputError("the network has no directed layer; its weights are in `rbm`")
        weights, biases, powers = self._core.layer(integer("index", index, -self.depth, self.depth - 1) % self.depth)
        if switch("exponents", exponents):
            return weights, biases, np.zeros(weights.shape, np.int32) if powers is None else powers
        with np.errstate(over="ignore"):
            weights = weights if powers is None else np.ldexp(weights, powers)
        if not np.isfinite(weights).all():
            raise InputError(f"layer {index} has weights that no float holds; ask for it with `exponents=True`")
        return weights, biases

    def save(self, file: PathLike) -> None:
        """Writes a network file. It replaces no file of another kind.

        >>> bb.build("gray", n=3).save("gray.h5")
        """
        _core.save(self._core, path("file", file))

    def __reduce__(self) -> tuple[Any, ...]:
        layers = [[part for part in self._core.layer(index) if part is not None] for index in range(self.depth)]
        return Network, (layers, self.rbm, self.k, self._core.columns()), {"figures": self.figures}

    def __repr__(self) -> str:
        return f"<{self._core.describe()}>"

    def _repr_html_(self) -> str:
        most_layers, most_units = 6, 32
        top = self.rbm
        if max(*self.widths[:most_layers + 1], len(top[1]) if top else 0) > most_units:
            return f"<p>{html.escape(self._core.describe())}. It is too wide to show here.</p>"
        more = f"<p>These are the first {most_layers} of its {self.depth} directed layers.</p>"
        return self._core.show(b"html", range(most_layers)) + (more if self.depth > most_layers else "")


def core_of(network: object, name: str = "network") -> _core.Network:
    """That of a Network, or of the file at a path."""
    if isinstance(network, Network):
        return network._core
    try:
        file = path(name, network)
    except InputError:
        raise wrong_type(name, "a Network or the path of one", network) from None
    return _core.load(file)


def load(file: PathLike) -> Network:
    """Opens a network file. A large one is read as its layers are needed.

    >>> bb.build("tree", n=4).save("tree.h5")
    >>> bb.load("tree.h5").n
    4
    """
    return Network._of(_core.load(path("file", file)), {})


def show(network: Network | PathLike, layers: int | Iterable[int] | None = None, format: str = "text") -> str:
    """A small network's weights by layer, as text, markdown or html; or as "dot", a drawing for Graphviz.

    >>> print(bb.show(bb.Network([([[3.0, -2.0]], [0.5])])))  # doctest: +ELLIPSIS
    Layer 0
    ...
    x0     0.5   3  -2
    ...
    """
    most = 100_000
    given: Any = layers.tolist() if isinstance(layers, np.ndarray) else () if layers is None else layers
    listed = list(islice(given, most + 1)) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if len(listed) > most:
        raise TooLarge(f"`layers` has more than {most} values")
    return Text(core_of(network).show(word("format", format), [integer("layers", each, 0) for each in listed]))


def sample(network: Network | PathLike, count: int = 1000, seed: int = 1, hidden: bool = False,
           max_memory: int | str = "4GiB") -> pd.DataFrame:
    """Draws samples, a row each: the inputs y0, y1, ..., the outputs x0, x1, ..., and hidden units if asked.

    The inputs of a feed-forward network are drawn uniformly.

    >>> samples = bb.sample(bb.build("gray", "parity", n=3), count=100)
    >>> list(samples.columns), (samples.sum(axis=1) % 2).nunique()
    (['x0', 'x1', 'x2'], 1)
    """
    import pandas as pd

    columns, bits = core_of(network).draw(integer("count", count, 1), integer("seed", seed, 0),
                                          switch("hidden", hidden), word("max_memory", max_memory))
    return pd.DataFrame(bits, columns=columns)
