"""Fixtures for the tests that play a user's part."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def program():
    return Path(os.environ["BELIEFBENCH_PROGRAM"]).resolve()


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def beliefbench(program, tmp_path):
    """Runs the program in tmp_path and checks its exit code. A text is split at spaces; a path stays whole."""

    def run(*arguments, code=0, program=program, env=None, **options):
        words = [word for each in arguments for word in (each.split() if isinstance(each, str) else [str(each)])]
        done = subprocess.run([program, *words], cwd=tmp_path, env={**os.environ, **(env or {})}, text=True,
                              capture_output=True, stdin=subprocess.DEVNULL, timeout=300, **options)
        assert done.returncode == code, done.stderr
        return done

    return run


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
