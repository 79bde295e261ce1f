#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace beliefbench {

/// Markup. Text becomes that only through the functions here, which escape it.
struct Html {
  std::string code = {};
};

Html html(std::string_view text);
inline Html html(const Html& markup) {
  return markup;
}
/// Texts and markup, one after another.
Html html(const auto& first, const auto& second, const auto&... rest) {
  return {((html(first).code + html(second).code) + ... + html(rest).code)};
}
/// Only the text, unless `url` is an http or https address.
Html html_link(std::string_view text, std::string_view url);
/// Kept on one line.
Html unbroken(std::string_view text);

/// A page of cards, with charts that the browser draws as they come into view, so that it can hold thousands.
struct Dashboard {
  enum Tone { kPlain, kBad, kGood, kDoubtful };

  /// A place along the x axis.
  struct Moment {
    std::string name;
    std::string url;
    std::string time;  ///< As in 2024-05-17T09:30:00Z.
  };

  /// A change from one place on the axis to another. Between neighbours it is drawn as a line, otherwise as a band.
  struct Mark {
    std::size_t from = 0;
    std::size_t to = 0;
    Tone tone = kPlain;
    std::string text = {};
  };

  struct Chart {
    std::string title = {};
    std::string unit = {};
    std::size_t axis = 0;             ///< Among Dashboard::axes.
    std::size_t first = 0;            ///< The place of the first value.
    std::vector<double> values = {};  ///< NaN for a place that has none.
    int digits = 4;                   ///< How many of each value's are kept.
    /// For values that stand for words: the word from each place on.
    std::map<std::size_t, std::string> words = {};
    std::map<std::size_t, double> line = {};  ///< The corners of a fitted line, by place.
    std::vector<Mark> marks = {};
  };

  struct Card {
    std::string title = {};
    std::string badge = {};
    Tone tone = kPlain;
    std::vector<Html> lines = {};
    std::vector<std::size_t> charts = {};  ///< Among Dashboard::charts.
    std::string footnote = {};
    /// Its link, after the "#", in the form of a query. Of the cards that share one, it leads to the last.
    std::string address = {};
  };

  struct Part {
    std::string title = {};
    std::string remark = {};
    std::vector<Card> cards = {};
  };

  std::string title = {};
  Tone tone = kPlain;
  std::vector<std::string> summary = {};  ///< The first sentence is the headline.
  std::vector<Html> sources = {};
  std::vector<Part> parts = {};
  std::vector<std::vector<Moment>> axes = {};
  std::vector<Chart> charts = {};
};

bool is_web_address(std::string_view url);
/// For a part of an address. Letters, digits and the characters of `kept` stay as they are.
std::string percent_encoded(std::string_view text, std::string_view kept);

/// One HTML document that needs no other file. All but the charts can be read without scripts.
std::string render_dashboard(const Dashboard& dashboard);

}  // namespace beliefbench
