#include "beliefbench/render/page.hpp"

#include <cmath>
#include <regex>
#include <set>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace beliefbench;

namespace {

Page page_with(const Figure& figure) {
  return {"Report", "", {{"Figures", {}, {figure}}}};
}

}  // namespace

TEST_CASE("a figure is kept with the data and the script that draw it again") {
  const testing::Sandbox sandbox;
  const Panel growth{{"n"}, {"parameters", true}, {{"gray", {{2, 10, 8, 12}, {3, 0}, {4, 1e4, 9e3, 2e4, true}}}}};
  const Panel lone{{"n"}, {"layers"}, {{"tree", {{2, 5}}}, {"bound", {{2, 5}}, Curve::Style::kSteps}}};
  const std::string html = render_page(page_with({"Size: k=0", "Sizes", "", {growth, lone}}), sandbox.path("out"));

  CHECK_THAT(html, HasText("src=\"data:image/svg+xml") && HasText("on a logarithmic one: 1."));
  CHECK_THAT(sandbox.read("out/size-k-0.csv"), HasText("2,4,10000,9000,20000,1,gray,n,parameters\n3,2,5,,,0,tree"));
  CHECK(sandbox.read("out/size-k-0.pdf").starts_with("%PDF"));
  const std::string svg = sandbox.read("out/size-k-0.svg");
  CHECK_THAT(svg, HasText(">gray<") && HasText(">tree<"));
  const testing::CommandResult again = sandbox.shell("cd out && rm size-k-0.svg && gnuplot -d size-k-0.gp");
  CHECK(again.err.empty());
  CHECK(sandbox.read("out/size-k-0.svg") == svg);
}

TEST_CASE("names reach a figure as text") {
  const testing::Sandbox sandbox;
  const std::string name = "'a_b' `echo c` @d {e} \"f\" 5%d <g> &#x \\";
  const Panel panel{{name}, {name}, {{name, {{1, 1}, {2, 2}}}}};
  const std::string html = render_page(page_with({"names", name, name, {panel}}), sandbox.path("out"));

  CHECK_THAT(html, !HasText("<g>"));
  const std::string svg = sandbox.read("out/names.svg");
  const std::string shown = "'a_b' `echo c` @d {e} \"f\" 5%d &lt;g> &amp;\u200B#x \\<";
  int count = 0;
  for (std::size_t at = svg.find(shown); at != std::string::npos; at = svg.find(shown, at + 1)) ++count;
  CHECK(count >= 4);
  CHECK_THAT(svg, !HasText("<g> &"));
}

TEST_CASE("the ticks of a logarithmic axis all differ, however short it is") {
  const testing::Sandbox sandbox;
  for (const double top : {2.1e7, 8e7, 9e8, 1e12}) {
    const Panel panel{{"x"}, {"y", true}, {{"", {{0.25, 2e7}, {0.75, top}}}}};
    render_page(page_with({"ticks", "", "", {panel}}), sandbox.path("out"));
    const std::string svg = std::regex_replace(sandbox.read("out/ticks.svg"), std::regex("</?tspan[^>]*>"), "");
    const std::regex label("<text>([0-9e]+)</text>");
    std::multiset<std::string> labels;
    for (std::sregex_iterator match(svg.begin(), svg.end(), label), end; match != end; ++match)
      labels.insert((*match)[1]);
    CHECK(!labels.empty());
    CHECK(std::set(labels.begin(), labels.end()).size() == labels.size());
  }
}

TEST_CASE("a tick that names a power of ten stands where that value is drawn") {
  const testing::Sandbox sandbox;
  const int first = GENERATE(-300, -12, 0, 2, 7);
  const int decades = GENERATE(3, 6, 11, 40);
  CAPTURE(first, decades);
  Curve curve{"", {}};
  for (int power = first; power <= first + decades; ++power) curve.points.push_back({std::pow(10.0, power), 0.5});
  curve.points.push_back({0.3 * std::pow(10.0, first), 0.5});
  render_page(page_with({"ticks", "", "", {{{"x", true}, {"y"}, {curve}}}}), sandbox.path("out"));
  const std::string svg = sandbox.read("out/ticks.svg");

  std::vector<double> drawn;
  const std::regex point(R"(#gpPt\d+' transform='translate\(([\d.]+),)");
  for (std::sregex_iterator match(svg.begin(), svg.end(), point), end; match != end; ++match)
    drawn.push_back(std::stod((*match)[1]));
  int ticks = 0;
  const std::regex tick(R"(translate\(([\d.]+),[^>]*>\s*<text><tspan[^>]*>10</tspan><tspan[^>]*>(-?\d+)<)");
  for (std::sregex_iterator match(svg.begin(), svg.end(), tick), end; match != end; ++match) {
    const int index = std::stoi((*match)[2]) - first;
    if (index < 0 || index > decades) continue;
    CHECK(std::stod((*match)[1]) == Approx(drawn.at(index)).margin(0.2));
    ++ticks;
  }
  CHECK(ticks >= 3);
}

TEST_CASE("values that are equal, or nearly, are drawn without complaint") {
  const testing::Sandbox sandbox;
  for (const double value : {0.0, 1e-13, -2.5, 3e17}) {
    const Panel panel{{"x"}, {"y"}, {{"flat", {{1, value}, {2, value * (1 + 1e-12)}}}}};
    render_page(page_with({"flat", "", "", {panel}}), sandbox.path("out"));
    CHECK(sandbox.shell("cd out && gnuplot -d -e \"formats='svg'\" flat.gp").err.empty());
  }
}

TEST_CASE("a figure with nothing to draw is left out") {
  CHECK_THAT(render_page(page_with({"empty", "", "", {{{"x"}, {"y", true}, {{"zero", {{1, 0}}}}}}})), !HasText("<img"));
}
