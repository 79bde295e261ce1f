#include "tracking/history/presentation.hpp"

#include <fmt/format.h>

#include <array>
#include <initializer_list>
#include <utility>

#include "numerics/median.hpp"

namespace beliefbench::tracking {

const char* shape_name(Change::Shape shape) {
  constexpr std::array kShapes{"step", "creep", "unconfirmed"};
  return kShapes.at(shape);
}

std::string change_note(const Timeline& timeline, const Change& change) {
  if (change.recovered) return "since recovered";
  if (change.shape == Change::kUnconfirmed) return fmt::format("counts once {} commits show it", kFewestInLevel);
  const std::string& toolchain = timeline.commits[change.to].toolchain;
  return timeline.commits[change.from].toolchain == toolchain ? "" : "now built with " + toolchain;
}

Unit unit_for(MetricKind kind, double value) {
  const auto fitting = [&](double smallest, double factor, std::initializer_list<const char*> symbols) {
    Unit unit{smallest / factor};
    for (const char* symbol : symbols) {
      unit = {unit.size * factor, symbol};
      if (value < 0.9995 * unit.size * factor) break;
    }
    return unit;
  };
  if (kind == MetricKind::kTime) return fitting(1e-9, 1000, {"ns", "µs", "ms", "s"});
  if (kind == MetricKind::kMemory) return fitting(1, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
  if (kind == MetricKind::kRate) return fitting(1, 1000, {"", "k", "M", "G", "T"});
  return {};
}

Unit unit_for(const Timeline& timeline) {
  std::vector<double> values(timeline.points.size());
  std::ranges::transform(timeline.points, values.begin(), &Metric::typical);
  return unit_for(timeline.series.kind, median(std::move(values)));
}

}  // namespace beliefbench::tracking
