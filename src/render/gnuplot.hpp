#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "beliefbench/render/page.hpp"
#include "system/temporary_folder.hpp"

namespace beliefbench {

/// Draws figures with gnuplot in a scratch folder. For a paper, each is also drawn whole, and as PDF.
class Plotter {
 public:
  Plotter(bool for_paper, std::function<bool()> stop_requested)
      : for_paper_(for_paper), stop_requested_(std::move(stop_requested)) {}

  /// The SVG of each panel, for a figure from drawable_part() that has a panel.
  std::vector<std::string> draw(Figure figure);
  /// Copies every file so far, or none if one would replace a file that is not as we left it.
  void keep_in(const std::filesystem::path& folder) const;

 private:
  std::string draw_file(const Figure& figure, bool for_column) const;
  std::string unused_name(const std::string& wanted);

  bool for_paper_;
  std::function<bool()> stop_requested_;
  TemporaryFolder scratch_;
  std::set<std::string> names_;
};

}  // namespace beliefbench
