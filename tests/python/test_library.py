"""The library without the command line, and the rules of the layout."""

import os
import re
from pathlib import Path


def sources(repository):
    return [path for folder in ("src", "include/beliefbench") for path in (repository / folder).rglob("*pp")]


def folder_of(name):
    return name.removeprefix("beliefbench/").partition("/")[0].replace("main.hpp", "cli").replace("main.cpp", "cli")


def test_a_program_does_every_job_through_public_headers(beliefbench):
    done = beliefbench(program=Path(os.environ["BELIEFBENCH_BUILD_DIR"]).resolve() / "tests/library_program")
    assert done.stderr == ""
    assert dict(line.split(" ", 1) for line in done.stdout.splitlines()) == {
        "planned": "6", "left_by_stop": "4", "rows": "6", "unchanged": "24", "duplicates": "6", "series": "6",
        "parameters": "84", "refusal": "the network's kernel needs about 128 B; `max_bytes` is 1 B",
        "cancelled": "yes", "first_bound": "7", "undocumented": "0"}


def test_each_folder_uses_only_those_above_it_in_the_documented_table(repository):
    rows = re.findall(r"^\| (\d) \| `(\w+)`", (repository / "docs/architecture.md").read_text(), re.MULTILINE)
    level = {folder: int(number) for number, folder in rows}
    assert set(level) == {path.name for path in (repository / "src").iterdir() if path.is_dir()}
    for path in sources(repository):
        own = folder_of(str(path.relative_to(repository)).partition("/")[2])
        # Any folder may throw.
        for used in map(folder_of, re.findall(r'#include "(?!beliefbench/model/errors)(.*)"', path.read_text())):
            assert used == own or level[used] < level[own], f"{path} uses {used}"
            assert (own, used) != ("evaluation", "constructions")


def test_only_the_command_line_prints_or_names_a_flag(repository):
    for path in sources(repository):
        # These start other programs, with their flags.
        if "cli" in path.parts or path.name == "program.cpp" or path.parent.name in ("formats", "counting"):
            continue
        code = re.sub(r"//.*|--(benchmark_\w+|array|\w+:)", "", path.read_text())
        assert not re.findall(r"--[a-z][^\n]*\"|std::c(?:out|err)|fmt::print|\bstderr\b", code), path
