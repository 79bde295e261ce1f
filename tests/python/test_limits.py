"""Limits on time, memory and threads hold, and rows say what a case really had."""

import os
import re
import resource
import subprocess
import sys

import pytest
from results_reader import column


@pytest.mark.parametrize("command", [
    "eval blunt.h5",
    "build --construction gray --n 16 --tolerance 0.5 --sharpness minimal --out out.h5",
    "build --construction sutskever-hinton --n 19 --out out.h5",
])
def test_work_stops_at_the_time_limit(beliefbench, tmp_path, command):
    beliefbench("build --construction gray --n 16 --sharpness 3 --out blunt.h5")
    assert "--max-seconds" in beliefbench(command, "--max-seconds 0.2", code=2).stderr
    assert os.listdir(tmp_path) == ["blunt.h5"]


def test_planning_reads_no_large_kernel(beliefbench, tmp_path):
    (tmp_path / "wide.csv").write_text(",".join("01" * 14) + "\n" + ",".join("10" * 14) + "\n")
    done = beliefbench("run --target wide.csv --dry-run --max-memory 64GiB",
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)))
    assert "5 cases" in done.stdout


@pytest.mark.parametrize("variables, flags, threads", [
    ({"OMP_THREAD_LIMIT": "1"}, "--threads 4", 1),
    ({"OMP_THREAD_LIMIT": "3", "OMP_NUM_THREADS": "5"}, "", 3),
    ({"OMP_NUM_THREADS": "100000"}, "", len(os.sched_getaffinity(0))),
])
def test_a_row_has_the_threads_that_it_ran_on(beliefbench, tmp_path, variables, flags, threads):
    beliefbench("run --construction gray --n 12", flags, env=variables)
    assert column(tmp_path / "results.h5", "threads") == [threads]
    assert column(tmp_path / "results.h5", "status") == ["ok"]


def test_compared_programs_get_every_core_under_omp_proc_bind(beliefbench, monkeypatch, tmp_path):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    (tmp_path / "suite").write_text("#!/bin/sh\ngrep Cpus_allowed_list /proc/self/status\n")
    (tmp_path / "suite").chmod(0o755)
    unbound = subprocess.check_output(tmp_path / "suite", text=True)
    assert unbound in beliefbench("compare --run suite suite", code=2, env={"OMP_PROC_BIND": "true"}).stderr


@pytest.mark.parametrize("variables, spins", [({}, "1000"), ({"GOMP_SPINCOUNT": "7"}, "7"),
                                              ({"OMP_WAIT_POLICY": "passive"}, "0")])
def test_idle_threads_spin_briefly_unless_told_otherwise(beliefbench, monkeypatch, variables, spins):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    shown = beliefbench("--version", env={"OMP_DISPLAY_ENV": "verbose", **variables}).stderr
    if "GOMP_SPINCOUNT" not in shown:
        pytest.skip("needs GCC's OpenMP")
    assert re.findall(r"GOMP_SPINCOUNT = '(\d+)'", shown)[-1] == spins


def test_compared_programs_get_the_users_environment(beliefbench, monkeypatch, tmp_path):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    (tmp_path / "suite").write_text('#!/bin/sh\necho "has [$GOMP_SPINCOUNT$BELIEFBENCH_RESTARTED]"\n')
    (tmp_path / "suite").chmod(0o755)
    assert "has []" in beliefbench("compare --run suite suite", code=2).stderr


@pytest.mark.skipif(not os.path.exists("/proc/self/schedstat"), reason="the system does not count waiting")
def test_a_case_that_always_waits_for_its_core_is_marked(beliefbench, tmp_path):
    def one_core():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"], preexec_fn=one_core) for _ in range(3)]
    try:
        done = beliefbench("run --construction sutskever-hinton --n 16 --threads 1", preexec_fn=one_core)
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert column(tmp_path / "results.h5", "waited_for_core") == [1]
    assert "waited for a core" in done.stdout
    assert "waited for a core" in beliefbench("compare results.h5 results.h5").stderr
