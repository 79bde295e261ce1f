#include "beliefbench/render/page.hpp"

#include <fmt/format.h>

#include "beliefbench/model/errors.hpp"
#include "render/escape.hpp"
#include "render/figure_script.hpp"
#include "render/gnuplot.hpp"

namespace beliefbench {
namespace {

constexpr std::string_view kPageFrame =
#include "render/page.html.inc"
    ;
constexpr std::string_view kPageStyle =
#include "render/page.css.inc"
    ;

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

std::string frame_html(const Section& section) {
  if (section.inner_page.empty()) return "";
  // Without a base of its own, its links within itself would lead to the outer page.
  std::string source = "<base href=about:srcdoc>";
  for (const char letter : section.inner_page)
    source += letter == '&' ? "&amp;" : letter == '"' ? "&quot;" : std::string(1, letter);
  return fmt::format(R"(<iframe title="{}" style="width: 100%; height: 90vh; border: 0" srcdoc="{}"></iframe>)",
                     escape_html(section.title), source);
}

std::string section_html(const Section& section, Plotter& plotter) {
  std::string html = "<h2>" + escape_html(section.title) + "</h2>\n";
  for (const std::string& paragraph : section.paragraphs) html += "<p>" + escape_html(paragraph) + "</p>\n";
  html += terms_html(section.terms) + "<div class=\"figures\">\n";
  for (const Figure& figure : section.figures) html += figure_html(figure, plotter);
  return html + "</div>\n" + render(section.sheets, Format::kHtml) + frame_html(section);
}

}  // namespace

std::string render_page(const Page& page, const std::optional<std::filesystem::path>& figure_folder,
                        const std::function<bool()>& stop_requested) {
  if (stop_requested && stop_requested()) throw Cancelled();
  Plotter plotter(figure_folder.has_value(), stop_requested);
  std::string links;
  std::string body;
  std::size_t number = 0;
  for (const std::vector<Section>* part : {&page.opening, &page.sections}) {
    for (const Section& section : *part) {
      links += fmt::format("<a href=\"#section-{}\">{}</a>\n", ++number, escape_html(section.title));
      body += fmt::format("<section id=\"section-{}\">\n{}</section>\n", number, section_html(section, plotter));
    }
  }
  if (figure_folder) plotter.keep_in(*figure_folder);
  return fmt::format(fmt::runtime(kPageFrame), fmt::arg("title", escape_html(page.title)),
                     fmt::arg("style", kPageStyle), fmt::arg("subtitle", escape_html(page.subtitle)),
                     fmt::arg("links", links), fmt::arg("sections", body));
}

}  // namespace beliefbench
