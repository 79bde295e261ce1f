#include "render/gnuplot.hpp"

#include <fmt/format.h>

#include <cctype>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "numerics/hash.hpp"
#include "render/figure_script.hpp"
#include "system/atomic_file.hpp"
#include "system/input_file.hpp"
#include "system/process.hpp"

namespace beliefbench {

std::string Plotter::unused_name(const std::string& wanted) {
  constexpr std::size_t kLongestName = 100;
  std::string stem;
  for (const unsigned char letter : wanted.substr(0, kLongestName)) {
    if (letter < 0x80 && std::isalnum(letter) != 0) {
      stem += static_cast<char>(std::tolower(letter));
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  if (stem.ends_with('-')) stem.pop_back();
  if (stem.empty()) stem = "figure";
  std::string name = stem;
  for (int copy = 2; !names_.insert(name).second; ++copy) name = fmt::format("{}-{}", stem, copy);
  return name;
}

std::vector<std::string> Plotter::draw(Figure figure) {
  figure.name = unused_name(figure.name);
  if (for_paper_) draw_file(figure, false);
  std::vector<std::string> images;
  for (const Panel& panel : figure.panels) {
    if (panel.is_data_only) continue;
    const std::string name = unused_name(fmt::format("{}-{:c}", figure.name, 'a' + images.size() % 26));
    images.push_back(draw_file({.name = name, .panels = {panel}, .ring_meaning = figure.ring_meaning}, true));
  }
  return images;
}

std::string Plotter::draw_file(const Figure& figure, bool for_column) const {
  const auto file = [&](const char* extension) { return scratch_.path() / (figure.name + extension); };
  write_text_file(file(".csv"), figure_data(figure));
  write_text_file(file(".gp"), figure_script(figure, for_column));
  ProcessOutcome outcome;
  try {
    // -d leaves out the user's ~/.gnuplot.
    const char* formats = for_paper_ ? "formats='svg pdf'" : "formats='svg'";
    outcome = run_process({.command = {"gnuplot", "-d", "-e", formats, figure.name + ".gp"},
                           .folder = scratch_.path(),
                           .stop_requested = stop_requested_});
  } catch (const InputError& error) {
    throw InputError(fmt::format(
        "figures need gnuplot in PATH ({}); install it (on Debian: apt-get install gnuplot-nox)", error.marked()));
  }
  if (outcome.end == ProcessOutcome::kStopped) throw Cancelled();
  if (outcome.succeeded()) return read_bytes(file(".svg"));
  throw InputError(fmt::format("gnuplot could not draw the figure '{}' (it must be 5.4 or later, with pdfcairo): {}",
                               figure.name, trim(outcome.output)));
}

void Plotter::keep_in(const std::filesystem::path& folder) const {
  // Nothing in a file tells ours from one that a user made or restyled, so the folder has a list of hashes.
  const std::filesystem::path list = folder / ".beliefbench-figures";
  const auto entry_of = [](const std::filesystem::path& file) {
    return fmt::format("{:016x} {}\n", Hasher().add(read_bytes(file)).value(), file.filename().string());
  };
  const std::string before = has_content(list) ? read_bytes(list) : "";
  const std::set<std::filesystem::path> drawn(std::filesystem::directory_iterator(scratch_.path()), {});
  std::string added;
  std::string unchanged = before;
  for (const std::filesystem::path& file : drawn) {
    added += entry_of(file);
    const std::filesystem::path old = folder / file.filename();
    if (!has_content(old)) continue;
    const std::string entry = entry_of(old);
    if (before.find(entry) == std::string::npos) {
      refuse_file(
          old,
          "is not as beliefbench wrote it, so it is not replaced; move it, or choose another folder for the figures");
    }
    unchanged.erase(unchanged.find(entry), entry.size());
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) refuse_file(folder, "cannot make this folder for figures: " + error.message());
  // A kill may leave either version of each file.
  write_text_file(list, before + added);
  for (const std::filesystem::path& file : drawn) write_text_file(folder / file.filename(), read_bytes(file));
  write_text_file(list, unchanged + added);
}

}  // namespace beliefbench
