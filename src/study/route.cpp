#include "study/route.hpp"

#include <fmt/format.h>

#include <string>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/errors.hpp"

namespace beliefbench {
namespace {

/// Empty if nothing does.
std::string what_needs_kernel(const ResultRow& row, const Blueprint& blueprint, bool target_is_samples) {
  if (!blueprint.takes_samples) return row.construction;
  if (!target_is_samples && !row.target.empty()) return fmt::format("the target '{}'", row.target);
  if (row.pseudocount > 0) return field_name("pseudocount");
  if (searches_precision(row.precision)) return field_name("precision") + " " + row.precision;
  if (parse_method(row.asked_method) != Method::kAuto) return field_name("method") + " " + row.asked_method;
  return "";
}

}  // namespace

void require_kernel(std::string_view what, KernelShape shape, std::string_view advice) {
  if (shape.k + shape.n <= kMaxKernelBits) return;
  throw TooLarge(
      fmt::format("{} needs the whole kernel, for which k = {} and n = {} are too large: the limit on n + k is {}{}{}",
                  what, shape.k, shape.n, kMaxKernelBits, advice.empty() ? "" : "; ", advice));
}

bool goes_by_samples(const ResultRow& row, const Blueprint& blueprint, bool target_is_samples) {
  const std::int64_t bits = row.k + row.n;
  if (const std::string what = what_needs_kernel(row, blueprint, target_is_samples); !what.empty()) {
    require_kernel(what, {static_cast<int>(row.k), static_cast<int>(row.n)},
                   target_is_samples && !blueprint.takes_samples
                       ? fmt::format("pick columns with {} or {}, or fit rbm:M or shallow:M, which take any width",
                                     field_name("n"), field_name("outputs"))
                       : "");
    return false;
  }
  // With inputs, only the kernel gives the errors, and only a search gains enough to do without them.
  return prefers_samples(bits, row.k == 0 || blueprint.searches ? blueprint.size.hidden_units : bits);
}

AnyBuilder builder_of(const std::shared_ptr<const Construction>& construction, bool by_samples) {
  if (by_samples) return SampleBuilder(std::bind_front(&Construction::build_from_samples, construction));
  return Builder(std::bind_front(&Construction::build, construction));
}

}  // namespace beliefbench
