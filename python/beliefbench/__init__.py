"""Build networks of stochastic binary units, evaluate them exactly, and study how they scale.

>>> import beliefbench as bb
>>> p = bb.target("ising", n=6)
>>> bb.evaluate(bb.build("gray", p, tolerance=1e-6), target=p).error_tv < 1e-6
True

Each function takes the flags of its command as keywords: `max_seconds=5` for `--max-seconds 5`. Bad input raises
InputError, which is a ValueError.
"""

from . import _spinning  # noqa: F401 (must be first)
from ._construction import BuildOptions
from ._core import InputError, TooLarge, Unsupported
from ._core import version as __version__
from ._network import Network, load, sample, show
from ._reports import Comparison, bounds, compare, report, table, verify
from ._study import read_results, run
from ._tasks import Evaluation, HardestTarget, build, evaluate, fit, hardest, log_likelihood, log_partition, target

__all__ = [
    "BuildOptions", "Comparison", "Evaluation", "HardestTarget", "InputError", "Network", "TooLarge", "Unsupported",
    "__version__", "bounds", "build", "compare", "evaluate", "fit", "hardest", "load", "log_likelihood",
    "log_partition", "read_results", "report", "run", "sample", "show", "table", "target", "verify",
]
