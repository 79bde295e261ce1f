"""What users made stays as it is, and what a release wrote opens whole."""

import io
import json
import os
import shutil
from xml.etree import ElementTree

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray
from results_reader import column, read_rows

STUDY = "run --construction gray --n"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def annotate(path, ours):
    """Adds one of everything, beside and on the dataset `ours`."""
    beside = os.path.dirname(ours)
    xarray.Dataset({"loss": ("step", [3.0, 2.0])}, {"step": [10, 20]}).to_netcdf(
        path, "a", group="curve", engine="h5netcdf")
    with h5py.File(path, "r+") as file:
        file.attrs.update(note="für später", empty=h5py.Empty("f"), blank="", large=np.arange(20000),
                          ours=file[ours].ref, **{f"many{number}": number for number in range(20)})
        file[beside].attrs["where"] = "beside"
        file[ours].attrs["units"] = ["nats", "bits"]
        file[f"{beside}/matrix"] = np.eye(3, dtype="f4")
        file[f"{beside}/alias"] = h5py.SoftLink(ours)
        file[f"{beside}/far"] = h5py.ExternalLink("results.h5", "/runs/cores")
        file["mine/words"] = ["a", "bc"]
        file["mine/words"].attrs.update({f"many{number}": str(number) for number in range(20)})
        file["mine/loop"] = file["mine"]
        file["mine/type"] = np.dtype([("a", "i2"), ("b", "f8")])
        file.create_dataset("mine/pairs", data=np.array([(1, 2.5)], file["mine/type"].dtype), dtype=file["mine/type"])
        file.create_dataset("mine/packed", data=np.arange(1000), compression="lzf")
        file.create_dataset("mine/references", (2,), h5py.ref_dtype)[0] = file["mine/words"].ref
        file["mine"].attrs["region"] = file["mine/packed"].regionref[5:7]


def check_annotations(path, ours):
    beside = os.path.dirname(ours)
    with xarray.open_dataset(path, group="curve", engine="h5netcdf") as curve:
        assert curve.loss.sel(step=20) == 2
    with h5py.File(path) as file:
        assert (file.attrs["note"], file.attrs["many19"], file.attrs["large"][-1]) == ("für später", 19, 19999)
        assert file.attrs["empty"] == h5py.Empty("f") and file[file.attrs["ours"]] == file[ours]
        assert file[beside].attrs["where"] == "beside" and list(file[ours].attrs["units"]) == ["nats", "bits"]
        assert file[beside]["matrix"].dtype == "f4" and np.array_equal(file[beside]["matrix"], np.eye(3))
        assert file[beside].get("alias", getlink=True).path == ours
        assert file[beside].get("far", getlink=True).filename == "results.h5"
        mine = file["mine/loop"]
        assert list(mine["words"].asstr()) == ["a", "bc"] and mine["words"].attrs["many19"] == "19"
        assert mine["pairs"][0]["b"] == 2.5 and mine["type"].dtype.names == ("a", "b")
        assert file[mine["references"][0]] == mine["words"] and not mine["references"][1]
        assert list(mine["packed"][mine.attrs["region"]]) == [5, 6]


@pytest.mark.parametrize("ours, commands", [
    ("/results/error_tv", [f"{STUDY} 2 --out file.h5"] * 2 + [f"{STUDY} 2..5 --out file.h5",
                                                              "merge results.h5 --out file.h5"]),
    ("/entries/commit", [f"history add file.h5 results.h5 --commit {commit}" for commit in "abc"]),
    ("/layers/weights", [f"build --construction {name} --n 2 --out file.h5" for name in ("gray", "montufar-fixed")]),
    ("/rbm/weights", [f"build --construction gray --n {n} --out file.h5" for n in (2, 3)]),
    ("/kernel", [f"target --n {n} --out file.h5" for n in (2, 3)]),
])
def test_a_rewritten_file_keeps_all_that_a_user_added(beliefbench, tmp_path, ours, commands):
    beliefbench(STUDY, "6")
    beliefbench(commands[0])
    annotate(tmp_path / "file.h5", ours)
    for command in commands[1:]:
        beliefbench(command)
        check_annotations(tmp_path / "file.h5", ours)


def test_a_users_column_grows_with_the_rows_unless_that_would_change_it(beliefbench, tmp_path):
    beliefbench(STUDY, "2")
    with h5py.File(tmp_path / "results.h5", "r+") as file:
        file["results"].update(score=[0.5], large=np.array([2**64 - 1], "u8"))
        file["results/score"].attrs["units"] = "points"
    beliefbench(STUDY, "2,3")
    with h5py.File(tmp_path / "results.h5", "r+") as file:
        assert np.array_equal(file["results/score"], [0.5, np.nan], equal_nan=True)
        assert file["results/score"].attrs["units"] == "points" and list(file["results/large"]) == [2**64 - 1]
        del file["results/layers"]
        file["results/layers"] = [1]
    assert "/results/layers has 1 rows" in beliefbench("export results.h5", code=2).stderr


def test_nothing_of_ours_outlives_the_network_or_kernel_that_it_described(beliefbench, tmp_path):
    def names(path):
        with h5py.File(tmp_path / path) as file:
            found = list(file.attrs)
            file.visit(found.append)
        return sorted(found)

    (tmp_path / "a.csv").write_text("a,b\n0,1\n1,1\n")
    beliefbench("build --construction gray --target a.csv --out used.h5")
    beliefbench("eval used.h5 --out kernel.h5")
    for path in ("used.h5", "fresh.h5"):
        beliefbench("build --construction montufar-fixed --n 2 --out", path)
    assert names("used.h5") == names("fresh.h5")
    beliefbench("target --n 2 --out kernel.h5")
    assert names("kernel.h5") == ["format", "format_version", "kernel"]


def test_a_users_dataset_may_have_the_name_of_a_group_of_ours_until_that_is_needed(beliefbench, tmp_path):
    build = "build --n 2 --out file.h5 --construction"
    beliefbench(build, "montufar-fixed")
    with h5py.File(tmp_path / "file.h5", "r+") as file:
        file.update(rbm=[1], columns=[2])
    beliefbench("eval file.h5")
    beliefbench(build, "montufar-fixed")
    assert "its /rbm would be lost" in beliefbench(build, "gray", code=2).stderr
    with h5py.File(tmp_path / "file.h5") as file:
        assert (file["rbm"][0], file["columns"][0]) == (1, 2)


@pytest.mark.parametrize("locking", [True, False])
def test_a_file_that_is_open_for_writing_is_left_alone(beliefbench, tmp_path, locking):
    beliefbench(STUDY, "2")
    with h5py.File(tmp_path / "results.h5", "r+", locking=locking) as file:
        for command in ("table results.h5", f"{STUDY} 3"):
            assert "is open for writing" in beliefbench(command, code=2).stderr
        file.attrs["note"] = 1
    with h5py.File(tmp_path / "results.h5", locking=locking):
        beliefbench(STUDY, "3")
    with h5py.File(tmp_path / "results.h5") as file:
        assert file.attrs["note"] == 1 and list(file["results/n"]) == [2, 3]


def test_a_users_lock_file_is_not_ours(beliefbench, tmp_path):
    (tmp_path / "pixi.lock").write_text("mine")
    beliefbench("target --n 2 --out pixi")
    assert (tmp_path / "pixi.lock").read_text() == "mine"


@pytest.mark.parametrize("name, content, command", [
    *((f"main.{kind}", b"mine", "report results.h5 --figures .") for kind in ("pdf", "svg", "gp", "csv")),
    ("report.html", b"<!DOCTYPE html><p>mine", "report results.h5 --figures ."),
    ("history.html", b"<!DOCTYPE html><p>mine", "history report history.h5"),
    *(("results.h5.journal", content, command) for content in (b"mine", b"\0" * 64 + b"mine", b"belief\0\0mine")
      for command in (f"{STUDY} 4", "merge results.h5 --out results.h5")),
    ("results.shard-0-of-2.h5", b"mine", f"{STUDY} 2 --shard 0/2"),
])
def test_a_file_that_was_not_named_is_replaced_only_if_it_is_ours(beliefbench, tmp_path, name, content, command):
    beliefbench(STUDY, "2,3")
    beliefbench("history add history.h5 results.h5 --commit a")
    (tmp_path / name).write_bytes(content)
    before = contents(tmp_path)
    assert name in beliefbench(command, code=2).stderr
    assert contents(tmp_path) == before


def test_our_pages_and_figures_are_replaced_until_one_is_restyled(beliefbench, tmp_path):
    for n in ("2,3", "4"):
        beliefbench(STUDY, n)
        beliefbench("report results.h5 --figures paper")
        beliefbench("history add history.h5 results.h5 --commit", n)
        beliefbench("history report history.h5")
    assert 4 in set(pd.read_csv(tmp_path / "paper/main.csv").x)
    with open(tmp_path / "paper/main.gp", "a") as script:
        script.write("# mine\n")
    before = contents(tmp_path / "paper")
    assert "main.gp" in beliefbench("report results.h5 --n 2,3 --figures paper", code=2).stderr
    assert contents(tmp_path / "paper") == before


def test_any_name_gives_well_formed_svg(beliefbench, tmp_path):
    name = "a]]>b<&#\x01\uffff.csv"
    (tmp_path / name).write_text("0,1,1\n1,1,0\n")
    beliefbench(STUDY, "2,3 --target", name)
    beliefbench("report results.h5 --figures paper")
    texts = ["".join(ElementTree.parse(path).getroot().itertext()) for path in tmp_path.glob("paper/*.svg")]
    assert any("a]]>b<&#" in text.replace("\u200b", "") for text in texts)


def test_an_unfinished_study_says_what_it_lacks(beliefbench, repository, tmp_path):
    # Killed with one row in the file, one in the journal and one to do.
    for name in ("results-v1.h5", "results-v1.h5.journal"):
        shutil.copy(repository / "tests/data" / name, tmp_path)
    gap = "unfinished: 1 of its 3 rows are missing"
    assert gap in beliefbench("table results-v1.h5").stdout
    assert any(gap in note for note in json.loads(beliefbench("table results-v1.h5 --format json").stdout)["notes"])
    assert gap in beliefbench("export results-v1.h5").stderr
    assert gap in beliefbench("merge results-v1.h5 --out all.h5", code=1).stderr
    beliefbench("report all.h5")
    assert gap in (tmp_path / "report.html").read_text()
    beliefbench(STUDY, "2,3,23 --threads 1 --max-memory 10M --out all.h5")
    assert "unfinished" not in beliefbench("table all.h5").stdout


def test_the_second_releases_files_open_whole(beliefbench, repository, tmp_path):
    released = repository / "tests/data/second-release"
    shutil.copytree(released, tmp_path, dirs_exist_ok=True)
    exported = pd.read_csv(io.StringIO(beliefbench("export results.h5").stdout), dtype=str, keep_default_na=False)
    for name in ("case_id", "message", "counting_bound", "precision"):
        assert list(exported[name]) == column(released / "results.h5", name)

    beliefbench(STUDY, "3")
    for group in ("results", "runs"):
        old, new = (read_rows(folder / "results.h5", group) for folder in (released, tmp_path))
        assert len(new) == len(old) + 1
        assert repr([{name: row[name] for name in old[0]} for row in new[:-1]]) == repr(old)

    beliefbench("compare history.h5", released / "results.h5", "--machine test --metric noise-free --strict")
    figures = json.loads(beliefbench("eval network.h5 --target kernel.h5 --format json").stdout)
    assert (figures["n"], figures["error_tv"] < 1e-12) == (3, True)
