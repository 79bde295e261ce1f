"""The whole of `verify`, with its largest Boolean functions, as a script would use it."""

import json
import os
import subprocess


def verify(*arguments):
    done = subprocess.run([os.environ["BELIEFBENCH_PROGRAM"], "verify", "--format", "json", *arguments],
                          capture_output=True, text=True, check=False)
    return done.returncode, {(row["paper"], row["result"]): row for row in json.loads(done.stdout)["rows"]}


def test_the_documented_verdicts_exit_0():
    code, rows = verify()
    assert code == 0
    assert rows["Montúfar 2015", "Theorem 8"]["verdict"] == "refuted"
    assert rows["Le Roux and Bengio 2010", "Theorem 6"]["sizes"].endswith("random to 12")


def test_any_other_verdict_exits_1():
    code, rows = verify("--sharpness", "12")
    assert code == 1
    assert rows["Le Roux and Bengio 2010", "Theorem 4"]["verdict"] == "failed"
