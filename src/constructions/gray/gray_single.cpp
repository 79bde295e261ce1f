// Le Roux and Bengio, "Deep belief networks are compact universal approximators", Theorem 1: one layer of n units can
// flip one bit of one state with any probability, and copy every other state. So 2^n + 1 layers approximate every
// distribution on n bits.
//
// The RBM at the top puts all mass on the start of one Gray code. Each layer takes one step along it, and leaves behind
// the mass that is due. For k > 0 the network models the joint of (y, x), on k + n bits.

#include "constructions/builtin.hpp"
#include "constructions/gray/gray_schedule.hpp"

namespace beliefbench::constructions {
namespace {

class GraySingle final : public PureConstruction {
 public:
  std::string name() const override { return "gray-single"; }
  std::string summary() const override {
    return "narrow belief network along one Gray code (Le Roux and Bengio 2010, Theorem 1)";
  }

  Blueprint blueprint(int k, int n) const override {
    Blueprint result = gray_blueprint(k, n, 0);
    result.credit = "Le Roux and Bengio, Theorem 1";
    result.parameter_formula = "N (N + 1) 2^N + N, where N = n + k";
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    return build_gray(name(), target, 0, options);
  }
};

}  // namespace

std::shared_ptr<const Construction> gray_single() {
  return std::make_shared<GraySingle>();
}

}  // namespace beliefbench::constructions
