# The folders of src/ and of tests/, from the bottom up. docs/architecture.md says which may use which.
set(BELIEFBENCH_TOPICS numerics text model system constructions evaluation simulation theory hdf5 samples render io fitting
    targets results study verification reporting tracking cli)
# Those that a quick build optimises, since the tests spend their time in them.
set(BELIEFBENCH_HOT_TOPICS numerics model constructions evaluation simulation fitting targets verification)

# The language level, warnings and sanitizers that every target of this project shares.
function(beliefbench_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Contraction is off so that targets and weights have the same bits on every CPU; kernels ask for FMA by name.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off -fno-math-errno)
  # Otherwise an edit elsewhere can push a hot loop across a cache line, which `compare` reports as a regression.
  target_compile_options(${target} PRIVATE -falign-functions=64 -falign-loops=32)
  # GCC 12 reports overlapping copies inside std::string that do not exist (GCC bug 105329).
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(BELIEFBENCH_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(BELIEFBENCH_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
  if(BELIEFBENCH_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  endif()
endfunction()

# In a quick build, reads the headers that nearly every topic uses, and any others given, only once.
function(beliefbench_precompile target)
  # Without unity they would hide a missing include.
  if(BELIEFBENCH_QUICK AND BELIEFBENCH_UNITY)
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <filesystem> <fstream> <functional> <map> <memory>
      <numeric> <optional> <random> <ranges> <set> <span> <variant> <vector> <fmt/format.h> ${ARGN})
  endif()
endfunction()

# Adds every source under the folder `topic` to `target`, as one unity group.
function(beliefbench_add_topic target topic)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${topic}/*.cpp")
  # Highway includes these once for each instruction set, so they are compiled alone.
  set(grouped ${sources})
  list(FILTER grouped EXCLUDE REGEX "_simd\\.cpp$")
  set_source_files_properties(${grouped} PROPERTIES UNITY_GROUP ${topic})
  target_sources(${target} PRIVATE ${sources})
endfunction()

# Lets `target` take a text file of the current folder as a string literal: `#include "render/page.css.inc"`.
function(beliefbench_embed target file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT generated/${file}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()
