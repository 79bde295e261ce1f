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


@pytest.fixture(scope="module")
def scaling(repository):
    return repository / "results/scaling/full-scaling.h5"


def test_growth_of_real_networks_is_about_a_doubling(beliefbench, scaling):
    rows = pd.read_csv(io.StringIO(beliefbench("table", scaling, "--view growth --format csv").stdout))
    row = rows.query("construction == 'gray-single' and precision == 'exact' and k == 0").iloc[0]
    least, most = (n * (n + 1) * 2 ** n + n for n in (row["least_bits"], row["most_bits"]))
    assert row["parameters_factor"] == pytest.approx((most / least) ** (1 / (row["most_bits"] - row["least_bits"])))
    assert row["layers_factor"] == pytest.approx(2, rel=1e-3)
    assert 1.8 < row["peak_bytes_factor"] < 2.3
    fits = pd.read_csv(io.StringIO(beliefbench("table", scaling, "--view fits --format csv").stdout))
    assert (fits["exponent"] > 0.3).all() and "peak_bytes" in set(fits["cost"])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_every_view_fits_the_page_of_a_paper(beliefbench, study, scaling, tmp_path):
    views = ["--baseline gray --lower-bound", "--pivot none --spread range", "--view formulas", "--view fits",
             "--view threads", "--view sharpness", "--view pareto", "--where budget>0", "--view summary",
             "--view growth --no-notes --latex-caption $2^n$",
             "--columns parameters,log2_max_weight --caption 100%_of_{it} --label tab:a_b"]
    tables = [beliefbench("table", study, "--format latex", view).stdout for view in views]
    tables += [beliefbench("table", scaling, "--format latex", view).stdout
               for view in ("--view summary", "--view growth", "--view fits", "--columns parameters,seconds")]
    body = "\\clearpage\n".join([*tables, beliefbench("bounds --n 16 --k 0,8 --format latex").stdout])
    assert r"=a\_b \& 5\% \#1 \$x\textasciicircum{}2\$" in body and r"\caption{$2^n$}" in body
    assert r"$D = 2^{k}\,(2^{n} - 1)$" in body and r"2\textasciicircum" not in body
    # In place of graphicx: stop if a table would have to shrink to under two thirds.
    shrink = r"\def\resizebox#1#2#3{\ifdim\wd0>1.5\linewidth\errmessage{too wide: \the\wd0}\fi\hbox to#1{\hss#3\hss}}"
    for columns in ("onecolumn", "twocolumn"):
        (tmp_path / "paper.tex").write_text(
            rf"\documentclass[{columns}]{{article}}\usepackage{{booktabs}}{shrink}\begin{{document}}"
            + body + r"\end{document}")
        done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"], cwd=tmp_path,
                              capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout
        log = (tmp_path / "paper.log").read_text(errors="replace")
        assert not re.findall("(?:Missing character|Overfull|Float too large).*", log)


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


# The columns whose heading and last cell are both in view after a table has scrolled as far as it can.
SCROLLED_TO_THE_END = """
    const [frame] = arguments;
    frame.scrollIntoView({block: "center"});
    frame.scrollTo(1e6, 1e6);
    const isSeen = cell => {
      const box = cell.getBoundingClientRect();
      return [box.left + 4, box.right - 4].every(x => cell.contains(document.elementFromPoint(x, box.top + 8)));
    };
    const headings = [...frame.querySelector("thead tr:last-child").cells];
    const cells = frame.querySelector("tbody tr:last-child").cells;
    return headings.filter((cell, column) => isSeen(cell) && isSeen(cells[column])).map(cell => cell.textContent);
"""


def test_the_report_reads_well_in_a_browser(beliefbench, browser, scaling, tmp_path):
    beliefbench("report", scaling, "--precision exact --k 0")
    browser.get((tmp_path / "report.html").as_uri())
    script = browser.execute_script
    for width in (1280, 390):
        browser.set_window_size(width, 700)
        script("scrollTo(0, 0)")
        assert script("return document.querySelector('nav').getBoundingClientRect().bottom < innerHeight")
        assert script("return document.documentElement.scrollWidth <= innerWidth")
        frames = browser.find_elements("xpath", "//section[h2='Cases' or h2='Growth']//div[@class='scroll']")
        assert len(frames) > 2
        for frame in frames:
            assert {"k", "n"} <= set(script(SCROLLED_TO_THE_END, frame))
    assert script("""return [...document.querySelectorAll(".sheet")].every(sheet => {
        const letters = marks => [...sheet.querySelectorAll(marks)].flatMap(mark => mark.textContent.match(/[a-z]+/g));
        return letters("table sup").every(letter => letters(".notes sup").includes(letter));
    })""")
    assert script("return document.querySelectorAll('table sup').length") > 0
    numbers = script("return [...document.querySelectorAll('td.number')].map(cell => cell.textContent)")
    assert "1,114,111" in numbers and not any(re.match(r"\d{4}", number) for number in numbers)
    browser.find_element("link text", "Growth").click()
    assert script("return document.querySelector(':target h2').textContent") == "Growth"

    looks = "return [getComputedStyle(document.body).backgroundColor, getComputedStyle(document.images[0]).filter]"
    for scheme, paper, figure in (("dark", "rgb(26, 26, 26)", "invert"), ("light", "rgb(255, 255, 255)", "none")):
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        background, filters = script(looks)
        assert background == paper and filters.startswith(figure)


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
