# All that the build, the tests and the Python package need, without root. See docs/install.md.
name: beliefbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Building
  - gcc >=16
  - gxx >=16
  - cmake >=4
  - ninja
  - benchmark
  - catch2
  - cli11
  - eigen
  - fmt
  - hdf5
  - icu
  - libboost-devel
  - libhwy
  - liblbfgs
  - nlohmann_json
  - pugixml
  - re2
  - tomlplusplus
  # Figures
  - gnuplot
  # The Python package
  - python >=3.10
  - pip
  - pybind11
  - scikit-build-core
  - cloudpickle
  - numpy
  - pandas
  - tqdm
  # Tests and examples
  - actionlint
  - curl
  - git
  - h5netcdf
  - h5py
  - jq
  - matplotlib-base
  - pytest
  - pyyaml
  - scikit-learn
  - valgrind
  - xarray
