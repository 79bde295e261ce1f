"""The scripts that install, build and test, with stand-ins for Debian's tools and CMake."""

import os
import re
import shutil
import subprocess

import pytest


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    """Puts shell scripts in the place of commands."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)

    def write(**bodies):
        for name, body in bodies.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)

    return write


@pytest.fixture
def packages(repository, stand_ins, tmp_path):
    """Runs the script where dpkg knows no package, and returns what apt-get was asked."""
    def run(*groups, **bodies):
        stand_ins(**{"dpkg-query": "exit 1", "apt-get": f'echo "$@" >>{tmp_path}/log', "sudo": 'exec "$@"', **bodies})
        (tmp_path / "log").write_text("")
        subprocess.run([repository / "scripts/packages.sh", *groups], check=True)
        return (tmp_path / "log").read_text()

    return run


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="needs all that the group has")
def test_nothing_is_installed_where_all_is_found(packages):
    assert packages("build", "test", sudo="exit 1") == ""


def test_only_what_is_not_found_is_installed_and_nothing_is_removed(packages):
    asked = packages("build", cmake="exit 1", gnuplot="true").split()
    assert "libhdf5-dev" in asked and "--no-remove" in asked
    assert "gnuplot-nox" not in asked and "cmake" not in asked


@pytest.mark.parametrize("script, jobs", [("build.sh", ["1"]), ("test.sh", ["1", "2"])])
def test_a_script_counts_only_the_cores_that_it_may_use(repository, stand_ins, script, jobs):
    stand_ins(**{"dpkg-query": "echo installed", "cmake": 'echo "$@"', "ctest": 'echo "$@"'})
    done = subprocess.run([repository / "scripts" / script], check=True, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT,
                          preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]))
    assert re.findall(r"--parallel (\d+)", done.stdout) == jobs
