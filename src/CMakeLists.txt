add_library(beliefbench STATIC)
add_library(beliefbench::beliefbench ALIAS beliefbench)
beliefbench_configure(beliefbench)
set_target_properties(beliefbench PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(beliefbench PRIVATE -fno-semantic-interposition)
foreach(topic IN LISTS BELIEFBENCH_TOPICS)
  beliefbench_add_topic(beliefbench ${topic})
endforeach()
file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.css *.html *.js)
foreach(asset IN LISTS assets)
  beliefbench_embed(beliefbench ${asset})
endforeach()
target_include_directories(beliefbench
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(beliefbench SYSTEM PRIVATE ${BELIEFBENCH_LBFGS_INCLUDE_DIR} ${BELIEFBENCH_RE2_INCLUDE_DIR})
target_link_libraries(beliefbench PRIVATE
  OpenMP::OpenMP_CXX HDF5::HDF5 hdf5::hdf5_hl hwy::hwy fmt::fmt ICU::uc tomlplusplus::tomlplusplus
  ${BELIEFBENCH_LBFGS_LIBRARY} ${BELIEFBENCH_RE2_LIBRARY}
  $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
  $<BUILD_INTERFACE:Boost::headers>)

include(${PROJECT_SOURCE_DIR}/cmake/eigen_product.cmake)

include(${PROJECT_SOURCE_DIR}/cmake/provenance.cmake)

add_executable(beliefbench_program main.cpp)
beliefbench_configure(beliefbench_program)
target_link_libraries(beliefbench_program PRIVATE beliefbench)
set_target_properties(beliefbench_program PROPERTIES
  OUTPUT_NAME beliefbench RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
