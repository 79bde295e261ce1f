#include "beliefbench/render/page.hpp"

#include <fmt/format.h>

#include "beliefbench/model/errors.hpp"
#include "render/escape.hpp"
#include "render/figure_script.hpp"
#include "render/gnuplot.hpp"

namespace beliefbench {
namespace {

constexpr std::string_view kPageStyle = R"(
body { margin: 0 auto; padding: 1rem; max-width: 70rem; font: 15px/1.5 system-ui, Arial, sans-serif; color: #1c1c1c;
       background: #fff; overflow-wrap: anywhere; }
h1 { margin-bottom: 0; font-size: 1.6rem; }
h2 { margin: 1.6rem 0 .6rem; padding-bottom: .2rem; border-bottom: 1px solid #ccc; font-size: 1.25rem; }
nav a { display: inline-block; margin-right: 1rem; color: #0060a0; }
figure { margin: 1.5rem 0; min-width: 0; }
.scroll { overflow-x: auto; }
.figures { display: flex; flex-wrap: wrap; column-gap: 2rem; }
.figures figure { flex: 0 1 min-content; margin: .75rem 0; min-width: min(22rem, 100%); }
.figures .wide { flex-basis: 100%; }
.panels { display: flex; flex-wrap: wrap; align-items: start; gap: 0 1rem; }
.panels img { width: 22rem; max-width: 100%; }
.figures figcaption, .notes, .subtitle { color: #555; font-size: .85rem; }
.terms { margin: .5rem 0; padding: 0; list-style: none; }
.terms li { margin: .3rem 0; }
.sheet figcaption { margin-bottom: .4rem; font-weight: 600; }
.notes { margin: .5rem 0; padding: 0; list-style: none; }
table { border-collapse: collapse; border-block: 2px solid #333; font-size: .85rem; font-variant-numeric: tabular-nums; }
th, td { padding: .12rem .5rem; text-align: left; white-space: nowrap; vertical-align: baseline; }
td.long { min-width: 18rem; white-space: normal; }
thead { border-bottom: 1px solid #333; }
th.group { text-align: center; background: linear-gradient(#999, #999) bottom / calc(100% - 1rem) 1px no-repeat; }
.number { text-align: right; }
sup { margin-left: .1em; color: #b00020; line-height: 0; }
tr.break { border-top: 1px solid #ddd; }
tbody tr:hover { background: #f1f5f9; }
@media (max-width: 44rem) {
  .sheet:not(.small) figcaption::after { content: " (scroll sideways for more) "; font-weight: 400; color: #555; }
  .small table, .small tbody { display: block; }
  .small thead { display: none; }
  .small tr { display: flex; flex-wrap: wrap; padding: .3rem 0; border-top: 1px solid #ddd; }
  .small td { min-width: 0; padding-left: 0; white-space: normal; }
  .small td:first-child { flex-basis: 100%; font-weight: 600; }
  .small td + td::before { content: attr(data-heading) " "; color: #666; }
}
@media print { nav { display: none; } .scroll { overflow: visible; } .figures figure { break-inside: avoid; } }
)";

// As an image, a figure can neither run a script nor share its element ids with the next.
std::string svg_address(std::string_view svg) {
  std::string address = "data:image/svg+xml;charset=utf-8,";
  for (const unsigned char byte : svg) {
    const bool plain = byte >= ' ' && byte < 0x7F && std::string_view("%#\"<>&").find(byte) == std::string_view::npos;
    address += plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return address;
}

std::string figure_html(const Figure& whole, Plotter& plotter) {
  const Figure figure = drawable_part(whole);
  if (figure.panels.empty()) return "";
  const std::vector<std::string> images = plotter.draw(figure);
  std::string panels;
  for (std::size_t index = 0; index < images.size(); ++index) {
    const Panel& panel = figure.panels[index];
    panels += fmt::format("<img alt=\"{}\" src=\"{}\">", escape_html(panel.y.title + " against " + panel.x.title),
                          svg_address(images[index]));
  }
  return fmt::format("<figure{}><div class=\"panels\">{}</div><figcaption>{}{}</figcaption></figure>\n",
                     images.size() > 1 ? " class=\"wide\"" : "", panels, escape_html(figure.caption),
                     figure.title.empty() ? "" : " (" + escape_html(figure.title) + ")");
}

std::string terms_html(const std::vector<Term>& terms) {
  std::string items;
  for (const auto& [name, text] : terms)
    items += fmt::format("<li><b>{}:</b> {}</li>\n", escape_html(name), escape_html(text));
  return items.empty() ? items : "<ul class=\"terms\">\n" + items + "</ul>\n";
}

std::string section_html(const Section& section, Plotter& plotter) {
  std::string html = "<h2>" + escape_html(section.title) + "</h2>\n";
  for (const std::string& paragraph : section.paragraphs) html += "<p>" + escape_html(paragraph) + "</p>\n";
  html += terms_html(section.terms) + "<div class=\"figures\">\n";
  for (const Figure& figure : section.figures) html += figure_html(figure, plotter);
  return html + "</div>\n" + render(section.sheets, Format::kHtml);
}

}  // namespace

std::string render_page(const Page& page, const std::optional<std::filesystem::path>& figure_folder,
                        const std::function<bool()>& stop_requested) {
  if (stop_requested && stop_requested()) throw Cancelled();
  Plotter plotter(figure_folder, stop_requested);
  std::string opening;
  for (const Section& section : page.opening)
    opening += "<section>\n" + section_html(section, plotter) + "</section>\n";
  std::string links;
  std::string body;
  std::size_t number = 0;
  for (const Section& section : page.sections) {
    links += fmt::format("<a href=\"#section-{}\">{}</a>\n", ++number, escape_html(section.title));
    body += fmt::format("<section id=\"section-{}\">\n{}</section>\n", number, section_html(section, plotter));
  }
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, "
      "initial-scale=1\">\n<title>{0}</title>\n<style>{1}</style>\n"
      "</head>\n<body>\n<h1>{0}</h1>\n<p class=\"subtitle\">{2}</p>\n{5}<nav>\n{3}</nav>\n{4}</body>\n</html>\n",
      escape_html(page.title), kPageStyle, escape_html(page.subtitle), links, body, opening);
}

}  // namespace beliefbench
