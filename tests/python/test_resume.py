"""A study survives its own death, and that of its cases."""

import contextlib
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from results_reader import column, read_rows, repeatable_rows


@pytest.fixture(scope="session")
def faulty():
    return Path(os.environ["BELIEFBENCH_BUILD_DIR"]).resolve() / "tests/faulty_program"


@pytest.fixture
def start(tmp_path):
    started = []

    def start_study(program, arguments):
        started.append(subprocess.Popen([program, *arguments.split()], cwd=tmp_path, start_new_session=True, text=True,
                                        env={**os.environ, "BUILD_LOG": "builds"},
                                        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE))
        return started[-1]

    yield start_study
    for process in started:
        process.kill()
        process.wait()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def wait_for_build(folder):
    """The process number of the first faulty case, once it is building."""
    log = folder / "builds"
    wait_until(lambda: log.exists() and log.read_text())
    return int(log.read_text().split()[0])


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_study_killed_20_times_ends_with_the_same_rows(beliefbench, program, start, tmp_path, jobs):
    study = f"run --n 1..{2 + 3 * jobs} --k 0,1 --repetitions 2 --threads 1 --jobs {jobs}"
    beliefbench(study, "--out calm.h5")
    chance = random.Random(1)
    rows = 20 * (2 + 3 * jobs)
    journal = tmp_path / "results.h5.journal"

    def journalled():
        with contextlib.suppress(FileNotFoundError):
            return journal.read_bytes().count(b"\n")
        return 0

    left = []
    for _ in range(20):
        process = start(program, study)
        # Kills fall at a random moment after a random number of rows, so that they land on a machine of any speed.
        steps = chance.choice([0, 1, 1, 2, 3, 4])
        if steps > 0:
            left.append(int(re.search(r"(\d+) of \d+ rows to do", process.stderr.readline())[1]))
        for _ in range(steps - 1):
            seen = journalled()
            wait_until(lambda: journalled() != seen)
        time.sleep(chance.uniform(0, 0.01))
        chance.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
        if left and left[-1] < rows:
            read_rows(tmp_path / "results.h5")
    beliefbench(study)
    assert left == sorted(left, reverse=True) and left[-1] < rows
    assert repeatable_rows(tmp_path / "results.h5") == repeatable_rows(tmp_path / "calm.h5")
    assert sorted(os.listdir(tmp_path)) == ["calm.h5", "results.h5"]


def test_cases_side_by_side_share_the_limits_and_say_so(beliefbench, faulty, tmp_path):
    study = "run --construction slow,gray --n 2 --max-seconds 1 --max-memory 2G"
    done = beliefbench(study, "--jobs 2", program=faulty, env={"OMP_NUM_THREADS": "4"})
    assert "[2/2]" in done.stderr and column(tmp_path / "results.h5", "construction") == ["gray", "slow"]
    shares = {(row["jobs"], row["threads"], row["max_memory"]) for row in read_rows(tmp_path / "results.h5")}
    assert shares == {(2, 2, 2**30)}
    assert "shared the machine" in beliefbench("table results.h5 --columns eval_seconds").stdout


def test_a_case_is_its_settings_and_its_content(beliefbench, tmp_path):
    (tmp_path / "a.csv").write_text("0,1\n1,1\n")
    (tmp_path / "b.txt").write_text("1 1\n0 1\n")
    beliefbench("run --construction gray,gray-single --n 2 --target a.csv,dirichlet")
    same = "run --target dirichlet:1,b.txt --tolerance 0.000001 --n 2..2 --construction gray-single,gray"
    assert "0 of 4 rows to do" in beliefbench(same).stderr
    assert "4 of 8 rows to do" in beliefbench(same, "--repetitions 2").stderr
    (tmp_path / "b.txt").write_text("1 1\n0 0\n")
    assert "2 of 4 rows to do" in beliefbench(same).stderr


def test_rows_of_another_build_are_kept_but_not_done(beliefbench, program, tmp_path):
    other = Path(shutil.copy(program, tmp_path / "other"))
    beliefbench("run --construction gray --n 2")
    assert "0 of 1" in beliefbench("run --construction gray --n 2", program=other).stderr
    with other.open("ab") as file:
        file.write(b"\0")
    assert "other builds" in beliefbench("run --construction gray --n 2", program=other).stderr
    assert column(tmp_path / "results.h5", "run") == [0, 2]


def test_a_construction_without_a_content_hash_is_measured_by_every_run(beliefbench, faulty, tmp_path):
    study = "run --construction gray,reads-file --n 2"
    (tmp_path / "weights").touch()
    beliefbench(study, "--repetitions 2", program=faulty)
    assert "1 of 2 rows to do" in beliefbench(study, program=faulty).stderr
    (tmp_path / "weights").unlink()
    beliefbench(study, program=faulty, code=1)
    assert "no weights" in beliefbench("table results.h5").stdout


def test_a_failure_is_a_row_and_the_study_goes_on(beliefbench, faulty, tmp_path):
    for _ in range(2):
        done = beliefbench("run --construction crashes,throws,exits,killed,chatty --n 2", program=faulty, code=1)
    rows = read_rows(tmp_path / "results.h5")
    assert [(row["status"], row["run"]) for row in rows] == [("failed", 1)] * 4 + [("ok", 0)]
    for row, cause in zip(rows, ("last words", "a bug", "exit code 0", "out of memory")):
        assert cause in row["message"]
    assert "xxx" not in done.stdout


def test_a_weight_that_is_not_a_number_fails_its_case(beliefbench, faulty, tmp_path):
    beliefbench("run --construction not-a-number --n 3", program=faulty, code=1)
    (row,) = read_rows(tmp_path / "results.h5")
    assert row["status"] == "failed" and "NaN" in row["message"]


def test_a_case_that_hit_a_limit_is_tried_again_when_it_rises(beliefbench, faulty, tmp_path):
    def statuses(limits):
        beliefbench("run --n 2", limits, program=faulty)
        return [(row["status"], row["run"]) for row in read_rows(tmp_path / "results.h5")]

    assert statuses("--construction slow --max-seconds 0.2") == [("timeout", 0)]
    assert statuses("--construction slow --max-seconds 0.2 --max-memory 8G") == [("timeout", 0)]
    assert statuses("--construction slow") == [("ok", 2)]
    assert statuses("--construction hungry --max-memory 300M")[1:] == [("too-large", 3)]
    assert statuses("--construction hungry --max-memory 300M")[1:] == [("too-large", 3)]
    assert statuses("--construction hungry,gray")[1:] == [("ok", 5), ("ok", 5)]
    _, hungry, gray = column(tmp_path / "results.h5", "peak_bytes")
    assert gray + 350 * 2**20 < hungry


def test_peak_memory_is_not_the_parents(beliefbench, tmp_path):
    # The parent holds this file's 32 MiB of counts while it starts the small case.
    (tmp_path / "wide.csv").write_text(",".join("01" * 11) + "\n" + ",".join("10" * 11) + "\n")
    beliefbench("run --construction gray --target wide.csv --n 2 --out alone.h5")
    beliefbench("run --construction gray --target wide.csv --n 2,22 --max-memory 100M")
    assert column(tmp_path / "results.h5", "peak_bytes")[0] < column(tmp_path / "alone.h5", "peak_bytes")[0] + 2**24


def test_a_long_case_has_no_warm_up(beliefbench, faulty, tmp_path):
    beliefbench("run --construction slow --n 2", program=faulty, env={"BUILD_LOG": "builds"})
    assert len((tmp_path / "builds").read_text().splitlines()) == 1


def test_more_time_repeats_only_the_search_that_time_cut_short(beliefbench, faulty, tmp_path):
    def searches(seconds):
        beliefbench(f"run --construction gray,wants-steps,wants-time --n 2 --max-seconds {seconds}", program=faulty)
        return [(row["cut_short_by"], row["run"]) for row in read_rows(tmp_path / "results.h5")]

    assert searches(60) == [("", 0), ("iterations", 0), ("time", 0)]
    assert searches(60) == [("", 0), ("iterations", 0), ("time", 0)]
    assert searches(70) == [("", 0), ("iterations", 0), ("time", 2)]


def test_a_search_gets_the_validation_set_and_most_of_the_time(beliefbench, faulty, tmp_path):
    (tmp_path / "a.csv").write_text("0,1\n1,1\n")
    beliefbench("run --construction search:1 --target a.csv --validation a.csv --max-seconds 1", program=faulty,
                env={"BUILD_LOG": "builds"})
    _, seconds, has_validation = (tmp_path / "builds").read_text().split()
    assert 0 < float(seconds) <= 0.8 and has_validation == "1"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_what_is_done(faulty, start, tmp_path, number):
    process = start(faulty, "run --construction gray,hangs --n 2")
    child = wait_for_build(tmp_path)
    os.killpg(process.pid, number)
    assert "1 rows to do" in process.communicate(timeout=60)[1]
    assert process.returncode == -number and not is_alive(child)
    assert column(tmp_path / "results.h5", "status") == ["ok"]
    assert sorted(os.listdir(tmp_path)) == ["builds", "results.h5"]


def test_a_case_past_its_forecast_is_not_promised_to_end_soon(beliefbench, faulty):
    log = beliefbench("run --construction hangs --n 2 --max-seconds 7", program=faulty).stderr
    assert "so far, slower than forecast: hangs/n:2/" in log and " left" not in log


def test_a_suspended_case_is_measured_again(faulty, start, tmp_path):
    def workers():
        return [int(line.split()[0]) for line in (tmp_path / "builds").read_text().splitlines()]

    def has_ended_after_a_nudge():
        with contextlib.suppress(ProcessLookupError):
            os.kill(workers()[-1], signal.SIGCONT)
        return process.poll() is not None

    process = start(faulty, "run --construction suspended --n 2")
    wait_for_build(tmp_path)
    wait_until(has_ended_after_a_nudge)
    [row] = read_rows(tmp_path / "results.h5")
    assert len(set(workers())) == 3 and row["status"] == "ok" and "was suspended" in row["message"]


def test_a_case_finishes_while_its_study_is_paused(faulty, start, tmp_path):
    process = start(faulty, "run --construction slow --n 2")
    child = wait_for_build(tmp_path)
    os.killpg(process.pid, signal.SIGSTOP)
    wait_until(lambda: not is_alive(child))
    os.killpg(process.pid, signal.SIGCONT)
    assert process.wait(timeout=60) == 0
    assert {line.split()[0] for line in (tmp_path / "builds").read_text().splitlines()} == {str(child)}
    assert column(tmp_path / "results.h5", "status") == ["ok"]


def test_a_second_writer_is_refused_and_a_child_dies_with_its_parent(beliefbench, faulty, start, tmp_path):
    process = start(faulty, "run --construction gray,hangs --n 2")
    child = wait_for_build(tmp_path)
    (tmp_path / "link.h5").symlink_to("results.h5")
    for command in ("run --n 2", "run --n 2 --out link.h5", "merge results.h5 --out results.h5"):
        assert "another process is writing" in beliefbench(command, code=2).stderr
    process.kill()
    wait_until(lambda: not is_alive(child))
    assert "gray" in beliefbench("export link.h5").stdout


def test_a_failed_write_loses_nothing(beliefbench, tmp_path):
    # A limit on the size of files stands in for a full disk, which only root could make.
    beliefbench("run --construction gray --n 2")
    limit = (tmp_path / "results.h5").stat().st_size + 8192
    study = "run --construction gray --n 2,3,40..140"
    done = beliefbench(study, code=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "same command goes on" in done.stderr and "HDF5-DIAG" not in done.stderr
    assert column(tmp_path / "results.h5", "n")[0] == 2
    kept = len(beliefbench("export results.h5 --columns n").stdout.splitlines()) - 1
    assert kept > 1 and f"{103 - kept} of 103 rows to do" in beliefbench(study).stderr
    assert column(tmp_path / "results.h5", "n") == [2, 3, *range(40, 141)]


def test_another_kind_of_file_is_not_overwritten(beliefbench, tmp_path):
    beliefbench("run --construction gray --n 2")
    beliefbench("target --n 2 --out kernel.h5")
    (tmp_path / "cut.h5").write_bytes((tmp_path / "results.h5").read_bytes()[:3000])
    for name in ("kernel.h5", "cut.h5"):
        before = (tmp_path / name).read_bytes()
        for command in ("run --n 2 --out", "merge results.h5 --out"):
            assert name in beliefbench(command, name, code=2).stderr
        assert (tmp_path / name).read_bytes() == before


def test_a_colon_in_a_name_does_not_make_a_search(beliefbench, faulty, tmp_path):
    (tmp_path / "a.csv").write_text("0,1\n1,1\n")
    beliefbench("run --construction gray:copy --target a.csv --validation a.csv", program=faulty)
    [row] = read_rows(tmp_path / "results.h5")
    assert (row["searches"], row["pseudocount_from_validation"]) == (0, 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("command", ["report results.h5", "compare --run bin/gnuplot bin/gnuplot"])
def test_no_child_or_temporary_folder_outlives_a_command(beliefbench, program, start, tmp_path, monkeypatch, command,
                                                         number):
    beliefbench("run --construction gray --n 2,3")
    for folder in ("bin", "temporary"):
        (tmp_path / folder).mkdir()
    (tmp_path / "bin/gnuplot").write_text(
        f'#!/bin/sh\n[ "$1" = --help ] && exec echo --benchmark_filter\necho $$ >{tmp_path}/builds\nexec sleep 600\n')
    (tmp_path / "bin/gnuplot").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    process = start(program, command)
    child = wait_for_build(tmp_path)
    assert os.listdir(tmp_path / "temporary")
    process.send_signal(number)
    assert process.wait(timeout=60) == -number
    wait_until(lambda: not is_alive(child))
    assert number == signal.SIGKILL or not os.listdir(tmp_path / "temporary")


def test_a_launcher_may_ignore_sigchld(beliefbench, faulty, tmp_path):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    beliefbench("run --construction gray,crashes --n 2", program=faulty, code=1, preexec_fn=ignore)
    assert "signal 6" in column(tmp_path / "results.h5", "message")[1]
    beliefbench("report results.h5", preexec_fn=ignore)
