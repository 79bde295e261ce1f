add_library(beliefbench STATIC)
add_library(beliefbench::beliefbench ALIAS beliefbench)
target_include_directories(beliefbench
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set(parts beliefbench)
if(BELIEFBENCH_QUICK)
  add_library(beliefbench_cold OBJECT)
  target_compile_options(beliefbench_cold PRIVATE -O0)
  target_include_directories(beliefbench_cold PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_sources(beliefbench PRIVATE $<TARGET_OBJECTS:beliefbench_cold>)
  list(APPEND parts beliefbench_cold)
endif()

file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.css *.html *.js)
foreach(part IN LISTS parts)
  beliefbench_configure(${part})
  beliefbench_precompile(${part})
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${part} PRIVATE -fno-semantic-interposition)
  foreach(asset IN LISTS assets)
    beliefbench_embed(${part} ${asset})
  endforeach()
  target_include_directories(${part} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${part} SYSTEM PRIVATE ${BELIEFBENCH_LBFGS_INCLUDE_DIR} ${BELIEFBENCH_RE2_INCLUDE_DIR})
  target_link_libraries(${part} PRIVATE
    OpenMP::OpenMP_CXX HDF5::HDF5 hdf5::hdf5_hl hwy::hwy fmt::fmt ICU::uc tomlplusplus::tomlplusplus pugixml::pugixml
    ${BELIEFBENCH_LBFGS_LIBRARY} ${BELIEFBENCH_RE2_LIBRARY}
    $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
    $<BUILD_INTERFACE:Boost::headers>)
endforeach()
foreach(topic IN LISTS BELIEFBENCH_TOPICS)
  if(BELIEFBENCH_QUICK AND NOT topic IN_LIST BELIEFBENCH_HOT_TOPICS)
    beliefbench_add_topic(beliefbench_cold ${topic})
  else()
    beliefbench_add_topic(beliefbench ${topic})
  endif()
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/eigen_product.cmake)

include(${PROJECT_SOURCE_DIR}/cmake/provenance.cmake)

add_executable(beliefbench_program main.cpp)
beliefbench_configure(beliefbench_program)
target_link_libraries(beliefbench_program PRIVATE beliefbench)
set_target_properties(beliefbench_program PROPERTIES
  OUTPUT_NAME beliefbench RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
