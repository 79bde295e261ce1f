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
