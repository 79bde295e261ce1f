"""The package shares its HDF5 library with h5py."""

import beliefbench as bb
import h5py
import pytest
import xarray


@pytest.mark.usefixtures("in_empty_folder")
def test_a_file_may_be_open_in_h5py_or_xarray():
    bb.run(construction="gray", n=2, out="results.h5")
    with h5py.File("results.h5") as file, xarray.open_dataset("results.h5", group="results", engine="h5netcdf"):
        assert list(bb.read_results("results.h5").construction) == ["gray"]
        assert list(bb.run(construction="gray", n=[2, 3], out="results.h5").n) == [2, 3]
        assert list(file["results/construction"].asstr()) == ["gray"]
    with h5py.File("results.h5", "r+"), pytest.raises(bb.InputError, match="is open for writing"):
        bb.read_results("results.h5")
