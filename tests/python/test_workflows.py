"""The shell steps of the example workflows, against a local git remote and a stand-in for GitHub's comments."""

import json
import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import h5py
import pytest
import yaml

from tracked_project import clean_environment, commit_compiled, commit_scripted, git, toolchain

WORKFLOWS = Path(__file__).resolve().parents[2] / "examples/workflows"
BOT = {"login": "github-actions[bot]"}


class Run:
    """One run of a workflow's job, in a partial clone as actions/checkout makes it."""

    def __init__(self, name, folder, remote, tools, **variables):
        workflow = yaml.safe_load((WORKFLOWS / f"benchmark-{name}.yml").read_text())
        self.steps = {step.get("name"): step.get("run") for step in next(iter(workflow["jobs"].values()))["steps"]}
        self.checkout, self.temp = folder / "checkout", folder / "temp"
        self.temp.mkdir(parents=True)
        git(folder, "clone", "--filter=blob:none", remote.as_uri(), self.checkout)
        self.environment = {
            **clean_environment(), **{name: str(value) for name, value in workflow["env"].items()},
            "PATH": f"{tools}:{os.environ['PATH']}", "BUILD": "sh build.sh", "PROGRAM": "suite", "COUNT": "false",
            "RUNNER_TEMP": str(self.temp), "RESULTS": str(self.temp / "results"), "GITHUB_RUN_ID": "1",
            "GITHUB_OUTPUT": str(self.temp / "output"), "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "GITHUB_SERVER_URL": "https://example.org", "GITHUB_REPOSITORY": "owner/words", "no_proxy": "127.0.0.1",
            **variables}

    def step(self, name, code=0):
        done = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", self.steps[name]], cwd=self.checkout,
                              env=self.environment, text=True, capture_output=True)
        assert done.returncode == code, done.stdout + done.stderr
        return self


class Comments(BaseHTTPRequestHandler):
    def reply(self, content):
        self.send_response(200 if self.headers["Authorization"] == "Bearer token" else 401)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def body(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]

    def do_GET(self):
        page = int(re.fullmatch(r"/repos/owner/words/issues/7/comments\?per_page=100&page=(\d+)", self.path)[1])
        self.reply(self.server.comments[100 * (page - 1):100 * page])

    def do_POST(self):
        assert self.path == "/repos/owner/words/issues/7/comments"
        self.server.comments.append({"id": len(self.server.comments), "user": BOT, "body": self.body()})
        self.reply({})

    def do_PATCH(self):
        number = int(re.fullmatch(r"/repos/owner/words/issues/comments/(\d+)", self.path)[1])
        self.server.comments[number]["body"] = self.body()
        self.reply({})


@pytest.fixture
def github():
    with HTTPServer(("127.0.0.1", 0), Comments) as server:
        server.comments = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def remote(tmp_path):
    commit_scripted(tmp_path / "remote", 100)
    git(tmp_path / "remote", "config", "uploadpack.allowFilter", "true")
    return tmp_path / "remote"


@pytest.fixture
def start(program, repository, remote, tmp_path_factory):
    tools = f"{program.parent}:{repository / 'scripts'}"
    return lambda name, **variables: Run(name, tmp_path_factory.mktemp("run"), remote, tools, **variables)


@pytest.fixture
def start_pull_request(start, github):
    return lambda origin="owner/words", **variables: start(
        "pull-request", GITHUB_API_URL=f"http://127.0.0.1:{github.server_port}", TOKEN="token", NUMBER="7",
        HEAD_COMMIT="abc", HEAD_REPOSITORY=origin, **variables)


def commits_in_history(remote):
    copy = remote.parent / "copy"
    git(remote.parent, "clone", "--branch", "benchmark-history", remote, copy)
    assert git(copy, "ls-files").split() == ["history.h5", "page/index.html"]
    with h5py.File(copy / "history.h5") as file:
        return set(file["entries/commit"].asstr()[:])


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_them():
    subprocess.run(["actionlint", *WORKFLOWS.glob("*.yml")], check=True)


def test_nothing_is_published_unless_asked_for():
    workflow = yaml.safe_load((WORKFLOWS / "benchmark-history.yml").read_text())
    (publishing,) = [job for job in workflow["jobs"].values() if "pages" in job["permissions"]]
    assert "needs.record.outputs.publish == 'true'" in publishing["if"].strip("${} ").split(" && ")
    assert workflow["jobs"]["record"]["outputs"]["publish"] == "${{ env.REPLACE_PAGES_SITE }}"
    assert workflow["env"]["REPLACE_PAGES_SITE"] == "false"


def test_a_failed_or_repeated_run_keeps_its_cache_and_names_its_artifacts_anew():
    for file in WORKFLOWS.glob("*.yml"):
        steps = [step for job in yaml.safe_load(file.read_text())["jobs"].values() for step in job["steps"]]
        order = [step.get("name") or step.get("uses", "").partition("@")[0] for step in steps]
        assert order[order.index("Install beliefbench") + 1] == "actions/cache/save"
        for action, step in zip(order, steps):
            if "artifact" in action or action == "actions/deploy-pages":
                assert "github.run_attempt" in step["with"]["name" if "artifact" in action else "artifact_name"]


def test_nights_add_up_to_a_page_with_an_alarm(start, start_pull_request, remote):
    for night, nanoseconds in enumerate((100, 101, 100, 150, 151, 150)):
        commit_scripted(remote, nanoseconds)
        run = start("history").step("Measure").step("Add to the history")
        run.step("Fail while an alarm stands or a case is missing", code=int(night == 5))
    assert (run.temp / "output").read_text() == "recorded=true\n"
    link = f"https://example.org/owner/words/commit/{git(remote, 'rev-parse', 'HEAD~2')}"
    assert f'(+50%) at <a href="{link}">' in git(remote, "show", "benchmark-history:page/index.html")

    commit_scripted(remote, 200)
    run = start_pull_request().step("Compare with the history", code=1)
    assert (run.temp / "Timings.md").read_text().startswith("**1 regression in 2 cases.**")

    # This branch left before the step, and its own base was never measured.
    git(remote, "switch", "--create", "early", "HEAD~4")
    commit_scripted(remote, 101)
    commit_scripted(remote, 150)
    run = start_pull_request().step("Compare with the history", code=1)
    assert git(remote, "rev-parse", "--short", "HEAD~2") in (run.temp / "Timings.md").read_text()


@pytest.mark.parametrize("earlier_nights", [0, 1])
def test_a_run_that_is_overtaken_loses_no_entry(start, remote, earlier_nights):
    commits = set()

    def measured():
        commits.add(commit_scripted(remote, 100))
        return start("history").step("Measure")

    for _ in range(earlier_nights):
        measured().step("Add to the history")
    slow, quick = measured(), measured()
    # The whole of the quick run's step falls between the slow run's commit and its push.
    (quick.temp / "step").write_text(quick.steps["Add to the history"])
    hook = slow.checkout / ".git/hooks/post-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f'#!/bin/sh\nrm "$0"\nunset GIT_INDEX_FILE\ncd "{quick.checkout}"\nbash -e "{quick.temp}/step"\n')
    hook.chmod(0o755)
    slow.step("Add to the history")
    assert commits_in_history(remote) == commits


def test_a_remote_that_cannot_be_reached_starts_no_new_history(start, remote):
    run = start("history").step("Measure")
    remote.rename(remote.parent / "away")
    run.step("Add to the history", code=128)
    assert not (run.checkout / "history.h5").exists()


def test_one_comment_is_kept_up_to_date(start_pull_request, remote, github):
    others = [{"id": number, "user": {"login": "someone"}, "body": "<!-- beliefbench -->"} for number in range(120)]
    github.comments += [dict(each) for each in others]
    for nanoseconds, build, code, words in [(150, "install suite.sh suite", 1, "**1 regression in 2 cases.**"),
                                            (150, "install suite.sh suite", 0, "**No regression found in 2 cases.**"),
                                            (150, "false", 125, "**Nothing could be judged.**")]:
        commit_scripted(remote, nanoseconds, build)
        start_pull_request().step("Compare with the base", code).step("Write the comment")
        assert github.comments[:-1] == others
        assert words in github.comments[-1]["body"]


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_one_build_of_each_side_gives_counts_and_timings(start, start_pull_request, remote, github, tmp_path):
    commit_compiled(remote, 2)
    commit_compiled(remote, 2.06)
    build = f"echo built >>'{tmp_path}/builds' && cmake -S . -B build && cmake --build build"
    run = start_pull_request(COUNT="true", BUILD=build, PROGRAM="build/my_benchmarks", **toolchain())
    run.step("Compare with the base", code=1).step("Write the comment")
    (comment,) = github.comments
    _, counts, timings = re.split(r"### (?:Counts|Timings)\n\n", comment["body"])
    assert counts.startswith("**1 regression") and "parse_seconds" in counts.replace("\\", "")
    assert timings.startswith("**No regression found")
    assert (tmp_path / "builds").read_text() == "built\n" * 2

    old, new = ({"COUNT": "true", "BUILD": f"ln -s '{run.checkout}/build-revisions/{side}/build'",
                 "PROGRAM": "build/my_benchmarks"} for side in ("old", "new"))
    start("history", **old).step("Measure").step("Add to the history")
    commit_compiled(remote, 2.06)
    run = start_pull_request(**new).step("Compare with the history", code=1)
    assert (run.temp / "Counts.md").read_text().startswith("**1 regression")


def test_a_long_report_is_cut_and_stays_text(start_pull_request, github):
    line = '| "$(false)" `é` \\ |\n'
    run = start_pull_request(COUNT="true")
    for part in ("Counts", "Timings"):
        (run.temp / f"{part}.md").write_text(line * 9000)
    run.step("Write the comment")
    body = github.comments[0]["body"]
    assert len(body) < 65536 and body.count("cut off") == body.count(line * 1000) == 2
    assert (run.temp / "summary").read_text().count(line) == 18000


def test_a_fork_gets_the_summary_and_no_comment(start_pull_request, github):
    run = start_pull_request("someone/words").step("Write the comment")
    assert "Nothing could be judged" in (run.temp / "summary").read_text()
    assert github.comments == []
