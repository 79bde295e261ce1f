"""The installed program, the Debian package, and the library inside another CMake project."""

import os
import shutil
import subprocess
from pathlib import Path

import h5py
import pytest


def call(*words, cwd=None):
    done = subprocess.run([str(word) for word in words], cwd=cwd, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def build_folder():
    return Path(os.environ["BELIEFBENCH_BUILD_DIR"]).resolve()


@pytest.fixture(scope="module")
def prefix(build_folder, tmp_path_factory):
    """Installed and then moved, so that nothing can rely on where it was put."""
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", build_folder, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def rows_of(path):
    with h5py.File(path) as file:
        group = file["results"]
        return list(zip(*(group[name].asstr()[:] for name in ("construction", "target", "status")), group["error_tv"]))


def check_program(beliefbench, prefix, tmp_path):
    beliefbench("run --construction gray --out lsat.h5 --target", prefix / "share/beliefbench/examples/lsat6.csv",
                program=prefix / "bin/beliefbench")
    assert [status for _, _, status, _ in rows_of(tmp_path / "lsat.h5")] == ["ok"]


def check_example(beliefbench, example, tmp_path, *settings):
    call("cmake", "-S", example, "-B", tmp_path / "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None", *settings)
    call("cmake", "--build", tmp_path / "build", "--target", "own_construction", "--parallel",
         len(os.sched_getaffinity(0)))
    beliefbench("run", example / "study.toml", "--out own.h5", program=tmp_path / "build/own_construction")
    rows = rows_of(tmp_path / "own.h5")
    assert len(rows) == 12
    for construction, target, status, error in rows:
        if (construction, target) == ("marginals", "parity"):
            assert (status, error) == ("above-tolerance", pytest.approx(0.5))
        else:
            assert status == "ok"


def test_installed_program_runs_outside_the_checkout(beliefbench, prefix, tmp_path):
    check_program(beliefbench, prefix, tmp_path)


def test_installed_package_names_no_folder_of_the_checkout(prefix, repository):
    files = list(prefix.glob("lib*/**/cmake/beliefbench/*.cmake"))
    assert files
    assert not [file for file in files if f"{repository}/" in file.read_text()]


def test_public_headers_need_only_each_other(prefix, tmp_path):
    headers = sorted(path.relative_to(prefix / "include") for path in prefix.glob("include/**/*.hpp"))
    (tmp_path / "all.cpp").write_text("".join(f"#include <{header}>\n" for header in headers))
    used = call("c++", "-std=c++20", "-M", "-I", prefix / "include", tmp_path / "all.cpp")
    assert "beliefbench/main.hpp" in used
    assert not [name for name in ("/fmt/", "/boost/", "/nlohmann/", "/toml++/", "/hwy/", "/CLI/") if name in used]


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps") or not shutil.which("c++").startswith("/usr/"),
                    reason="needs dpkg-dev, and a build with Debian's own tools")
def test_debian_package_holds_the_program_and_the_library(beliefbench, build_folder, repository, tmp_path):
    call("cpack", "--config", build_folder / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (package,) = tmp_path.glob("beliefbench_*.deb")
    assert "libhdf5" in call("dpkg-deb", "--field", package, "Depends")
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    prefix = tmp_path / "root/usr"
    check_program(beliefbench, prefix, tmp_path)
    check_example(beliefbench, repository / "examples/own-construction", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_find_package(beliefbench, prefix, tmp_path):
    example = prefix / "share/beliefbench/examples/own-construction"
    check_example(beliefbench, example, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_fetch_content_from_a_git_url(beliefbench, repository, tmp_path):
    # A repository of the files as they are now, committed or not.
    origin = tmp_path / "origin"
    for folder in ("cmake", "include", "src"):
        shutil.copytree(repository / folder, origin / folder)
    shutil.copy(repository / "CMakeLists.txt", origin)
    call("git", "init", "--initial-branch", "main", cwd=origin)
    call("git", "add", ".", cwd=origin)
    call("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false",
         "commit", "-m", "Sources", cwd=origin)
    check_example(beliefbench, repository / "examples/own-construction", tmp_path,
                  f"-DBELIEFBENCH_GIT_URL={origin.as_uri()}", "-DBELIEFBENCH_UNITY=ON")
