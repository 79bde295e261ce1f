# Dimension scales are in HDF5's high-level library.
find_package(HDF5 REQUIRED COMPONENTS C HL)
target_link_libraries(beliefbench PRIVATE hdf5::hdf5_hl)
