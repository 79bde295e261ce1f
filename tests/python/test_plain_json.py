"""Any tool's figures, as a JSON list, in comparisons and histories."""

import json
import re

import pytest


@pytest.fixture
def write(tmp_path):
    return lambda name, *entries: (tmp_path / name).write_text(json.dumps(entries, indent=1))


def figure(value, unit="ms", **more):
    return {"name": "a", "value": value, "unit": unit, **more}


@pytest.mark.parametrize("old, new, verdict", [
    (figure([10, 10.1, 9.9]), figure([10_000, 10_100, 9_900], "µs"), "same"),
    (figure(10), figure(0.02, "s"), "slower"),
    (figure(10, "ops/s"), figure(5, "ops/s"), "slower"),
    (figure(10, "ops/s", better="lower"), figure(5, "ops/s", better="lower"), "faster"),
    (figure(10, "fps", better="higher"), figure(20, "fps", better="higher"), "faster"),
    (figure(1, "MiB", exact=True), figure(1100, "KiB", exact=True), "unchanged"),
    (figure(1, "MiB", exact=True), figure(1200, "KiB", exact=True), "worse"),
    (figure(0, "", exact=True), figure(1, "", exact=True), "worse"),
    (figure(-2, "nats", exact=True, better="higher"), figure(-3, "nats", exact=True, better="higher"), "worse"),
    (figure(10, "cycles"), figure(10), "inconclusive"),
    (figure(10), figure([]), "inconclusive"),
])
def test_verdicts(beliefbench, write, old, new, verdict):
    write("old.json", old)
    write("new.json", new)
    code = {"slower": 1, "worse": 1, "inconclusive": 3}.get(verdict, 0)
    done = beliefbench("compare old.json new.json --format json", code=code)
    assert json.loads(done.stdout)["rows"][-1]["verdict"] == verdict


@pytest.mark.parametrize("entries, cause", [
    ([figure(1), {"name": "b", "value": 1}], "entry 2: key 'unit' not found"),
    ([figure(1), figure(2)], "'a' is there twice"),
    ([figure("1")], "no number"),
    ([figure({"mean": 1})], "no number"),
    ([figure(0)], '"exact": true'),
    ([figure(1, better="bigger")], "'bigger'"),
    ([figure(1, exact="yes")], "must be boolean"),
    ([figure(float("nan"))], "line 4"),
])
def test_refusals(beliefbench, write, entries, cause):
    write("bad.json", *entries)
    assert re.search("bad.json: .*" + re.escape(cause), beliefbench("compare bad.json bad.json", code=2).stderr)


def test_a_misspelt_key_gets_a_warning(beliefbench, write):
    write("now.json", figure(1, beter="higher"))
    assert '"beter" is ignored' in beliefbench("compare now.json now.json").stderr


def test_a_history_keeps_the_unit_and_the_direction(beliefbench, write, tmp_path):
    for index, frames in enumerate((60, 61, 60, 61, 30, 30.5, 30)):
        write("now.json", figure(frames, "<fps>", better="higher"))
        beliefbench(f"history add history.h5 now.json --commit c{index} --machine box")
    checked = beliefbench("history check history.h5", code=1)
    assert re.search(r"step +c3 +c4 +6[01].0 <fps> +30.[05] <fps> .*slower", checked.stdout)
    beliefbench("history report history.h5")
    assert re.search("from 6[01].0 &lt;fps&gt; to 30.[05] &lt;fps&gt;", (tmp_path / "history.html").read_text())
    write("new.json", figure(15, "<fps>", better="higher"))
    assert "slower" in beliefbench("compare history.h5 new.json --machine box", code=1).stdout
    write("other.json", figure(15))
    assert "inconclusive" in beliefbench("compare history.h5 other.json --machine box", code=3).stdout
    pooled = beliefbench("history add history.h5 new.json other.json --pool --commit c --machine box", code=2)
    assert "cannot be pooled" in pooled.stderr
