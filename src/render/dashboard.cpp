#include "render/dashboard.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <cmath>

#include "render/escape.hpp"

namespace beliefbench {

namespace {

const char* tone_name(Dashboard::Tone tone) {
  constexpr std::array kNames{"plain", "bad", "good", "doubtful"};
  return kNames.at(tone);
}

std::string paragraph(const Html& line) {
  return "<p>" + line.code + "</p>";
}

std::string card_html(const Dashboard::Card& card, const std::vector<Dashboard::Chart>& charts, bool is_target) {
  const std::string address = escape_html(card.address);
  std::string code = fmt::format(
      R"(<article class="{}"{}><header><h3>{}</h3><b>{}</b><a href="#{}" title="A link to this case">link</a></header>)",
      tone_name(card.tone), is_target ? " id=\"" + address + '"' : "", escape_html(card.title), escape_html(card.badge),
      address);
  for (const Html& line : card.lines) code += paragraph(line);
  for (const std::size_t chart : card.charts) {
    code += fmt::format("<figure data-chart=\"{}\"><figcaption>{}</figcaption><div class=\"chart\"></div></figure>",
                        chart, escape_html(charts.at(chart).title));
  }
  if (!card.footnote.empty()) code += "<footer>" + escape_html(card.footnote) + "</footer>";
  return code + "</article>\n";
}

/// No "<" is left that could end the script element round it.
std::string script_string(std::string_view text) {
  std::string result;
  for (const char letter : json_string(printable(text))) result += letter == '<' ? "\\u003c" : std::string(1, letter);
  return result;
}

template <class Items, class Writer>
std::string script_list(const Items& items, const Writer& write) {
  std::string list;
  for (const auto& item : items) (list += list.empty() ? "" : ",") += write(item);
  return "[" + list + "]";
}

std::string chart_json(const Dashboard::Chart& chart) {
  const auto number = [&](double value) {
    return std::isfinite(value) ? fmt::format("{:.{}g}", value, chart.digits) : "null";
  };
  const auto word = [](const auto& each) { return fmt::format("[{},{}]", each.first, script_string(each.second)); };
  const auto corner = [&](const auto& each) { return fmt::format("[{},{}]", each.first, number(each.second)); };
  const auto mark = [](const Dashboard::Mark& each) {
    return fmt::format("[{},{},\"{}\",{}]", each.from, each.to, tone_name(each.tone), script_string(each.text));
  };
  return fmt::format(R"({{"unit":{},"axis":{},"first":{},"values":{},"words":{},"line":{},"marks":{}}})",
                     script_string(chart.unit), chart.axis, chart.first, script_list(chart.values, number),
                     script_list(chart.words, word), script_list(chart.line, corner), script_list(chart.marks, mark));
}

std::string charts_json(const Dashboard& dashboard) {
  const auto moment = [](const Dashboard::Moment& each) {
    return fmt::format("[{},{},{}]", script_string(each.name), script_string(is_web_address(each.url) ? each.url : ""),
                       script_string(each.time));
  };
  return fmt::format(R"({{"axes":{},"charts":{}}})",
                     script_list(dashboard.axes, [&](const auto& axis) { return script_list(axis, moment); }),
                     script_list(dashboard.charts, chart_json));
}

constexpr std::string_view kDashboardFrame =
#include "render/dashboard.html.inc"
    ;
constexpr std::string_view kDashboardStyle =
#include "render/dashboard.css.inc"
    ;
constexpr std::string_view kDashboardScript =
#include "render/dashboard.js.inc"
    ;

}  // namespace

bool is_web_address(std::string_view url) {
  std::string start(url.substr(0, 8));
  for (char& letter : start) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return start.starts_with("http://") || start == "https://";
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string code;
  for (const unsigned char byte : text) {
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) || kept.find(byte) != std::string_view::npos;
    code += plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return code;
}

Html html(std::string_view text) {
  return {escape_html(text)};
}

Html html_link(std::string_view text, std::string_view url) {
  return is_web_address(url) ? Html{fmt::format("<a href=\"{}\">{}</a>", escape_html(url), escape_html(text))}
                             : html(text);
}

Html unbroken(std::string_view text) {
  return {"<span class=\"unbroken\">" + escape_html(text) + "</span>"};
}

std::string render_dashboard(const Dashboard& dashboard) {
  std::string summary;
  for (const std::string& sentence : dashboard.summary) summary += paragraph(html(sentence));
  std::string sources;
  for (const Html& line : dashboard.sources) sources += paragraph(line);
  std::map<std::string_view, const Dashboard::Card*> targets;
  for (const Dashboard::Part& part : dashboard.parts) {
    for (const Dashboard::Card& card : part.cards) targets[card.address] = &card;
  }
  std::string links;
  std::string parts;
  for (const Dashboard::Part& part : dashboard.parts) {
    const std::string address = "part=" + percent_encoded(part.title, "");
    links += fmt::format("<a href=\"#{}\">{}</a>\n", address, escape_html(part.title));
    parts += fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n{}\n<div class=\"cards\">\n", address,
                         escape_html(part.title), paragraph(html(part.remark)));
    for (const Dashboard::Card& card : part.cards)
      parts += card_html(card, dashboard.charts, targets.at(card.address) == &card);
    parts += "</div>\n</section>\n";
  }
  return fmt::format(fmt::runtime(kDashboardFrame), fmt::arg("title", escape_html(dashboard.title)),
                     fmt::arg("style", kDashboardStyle), fmt::arg("tone", tone_name(dashboard.tone)),
                     fmt::arg("summary", summary), fmt::arg("sources", sources), fmt::arg("links", links),
                     fmt::arg("parts", parts), fmt::arg("data", charts_json(dashboard)),
                     fmt::arg("script", kDashboardScript));
}

}  // namespace beliefbench
