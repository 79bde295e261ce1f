cmake_minimum_required(VERSION 3.22)
project(own_construction LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(BELIEFBENCH_GIT_URL "" CACHE STRING "Fetch beliefbench from here instead of using an installed one")
set(BELIEFBENCH_GIT_TAG main CACHE STRING "The branch, tag or commit to fetch")
if(BELIEFBENCH_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(beliefbench GIT_REPOSITORY ${BELIEFBENCH_GIT_URL} GIT_TAG ${BELIEFBENCH_GIT_TAG})
  FetchContent_MakeAvailable(beliefbench)
else()
  find_package(beliefbench 1 REQUIRED)
endif()

add_executable(own_construction main.cpp)
target_link_libraries(own_construction PRIVATE beliefbench::beliefbench)
