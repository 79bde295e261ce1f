"""Catch2's XML reports, as versions 2.13 and 3.16 wrote them, in comparisons and histories."""

import json
import re

import pytest

NAMES = {"sums/short", "sums/short #2", "sums/a <b> & é/long", "sums/other/inner/long", "generated/sum",
         "generated/sum #2", "throws/bad", "fails/before", "empty/nothing"}


@pytest.fixture
def report(repository):
    return lambda version=3: (repository / f"tests/data/inputs/catch2-v{version}.xml").read_text()


@pytest.fixture
def compare(beliefbench, tmp_path):
    def run(old, new, code=0):
        (tmp_path / "old.xml").write_text(old)
        (tmp_path / "new.xml").write_text(new)
        return beliefbench("compare old.xml new.xml --format json", code=code)

    return run


def verdicts(done, wanted):
    return [row["case"] for row in json.loads(done.stdout)["rows"] if row["verdict"] == wanted]


@pytest.mark.parametrize("version", [2, 3])
def test_a_case_is_named_by_its_test_and_sections(beliefbench, report, tmp_path, version):
    (tmp_path / "now.xml").write_text("Running the suite\n" + report(version))
    added = beliefbench("history add history.h5 now.xml --commit c --machine box")
    assert "the test 'fails' failed" in added.stderr
    rows = json.loads(beliefbench("history show history.h5 --format json").stdout)["rows"]
    assert {row["case"] for row in rows} == NAMES


def test_a_doubled_mean_is_slower(compare, report):
    done = compare(report(), report().replace('mean value="8291.2"', 'mean value="16582.4"'), code=1)
    assert verdicts(done, "slower") == ["generated/sum #2"]
    assert "8.2912e-06" in done.stdout


def test_one_interrupted_sample_is_no_regression(compare, report):
    interrupted = report().replace('value="1118.12"', 'value="8974.67"').replace('value="47.992"', 'value="34030.9"')
    assert "sums/short" in verdicts(compare(report(), interrupted), "inconclusive")


def test_a_report_without_analysis_does_not_pass_for_one_without_noise(compare, report):
    bare = re.sub('standardDeviation value="[^"]*"', 'standardDeviation value="0"', report())
    assert not verdicts(compare(bare, bare.replace('mean value="8291.2"', 'mean value="9200"')), "slower")


def test_a_benchmark_that_throws_is_worse(compare, report):
    thrown = report().replace('<mean value="10.4643"', '<failed message="no card"/><mean value="10.4643"')
    done = compare(report(), thrown, code=1)
    assert verdicts(done, "worse") == ["empty/nothing"]
    assert "no card" in done.stdout


@pytest.mark.parametrize("damage, cause", [
    (lambda text: text[:text.index('<mean value="8291.2"')], "line 15: invalid XML.*not have finished"),
    (lambda text: text.replace("8291.2", "8.291,2"), "mean of 'generated/sum #2': '8.291,2' is not a finite number"),
    (lambda text: text.replace("BenchmarkResults", "Other"), "no BENCHMARK ran"),
    (lambda text: text.replace("Catch2TestRun", "testsuites"), "<testsuites>.*--reporter xml"),
])
def test_refusals(compare, report, damage, cause):
    assert re.search("new.xml: .*" + cause, compare(report(), damage(report()), code=2).stderr)
