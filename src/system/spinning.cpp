#include "system/spinning.hpp"

#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>
#include <vector>

#include "system/cores.hpp"

namespace beliefbench {

void restart_with_brief_spinning(char** argv) {
  if (std::getenv("BELIEFBENCH_RESTARTED") != nullptr) {
    unsetenv("BELIEFBENCH_RESTARTED");
    unsetenv("GOMP_SPINCOUNT");
    return;
  }
  if (std::getenv("GOMP_SPINCOUNT") != nullptr || std::getenv("OMP_WAIT_POLICY") != nullptr) return;
  std::vector<const char*> variables{kBriefSpinning, "BELIEFBENCH_RESTARTED=1"};
  for (char** variable = environ; *variable != nullptr; ++variable) variables.push_back(*variable);
  variables.push_back(nullptr);
  const CoreScope unbound(CoreScope::kAll);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the path that the program was started by, which keeps its name in `ps`.
  execve(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), argv, const_cast<char* const*>(variables.data()));
}

}  // namespace beliefbench
