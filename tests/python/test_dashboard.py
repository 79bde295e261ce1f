"""The page of a history, in a browser."""

import json
import subprocess

import pytest

ODD = "<img src=x onerror=alert(1)> &amp; \"é\" #1 +50% a=b."
NAMES = ["parse/64", "parse/4096", *(f"print/{size}" for size in range(40)), ODD, "sort"]


@pytest.fixture(scope="module")
def pages(program, tmp_path_factory):
    """Twelve commits. From c6 on, parse/64 and the odd name are slower, and sort is faster."""
    folder = tmp_path_factory.mktemp("pages")

    def run(words):
        subprocess.run([program, *words.split()], cwd=folder, check=True, capture_output=True)

    for commit in range(12):
        factors = {"parse/64": 2, ODD: 1.5, "sort": 0.5} if commit >= 6 else {}
        times = {name: factors.get(name, 1) * (100 + (commit * 7 + len(name)) % 5 / 5) for name in NAMES}
        rows = [{"name": name, "real_time": time, "cpu_time": time, "parameters": 7} for name, time in times.items()]
        (folder / "now.json").write_text(json.dumps({"context": {"host_name": "box"}, "benchmarks": rows}))
        run(f"history add h.h5 now.json --commit c{commit} --time {1_700_000_000 + 86_400 * commit}")
    run("history report h.h5 --out one.html")
    run("run --construction gray --n 2")
    run("report results.h5 --history h.h5 --out report.html")
    run("history add h.h5 now.json --commit c11 --machine other")
    run("history report h.h5 --out two.html")
    return {path.stem: path.as_uri() for path in folder.glob("*.html")}


def until(browser, script):
    """Drawing and following the address are done a moment later."""
    return pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait(browser, 60, 0.02).until(
        lambda _: browser.execute_script(f"return {script}"))


def shown(browser, selector):
    return browser.execute_script("return [...document.querySelectorAll(arguments[0])]"
                                  ".filter(each => each.checkVisibility()).map(each => each.textContent)", selector)


def find(browser, selector):
    return browser.find_element("css selector", selector)


def follow_link(browser, card):
    """A card can be clicked only once it has been painted."""
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", find(browser, card))
    until(browser, f"document.querySelector(`{card} svg`)?.checkVisibility({{contentVisibilityAuto: true}})")
    find(browser, f"{card} header a").click()


def linked_title(browser):
    """Of the card that a link marked, once it is in the window with its chart."""
    until(browser, "document.querySelector('.linked svg')")
    top = browser.execute_script("return document.querySelector('.linked').getBoundingClientRect().top / innerHeight")
    assert 0 <= top < 0.9
    return find(browser, ".linked h3").text


def test_the_page_counts_cases_and_a_regressed_card_opens_with_its_change(browser, pages):
    browser.get(pages["one"])
    assert shown(browser, "#matches") == ["44 cases"]
    assert shown(browser, "#summary p")[0] == "2 alarms in 44 cases."
    assert shown(browser, "[id='part=Alarms'] h3") == ["parse/64", ODD]
    lines = find(browser, "[id='case=parse/64']").get_attribute("innerHTML").partition("</header>")[2]
    assert "stepped from 100 ns to 201 ns" in lines.partition("</p>")[0]
    assert lines.endswith("<footer>Never changed: parameters 7.</footer>")
    assert browser.find_elements("css selector", "img") == []


def test_a_link_leads_to_its_case_also_on_a_later_page(browser, pages):
    browser.get(pages["one"] + "#filter=img")
    follow_link(browser, "article:not([hidden])")
    assert linked_title(browser) == ODD
    link = browser.current_url
    for address, title in [(link, ODD), (link.replace("one.html", "two.html"), f"{ODD} on box"),
                           (pages["two"] + "#case=sort&machine=other", "sort on other")]:
        browser.get("about:blank")
        browser.get(address)
        assert linked_title(browser) == title
    browser.get(pages["one"] + "#case=%3Cb%3Egone")
    assert shown(browser, "#matches") == ["No case is named <b>gone"]


def test_the_filter_is_in_the_address_and_survives_going_back(browser, pages):
    def is_filtered():
        until(browser, "document.getElementById('search').value === 'PARSE 6'")
        assert shown(browser, "#matches") == ["2 of 44 cases"]
        assert shown(browser, "h2") == shown(browser, "nav a") == ["Alarms", "Every series"]
        assert len(shown(browser, "article")) == 3

    browser.get(pages["one"])
    find(browser, "#search").send_keys("PARSE 6\n")
    assert browser.current_url == pages["one"] + "#filter=PARSE+6"
    is_filtered()
    browser.refresh()
    is_filtered()
    browser.get(pages["two"])
    browser.back()
    is_filtered()
    browser.find_element("link text", "Every series").click()
    is_filtered()
    follow_link(browser, "[id='case=parse/64']")
    assert linked_title(browser) == "parse/64" and shown(browser, "#matches") == ["44 cases"]
    browser.back()
    is_filtered()
    find(browser, "#search").send_keys("x")
    assert shown(browser, "#matches") == ["0 of 44 cases"] and shown(browser, "h2") == []


def test_the_chosen_commit_survives_a_resize_and_a_scroll(browser, pages):
    readout = "document.querySelector('.chart p')?.textContent"
    browser.get(pages["one"])
    until(browser, "document.querySelector('svg')").send_keys("\ue012" * 5)
    chosen = until(browser, readout)
    assert " at c6, 2023-11-20" in chosen and "step +" in chosen
    browser.set_window_size(390, 800)
    until(browser, "document.querySelector('svg').clientWidth < 340")
    assert until(browser, readout) == chosen
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    browser.switch_to.active_element.send_keys("\ue012")
    browser.execute_script("scrollTo(0, 5000)")
    until(browser, "!document.querySelector('.chart p')?.closest('[id=\"part=Alarms\"]')")
    browser.execute_script("scrollTo(0, 0)")
    assert " at c5, " in until(browser, "document.querySelector('.chart').textContent")


def test_inside_a_report_it_uses_the_reports_address(browser, pages):
    browser.get(pages["report"] + "#filter=sort")
    browser.switch_to.frame(0)
    assert shown(browser, "#matches") == ["1 of 44 cases"]
    follow_link(browser, "article:not([hidden])")
    assert linked_title(browser) == "sort"
    assert browser.current_url == pages["report"] + "#case=sort"
    find(browser, "#search").send_keys("p")
    assert browser.current_url == pages["report"] + "#filter=p"
