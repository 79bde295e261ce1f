#include "render/gnuplot.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cstring>
#include <sstream>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "render/figure_script.hpp"
#include "system/atomic_file.hpp"
#include "system/input_file.hpp"
#include "system/process.hpp"

namespace beliefbench {
namespace {

std::string read_drawn_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << open_input(path).rdbuf();
  return content.str();
}

}  // namespace

void Plotter::run_gnuplot(const std::string& name) const {
  ProcessOutcome outcome;
  try {
    // -d leaves out the user's ~/.gnuplot.
    outcome =
        run_process({.command = {"gnuplot", "-d", "-e", keep_in_ ? "formats='svg pdf'" : "formats='svg'", name + ".gp"},
                     .folder = scratch_.path(),
                     .stop_requested = stop_requested_});
  } catch (const InputError& error) {
    throw InputError(fmt::format(
        "figures need gnuplot in PATH ({}); install it (on Debian: apt-get install gnuplot-nox)", error.marked()));
  }
  if (outcome.end == ProcessOutcome::kStopped) throw Cancelled();
  if (outcome.succeeded()) return;
  throw InputError(fmt::format("gnuplot could not draw the figure '{}' (it must be 5.4 or later, with pdfcairo): {}",
                               name, trim(outcome.output)));
}

Plotter::Plotter(std::optional<std::filesystem::path> keep_in, std::function<bool()> stop_requested)
    : keep_in_(std::move(keep_in)), stop_requested_(std::move(stop_requested)) {
  std::error_code error;
  if (keep_in_) std::filesystem::create_directories(*keep_in_, error);
  if (error) {
    throw InputError(fmt::format("cannot make the folder '{}' for figures: {}", keep_in_->string(), error.message()));
  }
}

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
  if (keep_in_) draw_file(figure, false);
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
  const std::string data = figure_data(figure);
  if (const std::filesystem::path kept = keep_in_.value_or(scratch_.path()) / (figure.name + ".csv");
      has_content(kept)) {
    std::string header;
    std::getline(open_input(kept), header);
    if (!data.starts_with(header + '\n'))
      refuse_file(kept,
                  "exists and holds no figure's data, so it is not replaced; choose another folder for the figures");
  }
  write_text_file(file(".csv"), data);
  write_text_file(file(".gp"), figure_script(figure, for_column));
  run_gnuplot(figure.name);
  for (const char* extension : {".svg", ".pdf", ".csv", ".gp"}) {
    if (keep_in_) write_text_file(*keep_in_ / (figure.name + extension), read_drawn_file(file(extension)));
  }
  return read_drawn_file(file(".svg"));
}

}  // namespace beliefbench
