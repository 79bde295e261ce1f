"""The commands on one target or network."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from . import _core
from ._arguments import PathLike, Setting, settings_of, wrong_type
from ._construction import Function, adapted
from ._data import DATA_SETTINGS, Data, Samples, read_data
from ._network import Network, Reals, core_of
from ._notices import progress_bar, warn


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A network's kernel, 2^k by 2^n, and a proven bound on its total variation from the true one in any row.

    The errors are None without a target, and the likelihood without `test`. With a bound over 0.01 so is the kernel,
    and any figure that the bound does not support. `figures` has all that `eval` prints. Where it is cheaper to
    sum over hidden states, as for `test` alone past 16 columns, there is no kernel either.

    >>> result = bb.evaluate(bb.build("gray", n=4))
    >>> result.kernel.shape, result.error_bound < 1e-11, result.error_tv
    ((1, 16), True, None)
    """

    kernel: Reals | None = field(repr=False)
    figures: dict[str, Any] = field(repr=False)
    error_bound: float | None
    method: str
    eval_seconds: float
    error_tv: float | None
    error_tv_mean: float | None
    error_kl: float | None
    error_max_abs: float | None
    test_log_likelihood: float | None
    log_partition: float | None
    log_error_bound: float | None
    """A proven bound on the error of `log_partition` and of each sample's log-likelihood."""
    notes: list[str]
    """Why a figure may be far off."""


@dataclass(frozen=True, eq=False)
class HardestTarget:
    """The target that a search found hardest, 2^k by 2^n, with the best network for it and that network's errors.

    `verdict` is "hard", "fitted" or "undecided". `figures` has all that `hardest` prints, and `notes` its caveats.

    >>> found = bb.hardest("rbm:0", n=3)
    >>> bb.evaluate(found.network, found.target).error_tv == found.error_tv, found.verdict
    (True, 'hard')
    """

    target: Reals = field(repr=False)
    network: Network = field(repr=False)
    figures: dict[str, Any] = field(repr=False)
    verdict: str
    error_kl: float
    error_tv: float
    notes: list[str]


def _run_task(task: str, keywords: dict[str, Any], network: _core.Network | None = None,
              function: Function | None = None,
              progress: bool = False) -> tuple[dict[str, Any], list[str], Any, Any, Reals]:
    data = {name: read_data(name, keywords[name], prefers_samples=task == "target")
            for name in DATA_SETTINGS if keywords.get(name) is not None}
    samples = {name: value.columns() for name, value in data.items() if isinstance(value, Samples)}
    kernel = next((value for value in data.values() if isinstance(value, _core.Kernel)), None)
    held = dict.fromkeys([*samples, *([] if kernel is None else ["target"])])
    functions = [] if function is None else [("function", "", adapted(function))]
    with progress_bar(progress, {"fit": "trial", "hardest": "step"}.get(task, "%")) as show:
        return _core.run_task(task, settings_of({**keywords, **held}), kernel, samples, network, functions, warn, show)


def target(source: Data = "dirichlet", **settings: Setting) -> Reals:
    """A kernel, 2^k by 2^n: from a generator, a file, an array of samples (a row each) or a DataFrame of them.

    A Series or a dict, such as that of `value_counts`, has a count or a probability for each pattern in its index.
    Entry [y, x] is the probability of x given y, and unit i is bit i of an index.

    >>> bb.target("ising", n=8, k=1, seed=3).shape
    (2, 256)
    >>> bb.target(np.array([[0, 0], [1, 0], [1, 0], [1, 1], [1, 1]])).tolist()
    [[0.2, 0.4, 0.0, 0.4]]
    """
    if source is None:
        raise wrong_type("source", "a name, a path, an array or a DataFrame", source)
    return _run_task("target", {"target": source, **settings})[3]


def build(construction: str | Function, target: Data | None = None, **settings: Setting) -> Network:
    """The network that a construction makes for a target. A function of your own is called here, under no limit.

    >>> network = bb.build("gray", bb.target("ising", n=4), tolerance=1e-3)
    >>> network.parameters, network.widths
    (84, [4, 4, 4, 4])
    """
    if not isinstance(construction, str) and not callable(construction):
        raise wrong_type("construction", "a name or a function", construction)
    function = None if isinstance(construction, str) else construction
    keywords = {"construction": "function" if function else construction, "target": target, **settings}
    figures, _, network, *_ = _run_task("build", keywords, function=function)
    if function:
        figures["construction"] = getattr(function, "__name__", "function")
    return Network._of(network, figures)


def evaluate(network: Network | PathLike, target: Data | None = None, test: Data | None = None,
             progress: bool = True, **settings: Setting) -> Evaluation:
    """Computes a network's kernel exactly, with its error against a target and the likelihood of `test` samples.

    >>> p = bb.target("parity", n=5)
    >>> network = bb.build("lookup", p)
    >>> bb.evaluate(network, target=p).error_tv < 1e-6 < bb.evaluate(network, target=p, precision="fixed:3").error_tv
    True
    """
    figures, notes, _, kernel, _ = _run_task("eval", {"target": target, "test": test, **settings}, core_of(network),
                                             progress=progress)
    known = {**figures, "kernel": kernel, "figures": figures, "notes": notes}
    return Evaluation(**{each.name: known.get(each.name) for each in fields(Evaluation)})  # type: ignore[arg-type]


def _score(network: _core.Network, keywords: dict[str, Any], progress: bool) -> tuple[dict[str, Any], Reals]:
    figures, _, _, _, values = _run_task("score", keywords, network, progress=progress)
    if not figures["log_error_bound"] < 1e-3:
        warn(f"the result may be off by as much as {figures['log_error_bound']:.3g} nats")
    return figures, values


def log_likelihood(network: Network | PathLike, samples: Data, progress: bool = True, **settings: Setting) -> Reals:
    """The exact log-likelihood of each row of `samples`, in nats and in their order, at any width.

    A row has the k inputs and then the outputs. One that `missing="drop"` drops gets NaN. `evaluate` gives the mean,
    with a proven bound on each value's error; this warns from 0.001 on, and gives NaN where it supports no value.

    >>> coins = bb.Network(layers=[(None, np.zeros(100))])
    >>> bb.log_likelihood(coins, np.eye(2, 100)).round(4).tolist()
    [-69.3147, -69.3147]
    """
    if samples is None:
        raise wrong_type("samples", "a path, an array or a DataFrame", samples)
    return _score(core_of(network), {**settings, "test": samples}, progress)[1]


def log_partition(network: Network | PathLike, progress: bool = True, **settings: Setting) -> float:
    """The exact log Z of the network's RBM, by a sum over the states of its smaller layer.

    >>> round(bb.log_partition(bb.Network(rbm=(np.zeros((4, 96)), np.zeros(4), np.zeros(96)))), 4)
    69.3147
    """
    return float(_score(core_of(network), {**settings, "test": None}, progress)[0]["log_partition"])


def fit(architecture: str | Network | None = None, target: Data | None = None, test: Data | None = None,
        validation: Data | None = None, from_: Network | PathLike | None = None, progress: bool = True,
        **settings: Setting) -> Network:
    """Optimises all weights of "shallow:M", "rbm:M" or "dbn:LAYERS", or those of a network to start from.

    It minimises the mean KL or, with `objective="tv"`, the worst input's total variation. The result's `figures` have
    its error, and in `starts_at_best` how many of its `starts` ended as well as the best.

    >>> network = bb.fit("rbm:4", bb.target("ising", n=3), restarts=2)
    >>> network.figures["error_tv"] < 0.01
    True
    """
    if isinstance(architecture, Network) and from_ is None:
        architecture, from_ = None, architecture
    keywords = {"architecture": architecture, "target": target, "test": test, "validation": validation, **settings}
    start = None if from_ is None else core_of(from_, "from_")
    figures, notes, network, *_ = _run_task("fit", keywords, start, progress=progress)
    return Network._of(network, {**figures, "notes": notes})


def hardest(architecture: str, n: int, k: int = 0, progress: bool = True, **settings: Setting) -> HardestTarget:
    """Searches for the target that "shallow:M", "rbm:M" or "dbn:LAYERS" fits worst. It gives evidence, not proof.

    >>> found = bb.hardest("shallow:0", n=2)
    >>> sorted(found.target[0].tolist()), round(found.error_kl, 4)
    ([0.0, 0.0, 0.5, 0.5], 0.6931)
    """
    keywords = {"architecture": architecture, "n": n, "k": k, **settings}
    figures, notes, network, kernel, _ = _run_task("hardest", keywords, progress=progress)
    best_fit = Network._of(network, figures)
    return HardestTarget(kernel, best_fit, figures, figures["verdict"], figures["error_kl"], figures["error_tv"], notes)
