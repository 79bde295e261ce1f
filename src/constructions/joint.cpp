#include "constructions/joint.hpp"

#include <cmath>

namespace beliefbench::constructions {

std::vector<double> joint_mass(const Kernel& target) {
  if (target.k() == 0) return {target.values().begin(), target.values().end()};
  const double share = std::ldexp(1.0, -target.k());
  std::vector<double> mass(target.values().size());
  for (State state = 0; state < mass.size(); ++state) {
    mass[state] = share * target(state & (target.rows() - 1), state >> target.k());
  }
  return mass;
}

}  // namespace beliefbench::constructions
