"""Damaged and deceptive files give an error or the right answer, and outputs destroy nothing."""

import random
import shutil
import subprocess

import h5py
import numpy as np
import pytest


def test_a_flipped_bit_in_a_network_file_never_changes_the_result(beliefbench, program, tmp_path):
    def figures(done):
        return [line for line in done.stdout.splitlines() if "seconds" not in line]

    beliefbench("build --construction gray --n 5 --out sound.h5")
    sound = (tmp_path / "sound.h5").read_bytes()
    right = figures(beliefbench("eval sound.h5 --target dirichlet"))
    heap = sound.index(b"GCOL")
    places = [*range(heap, heap + 72), *random.Random(1).sample([*range(heap), *range(heap + 4096, len(sound))], 200)]
    refusals = 0
    for place in places:
        flipped = bytes([sound[place] ^ 1 << place % 8])
        (tmp_path / "damaged.h5").write_bytes(sound[:place] + flipped + sound[place + 1:])
        done = subprocess.run([program, "eval", "damaged.h5", "--target", "dirichlet"], cwd=tmp_path, text=True,
                              capture_output=True, timeout=60)
        assert done.returncode == 2 or (done.returncode, figures(done)) == (0, right), place
        refusals += done.returncode == 2
    assert refusals > 100


def test_a_flipped_bit_in_a_text_is_noticed(beliefbench, program, tmp_path):
    beliefbench("run --construction gray,tree --n 2 --out sound.h5")
    sound = (tmp_path / "sound.h5").read_bytes()
    right = beliefbench("export sound.h5").stdout
    with h5py.File(tmp_path / "sound.h5") as file:
        pointers = file["results/construction"].id.get_offset()
    heap = sound.index(b"GCOL")
    refusals = 0
    for place in [*range(pointers, pointers + 32), *range(heap, heap + 256)]:
        flipped = bytes([sound[place] ^ 1 << place % 7])
        (tmp_path / "damaged.h5").write_bytes(sound[:place] + flipped + sound[place + 1:])
        done = subprocess.run([program, "export", "damaged.h5"], cwd=tmp_path, text=True, capture_output=True,
                              timeout=60)
        assert done.returncode == 2 or (done.returncode, done.stdout) == (0, right), place
        refusals += done.returncode == 2
    assert refusals > 100


@pytest.mark.parametrize("block", [b"FHDB", b"BTLF", b"GCOL"])
def test_damage_to_names_or_to_a_users_text_crashes_nothing(beliefbench, program, tmp_path, block):
    beliefbench("run --construction gray --n 2")
    with h5py.File(tmp_path / "results.h5", "r+") as file:
        file.attrs["note"] = "mine"
        file["words"] = ["a", "b"]
    sound = (tmp_path / "results.h5").read_bytes()
    codes = set()
    for place in [start + offset for start in (sound.index(block), sound.rindex(block)) for offset in range(0, 128, 8)]:
        (tmp_path / "results.h5").write_bytes(sound[:place] + bytes([sound[place] ^ 64]) + sound[place + 1:])
        codes.add(subprocess.run([program, "merge", "results.h5", "--out", "results.h5"], cwd=tmp_path,
                                 capture_output=True, timeout=60).returncode)
    assert codes - {0} == {2}


def test_an_edited_text_is_taken_once_its_checksum_is_deleted(beliefbench, tmp_path):
    beliefbench("run --construction gray --n 2")
    with h5py.File(tmp_path / "results.h5", "r+") as file:
        file["results/target"][0] = "renamed"
    assert "delete its attribute 'beliefbench_checksum'" in beliefbench("export results.h5", code=2).stderr
    with h5py.File(tmp_path / "results.h5", "r+") as file:
        del file["results/target"].attrs["beliefbench_checksum"]
    assert "renamed" in beliefbench("export results.h5").stdout


@pytest.mark.parametrize("write, dataset, read", [
    ("run --construction gray --n 2,3 --out file.h5", "results/error_tv", "export file.h5"),
    ("target --n 3 --out file.h5", "kernel", "target --target file.h5"),
    ("build --construction gray --n 3 --out file.h5", "layers/biases", "eval file.h5"),
])
def test_h5py_may_edit_what_a_checksum_protects(beliefbench, tmp_path, write, dataset, read):
    beliefbench(write, env={"HDF5_USE_FILE_LOCKING": "TRUE"})
    before = beliefbench(read).stdout
    with h5py.File(tmp_path / "file.h5", "r+") as file:
        file[dataset][...] = np.flip(file[dataset][...])
        place = file[dataset].id.get_chunk_info(0).byte_offset
    assert beliefbench(read).stdout != before
    content = bytearray((tmp_path / "file.h5").read_bytes())
    content[place] ^= 1
    (tmp_path / "file.h5").write_bytes(content)
    assert "is damaged" in beliefbench(read, code=2).stderr


@pytest.mark.parametrize("line, rows", [(0, 2), (1, 2), (-2, 1)])
def test_a_damaged_journal_line_costs_only_itself(beliefbench, program, repository, tmp_path, line, rows):
    shutil.copy(repository / "tests/data/results-v1.h5", tmp_path)
    lines = (repository / "tests/data/results-v1.h5.journal").read_bytes().split(b"\n")
    lines[line] = b"!" + lines[line][1:]
    (tmp_path / "results-v1.h5.journal").write_bytes(b"\n".join(lines))
    done = beliefbench("export results-v1.h5")
    assert len(done.stdout.splitlines()) == 1 + rows and "1 damaged line" in done.stderr
    for command in ("table results-v1.h5", "compare results-v1.h5 results-v1.h5", "merge results-v1.h5 --out all.h5"):
        assert "1 damaged line" in subprocess.run([program, *command.split()], cwd=tmp_path, text=True,
                                                  capture_output=True).stderr


@pytest.mark.parametrize("layout", ["virtual", "external", "link"])
def test_values_from_another_file_are_refused(beliefbench, tmp_path, layout):
    beliefbench("run --construction gray --n 2")
    (tmp_path / "secret").write_bytes(b"12345678")
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["values"] = [1]
    with h5py.File(tmp_path / "results.h5", "r+") as file:
        del file["results/layers"]
        if layout == "virtual":
            virtual = h5py.VirtualLayout((1,), "i8")
            virtual[:] = h5py.VirtualSource("gone.h5", "values", (1,))
            file.create_virtual_dataset("results/layers", virtual)
        elif layout == "external":
            file.create_dataset("results/layers", (1,), "i8", external=[("secret", 0, 8)])
        else:
            file["results/layers"] = h5py.ExternalLink("other.h5", "values")
    assert "in another file" in beliefbench("merge results.h5 --out all.h5", code=2).stderr


@pytest.mark.parametrize("kind", ["i8", "u8", np.longdouble])
def test_a_weight_that_no_double_holds_is_refused(beliefbench, tmp_path, kind):
    for extra, code in ((256, 0), (100, 2)):
        with h5py.File(tmp_path / "network.h5", "w") as file:
            file.attrs.update(k=1, n=1)
            file.update({"layers/widths": [1, 1], "layers/biases": [-2.0**60],
                         "layers/weights": np.array([2**60 + extra], dtype="i8").astype(kind)})
        assert ("which no double holds" in beliefbench("eval network.h5", code=code).stderr) == (code == 2)


def test_a_report_does_not_replace_data(beliefbench, tmp_path):
    beliefbench("run --construction gray --n 2,3")
    (tmp_path / "main.csv").write_text("0,1\n")
    assert "is not replaced" in beliefbench("report results.h5 --out main.csv", code=2).stderr
    assert (tmp_path / "main.csv").read_text() == "0,1\n"
