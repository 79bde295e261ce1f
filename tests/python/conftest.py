"""Fixtures for the tests that play a user's part."""

import os
import shutil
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


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver")
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    # Our pages are local files, so the browser needs no network.
    for flag in ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
                 f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options) as started:
        yield started


@pytest.fixture
def browser(chromium):
    """Selenium's driver, on an empty page 1,200 pixels wide. An error in the page's console fails the test."""
    chromium.get("about:blank")
    chromium.set_window_size(1200, 900)
    yield chromium
    assert [entry["message"] for entry in chromium.get_log("browser") if entry["level"] == "SEVERE"] == []
