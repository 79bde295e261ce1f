#include "fitting/minimise.hpp"

#include <lbfgs.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <new>
#include <vector>

namespace beliefbench::fitting {
namespace {

/// What the library's C callbacks share. Exceptions must not cross its frames, so they wait here.
struct Descent {
  const Differentiable& function;
  const StepObserver& observer;
  /// The last point that was accepted.
  std::vector<double> point;
  int iteration = -1;
  bool stopped = false;
  std::exception_ptr failure = nullptr;

  void accept(const double* at, double value) {
    std::copy_n(at, point.size(), point.begin());
    stopped = !observer(++iteration, point, value);
  }

  template <class Work>
  void unless_stopped(Work work) {
    try {
      if (!stopped) work();
    } catch (...) {
      failure = std::current_exception();
      stopped = true;
    }
  }
};

double evaluate_for_lbfgs(void* instance, const double* point, double* gradient, int, double) {
  Descent& descent = *static_cast<Descent*>(instance);
  const std::size_t size = descent.point.size();
  double value = 0;
  descent.unless_stopped([&] {
    value = descent.function({point, size}, {gradient, size});
    if (descent.iteration < 0) descent.accept(point, value);
  });
  // A flat function ends the library's line search at once.
  if (descent.stopped) std::fill_n(gradient, size, 0.0);
  return value;
}

int report_from_lbfgs(void* instance, const double* point, const double*, double value, double, double, double, int,
                      int, int) {
  Descent& descent = *static_cast<Descent*>(instance);
  descent.unless_stopped([&] { descent.accept(point, value); });
  return descent.stopped ? LBFGS_STOP : 0;
}

}  // namespace

void minimise(const Differentiable& function, std::span<const double> start, const StepObserver& observer) {
  const int size = static_cast<int>(start.size());
  const std::unique_ptr<double, void (*)(double*)> point(lbfgs_malloc(size), lbfgs_free);
  if (!point) throw std::bad_alloc();
  lbfgs_parameter_t settings;
  lbfgs_parameter_init(&settings);
  settings.m = kLbfgsHistory;
  settings.epsilon = 1e-13;

  Descent descent{function, observer, {start.begin(), start.end()}};
  // A line search fails where the remembered curvature misleads it, so begin afresh for as long as that gains a step.
  while (!descent.stopped) {
    const int reached = std::max(descent.iteration, 0);
    std::copy(descent.point.begin(), descent.point.end(), point.get());
    const int status = lbfgs(size, point.get(), nullptr, evaluate_for_lbfgs, report_from_lbfgs, &descent, &settings);
    if (status == LBFGSERR_OUTOFMEMORY) throw std::bad_alloc();
    if (status >= 0 || descent.iteration <= reached) break;
  }
  if (descent.failure) std::rethrow_exception(descent.failure);
}

}  // namespace beliefbench::fitting
