"""`count`, under the real valgrind, on a suite whose work is known."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

CHANGED = "^(plain|paused|allocating)$"


@pytest.fixture(scope="session")
def suite(repository, tmp_path_factory):
    if not shutil.which("valgrind"):
        pytest.skip("needs valgrind")
    compiler = [os.environ.get("CXX", "c++"), *shlex.split(os.environ.get("CXXFLAGS", ""))]
    if subprocess.run([*compiler, "-E", "-xc++", "-include", "benchmark/benchmark.h", "-o", os.devnull, os.devnull],
                      capture_output=True).returncode:
        pytest.skip("needs Google Benchmark")
    path = tmp_path_factory.mktemp("suite") / "suite"
    subprocess.run([*compiler, "-std=c++17", "-O1", "-w", repository / "tests/data/counted_suite.cpp", "-o", path,
                    "-lbenchmark", "-pthread"], check=True)
    return path


@pytest.fixture(scope="session")
def old(program, suite):
    """The counts of every case that ends."""
    done = subprocess.run([program, "count", "suite", "--out", "old.json", "--filter=-hangs"], cwd=suite.parent,
                          text=True, capture_output=True)
    assert done.returncode == 1 and "of 16 cases" in done.stderr, done.stderr
    return suite.parent / "old.json"


def cases_in(path):
    return {case["name"]: case for case in json.loads(path.read_text())["cases"]}


def rows_of(done):
    return {(row["case"], row["metric"]): row for row in json.loads(done.stdout)["rows"]}


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_only_the_timed_code_of_one_iteration_counts(old):
    cases = cases_in(old)
    work = cases["plain"]["functions"]["timed_work(int)"]
    assert work / 20_000 == pytest.approx(round(work / 20_000), abs=0.001) and 2 <= work / 20_000 < 6
    for name in ["plain", "paused", "paused/threads:3", "aggregates<a[1]*>/iterations:7", "long/min_time:0.100"]:
        assert cases[name]["instructions"] == pytest.approx(work, rel=0.002), name
    assert cases["helped/threads:2"]["functions"]["timed_work(int)"] == work
    assert cases["helped/threads:2"]["spread"] > 0 == cases["plain"]["spread"] == cases["paused/threads:3"]["spread"]
    assert cases["allocating"]["allocator_calls"] == 100
    assert cases["allocating"]["instructions"] - work / 10 < 1500 < cases["allocating"]["allocator_instructions"]


def test_iterations_are_fixed_where_the_library_can_be_asked_for_them(old, suite):
    can_be_asked = "<integer>x" in subprocess.run([suite, "--help"], text=True, capture_output=True).stdout
    assert 0 < cases_in(old)["tiny"]["instructions"] < (5 if can_be_asked else 30)
    # Otherwise it has a count only if the clock happened to choose one iteration.
    assert cases_in(old)["growing/min_time:0.100"].get("iterations", 1) == (100 if can_be_asked else 1)


@pytest.mark.parametrize("name, status, cause", [
    ("errs", "failed", "no data"), ("crashes", "failed", "last words"), ("illegal", "uncounted", "AVX-512"),
    ("twice", "uncounted", "2 cases have this name")])
def test_a_case_without_a_count_has_its_cause(old, name, status, cause):
    case = cases_in(old)[name]
    assert case["status"] == status and cause in case["message"] and "instructions" not in case


def test_what_valgrind_cannot_count_is_no_regression_but_a_failure_is(beliefbench, repository, tmp_path):
    stored = repository / "tests/data/counts-v1.json"
    for status, verdict, code in [("uncounted", "inconclusive", 0), ("skipped", "vanished", 0), ("failed", "worse", 1)]:
        (tmp_path / "new.json").write_text(stored.read_text().replace('"ok"', f'"{status}", "message": "why"', 1))
        row = rows_of(beliefbench("compare", stored, "new.json --format json", code=code))["plain", "status"]
        assert (row["verdict"], row["note"]) == (verdict, "why")


def test_a_count_that_does_not_repeat_is_no_regression(beliefbench, old, tmp_path):
    document = json.loads(old.read_text())
    [case] = [case for case in document["cases"] if case["name"] == "unsteady"]
    assert case["spread"] == pytest.approx(4 / 22, rel=0.01)
    for factor, code in [(1.3, 0), (4, 1)]:
        case["instructions"] *= factor
        (tmp_path / "new.json").write_text(json.dumps(document))
        assert "varies by 18%" in beliefbench("compare", old, "new.json --filter unsteady", code=code).stderr


def test_one_seed_for_a_whole_process_shows_in_the_spread(old):
    assert cases_in(old)["seeded"]["spread"] > 0


def test_more_work_is_found_and_named_and_dearer_untimed_code_is_not(beliefbench, suite, old, tmp_path):
    beliefbench("count", suite, f"--out new.json --args=--benchmark_filter='{CHANGED}'",
                env={"WORK": "103", "UNTIMED": "300"})
    rows = rows_of(beliefbench("compare", old, "new.json --format json --filter", CHANGED, code=1))
    assert {key for key, row in rows.items() if row["verdict"] != "unchanged"} == {
        ("plain", "instructions"), ("allocating", "allocator_calls")}
    assert rows["plain", "instructions"]["ratio"] == pytest.approx(1.03, abs=1e-4)
    assert rows["plain", "instructions"]["threshold"] == 0.01
    assert rows["plain", "instructions"]["note"].startswith("grew most: timed_work(int) +")
    assert rows["allocating", "allocator_calls"]["note"] == "grew most: allocating(benchmark::State&) +3"
    for form in ["text", "markdown"]:
        done = beliefbench("compare", old, "new.json --filter ^plain --format", form, code=1)
        assert "timed_work" in done.stdout.replace("\\", "")
    beliefbench("compare", old, "new.json --filter ^plain --threshold 4%")

    beliefbench("history add h.h5", old, "--commit one --filter", CHANGED)
    assert "timed_work" in beliefbench("compare h.h5 new.json", code=1).stdout
    beliefbench("history check h.h5")
    beliefbench("history add h.h5 new.json --commit two")
    assert "timed_work" in beliefbench("history check h.h5", code=1).stdout
    assert "instructions" in beliefbench("history show h.h5").stdout


def test_another_path_and_environment_give_the_same_count(beliefbench, suite, old, tmp_path):
    folder = tmp_path / ("a 100% longer path" * 3)
    folder.mkdir()
    beliefbench("count", Path(shutil.copy(suite, folder)), "--out new.json --filter located",
                env={"TMPDIR": str(folder), "VALGRIND_OPTS": "--leak-check=full", **{f"V{n}": "x" for n in range(37)}})
    [(name, case)] = cases_in(tmp_path / "new.json").items()
    assert case["instructions"] == pytest.approx(cases_in(old)[name]["instructions"], abs=1e-6)


def test_two_programs_are_counted_and_judged(beliefbench, suite, tmp_path):
    script(tmp_path / "new", f'WORK=103 exec "{suite}" "$@"')
    done = beliefbench("compare --run", suite, "new --metric instructions --filter ^plain$ --format json", code=1)
    assert {metric: row["verdict"] for (_, metric), row in rows_of(done).items()} == {
        "instructions": "worse", "allocator_calls": "unchanged"}
    assert "real_time" in beliefbench("compare --run new new --metric instructions,real_time", code=2).stderr


def test_stripped_code_is_named_by_its_caller(beliefbench, suite, old, tmp_path):
    subprocess.run(["strip", "--wildcard", "--strip-symbol=*timed_work*", suite, "-o", "stripped"],
                   cwd=tmp_path, check=True)
    beliefbench("count stripped --out new.json --filter ^plain$")
    assert (cases_in(tmp_path / "new.json")["plain"]["functions"]["unnamed code under plain(benchmark::State&)"]
            == cases_in(old)["plain"]["functions"]["timed_work(int)"])


def test_threads_of_timed_programs_do_not_spin_unless_the_user_says_so(beliefbench, tmp_path, monkeypatch):
    script(tmp_path / "suite", 'echo "--benchmark_filter waits $OMP_WAIT_POLICY"')
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    assert "waits passive" in beliefbench("compare --run suite suite", code=2).stderr
    assert "waits active" in beliefbench("compare --run suite suite", env={"OMP_WAIT_POLICY": "active"}, code=2).stderr


def test_a_program_whose_timer_cannot_be_seen_is_an_error(beliefbench, suite, tmp_path):
    report = json.dumps({"context": {}, "benchmarks": [{"name": "a", "real_time": 1, "iterations": 1}]})
    script(tmp_path / "stripped", f"""for word; do case $word in
        --help) echo --benchmark_filter;; *list_tests*) echo a;; *_out=*) echo '{report}' >"${{word#*=}}";;
        esac; done""")
    assert "do not strip" in beliefbench("count stripped --out counts.json", code=2).stderr
    assert not (tmp_path / "counts.json").exists()


def test_bad_usage_is_refused_before_any_counting(beliefbench, suite, old, tmp_path):
    assert "package valgrind" in beliefbench("count", suite, "--out a.json", env={"PATH": ""}, code=2).stderr
    assert "only a Google Benchmark suite" in beliefbench("count true --out a.json", code=2).stderr
    assert "cannot run ./absent" in beliefbench("count ./absent --out a.json", code=2).stderr
    (tmp_path / "notes.json").write_text("{}")
    assert "not replaced" in beliefbench("count", suite, "--out notes.json", code=2).stderr
    assert "no case that --filter 'zz'" in beliefbench("count", suite, "--filter zz --out", old, code=2).stderr


def test_cases_run_side_by_side_and_end_with_an_interrupt(program, suite, tmp_path):
    (tmp_path / "scratch").mkdir()
    hanging = tmp_path / "hanging"
    hanging.touch()
    with subprocess.Popen([program, "count", suite, "--out", "a.json", "--filter", "hangs", "--jobs", "2"],
                          cwd=tmp_path, env={**os.environ, "TMPDIR": str(tmp_path / "scratch")}) as counting:
        deadline = time.monotonic() + 200
        while len(hanging.read_text().split()) < 2 and counting.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
        counting.send_signal(signal.SIGINT)
    assert counting.returncode == -signal.SIGINT
    assert [Path("/proc", pid).exists() for pid in hanging.read_text().split()] == [False, False]
    assert not list((tmp_path / "scratch").iterdir()) and not (tmp_path / "a.json").exists()


@pytest.mark.parametrize("before, after, cause", [
    ("", "", None), ('"format_version": 1', '"format_version": 2', "newer"), ('"ok"', '"fine"', "case 1: "),
    ('"instructions": ', '"instructions": -', "not above zero"), ('"paused"', '"plain"', "twice")])
def test_the_first_format_version_opens_unless_it_is_damaged(beliefbench, repository, tmp_path, before, after, cause):
    stored = repository / "tests/data/counts-v1.json"
    (tmp_path / "new.json").write_text(stored.read_text().replace(before, after))
    done = beliefbench("compare", stored, "new.json", code=2 if cause else 0)
    assert cause in done.stderr if cause else "No regression found in 3 cases" in done.stdout
