"""scripts/packages.sh, with stand-ins for Debian's tools."""

import os
import shutil
import subprocess

import pytest


@pytest.fixture
def packages(repository, tmp_path):
    """Runs the script where dpkg knows no package, and returns what apt-get was asked."""
    (tmp_path / "bin").mkdir()

    def stand_in(name, body):
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / "bin" / name).chmod(0o755)

    def run(*groups, **stand_ins):
        for name, body in {"dpkg-query": "exit 1", "apt-get": f'echo "$@" >>{tmp_path}/log', "sudo": 'exec "$@"',
                           **stand_ins}.items():
            stand_in(name, body)
        (tmp_path / "log").write_text("")
        subprocess.run([repository / "scripts/packages.sh", *groups], check=True,
                       env={**os.environ, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})
        return (tmp_path / "log").read_text()

    return run


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="needs all that the group has")
def test_nothing_is_installed_where_all_is_found(packages):
    assert packages("build", "test", sudo="exit 1") == ""


def test_only_what_is_not_found_is_installed_and_nothing_is_removed(packages):
    asked = packages("build", cmake="exit 1", gnuplot="true").split()
    assert "libhdf5-dev" in asked and "--no-remove" in asked
    assert "gnuplot-nox" not in asked and "cmake" not in asked
