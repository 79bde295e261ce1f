"""Studies from Python, with functions as constructions."""

import os
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest

import beliefbench as bb

pytestmark = pytest.mark.usefixtures("in_empty_folder")

NOTEBOOK = """
import dataclasses, functools
import numpy as np
import beliefbench as bb
{padding}
SCALE = np.array([{scale}])

@dataclasses.dataclass
class Shift:
    by: float = 0

    def of(self, values):
        return values + self.by + {shift}

@functools.cache
def biases(n):
    return np.array([SCALE[0] * ("a" in {{"a", "b", "c"}}) for _ in range(n)])

def mine(p, options):
    return bb.Network([(None, Shift().of(biases(p.size.bit_length() - 1)))])

rows = bb.run(construction=["gray", mine], target="uniform", n=2)
print(*rows["run"], rows["error_tv"].iloc[1])
"""


def marginals(p, options):
    bits = np.arange(p.size)[:, None] >> np.arange(p.size.bit_length() - 1) & 1
    on = p[0] @ bits
    return bb.Network([(None, np.log(on / (1 - on)).clip(-options.sharpness, options.sharpness))])


def test_a_function_is_measured_again_only_if_it_or_what_it_uses_has_changed():
    def session(padding="", scale=0, shift=0):
        code = NOTEBOOK.format(padding=padding, scale=scale, shift=shift)
        gray_run, own_run, error = subprocess.check_output([sys.executable, "-c", code], text=True).split()
        assert gray_run == "0"
        newest = bb.read_results("results.h5", newest=True).set_index("construction")
        assert newest.loc["mine", "error_tv"] == float(error)
        return int(own_run), float(error) > 0.1

    assert session() == (0, False)
    assert session(padding="\n\n# Moved down.\n") == (0, False)
    changed = [session(scale=1), session(), session(shift=1)]
    assert [is_off for _, is_off in changed] == [True, False, True]
    assert 0 < changed[0][0] < changed[1][0] < changed[2][0]


OWN_MODULES = """
import functools, pathlib, sys
import beliefbench as bb
sys.dont_write_bytecode = True
pathlib.Path("pkg").mkdir(exist_ok=True)
pathlib.Path("pkg/outer.py").write_text("import pkg.inner\\ndef bias(): return pkg.inner.BIAS")
pathlib.Path("pkg/inner.py").write_text("import pkg.outer\\nBIAS = 0")

def network(p, options, bias): return bb.Network([(None, [bias])])
def set_module(bias):
    import pkg.inner
    pkg.inner.BIAS = bias
{definition}
for bias in (0, 3, 3):
    {change}
    rows = bb.run(construction=mine, target="uniform", n=1)
    print(rows["run"].iloc[0], round(rows["error_tv"].iloc[0], 3))
"""


@pytest.mark.parametrize("definition, change", [
    ("", "mine = functools.update_wrapper(functools.partial(network, bias=bias), network)"),
    ("def mine(p, o): return network(p, o, mine.bias)", "mine.bias = bias"),
    ("import pkg.outer\ndef mine(p, o): return network(p, o, pkg.outer.bias())", "set_module(bias)"),
    ("def mine(p, o):\n from pkg.outer import bias\n return network(p, o, bias())", "set_module(bias)"),
    ("class C:\n @functools.cached_property\n def bias(self): return B\ndef mine(p, o): return network(p, o, C().bias)",
     "B = bias")])
def test_a_change_is_seen_and_measured_wherever_it_is(definition, change):
    code = OWN_MODULES.format(definition=definition, change=change)
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "0", "0.0", "1", "0.453", "1", "0.453"]


def test_a_variable_named_like_an_attribute_is_no_part_of_a_function():
    names = {"bb": bb, "tolerance": threading.Lock()}
    exec("def mine(p, options): return bb.build('gray', p, tolerance=options.tolerance)", names)
    assert bb.run(construction=names["mine"], n=2)["status"].tolist() == ["ok"]


def test_any_collection_of_targets_is_taken_and_a_dry_run_writes_nothing(tmp_path):
    for names in ({"ising", "parity"}, np.array(["ising", "parity"]), iter(["ising", "parity"])):
        assert len(bb.run(construction="gray", target=names, n=2, dry_run=True)) == 2
    assert len(bb.run(construction="gray", target=[0.5, 0.5], dry_run=True)) == 1
    with pytest.raises(ValueError, match="absent"):
        bb.run(target=[0.5, 0.5], out="absent/results.h5")
    assert list(tmp_path.iterdir()) == []


def test_a_function_takes_precision_sharpness_and_budgets():
    rows = bb.run(construction=marginals, target="product", n=3, precision=["exact", "fixed:4", "minimal"])
    assert rows["status"].tolist() == ["ok", "above-tolerance", "ok"]
    assert 4 < rows["weight_bits"].iloc[2] < 30 and rows["total_bits"].iloc[1] == 12
    assert "marginals" in bb.table(rows) and "marginals" in bb.report("results.h5").read_text()
    least = bb.run(construction=marginals, target=np.array([0.1, 0.9]), sharpness="minimal")
    assert least["sharpness"].iloc[0] == pytest.approx(np.log(9), rel=2e-3)
    assert bb.run(construction=marginals, n=3, budget=2)["status"].iloc[0] == "unsupported"


def test_whatever_goes_wrong_in_a_function_is_only_its_row():
    def troubled(p, options):
        print("noise")
        if p.size == 2:
            raise bb.Unsupported("too few bits")
        if p.size == 4:
            return {}["key"]
        if p.size == 8:
            os.abort()
        if p.size == 16:
            held = np.ones(1 << 27)
            time.sleep(len(held))
        time.sleep(1000)

    with pytest.warns(UserWarning, match="2 of 8 rows failed"):
        rows = bb.run(construction=[troubled, "gray"], n=range(1, 5), max_memory="400MiB").set_index("construction")
    assert set(rows.loc["gray", "status"]) == {"ok"}
    assert rows.loc["troubled", "status"].tolist() == ["unsupported", "failed", "failed", "too-large"]
    messages = rows.loc["troubled", "message"].tolist()
    assert messages[0] == "too few bits" and messages[1].startswith("KeyError: 'key' (in troubled, line")
    assert bb.run(construction=troubled, n=5, max_seconds=2)["status"].iloc[0] == "timeout"


def test_a_function_that_cannot_be_sent_is_refused_before_any_work(tmp_path):
    lock = threading.Lock()

    def locked(p, options):
        return lock

    def gray(p, options):
        return None

    for function, cause in ((locked, "locked cannot be sent"), (gray, "already a construction named 'gray'")):
        with pytest.raises(ValueError, match=cause):
            bb.run(construction=function, n=2)
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_keeps_the_finished_rows_and_shows_progress(tmp_path):
    code = """
import os, pathlib, signal, time
import beliefbench as bb
signal.signal(signal.SIGINT, signal.default_int_handler)
def slow(p, options):
    time.sleep(2)
    os.kill(os.getppid(), signal.SIGINT)
    time.sleep(1000)
bb.run(construction=["gray", slow], n=2)
"""
    done = subprocess.run([sys.executable, "-c", code], text=True, capture_output=True, timeout=200)
    assert "KeyboardInterrupt" in done.stderr and "1/2" in done.stderr
    assert bb.read_results("results.h5")["construction"].tolist() == ["gray"]


def test_python_and_the_command_line_resume_each_other(beliefbench, tmp_path):
    (tmp_path / "study.toml").write_text('construction = "tree"\nn = [2, 3]\n')
    rows = bb.run("study.toml")
    pd.testing.assert_frame_equal(rows, bb.read_results("results.h5"))
    program = os.path.join(os.path.dirname(bb.__file__), "beliefbench")
    assert "0 of 2 rows to do" in beliefbench("run study.toml", program=program).stderr
    assert bb.table("results.h5", format="csv", n=3) == beliefbench("table results.h5 --format csv --n 3").stdout
    assert bb.table(rows[rows["n"] == 3], format="csv") == bb.table("results.h5", format="csv", n=3)
    assert len(bb.run("study.toml", n=[2, 3, 4], dry_run=True)) == 3


def test_data_in_memory_is_kept_beside_the_results():
    samples = bb.sample(bb.build("gray", n=3), count=200)
    rows = bb.run(construction="gray", target=[samples, bb.target("ising", n=3)], test=samples[:50])
    assert rows["status"].tolist() == ["ok", "ok"] and (rows["test_log_likelihood"] < 0).all()
    assert (bb.target(rows["target"].iloc[0]) == bb.target(samples)).all()
    assert bb.run(construction="gray", target=samples, test=samples[:50])["run"].tolist() == [0]


def test_counts_of_any_size_stay_exact():
    assert bb.bounds(n=100).set_index("name").loc["rbm", "hidden_units"] == 2**99 - 1
