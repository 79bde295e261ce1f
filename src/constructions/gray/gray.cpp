// Le Roux and Bengio, "Deep belief networks are compact universal approximators", Theorem 4: for n = 2^t, a belief
// network with 2^n / n + 1 layers of n units approximates every distribution on n bits.
//
// The cube is split into 2^t Gray codes (Theorem 3). The RBM at the top gives the start of each code the mass of the
// whole code, and every layer takes one step along all of them, leaving behind the mass that is due (Lemma 1). Two
// codes that differ only in the top bit share a unit (Theorem 2).
//
// Between powers of two, which the paper does not treat, t is the largest for which the codes still fit, and there are
// 2^(n-t) + 1 layers. For k > 0 the network models the joint of (y, x), on k + n bits.

#include <bit>

#include "constructions/builtin.hpp"
#include "constructions/gray/gray_schedule.hpp"

namespace beliefbench::constructions {
namespace {

class Gray final : public PureConstruction {
 public:
  std::string name() const override { return "gray"; }
  std::string summary() const override {
    return "narrow belief network along parallel Gray codes (Le Roux and Bengio 2010, Theorem 4)";
  }

  Blueprint blueprint(int k, int n) const override {
    Blueprint result = gray_blueprint(k, n, gray_label_bits(k + n));
    result.parameter_formula = "N (N + 1) 2^(N - t) + N, where N = n + k and t is the largest with 2^(t - 1) <= N - t";
    result.credit = "Le Roux and Bengio, Theorem 4";
    if (!std::has_single_bit(static_cast<unsigned>(k + n))) {
      result.origin = SizeOrigin::kExtension;
      result.credit = "this project, extending Le Roux and Bengio";
      result.note = "the paper treats only widths that are powers of two; this size is this project's extension";
    }
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    return build_gray(name(), target, gray_label_bits(target.k() + target.n()), options);
  }
};

}  // namespace

std::shared_ptr<const Construction> gray() {
  return std::make_shared<Gray>();
}

}  // namespace beliefbench::constructions
