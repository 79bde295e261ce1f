#include <fmt/format.h>

#include "beliefbench/reporting/network_view.hpp"
#include "render/escape.hpp"
#include "render/sheet_formats.hpp"
#include "reporting/cells.hpp"

namespace beliefbench {

std::string render_figures(std::span<const NetworkFigure> figures, Format format) {
  if (format == Format::kJson) {
    Sheet sheet{.rows = {{}}};
    for (const auto& [name, value, caveat, is_timing] : figures) {
      sheet.columns.push_back({name});
      const SheetCell cell = reporting::stored_cell(value);
      sheet.rows[0].push_back(caveat.empty() ? cell
                                             : cell.with_note(sheet.footnote(fmt::format("{} {}", name, caveat))));
    }
    return json_of_row(sheet, 0);
  }
  std::string lines;
  for (const auto& [name, value, caveat, is_timing] : figures) {
    const std::string text = is_timing ? fmt::format("{:.3g}", std::get<double>(value)) : cell_text(value);
    lines += fmt::format("{:<20} {}{}\n", name, printable(text), caveat.empty() ? "" : fmt::format(" ({})", caveat));
  }
  return lines;
}

}  // namespace beliefbench
