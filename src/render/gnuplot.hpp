#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "beliefbench/render/page.hpp"
#include "system/temporary_folder.hpp"

namespace beliefbench {

/// Draws figures with gnuplot in a scratch folder, and copies their files to `keep_in` once they are complete.
class Plotter {
 public:
  Plotter(std::optional<std::filesystem::path> keep_in, std::function<bool()> stop_requested);

  /// The SVG of each panel, for a figure from drawable_part() that has a panel.
  std::vector<std::string> draw(Figure figure);

 private:
  std::string draw_file(const Figure& figure, bool for_column) const;
  std::string unused_name(const std::string& wanted);
  void run_gnuplot(const std::string& name) const;

  std::optional<std::filesystem::path> keep_in_;
  std::function<bool()> stop_requested_;
  TemporaryFolder scratch_;
  std::set<std::string> names_;
};

}  // namespace beliefbench
