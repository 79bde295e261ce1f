"""Tables and reports of real studies, read by the programs that users hand them to."""

import csv
import html
import io
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import h5py
import numpy as np
import pandas as pd
import pytest

AWKWARD = "=a_b & 5% #1 $x^2$ {y} ~\\z <i>'\"|`w` [é中].csv"


@pytest.fixture(scope="module")
def study(program, tmp_path_factory):
    """Something for every view, on a generator and on a file with an awkward name."""
    folder = tmp_path_factory.mktemp("study")
    (folder / AWKWARD).write_text("0,0,1\n0,1,1\n1,1,0\n1,1,0\n1,0,1\n")
    for flags in (["--n", "2..4", "--k", "0,1", "--seed", "1,2"],
                  ["--construction", "gray", "--n", "4", "--sharpness", "2,4,minimal"],
                  ["--construction", "gray", "--n", "3", "--tolerance", "1e-3", "--threads", "1,2"],
                  ["--construction", "gray,montufar-fixed", "--n", "60"],
                  ["--construction", "gray,montufar-fixed", "--target", AWKWARD, "--test", AWKWARD,
                   "--budget", "1,15,100"]):
        subprocess.run([program, "run", *flags, "--out", "study.h5"], cwd=folder, check=True, capture_output=True)
    return folder / "study.h5"


def test_export_gives_every_row_to_the_bit(beliefbench, study):
    rows = json.loads(beliefbench("export", study, "--format json").stdout)["rows"]
    frame = pd.read_csv(io.StringIO(beliefbench("export", study).stdout), float_precision="round_trip")
    with h5py.File(study) as file:
        errors = file["results/error_tv"][:]
    np.testing.assert_array_equal(frame["error_tv"], errors)
    np.testing.assert_array_equal(np.array([row["error_tv"] for row in rows], dtype=float), errors)
    assert rows[-1]["target"] == AWKWARD
    assert frame["target"].iloc[-1] == "'" + AWKWARD


def test_medians_are_those_that_pandas_finds(beliefbench, study):
    chosen = "--target dirichlet --n 2..4 --tolerance 1e-6 --where asked_sharpness=auto"
    rows = pd.read_csv(io.StringIO(beliefbench("export", study, chosen).stdout))
    table = pd.read_csv(io.StringIO(beliefbench("table", study, chosen, "--format csv").stdout))
    rows["seconds"] = rows["build_seconds"] + rows["eval_seconds"]
    keys, figures = ["construction", "k", "n"], ["parameters", "error_tv", "seconds"]
    assert len(table) == 30
    np.testing.assert_allclose(table.set_index(keys).sort_index()[figures], rows.groupby(keys)[figures].median())


def test_the_table_says_why_theorem_8_misses(beliefbench, study):
    lines = beliefbench("table", study, "--k 1").stdout.splitlines()
    assert any("Above the tolerance" in line and "Theorem 8 is false" in line for line in lines)
    assert max(len(line) for line in beliefbench("table", study, "--k 1 --seed 1").stdout.splitlines()) <= 120


def test_a_network_smoothed_by_validation_is_ranked(beliefbench, tmp_path):
    (tmp_path / "train.csv").write_text("0,0\n0,1\n0,1\n")
    (tmp_path / "valid.csv").write_text("0,0\n1,1\n")
    beliefbench("run --construction gray --target train.csv --validation valid.csv --out smoothed.h5")
    [row] = json.loads(beliefbench("table smoothed.h5 --format json").stdout)["rows"]
    assert (row["status"], row["ranked"]) == ("above-tolerance", True)
    assert "by design" in row["notes"][0]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_every_view_compiles_in_latex(beliefbench, study, tmp_path):
    views = ["--baseline gray --lower-bound", "--pivot none --spread range", "--view formulas", "--view fits",
             "--view threads", "--view sharpness", "--view pareto", "--where budget>0", "--view summary",
             "--columns parameters,log2_max_weight --caption 100%_of_{it} --label tab:a_b"]
    tables = [beliefbench("table", study, "--format latex", view).stdout for view in views]
    body = "\\clearpage\n".join(tables)
    (tmp_path / "paper.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n" + body + "\\end{document}\n")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"], cwd=tmp_path,
                          capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Missing character" not in (tmp_path / "paper.log").read_text(errors="replace")
    assert r"=a\_b \& 5\% \#1" in body


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_keeps_its_figures(beliefbench, study, tmp_path):
    figures = tmp_path / "my figures"
    beliefbench("report", study, "--out report.html --figures", figures)
    page = Page((tmp_path / "report.html").read_text())
    assert all(address.startswith(("#", "data:")) for address in page.addresses)
    assert AWKWARD in page.text and not page.tags & {"i", "script", "link"}
    assert "compiler" in page.text

    images = [unquote(address.split(",", 1)[1]) for address in page.addresses if address.startswith("data:")]
    words = " ".join("".join(ElementTree.fromstring(image).itertext()) for image in images)
    assert any(AWKWARD in "".join(ElementTree.parse(file).getroot().itertext()) for file in figures.glob("*.svg"))
    for label in ("output bits n", "input bits k", "sharpness w", "largest weight", "Pareto front", "threads"):
        assert label in words
    for suffix in ("svg", "pdf", "csv", "gp"):
        assert len(list(figures.glob(f"*-[a-c].{suffix}"))) == len(images) and (figures / f"main.{suffix}").exists()
    assert round(float(ElementTree.parse(figures / "main-a.svg").getroot().get("width")) / 96, 1) == 3.4
    assert page.text.index("Smallest:") < page.text.index("Gray codes") < page.text.index("Lower is better")
    with open(figures / "main-a.csv") as file:
        assert {row["x"]: float(row["y"]) for row in csv.DictReader(file) if row["name"] == "gray"}["4"] == 84 / 15
    with open(figures / "main.csv") as file:
        points = [row for row in csv.DictReader(file) if (row["name"], row["y_axis"]) == ("gray", "parameters")]
    assert {row["x"]: row["y"] for row in points}["4"] == "84"


def test_the_report_shows_a_history(beliefbench, study, repository, tmp_path):
    beliefbench("report", study, "--n 2 --k 0 --history", repository / "tests/data/history-v1.h5")
    trends = (tmp_path / "report.html").read_text().partition("<h2>Trends</h2>")[2]
    beliefbench("history report", repository / "tests/data/history-v1.h5")
    assert html.unescape(re.search('srcdoc="(.*?)"', trends, re.DOTALL)[1]).endswith(
        (tmp_path / "history.html").read_text())
    beliefbench("report", study, "--history", study, code=2)


def test_a_report_that_cannot_be_made_loses_nothing(beliefbench, study, tmp_path):
    before = '<meta name="generator" content="beliefbench">'
    (tmp_path / "report.html").write_text(before)
    assert "apt-get install gnuplot" in beliefbench("report", study, env={"PATH": str(tmp_path)}, code=2).stderr
    assert "report.html" in beliefbench("report", study, "--figures report.html", code=2).stderr
    assert (tmp_path / "report.html").read_text() == before

    shutil.copy(study, tmp_path / "copy")
    beliefbench("report copy --out copy", code=2)
    beliefbench("report", study, "--out copy", code=2)
    assert (tmp_path / "copy").read_bytes() == Path(study).read_bytes()


def test_a_case_that_was_not_measured_is_not_ranked(beliefbench):
    beliefbench("run --construction gray --n 2,40")
    rows = json.loads(beliefbench("table results.h5 --format json").stdout)["rows"]
    assert [(row["status"], row["ranked"]) for row in rows] == [("ok", True), ("too-large", False)]


def test_a_network_file_that_was_replaced_by_another_size_keeps_both_rows(beliefbench):
    for n in (2, 3):
        beliefbench(f"build --construction gray --n {n} --out net.h5")
        beliefbench("run --construction file:net.h5")
    rows = json.loads(beliefbench("table results.h5 --format json").stdout)["rows"]
    assert [(row["construction"], row["n"]) for row in rows] == [("file:net.h5", 2), ("file:net.h5", 3)]
    assert ["earlier version" in str(row.get("notes")) for row in rows] == [True, False]
