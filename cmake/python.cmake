# Sets BELIEFBENCH_PYTHON: the python3 on the path if it has what the package and the tests import, as in a conda
# environment, and otherwise the system's, for which scripts/packages.sh installs that.
if(SKBUILD)
  set(BELIEFBENCH_PYTHON ${Python_EXECUTABLE})
elseif(NOT BELIEFBENCH_PYTHON)
  execute_process(COMMAND python3 -c "import sys, numpy, pandas, cloudpickle, tqdm; print(sys.executable)"
    OUTPUT_VARIABLE BELIEFBENCH_PYTHON OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT BELIEFBENCH_PYTHON)
    set(BELIEFBENCH_PYTHON /usr/bin/python3)
  endif()
endif()
set(Python_EXECUTABLE ${BELIEFBENCH_PYTHON})
