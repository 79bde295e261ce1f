"""The revision scripts in each kind of repository. They must build what was committed, and leave the user's alone."""

import json
import os
import shutil
import subprocess

import pytest

from tracked_project import SUITE, clean_environment, commit, commit_scripted, git

needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
FROM_PART = "install part/suite.sh suite"
SSH = "git@example.invalid:part.git"


def users_files(folder):
    """All but what a fetch adds."""
    return {path: path.read_bytes() for path in folder.rglob("*")
            if path.is_file() and not {"build-revisions", "objects", "lfs"} & set(path.relative_to(folder).parts)}


@pytest.fixture
def script(program, repository, tmp_path):
    def run(project, name, *arguments, code=0):
        before = users_files(tmp_path)
        done = subprocess.run([repository / "scripts" / name, "--build=sh build.sh", "--program=suite", *arguments],
                              cwd=project, env={**clean_environment(), "BELIEFBENCH": str(program)}, text=True,
                              capture_output=True)
        assert done.returncode == code, done.stdout + done.stderr
        assert users_files(tmp_path) == before
        return done

    return run


@pytest.fixture
def built(script, beliefbench):
    """The times of the newest commits, oldest first, as their builds give them."""

    def times(project, count=2):
        history = project / "build-revisions/h.h5"
        history.parent.mkdir(exist_ok=True)
        history.unlink(missing_ok=True)
        script(project, "record-revisions.sh", "--rounds=1", history, *(f"HEAD~{back}" for back in range(count)))
        shown = beliefbench("history show", history, "--filter ^a --metric real_time --format json").stdout
        return [round(row["value"] * 1e9) for row in json.loads(shown)["rows"]]

    return times


@pytest.fixture
def origin(tmp_path):
    return tmp_path / "origin"


def clone(origin, *options):
    git(origin.parent, "clone", *options, origin.as_uri(), "my clone")
    return origin.parent / "my clone"


def with_submodule(origin):
    """Its last two commits take 100 and 200 from the submodule."""
    commit_scripted(origin.parent / "part", 100)
    commit_scripted(origin, 0, f"git submodule update --init && {FROM_PART}")
    git(origin, "submodule", "add", "../part")
    git(origin, "commit", "--message", "Add a part")
    commit_scripted(origin.parent / "part", 200)
    git(origin, "submodule", "update", "--remote")
    git(origin, "commit", "--all", "--message", "Take the next part")
    return origin


@needs_lfs
@pytest.mark.parametrize("options", [[], ["--skip-smudge"]])
def test_large_files_come_from_the_repository_or_its_remote(built, origin, options):
    commit_scripted(origin, 0)
    git(origin, "lfs", "install", "--local")
    commit(origin, {".gitattributes": "suite.sh filter=lfs -text\n"})
    for nanoseconds in (100, 200):
        commit_scripted(origin, nanoseconds, "git diff --exit-code HEAD && install suite.sh suite")
    project = clone(origin)
    git(project, "lfs", "install", "--local", "--skip-repo", *options)
    commit_scripted(project, 300)
    assert built(project, 3) == [100, 200, 300]


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0", "--depth=2", "--sparse"])
def test_a_clone_that_lacks_some_objects_or_files(built, origin, option):
    commit_scripted(origin, 0)
    (origin / "part").mkdir()
    for nanoseconds in (100, 200):
        commit(origin, {"part/suite.sh": SUITE.replace("TIME", str(nanoseconds)),
                        "build.sh": f"git log >/dev/null && {FROM_PART}"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    assert built(clone(origin, option)) == [100, 200]


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_build_can_describe_its_commit(built, script, origin, object_format):
    git(origin.parent, "init", f"--object-format={object_format}", origin)
    build = 'v=$(git describe --dirty) && sed "s/TIME/$((${v%-g*}))/" suite.sh >suite && chmod +x suite'
    commit(origin, {"suite.sh": SUITE, "build.sh": build})
    git(origin, "tag", "--annotate", "--message=A release", "500")
    commit(origin, {"notes": "later"})
    assert built(origin) == [500, 499]
    script(origin, "compare-revisions.sh", "500")


def test_work_in_progress_hooks_and_worktrees_are_left_alone(built, origin, tmp_path):
    for nanoseconds in (100, 200):
        commit_scripted(origin, nanoseconds, "git config user.name build && git tag -f built && install suite.sh suite")
    linked = tmp_path / "linked"
    git(origin, "worktree", "add", linked)
    git(origin, "config", "core.splitIndex", "true")
    for folder in (origin, linked):
        (folder / "suite.sh").write_text("staged")
        git(folder, "add", "suite.sh")
        (folder / "suite.sh").write_text("not staged")
    for name in ("post-checkout", "post-index-change", "reference-transaction"):
        hook = origin / ".git/hooks" / name
        hook.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
        hook.chmod(0o755)
    git(origin, "config", "core.hooksPath", hook.parent)
    assert built(origin) == built(linked) == [100, 200]


def test_a_submodule_with_an_ssh_address_comes_from_the_users_copy(built, origin):
    with_submodule(origin)
    git(origin, "submodule", "set-url", "part", SSH)
    git(origin, "commit", "--all", "--message", "Move the part")
    assert built(origin, 1) == [200]
    git(origin, "submodule", "deinit", "part")
    assert built(origin, 3) == [100, 200, 200]


@pytest.mark.parametrize("options", [[], ["--recurse-submodules", "--shallow-submodules"]])
def test_a_submodules_commit_that_the_user_lacks_is_fetched(built, origin, options):
    assert built(clone(with_submodule(origin), *options)) == [100, 200]


def test_a_submodule_inside_a_submodule(built, origin, tmp_path):
    project = tmp_path / "outer"
    with_submodule(origin)
    commit_scripted(project, 0, "install 'a b/part/suite.sh' suite")
    git(project, "submodule", "add", "../origin", "a b")
    for revision in ("main~1", "main"):
        git(project / "a b", "checkout", revision)
        git(project, "commit", "--all", "--message", "Take it")
    git(project, "submodule", "update", "--init", "--recursive")
    for name in ("origin", "part"):
        shutil.rmtree(tmp_path / name)
    assert built(project) == [100, 200]


def test_a_submodule_that_is_gone_or_out_of_reach_leaves_no_files(built, script, origin):
    with_submodule(origin)
    optional = f"{FROM_PART} || install suite.sh suite"
    git(origin, "submodule", "set-url", "part", SSH)
    git(origin, "add", ".gitmodules")
    commit_scripted(origin, 300, optional)
    project = clone(origin)
    assert "part cannot be fetched" in script(project, "compare-revisions.sh", "HEAD").stderr
    git(origin, "rm", "part")
    commit_scripted(origin, 300, optional)
    assert built(origin) == [200, 300]


def test_a_file_that_did_not_change_is_not_written_again(script, origin):
    for nanoseconds in (100, 101):
        commit_scripted(origin, nanoseconds)
    script(origin, "compare-revisions.sh", "HEAD", "HEAD~1")
    kept = origin / "build-revisions/new/build.sh"
    before = os.stat(kept).st_mtime_ns
    script(origin, "compare-revisions.sh", "HEAD", "HEAD")
    assert os.stat(kept).st_mtime_ns == before
