"""history check and compare HISTORY NEW, on the kinds of history that once misled them."""

import json
import shutil

import h5py
import pytest


@pytest.fixture
def add(beliefbench, tmp_path):
    """Writes now.json with one row for each case, and adds it as a commit if one is named."""

    def run(commit, cases, flags="", **context):
        rows = [{"name": name, "time_unit": "ns", **(row if isinstance(row, dict) else {"real_time": row})}
                for name, row in cases.items()]
        (tmp_path / "now.json").write_text(json.dumps({"context": {"host_name": "box", **context}, "benchmarks": rows}))
        if commit:
            beliefbench(f"history add history.h5 now.json --commit {commit} {flags}")

    return run


def changes(beliefbench, code):
    return json.loads(beliefbench("history check history.h5 --format json", code=code).stdout)["rows"]


@pytest.mark.parametrize("name, alarms, others", [
    ("early-step", ["c2"], []), ("close-steps", ["c12", "c14"], []), ("undone-step", ["c18"], ["step", "step"]),
    ("removed-case", [], ["vanished", "step"]), ("bistable", [], [])])
def test_each_kind_of_history_has_its_alarms_at_measured_levels(beliefbench, add, repository, name, alarms, others):
    words = (repository / f"tests/data/histories/{name}.txt").read_text().split()
    for index, word in enumerate(words):
        add(f"c{index}", {"steady": 5} | ({} if word == "-" else {"case": float(word)}))
    rows = changes(beliefbench, code=int(bool(alarms)))
    assert [row["commit"] for row in rows if row["alarm"]] == alarms
    assert [row["shape"] for row in rows if not row["alarm"]] == others
    for level in (row[side] for row in rows if row["shape"] == "step" for side in ("old", "new")):
        assert f"{level * 1e9:.4g}" in words


@pytest.mark.parametrize("values, alarms", [([0, 0, 1], ["c2"]), ([100, 105], []), ([100, 120, 100, 150], ["c3"]),
                                            ([100, 100 + 1 / 3, 100, 150], ["c3"])])
def test_a_counter_without_noise_is_judged_from_one_sample(beliefbench, add, values, alarms):
    for index, value in enumerate(values):
        if index == len(values) - 1:
            add("", {"case": {"real_time": 1, "allocations": value}})
            beliefbench("compare history.h5 now.json", code=int(bool(alarms)))
        add(f"c{index}", {"case": {"real_time": 1, "allocations": value}}, "--metric allocations")
    rows = changes(beliefbench, code=int(bool(alarms)))
    assert [row["commit"] for row in rows if row["alarm"] or row["shape"] == "vanished"] == alarms


@pytest.mark.parametrize("commits, alarms", [
    ([[0, 0], [5, 6]], ["c1"]), ([[100, 100], [200, 201]], ["c1"]),
    ([[0, 0]] + [[50 + n % 2, 51] for n in range(7)], ["c1"]),
    ([[50 + n % 2, 51.5] for n in range(7)] + [[0, 0]], []), ([[0, 0, 0], [0, 0, 1], [0, 1, 1]], []),
    ([[70, 130], [120, 120]], []), ([[80 + 40 * (n % 2), 100] for n in range(7)] + [[105, 105]], [])])
def test_a_counter_that_is_steady_in_some_files_stays_one_series(beliefbench, tmp_path, commits, alarms):
    for index, values in enumerate(commits):
        rows = [{"name": "case", "real_time": 1, "faults": value} for value in values]
        (tmp_path / "now.json").write_text(json.dumps({"context": {"host_name": "box"}, "benchmarks": rows}))
        if index > 0:
            beliefbench("compare history.h5 now.json", code=int(f"c{index}" in alarms))
        beliefbench(f"history add history.h5 now.json --commit c{index} --metric faults")
    rows = changes(beliefbench, code=int(bool(alarms)))
    assert [row["commit"] for row in rows if row["alarm"] or row["shape"] == "vanished"] == alarms
    assert len(json.loads(beliefbench("history show history.h5 --format json").stdout)["rows"]) == len(commits)


def test_a_family_whose_figures_all_grow_faster_is_one_finding(beliefbench, add):
    for commit, power in (("c0", 1), ("", 2)):
        add(commit, {f"dedupe/{n}": {"real_time": 1, "calls": n**power, "steps": 9 * n**power} for n in (8, 32, 128)},
            "--metric calls,steps")
    report = json.loads(beliefbench("compare history.h5 now.json --format json", code=1).stdout)
    (growth,) = (row for row in report["rows"] if row["case"] == "dedupe")
    assert (growth["note"], report["regressions"]) == ("dedupe grew as n^1.0, and now as n^2.0", 1)


def test_a_doubling_in_several_cases_may_be_a_slow_spell_where_those_are_known(beliefbench, add):
    names = "abcdef"
    for index in range(14):
        spell = {4: "ab", 9: "cd"}.get(index, "")
        add(f"c{index}", {name: (100 + index % 3) * (1.6 if name in spell else 1) for name in names})
    for doubled, code in (("f", 1), ("def", 3), ("abcde", 1)):
        add("", {name: 202 if name in doubled else 101 for name in names})
        beliefbench("compare history.h5 now.json --exit-inconclusive 3", code=code)


def test_a_new_meaning_of_threaded_times_is_no_regression(beliefbench, add):
    for index in range(12):
        time = (100 + index % 3) * (1 if index < 6 else 4)
        add(f"c{index}", {"pool/threads:4": time, "plain": time}, library_version="v1.8.5" if index < 6 else "v1.9.0")
    alarm, excused = changes(beliefbench, code=1)
    assert (alarm["case"], alarm["alarm"]) == ("plain", True)
    assert (excused["alarm"], excused["verdict"], "1.9" in excused["note"]) == (False, "skipped", True)


def test_base_leaves_out_what_came_after_a_branch_left(beliefbench, add):
    hashes = [f"{index:x}" * 40 for index in range(12)]
    for index, commit in enumerate(hashes):
        add(commit, {"case": (100 + index % 3) * (2 if index < 7 else 1)} | ({"later": 1} if index > 8 else {}))
    add("", {"case": 202})
    beliefbench("compare history.h5 now.json", code=1)
    for base in (hashes[6], hashes[6][:7]):
        assert "up to commit 6666666666" in beliefbench("compare history.h5 now.json --strict --base", base).stdout
    assert "--base: 'fedcba9' is not" in beliefbench("compare history.h5 now.json --base fedcba9", code=2).stderr
    add("newest", {"case": 1}, "--machine other")
    assert "older than" in beliefbench("compare history.h5 now.json --machine other --base", hashes[6], code=2).stderr


@pytest.mark.parametrize("key, old, new", [("cpu", "Zen 3", "M2"), ("mhz_per_cpu", 3000, 2000), ("num_cpus", 2, 4)])
def test_another_cpu_gets_its_warning(beliefbench, add, key, old, new):
    for index in range(3):
        add(f"c{index}", {"case": 100}, "--machine ci", **{key: old})
    assert "differs" not in beliefbench("compare history.h5 now.json --machine ci").stderr
    add("", {"case": 100}, **{key: new})
    warning = beliefbench("compare history.h5 now.json --machine ci").stderr
    assert all(str(word) in warning for word in ("CPU", old, new))


def test_a_new_host_name_at_each_commit_leads_to_the_flag(beliefbench, add):
    for index in range(6):
        add(f"c{index}", {"case": 100}, host_name=f"runner-{index}")
    assert "--machine" in beliefbench("history check history.h5").stdout
    add("", {"case": 100}, host_name="runner-6")
    assert "add all commits with one --machine" in beliefbench("compare history.h5 now.json", code=2).stderr


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_of_each_version_is_judged_and_goes_on_with_cpu_times(beliefbench, add, repository, tmp_path, version):
    shutil.copy(repository / f"tests/data/history-v{version}.h5", tmp_path / "history.h5")
    (alarm,) = changes(beliefbench, code=1)
    assert alarm["commit"] == "c6"
    add("next", {alarm["case"]: {"real_time": alarm["new"] * 1e9, "cpu_time": 7}}, host_name=alarm["machine"])
    assert [row["commit"] for row in changes(beliefbench, code=1) if row["alarm"]] == ["c6"]
    shown = json.loads(beliefbench("history show history.h5 --metric cpu_time --format json").stdout)["rows"]
    assert shown[-1]["value"] == pytest.approx(7e-9, rel=1e-9, abs=0)
    with h5py.File(tmp_path / "history.h5") as file:
        assert file.attrs["format_version"] == 2
