"""Shards of a study, joined again."""

import os
import shutil
import subprocess

import pytest
from results_reader import column, read_rows, repeatable_rows

STUDY = "run --construction gray,montufar-trainable --n 1..4,40 --k 0,1 --threads 1"


@pytest.fixture(scope="module")
def whole(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    subprocess.run([program, *STUDY.split()], cwd=folder, check=True, capture_output=True)
    return repeatable_rows(folder / "results.h5")


def test_three_merged_shards_are_the_whole_study(beliefbench, whole, tmp_path):
    beliefbench(STUDY, "--shard 0/3 --out a.h5")
    beliefbench(STUDY, "--shard 1/3")
    beliefbench("run --shard 2/3 --out c.h5 --threads 1 --k 1,0 --n 40,1..4 --construction montufar-trainable,gray")
    assert "shard 1/3 is missing" in beliefbench("merge a.h5 c.h5 --out part.h5", code=1).stderr

    assert "warning" not in beliefbench("merge c.h5 results.shard-1-of-3.h5 a.h5 --out all.h5").stderr
    assert repeatable_rows(tmp_path / "all.h5") == whole
    assert [run["shard"] for run in read_rows(tmp_path / "all.h5", "runs")] == [0, 1, 2]
    assert set(column(tmp_path / "all.h5", "run")) == {0, 1, 2}

    assert "duplicate" in beliefbench("merge results.shard-1-of-3.h5 a.h5 --out part.h5").stderr
    assert repeatable_rows(tmp_path / "part.h5") == whole
    assert "0 of 20 rows to do" in beliefbench(STUDY, "--out all.h5").stderr


def test_an_empty_shard_still_counts_as_present(beliefbench):
    for shard in (0, 1):
        beliefbench(f"run --construction gray --n 2 --shard {shard}/2 --out {shard}.h5")
    assert "1 rows from 2 runs" in beliefbench("merge 0.h5 1.h5 --out all.h5").stderr


def test_the_split_does_not_depend_on_the_default_threads(beliefbench, tmp_path):
    for shard in (0, 1):
        beliefbench(f"run --construction gray --n 2..5 --shard {shard}/2 --out {shard}.h5",
                    env={"OMP_NUM_THREADS": str(shard + 1)})
    beliefbench("merge 0.h5 1.h5 --out all.h5")
    assert sorted(column(tmp_path / "all.h5", "n")) == [2, 3, 4, 5]


@pytest.mark.skipif(not shutil.which("mpirun"), reason="needs MPI")
def test_mpirun_gives_each_rank_its_shard(beliefbench, program, whole, tmp_path):
    # Open MPI reads these, and other launchers need none of them.
    settings = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                "OMPI_MCA_rmaps_base_oversubscribe": "1", "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
                "OMPI_MCA_plm_rsh_agent": "false", "OMPI_MCA_oob_tcp_if_include": "lo"}
    beliefbench("-n 3", program, STUDY, "--shard auto", program="mpirun", env=settings)
    shards = sorted(os.listdir(tmp_path))
    assert shards == [f"results.shard-{rank}-of-3.h5" for rank in range(3)]
    beliefbench("merge", *shards, "--out all.h5")
    assert repeatable_rows(tmp_path / "all.h5") == whole
