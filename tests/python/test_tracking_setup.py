"""The installed scripts on projects that are not this one."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tracked_project import clean_environment, commit_compiled, commit_scripted, git, toolchain

SCRIPTED = "--build 'sh build.sh' --program suite"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", os.environ["BELIEFBENCH_BUILD_DIR"], "--prefix", prefix], check=True,
                   capture_output=True)
    return prefix / "bin"


@pytest.fixture
def project(tmp_path):
    return tmp_path / "my project"


@pytest.fixture
def shell(installed, project):
    environment = {**clean_environment(), **toolchain(), "PATH": f"{installed}:{os.environ['PATH']}"}

    def run(commands, code=0):
        done = subprocess.run(["bash", "-ec", commands], cwd=project, env=environment, text=True, capture_output=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run


def recorded(shell):
    shown = shell("beliefbench history show h.h5 --filter ^a --metric real_time --format json").stdout
    return [(row["commit"], round(row["value"] * 1e9)) for row in json.loads(shown)["rows"]]


def test_the_documented_steps_lead_from_the_first_commit_to_a_page_that_names_the_slowdown(shell, project, repository):
    past, page, each_commit, by_history, by_running = re.findall(
        r"```sh\n(.*?)```", (repository / "docs/tracking-setup.md").read_text(), re.DOTALL)
    commit_compiled(project, 2)
    shell(past)
    assert "cannot be judged yet" in shell(page).stdout

    commits = [commit_compiled(project, milliseconds) for milliseconds in (2.01, 1.99, 2, 3, 3.01, 2.99)]
    shell(past)
    assert "1 alarm" in shell(page, code=1).stdout
    alarms = (project / "history.html").read_text().partition("<h2>Alarms</h2>")[2].partition("</section>")[0]
    assert re.findall("<h3>(.*?)</h3><b>(.*?)</b>", alarms) == [("parse/manual_time", "+50%")]
    assert f'2.00 ms to 3.00 ms (+50%) at <a href="https://example.org/commit/{commits[3]}">' in alarms

    commit_compiled(project, 3)
    shell(each_commit)
    assert "No regression found in 2 cases" in shell(by_history).stdout
    git(project, "switch", "--create", "proposal")
    commit_compiled(project, 3.6)
    for step in (by_history, by_running):
        assert re.search(r"parse/manual_time .* 1\.20\d .*slower", shell(step, code=1).stdout)


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_counts_of_two_commits_name_three_percent_more_work(shell, project):
    commit_compiled(project, 2)
    slower = commit_compiled(project, 2.06)
    done = shell("record-revisions.sh --program build/my_benchmarks --metric instructions h.h5 HEAD~1 HEAD"
                 " -- '--benchmark_filter=^(parse|no such)'")
    assert "Round" not in done.stderr
    (alarm,) = json.loads(shell("beliefbench history check h.h5 --format json", code=1).stdout)["rows"]
    assert (alarm["case"], alarm["metric"], alarm["commit"]) == ("parse/manual_time", "instructions", slower)
    assert "print" not in shell("beliefbench history show h.h5").stdout


def test_a_blind_comparison_is_no_pass_and_a_crash_is_the_new_revisions_fault(shell, project):
    commit_scripted(project, 100)
    commit_scripted(project, 0, build="sed s/50/0/ suite.sh >suite; chmod +x suite")
    command = f"compare-revisions.sh {SCRIPTED} --threshold 5% HEAD~1"
    shell(command, code=3)
    shell(f"git bisect start; {command}", code=125)
    commit_scripted(project, 100, build="install /bin/false suite")
    shell(f"git bisect reset main; {command}~1", code=125)


def test_commits_that_do_not_build_or_run_are_left_out_and_named(shell, project):
    first = commit_scripted(project, 100)
    broken = commit_scripted(project, 200, build="echo no compiler; false")
    empty = commit_scripted(project, 300, build="true")
    crashing = commit_scripted(project, 400, build="install /bin/false suite")
    last = commit_scripted(project, 500)
    done = shell(f"record-revisions.sh {SCRIPTED} --rounds=2 h.h5 {first}..HEAD {first} HEAD", code=1)
    assert recorded(shell) == [(first, 100), (last, 500)]
    assert dict(re.findall(r"(\w+) is left out: it (\w+ \w+ \w+)", done.stderr)) == {
        broken: "does not build", empty: "does not build", crashing: "fails to run"}
    assert "no compiler" in done.stderr
    assert git(project, "status", "--porcelain") == "?? h.h5"


def test_another_build_command_starts_afresh(shell, project):
    commit_scripted(project, 100)
    for nanoseconds in (200, 300):
        cached = f"test -f cache || sed s/100/{nanoseconds}/ suite.sh >cache; install cache suite"
        shell(f"record-revisions.sh --build '{cached}' --program suite --rounds 1 h.h5 HEAD")
        assert recorded(shell)[0][1] == nanoseconds


def test_each_commit_is_built_with_its_own_submodule(shell, project, tmp_path):
    commit_scripted(tmp_path / "part", 100)
    commit_scripted(project, 0, build="install part/suite.sh suite")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", "../part")
    commit_scripted(project, 0, build="install part/suite.sh suite")
    commit_scripted(project / "part", 200)
    git(project / "part", "push", "origin", "HEAD:refs/heads/next")
    git(project, "commit", "--all", "--message", "Take the next part")
    (tmp_path / "settings").write_text("[protocol.file]\nallow = always\n")
    shell(f"GIT_CONFIG_GLOBAL={tmp_path}/settings record-revisions.sh {SCRIPTED} --rounds 1 h.h5 HEAD~2..HEAD")
    assert [nanoseconds for _, nanoseconds in recorded(shell)] == [100, 200]


@pytest.mark.parametrize("command, cause", [
    ("compare-revisions.sh --build make HEAD", "--build needs --program"),
    ("compare-revisions.sh --program /bin/true HEAD", "inside the checkout"),
    (f"compare-revisions.sh {SCRIPTED} HEAD --treshold 5%", "--threshold"),
    (f"compare-revisions.sh {SCRIPTED} --alpha 7 HEAD", "--alpha"),
    (f"compare-revisions.sh {SCRIPTED} HEAD --metric speed", "'speed'"),
    ("compare-revisions.sh HEAD --build 'install /bin/false suite' --program suite", "or in the old revision"),
    ("compare-revisions.sh HEAD", "give --program"),
    ("compare-revisions.sh HEAD --build true --program suite", "no program named suite"),
    (f"record-revisions.sh {SCRIPTED} HEAD main", "name the history file first"),
    (f"record-revisions.sh {SCRIPTED} h.h5 HEAD nowhere", "'nowhere' is not a revision"),
    (f"record-revisions.sh {SCRIPTED} h.h5 HEAD..HEAD", "no commit"),
    (f"record-revisions.sh {SCRIPTED} build.sh HEAD", "build.sh"),
    (f"record-revisions.sh {SCRIPTED} h.h5 HEAD --benchmark_filter=x", "go after --"),
])
def test_bad_usage_names_its_cause(shell, project, command, cause):
    commit_scripted(project, 100)
    assert cause in shell(command, code=128).stderr
    assert git(project, "status", "--porcelain") == ""
