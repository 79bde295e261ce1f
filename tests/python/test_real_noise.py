"""compare on successive runs of one unchanged program on a shared machine."""

import runpy

import pytest


@pytest.mark.parametrize("series", ["busy", "idle"])
def test_real_noise_seldom_raises_an_alarm_and_seldom_hides_a_doubling(program, repository, series):
    script = runpy.run_path(repository / "bench/tracking/files.py")
    runs = script["read_series"](repository / f"tests/data/timings-{series}.csv")[-30:]
    tally = script["measure"](program, runs, 3)
    assert tally["alarms"] <= 0.03 * tally["pairs"] and tally["found"] >= 0.85 * tally["pairs"]
    assert tally["growth"] == 0
