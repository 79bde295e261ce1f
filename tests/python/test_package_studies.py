"""Studies from Python, with functions as constructions."""

import fcntl
import html
import json
import multiprocessing
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import beliefbench as bb

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def marginals(p, options):
    bits = np.arange(p.size)[:, None] >> np.arange(p.size.bit_length() - 1) & 1
    on = p[0] @ bits
    return bb.Network([(None, np.log(on / (1 - on)).clip(-options.sharpness, options.sharpness))])


def loads(p, options):
    return bb.Network([(None, np.load("bias.npy"))])


def test_a_function_is_measured_by_every_call_since_what_it_reads_may_have_changed():
    def study(**settings):
        return bb.run(construction=["gray", loads], target="uniform", n=1, **settings).set_index("construction")

    np.save("bias.npy", [0])
    assert set(study(repetitions=2)["status"]) == {"ok"}
    np.save("bias.npy", [3])
    rows = study()
    assert rows["run"].tolist() == [0, 1] and rows.loc["loads", "error_tv"] == pytest.approx(0.4526, abs=1e-4)
    assert bb.read_results("results.h5", newest=True).query("construction == 'loads'")["run"].tolist() == [1]
    os.remove("bias.npy")
    with pytest.warns(UserWarning, match="bias.npy"):
        assert study().loc["loads", "status"] == "failed"


def test_a_function_with_a_content_hash_is_resumed_until_that_changes(monkeypatch):
    np.save("bias.npy", [0])
    runs = []
    for version in (1, 1, 2):
        monkeypatch.setattr(loads, "content_hash", version, raising=False)
        runs += bb.run(construction=loads, n=1)["run"].tolist()
    assert runs == [0, 0, 2]


def test_tables_pool_the_calls_of_one_function_but_not_its_versions():
    def mine(p, options):
        return bb.Network([(None, [bias] * (p.size // 2))])

    for n, bias, shown in ((1, 0, [1]), (2, 0, [1, 2]), (1, 3, [2, 1])):
        bb.run(construction=mine, n=n)
        assert bb.read_results("results.h5", newest=True)["n"].tolist() == shown
        assert ("earlier version" in bb.table("results.h5")) == (bias == 3)


OWN_MODULES = """
import functools, multiprocessing, pathlib, sys
import beliefbench as bb
sys.dont_write_bytecode = True
pathlib.Path("pkg").mkdir()
pathlib.Path("pkg/outer.py").write_text("import pkg.inner\\ndef bias(): return pkg.inner.BIAS")
pathlib.Path("pkg/inner.py").write_text("import pkg.outer\\nBIAS = 0")
import pkg.outer
from pkg.outer import bias
pkg.inner.BIAS = 3

def network(bias): return bb.Network([(None, [bias])])
class Lazy:
    @functools.cached_property
    def bias(self): return functools.cache(bias)()

def by_module(p, options): return network(pkg.outer.bias())
def by_import(p, options):
    from pkg.outer import bias
    return network(bias())
def by_class(p, options): return network(Lazy().bias)
def triple(x): return 3 * x
def by_pool(p, options):
    with multiprocessing.Pool(2) as pool:
        return network(sum(pool.map(triple, [1, 1])) - pool.apply(bias))

rows = bb.run(construction=[by_module, by_import, by_class, by_pool], target="uniform", n=1, max_seconds=60)
print(*rows["error_tv"].round(3), *rows["message"])
"""


def test_a_function_runs_with_the_users_modules_as_they_are_in_memory_and_may_use_a_pool():
    assert subprocess.check_output([sys.executable, "-c", OWN_MODULES], text=True).split() == ["0.453"] * 4


def test_the_time_and_memory_of_a_pool_count():
    def work(_):
        held = np.ones(1 << 25)
        while time.process_time() < 0.5:
            held += 1

    def pooled(p, options):
        with multiprocessing.Pool(1) as pool:
            pool.map(work, [0])
        return bb.Network([(None, [0])])

    [row] = bb.run(construction=pooled, n=1).itertuples()
    assert row.cpu_seconds >= 0.5 and row.peak_bytes > 8 << 25


@pytest.mark.parametrize("end", ["return bb.Network([(None, [0])])", "os.abort()",
                                 "os.kill(os.getppid(), 2); time.sleep(1000)",
                                 "os.kill(os.getppid(), 9); time.sleep(1000)"])
def test_nothing_that_a_function_starts_outlives_its_case(end):
    code = f"""
import fcntl, os, signal, time
import beliefbench as bb
signal.signal(signal.SIGINT, signal.default_int_handler)
def forks(p, options):
    held = open("held", "w")
    fcntl.flock(held, fcntl.LOCK_SH)
    if os.fork() == 0:
        time.sleep(1000)
    {end}
bb.run(construction=forks, n=1)
"""
    subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=200)
    with open("held") as held:
        waiter = threading.Thread(target=fcntl.flock, args=(held, fcntl.LOCK_EX), daemon=True)
        waiter.start()
        waiter.join(60)
        assert not waiter.is_alive()


@pytest.mark.parametrize("call", [
    "bb.fit('rbm:64', n=14, restarts=1000, tolerance=1e-12, max_seconds=1e6, progress=False)",
    "[bb.build('gray', n=3).save('net.h5') for _ in range(10**9)]",
    "bb.build(lambda p, options: [time.sleep(0.001) for _ in range(10**9)], n=2)",
    "bb.run(construction='gray', n=2, repetitions=10**5, progress=False)"])
def test_python_exits_cleanly_while_a_daemon_thread_is_in_a_call(call):
    # The slow finaliser holds Python in its exit for long enough that the thread wakes up there.
    code = f"""
import threading, time
import beliefbench as bb
class Slow:
    def __del__(self, sleep=time.sleep): sleep(0.2)
time.slow = Slow()
threading.Thread(target=lambda: {call}, daemon=True).start()
time.sleep(0.5)
"""
    done = subprocess.run([sys.executable, "-c", code], text=True, capture_output=True, timeout=200)
    assert (done.returncode, done.stderr) == (0, "")


def test_tables_take_rows_however_pandas_has_joined_or_retyped_them(beliefbench):
    first = bb.run(construction="gray", n=[2, 3, 40], out="a.h5")
    second = bb.run(construction=["gray", "tree"], n=[3, 4], out="b.h5")
    beliefbench("merge a.h5 b.h5 --out both.h5")
    merged = json.loads(bb.table("both.h5", format="json"))["rows"]
    both = pd.concat([second, first])
    for rows in (both, both.convert_dtypes(), both.astype("category"), both.astype(object)):
        assert json.loads(bb.table(rows, format="json"))["rows"] == merged


def test_a_report_is_a_path_that_a_notebook_shows_as_the_page():
    report = bb.report(bb.run(construction="gray", n=2), title='<b>"mine"')
    frame = re.fullmatch(r'<iframe srcdoc="([^"<]*)"[^<]*></iframe>', report._repr_html_())
    assert html.unescape(frame[1]) == Path("report.html").read_text() and report == Path("report.html")
    assert report.parent._repr_html_() is None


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


def test_a_table_takes_its_caption_as_latex_and_can_leave_out_its_notes():
    rows = bb.run(construction="gray", n=[3, 4, 5], out="results.h5")
    assert "[a]" in bb.table(rows, view="growth", format="latex")
    bare = bb.table(rows, view="growth", format="latex", latex_caption=r"In $n$", notes=False)
    assert r"\caption{In $n$}" in bare and "[a]" not in bare and "Machine" not in bare
    assert json.loads(bb.table(rows, view="growth", format="json"))["rows"][0]["layers_factor_low"] == 1
