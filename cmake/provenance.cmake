# Stamps the library with its version, commit, compiler and flags. The commit is looked up at every build, by running
# this file as a script; only the one generated source depends on it, and it is rewritten only when it changes.
if(CMAKE_SCRIPT_MODE_FILE)
  set(COMMIT "")
  # A copy of the sources inside another project's repository must not take that project's commit.
  if(GIT AND EXISTS "${SOURCE_DIR}/.git")
    execute_process(COMMAND "${GIT}" -C "${SOURCE_DIR}" rev-parse --verify --quiet HEAD
      OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    execute_process(COMMAND "${GIT}" --no-optional-locks -C "${SOURCE_DIR}" status --porcelain --
                            CMakeLists.txt cmake include src
      OUTPUT_VARIABLE changes ERROR_QUIET)
    if(COMMIT AND changes)
      string(APPEND COMMIT "-dirty")
    endif()
  endif()
  configure_file("${STAMP}.in" "${STAMP}" @ONLY)
  return()
endif()

find_package(Git QUIET)
set(stamp ${CMAKE_CURRENT_BINARY_DIR}/generated/build_stamp.cpp)
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}}" flags)
get_target_property(options beliefbench COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "^-W")
list(JOIN options " " options)
string(CONCAT content
  "#include \"study/build_stamp.hpp\"\n"
  "const beliefbench::BuildStamp beliefbench::kBuildStamp{\"${PROJECT_VERSION}\", \"@" "COMMIT@\",\n"
  "    \"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\", R\"flags(${flags} ${options})flags\",\n"
  "    \"${CMAKE_BUILD_TYPE}\"};\n")
file(WRITE ${stamp}.in "${content}")

set(write_stamp ${CMAKE_COMMAND} -DGIT=${GIT_EXECUTABLE} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DSTAMP=${stamp}
  -P ${CMAKE_CURRENT_LIST_FILE})
# Once now, for tools that read the compile commands without building.
execute_process(COMMAND ${write_stamp})
add_custom_target(beliefbench_stamp COMMAND ${write_stamp} BYPRODUCTS ${stamp} COMMENT "Checking the commit" VERBATIM)
add_dependencies(beliefbench beliefbench_stamp)
target_sources(beliefbench PRIVATE ${stamp})
