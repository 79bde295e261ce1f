# Eigen has no run-time dispatch, so its product is compiled once for each instruction set, as add_product_<name>.
# Each build gets its own namespace, or the linker would mix up their templates, and is always optimised, so that no
# inline function of the standard library is left behind with wide instructions in it.
function(beliefbench_add_eigen_product target name)
  set(objects beliefbench_product_${name})
  add_library(${objects} OBJECT ${PROJECT_SOURCE_DIR}/src/numerics/eigen_product.cc)
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${objects} PRIVATE cxx_std_20)
  target_compile_options(${objects} PRIVATE -O2 ${ARGN})
  target_compile_definitions(${objects} PRIVATE
    BELIEFBENCH_PRODUCT=add_product_${name} Eigen=beliefbench_eigen_${name} EIGEN_DONT_PARALLELIZE NDEBUG)
  target_include_directories(${objects} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${objects} PRIVATE Eigen3::Eigen)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
endfunction()

beliefbench_add_eigen_product(beliefbench baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  beliefbench_add_eigen_product(beliefbench avx2 -mavx2 -mfma)
  beliefbench_add_eigen_product(beliefbench avx512 -mavx512f -mavx512dq -mfma)
  set_property(SOURCE numerics/matrix_product.cpp APPEND PROPERTY COMPILE_DEFINITIONS BELIEFBENCH_X86_PRODUCTS)
endif()
