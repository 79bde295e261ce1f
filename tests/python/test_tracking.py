"""compare, history and the two-revision script, as a maintainer uses them."""

import fcntl
import json
import os
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

import h5py
import pytest

from tracked_project import GROWING_SUITE, SUITE, clean_environment, commit, git


def write_suite(path, text):
    path.write_text(text)
    path.chmod(0o755)


def write_timings(path, nanoseconds, cases=1):
    rows = [{"name": f"case{case}", "real_time": nanoseconds * (1 + step / 1000), "time_unit": "ns"}
            for case in range(cases) for step in range(8)]
    path.write_text(json.dumps({"context": {"host_name": "box"}, "benchmarks": rows}))


def verdicts(done):
    return {(row["case"], row["metric"]): row["verdict"] for row in json.loads(done.stdout)["rows"]}


def test_exit_codes_of_compare(beliefbench, tmp_path):
    write_timings(tmp_path / "old.json", 100)
    write_timings(tmp_path / "new.json", 120)
    assert "slower" in beliefbench("compare old.json new.json", code=1).stdout
    assert "faster" in beliefbench("compare new.json old.json").stdout
    beliefbench("compare old.json new.json --threshold 25% --strict")
    assert "missing.json" in beliefbench("compare old.json missing.json", code=2).stderr


def test_a_blind_comparison_has_its_own_exit_code(beliefbench, tmp_path):
    write_timings(tmp_path / "old.json", 100, cases=20)
    write_timings(tmp_path / "new.json", 100)
    report = json.loads(beliefbench("compare old.json new.json --format json", code=3).stdout)
    assert (report["blind"], report["passed"]) == (True, False) and "blind" in report["headline"]
    beliefbench("compare old.json new.json --exit-inconclusive 125", code=125)
    beliefbench("history add history.h5 old.json --commit c0")
    assert "blind" in beliefbench("compare history.h5 new.json", code=3).stdout


def test_no_pattern_crashes_or_hangs(beliefbench, tmp_path):
    write_timings(tmp_path / "now.json", 100, cases=2)
    nested = "(" * 30_000 + "case1" + ")" * 30_000
    assert "in 1 case" in beliefbench(f"compare now.json now.json --filter {nested}").stdout
    for flag in ("--filter (a{1000}){1000}", "--threshold (a{1000}){1000}=5%"):
        assert "not a regular expression" in beliefbench(f"compare now.json now.json {flag}", code=2).stderr


def test_a_speed_up_does_not_read_as_more_memory(beliefbench, tmp_path):
    (tmp_path / "suite.cpp").write_text(GROWING_SUITE)
    subprocess.run([os.environ["CXX"], "suite.cpp", "-lbenchmark", "-pthread", "-o", "old"], cwd=tmp_path, check=True)
    shutil.copy(tmp_path / "old", tmp_path / "fast")
    found = verdicts(beliefbench("compare --run old fast --format json"))
    assert (found["grow/manual_time", "real_time"], found["grow/manual_time", "max_bytes_used"]) == (
        "faster", "unchanged")


def test_results_files(beliefbench, tmp_path):
    beliefbench("run --construction gray --n 3 --out old.h5")
    beliefbench("run --construction gray --n 3 --seed 2 --out other.h5")
    assert "no case in common" in beliefbench("compare old.h5 other.h5", code=2).stderr
    assert "needs about 5 repetitions, has 1" in beliefbench("compare old.h5 old.h5 --strict", code=1).stdout
    shutil.copy(tmp_path / "old.h5", tmp_path / "new.h5")
    with h5py.File(tmp_path / "new.h5", "r+") as file:
        file["results/parameters"][0] += 1
    found = verdicts(beliefbench("compare old.h5 new.h5 --metric noise-free --format json", code=1))
    assert [metric for (_, metric), verdict in found.items() if verdict != "unchanged"] == ["parameters"]


def test_running_two_builds_of_beliefbench(beliefbench, program):
    # A path stays one word. The threshold is so wide that no timing can matter.
    done = beliefbench("compare --run", program, program, "--threshold 1e12% --format json --args",
                       Path("--construction gray --n=2,3 --threads 1"))
    timed = [row for row in json.loads(done.stdout)["rows"] if row["metric"] == "eval_seconds"]
    assert [row["case"] for row in timed] == ["gray/n:2/k:0/dirichlet", "gray/n:3/k:0/dirichlet"]
    assert all(row["verdict"] == "same" and len(set(row["new_samples"])) > 1 for row in timed)


def test_beliefbench_is_known_by_its_version_whatever_its_help_looks_like(beliefbench, program, tmp_path):
    write_suite(tmp_path / "plain", f'#!/bin/sh\n[ "$1" = --help ] || exec "{program}" "$@"\n')
    done = beliefbench("compare --run plain plain --metric noise-free --args", Path("--construction gray --n 2"))
    assert "No regression found in 1 case" in done.stdout
    write_suite(tmp_path / "other", "#!/bin/sh\necho 'Usage: other run universal approximators'\n")
    assert "neither" in beliefbench("compare --run other other", code=2).stderr


def test_running_two_suites(beliefbench, tmp_path):
    write_suite(tmp_path / "old", SUITE.replace("TIME", "100"))
    write_suite(tmp_path / "new", SUITE.replace("TIME", "130"))
    found = verdicts(beliefbench("compare --run old new --format json", code=1))
    assert (found["a", "real_time"], found["b", "real_time"]) == ("slower", "same")
    write_suite(tmp_path / "crashing", SUITE.replace("echo '{", "echo 'bad luck'; exit 3; echo '{"))
    assert "bad luck" in beliefbench("compare --run old crashing", code=2).stderr
    write_suite(tmp_path / "hanging", SUITE.replace("echo '{", "sleep 600; echo '{"))
    assert "--max-seconds" in beliefbench("compare --run old hanging --max-seconds 0.3", code=2).stderr


def test_bisection_finds_the_commit_and_skips_one_that_does_not_build(program, repository, tmp_path):
    git(tmp_path, "init")
    for index in range(7):
        write_suite(tmp_path / "suite", SUITE.replace("TIME", "100" if index < 5 else "130"))
        (tmp_path / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\nproject(toy NONE)\n"
            "configure_file(suite bench/beliefbench_benchmarks COPYONLY)\n"
            + ("broken(" if index == 3 else "add_custom_target(beliefbench_benchmarks)\n"))
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "--allow-empty", "-m", f"change {index}")
    good, culprit = git(tmp_path, "rev-parse", "HEAD~6", "HEAD~1").split()
    git(tmp_path, "bisect", "start", "HEAD", good)
    output = git(tmp_path, "bisect", "run", "env", f"BELIEFBENCH={program}",
                 repository / "scripts/compare-revisions.sh", good)
    assert re.search(f"{culprit} is the first '?bad'? commit", output)
    assert "# skip" in git(tmp_path, "bisect", "log")
    assert git(tmp_path, "status", "--porcelain") == ""


def test_a_bisection_skips_a_commit_that_cannot_be_judged_whatever_the_report_says(program, repository, tmp_path):
    def judge(name, nanoseconds):
        project = tmp_path / name
        suite = SUITE.replace('"b"', f'"{name}"')
        commit(project, {"suite.sh": suite.replace("TIME", "100")})
        commit(project, {"suite.sh": suite.replace("TIME", nanoseconds)})
        git(project, "bisect", "start")
        command = [repository / "scripts/compare-revisions.sh", "--build=install suite.sh suite", "--program=suite"]
        return subprocess.run([*command, "HEAD~1"], cwd=project, capture_output=True,
                              env={**clean_environment(), "BELIEFBENCH": str(program)}).returncode

    assert judge("unmeasured", "0") == 125
    assert judge("2 inconclusive", "100") == 0


def test_an_edit_elsewhere_cannot_move_a_kernel_across_cache_lines(beliefbench, program, tmp_path):
    beliefbench("run --construction gray --n 2")
    with h5py.File(tmp_path / "results.h5") as file:
        if file["runs/build_type"][0] != b"Release":
            pytest.skip("compilers align code only when they optimise for speed")
    symbols = subprocess.run(["nm", "--demangle", program], check=True, capture_output=True, text=True).stdout
    kernels = re.findall(r"^(\w+) T beliefbench::evaluation::(apply_channels|rbm_distribution|total_mass)\(", symbols,
                         re.MULTILINE)
    offsets = {name: int(address, 16) % 64 for address, name in kernels}
    assert offsets == {"apply_channels": 0, "rbm_distribution": 0, "total_mass": 0}


def test_history_names_the_commit(beliefbench, tmp_path):
    for index in range(10):
        write_timings(tmp_path / "now.json", (100 if index < 6 else 130) + index % 3)
        beliefbench(f"history add history.h5 now.json --commit c{index}")
    (row,) = json.loads(beliefbench("history check history.h5 --format json", code=1).stdout)["rows"]
    assert (row["shape"], row["last_before"], row["commit"]) == ("step", "c5", "c6")
    beliefbench("history check history.h5 --since c6")
    shown = json.loads(beliefbench("history show history.h5 --metric real_time --last 2 --format json").stdout)
    assert [row["commit"] for row in shown["rows"]] == ["c8", "c9"]


def test_a_pull_request_is_judged_against_the_history(beliefbench, tmp_path):
    for index in range(6):
        write_timings(tmp_path / "now.json", 100 + index % 3, cases=2)
        beliefbench(f"history add history.h5 now.json --commit c{index}")
    assert "No regression found in 2 cases" in beliefbench("compare history.h5 now.json").stdout
    write_timings(tmp_path / "new.json", 120)
    found = verdicts(beliefbench("compare history.h5 new.json --format json", code=1))
    assert (found["case0", "real_time"], found["case1", "status"]) == ("slower", "vanished")
    assert "name it first" in beliefbench("compare new.json history.h5", code=2).stderr
    assert "--machine" in beliefbench("compare now.json new.json --machine box", code=2).stderr
    (tmp_path / "other.json").write_text((tmp_path / "new.json").read_text().replace("box", "runner"))
    assert "measured on 'runner'" in beliefbench("compare history.h5 other.json --filter case", code=2).stderr

    beliefbench("history add history.h5 new.json --commit c6")
    assert re.search("case1 .*vanished", beliefbench("history check history.h5").stdout)
    beliefbench("history check history.h5 --strict", code=1)


def test_a_study_is_judged_against_a_history_that_also_has_a_suite(beliefbench, tmp_path):
    write_timings(tmp_path / "suite.json", 100)
    beliefbench("run --construction gray --n 3 --out results.h5")
    beliefbench("history add history.h5 results.h5 suite.json --commit one --machine box")
    with h5py.File(tmp_path / "results.h5", "r+") as file:
        file["results/parameters"][0] += 1
    found = verdicts(beliefbench("compare history.h5 results.h5 --machine box --metric noise-free --format json",
                                 code=1))
    assert [metric for (_, metric), verdict in found.items() if verdict != "unchanged"] == ["parameters"]


def test_pooled_files_give_their_median(beliefbench, tmp_path):
    for name, nanoseconds in (("a", 100), ("b", 200), ("c", 900)):
        write_timings(tmp_path / f"{name}.json", nanoseconds)
    beliefbench("history add history.h5 a.json b.json c.json --commit pooled --pool")
    beliefbench("history add history.h5 a.json b.json c.json --commit last")
    rows = json.loads(beliefbench("history show history.h5 --metric real_time --format json").stdout)["rows"]
    assert [row["value"] for row in rows] == pytest.approx([200.7e-9, 903.15e-9], rel=1e-4, abs=0)


def test_a_kind_of_figure_from_a_later_release_is_kept_and_shown_but_not_judged(beliefbench, repository, tmp_path):
    shutil.copy(repository / "tests/data/history-v1.h5", tmp_path / "history.h5")
    with h5py.File(tmp_path / "history.h5", "r+") as file:
        file["series/kind"][list(file["series/metric"]).index(b"real_time")] = "entropy"
    write_timings(tmp_path / "now.json", 100)
    beliefbench("history add history.h5 now.json --commit c9 --machine other")
    with h5py.File(tmp_path / "history.h5") as file:
        assert list(file["series/kind"].asstr()).count("entropy") == 1
    assert "1 case cannot be judged: this version does not know" in beliefbench("history check history.h5").stdout
    shown = json.loads(beliefbench("history show history.h5 --metric real_time --format json").stdout)
    assert len(shown["rows"]) == 11
    beliefbench("history report history.h5")


def test_a_history_of_the_first_release_goes_on_in_the_same_series(beliefbench, repository, tmp_path):
    shutil.copy(repository / "tests/data/history-v1.h5", tmp_path / "history.h5")

    def columns():
        with h5py.File(tmp_path / "history.h5") as file:
            return {(group, name): list(file[group][name]) for group in file for name in file[group]}

    before = columns()
    name, machine = before["series", "case"][0].decode(), before["entries", "machine"][0].decode()
    (tmp_path / "now.json").write_text(json.dumps({"benchmarks": [{"name": name, "real_time": 1}]}))
    assert "faster" in beliefbench("compare history.h5 now.json --machine", Path(machine)).stdout
    beliefbench("history add history.h5 now.json --commit next --machine", Path(machine))
    after = columns()
    assert after["series", "case"] == before["series", "case"]
    assert {key: after[key][:len(cells)] for key, cells in before.items()} == before


def test_a_study_goes_on_in_the_series_that_the_second_release_began(beliefbench, repository, tmp_path):
    shutil.copytree(repository / "tests/data/second-release", tmp_path, dirs_exist_ok=True)

    def rows():
        return json.loads(beliefbench("history show history.h5 --format json").stdout)["rows"]

    before = rows()
    beliefbench("history add history.h5 results.h5 --commit second --machine test")
    after = rows()
    assert after[::2] == before
    assert [(row["value"], row["commit"]) for row in after[1::2]] == [(row["value"], "second") for row in before]


def test_history_report_replaces_only_a_page(beliefbench, repository, tmp_path):
    history = Path(shutil.copy(repository / "tests/data/history-v1.h5", tmp_path))
    assert "1 alarm" in beliefbench("history report", history).stderr
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "also an input" in beliefbench("history report", history, "--out", history, code=2).stderr
    assert "--commit-url" in beliefbench("history report", history, "--commit-url ftp://x/{}", code=2).stderr
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_history_add_damages_nothing(beliefbench, tmp_path):
    write_timings(tmp_path / "now.json", 100)
    beliefbench("run --construction gray --n 2 --out results.h5")
    beliefbench("history add history.h5 results.h5 --commit one")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.h5")}
    assert "beliefbench-history" in beliefbench("history add results.h5 now.json --commit two", code=2).stderr
    assert "--commit" in beliefbench("history add history.h5 now.json", code=2).stderr
    with open(tmp_path / "history.h5.beliefbench-lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        beliefbench("history add history.h5 now.json --commit two", code=2)
    assert before == {path: path.read_bytes() for path in before}


def test_history_survives_kills(beliefbench, program, tmp_path):
    write_timings(tmp_path / "now.json", 100, cases=500)
    start = time.monotonic()
    beliefbench("history add history.h5 now.json --commit first")
    duration = time.monotonic() - start
    finished = {b"first"}
    chance = random.Random(1)
    for index in range(20):
        writer = subprocess.Popen([program, "history", "add", "history.h5", "now.json", "--commit", f"c{index}"],
                                  cwd=tmp_path, stderr=subprocess.DEVNULL)
        time.sleep(chance.uniform(0.3, 1.5) * duration)
        writer.kill()
        if writer.wait() == 0:
            finished.add(f"c{index}".encode())
        with h5py.File(tmp_path / "history.h5") as file:
            assert finished <= set(file["entries/commit"][:])
            assert len(file["values/value"]) == 1000 * len(file["entries/commit"])
    beliefbench("history add history.h5 now.json --commit last")


@pytest.mark.parametrize("sample, code", [("comparison-v1.json", 1), ("second-release/comparison.json", 0)])
def test_a_comparison_keeps_every_key_and_measurement_of_format_version_1(beliefbench, repository, sample, code):
    released = json.loads((repository / "tests/data" / sample).read_text())
    files = [repository / "tests/data/inputs" / released[side] for side in ("old", "new")]
    today = json.loads(beliefbench("compare", *files, "--format json", code=code).stdout)
    assert {key: type(today[key]) for key in released} == {key: type(value) for key, value in released.items()}
    assert (today["format"], today["format_version"]) == (released["format"], 1)
    assert len(today["rows"]) == len(released["rows"])
    for old, new in zip(released["rows"], today["rows"]):
        assert old.keys() <= new.keys()
        for key in ("case", "metric", "old", "new", "old_samples", "new_samples", "ratio"):
            assert new.get(key) == pytest.approx(old.get(key))
