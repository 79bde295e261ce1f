// A library user's program, whose own constructions go wrong in each way that a study must survive.

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <thread>
#include <utility>

#include "beliefbench/main.hpp"

namespace {

using namespace beliefbench;

/// Runs `fault`, and then builds `gray` if the process is still alive, and lets `change` alter it.
class Faulty final : public Construction {
 public:
  using Fault = std::function<void(const BuildOptions&)>;
  using Change = std::function<void(BuiltNetwork&)>;

  Faulty(std::string name, Fault fault, Change change = {})
      : name_(std::move(name)), fault_(std::move(fault)), change_(std::move(change)) {}

  std::string name() const override { return name_; }
  std::string summary() const override { return "A fault for tests"; }
  std::string content_hash() const override { return name_ == "reads-file" ? Construction::content_hash() : ""; }
  Blueprint blueprint(int k, int n) const override {
    Blueprint blueprint = gray_->blueprint(k, n);
    blueprint.searches = name_.starts_with("search:");
    return blueprint;
  }
  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    // Tests read from this file how often, in which process and with what a case was built.
    if (const char* log = std::getenv("BUILD_LOG")) {
      std::ofstream(log, std::ios::app) << getpid() << ' ' << options.max_seconds.value_or(0) << ' '
                                        << (options.validation != nullptr) << '\n';
    }
    fault_(options);
    BuiltNetwork built = gray_->build(target, options);
    if (change_) change_(built);
    return built;
  }

 private:
  std::string name_;
  Fault fault_;
  Change change_;
  std::shared_ptr<const Construction> gray_ = builtin_constructions().get("gray");
};

void pause_for(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

void crash(const BuildOptions&) {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::cerr << "last words\n";
  std::abort();
}

Faulty::Change cut_short_by(SearchLimit limit) {
  return [limit](BuiltNetwork& built) { built.cut_short_by = limit; };
}

void plant_nan(BuiltNetwork& built) {
  auto stored = std::make_unique<StoredNetwork>(StoredNetwork::copy_of(*built.network));
  stored->edit_rbm()->weights[0] = std::nan("");
  built.network = std::move(stored);
}

void hold_memory(const BuildOptions&) {
  const std::vector<char> block(std::size_t{400} << 20U, 1);
  pause_for(0.3);
  std::cout << static_cast<const void*>(block.data()) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  Registry registry = builtin_constructions();
  const auto add = [&](const char* name, const Faulty::Fault& fault) {
    registry.add(std::make_shared<Faulty>(name, fault));
  };
  add("chatty", [](const BuildOptions&) { std::cout << std::string(1'000'000, 'x') << std::endl; });
  add("crashes", crash);
  add("throws", [](const BuildOptions&) { throw std::runtime_error("a bug"); });
  add("exits", [](const BuildOptions&) { std::_Exit(0); });
  add("killed", [](const BuildOptions&) { std::raise(SIGKILL); });
  add("slow", [](const BuildOptions&) { pause_for(0.5); });
  add("hangs", [](const BuildOptions&) { pause_for(600); });
  add("suspended", [](const BuildOptions&) {
    std::raise(SIGSTOP);
    pause_for(0.3);
  });
  add("hungry", hold_memory);
  add("reads-file", [](const BuildOptions&) {
    if (!std::ifstream("weights")) throw std::runtime_error("no weights");
  });
  add("gray:copy", [](const BuildOptions&) {});
  const Faulty::Fault no_fault = [](const BuildOptions&) {};
  registry.add(std::make_shared<Faulty>("wants-time", no_fault, cut_short_by(SearchLimit::kTime)));
  registry.add(std::make_shared<Faulty>("wants-steps", no_fault, cut_short_by(SearchLimit::kIterations)));
  registry.add(std::make_shared<Faulty>("not-a-number", no_fault, plant_nan));
  registry.add_family("search:M", [](std::string_view parameter) {
    return std::make_shared<Faulty>("search:" + std::string(parameter),
                                    [](const BuildOptions& options) { pause_for(options.max_seconds.value()); });
  });
  return beliefbench::main(argc, argv, registry);
}
