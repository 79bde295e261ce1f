#include "beliefbench/verification/verify.hpp"

#include <set>
#include <utility>

#include "support/catch.hpp"

using namespace beliefbench;

namespace {

constexpr int kQuickFunctionBits = 7;

/// Another construction's network under this name.
class Impostor final : public Construction {
 public:
  Impostor(std::string name, std::shared_ptr<const Construction> real)
      : name_(std::move(name)), real_(std::move(real)) {}

  std::string name() const override { return name_; }
  std::string summary() const override { return real_->summary(); }
  Blueprint blueprint(int k, int n) const override { return real_->blueprint(k, n); }
  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    return real_->build(target, options);
  }

 private:
  std::string name_;
  std::shared_ptr<const Construction> real_;
};

Registry with_impostor(const std::string& replaced, const std::string& replacement) {
  const Registry real = builtin_constructions();
  Registry registry;
  for (const std::string& name : real.names()) {
    registry.add(std::make_shared<Impostor>(name, real.get(name == replaced ? replacement : name)));
  }
  return registry;
}

std::string claim_label(const CheckedClaim& claim) {
  return (claim.paper.starts_with("Mont") ? "M " : "LB ") + claim.result;
}

std::set<std::string> results_with(const std::vector<CheckedClaim>& claims, Verdict verdict) {
  std::set<std::string> results;
  for (const CheckedClaim& claim : claims) {
    if (claim.evidence.verdict == verdict) results.insert(claim_label(claim));
  }
  return results;
}

}  // namespace

TEST_CASE("every numbered result has its documented verdict") {
  const std::vector<CheckedClaim> claims = verify_papers(builtin_constructions(), {std::nullopt, kQuickFunctionBits});
  for (const CheckedClaim& claim : claims) {
    CAPTURE(claim_label(claim), claim.evidence.worst, claim.evidence.witness);
    CHECK(claim.as_documented());
    if (claim.documented != Verdict::kConfirmed) CHECK_FALSE(claim.evidence.witness.empty());
  }
  const std::set<std::string> confirmed = results_with(claims, Verdict::kConfirmed);
  for (const char* result :
       {"LB Theorem 1", "LB Theorem 2", "LB Theorem 3", "LB Lemma 1", "LB Theorem 4", "LB Main claim", "LB Theorem 5",
        "LB Theorem 6", "M Proposition 5", "M Theorem 6", "M Proposition 7", "M Proposition 9", "M Lemma 10",
        "M Proposition 11", "M Lemma 12", "M Lemma 13", "M Proposition 14", "M Proposition 16"}) {
    CHECK(confirmed.contains(result));
  }
  CHECK(results_with(claims, Verdict::kRefuted) == std::set<std::string>{"M Theorem 8", "M After Theorem 8"});
  CHECK(results_with(claims, Verdict::kCorrected) ==
        std::set<std::string>{"LB After Theorem 1", "LB Conclusion, count", "M Lemma 15"});
}

TEST_CASE("a universal network of the wrong size fails the claims about it, and only those") {
  const auto claims = verify_papers(with_impostor("gray", "gray-single"), {std::nullopt, 3});
  CHECK(results_with(claims, Verdict::kFailed) ==
        std::set<std::string>{"LB Lemma 1", "LB Theorem 4", "LB Main claim", "LB Conclusion, count"});
}

TEST_CASE("blunt weights fail every claim that is about an error") {
  for (const CheckedClaim& claim : verify_papers(builtin_constructions(), {12.0, 3})) {
    CAPTURE(claim_label(claim), claim.evidence.worst);
    CHECK(claim.as_documented() == (claim.evidence.figure == "violations"));
  }
}

TEST_CASE("Theorem 8 is not refuted by a network that meets the witness") {
  const auto claims = verify_papers(with_impostor("montufar-trainable", "montufar-fixed"), {std::nullopt, 3});
  CHECK(results_with(claims, Verdict::kRefuted).empty());
}
