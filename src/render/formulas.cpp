#include "render/formulas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "render/escape.hpp"

namespace beliefbench {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
constexpr std::string_view kWordsAndUnits = "aAIshB";

// Each as it is written, and in LaTeX.
using Notation = std::pair<std::string_view, std::string_view>;
constexpr auto kOperators = std::to_array<Notation>({{"<=", " \\le "},
                                                     {">=", " \\ge "},
                                                     {"..", ", \\dots, "},
                                                     {"=", " = "},
                                                     {"<", " < "},
                                                     {">", " > "},
                                                     {"+", " + "},
                                                     {"-", " - "},
                                                     {"/", " / "},
                                                     {"*", " \\times "}});
constexpr auto kFunctions = std::to_array<Notation>({{"floor", "\\lfloor {} \\rfloor "},
                                                     {"ceil", "\\lceil {} \\rceil "},
                                                     {"sqrt", "\\sqrt{{{}}}"},
                                                     {"sigma", "\\sigma({})"},
                                                     {"exp", "\\exp({})"},
                                                     {"min", "\\min({})"},
                                                     {"max", "\\max({})"}});
constexpr auto kLogarithms = std::to_array<Notation>({{"log2", "\\log_2 "}, {"log", "\\log "}, {"ln", "\\ln "}});

/// Reads the longest formula at the start of a text, by recursive descent. A rule gives its LaTeX, or nothing.
class FormulaReader {
 public:
  explicit FormulaReader(std::string_view text) : rest_(text) {}

  using Latex = std::optional<std::string>;
  std::string_view rest() const { return rest_; }

  Latex formula() {
    const std::string limit = take("<") ? "{<}" : "";
    const Latex found = expression();
    return found ? limit + *found : found;
  }

 private:
  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  std::string take_all(std::string_view letters) {
    std::string run(rest_.substr(0, rest_.find_first_not_of(letters)));
    take(run);
    return run;
  }

  // What follows `mark`, if digits do.
  std::string digits_after(std::string_view mark) {
    const bool follows = rest_.size() > mark.size() && kDigits.find(rest_[mark.size()]) != std::string_view::npos;
    return follows && take(mark) ? take_all(kDigits) : "";
  }

  Latex expression() {
    Latex whole = term();
    while (whole) {
      const std::string_view before = rest_;
      const Latex more = continuation();
      if (!more) {
        rest_ = before;
        break;
      }
      *whole += *more;
    }
    return whole;
  }

  Latex continuation() {
    const bool is_spaced = take(" ");
    for (const auto& [written, latex] : kOperators) {
      if (!take(written)) continue;
      const Latex right = take(" ") == is_spaced ? term() : Latex();
      return right ? std::string(latex) + *right : right;
    }
    // A product. Neither "Theorem 6 (k = 1)" nor "at n = 4 2 layers" is one.
    const std::string_view before = rest_;
    const Latex factor = term();
    if (!factor || before.substr(0, before.size() - rest_.size()).find_first_of("=<>,") != std::string_view::npos)
      return {};
    if (kDigits.find(factor->front()) == std::string_view::npos) return (is_spaced ? "\\," : "") + *factor;
    return factor->find_first_not_of("0123456789.") == std::string::npos ? Latex() : " \\cdot " + *factor;
  }

  Latex term() {
    const std::string sign = take("-") ? "-" : "";
    const Latex base = atom();
    if (!base || !take("^")) return base ? sign + *base : base;
    const std::string minus = take("-") ? "-" : "";
    const Latex power = rest_.starts_with('(') ? bracketed() : atom();
    return power ? fmt::format("{}{}^{{{}{}}}", sign, *base, minus, *power) : power;
  }

  Latex atom() {
    if (rest_.starts_with('(')) return applied("({})");
    if (rest_.find_first_of(kDigits) == 0) return number();
    const std::string name = take_all(kNameLetters);
    if (name.size() == 1 && name != "_") return kWordsAndUnits.find(name) == std::string_view::npos ? name : Latex();
    for (const auto& [written, latex] : kFunctions) {
      if (name == written) return applied(latex);
    }
    for (const auto& [written, latex] : kLogarithms) {
      if (name != written || ++depth_ > kDeepest) continue;
      take(" ");
      const Latex argument = atom();
      --depth_;
      return argument ? std::string(latex) + *argument : argument;
    }
    return {};
  }

  std::string number() {
    std::string digits = take_all(kDigits);
    for (std::string more; !(more = digits_after(",")).empty();) digits += "{,}" + more;
    if (const std::string fraction = digits_after("."); !fraction.empty()) digits += "." + fraction;
    for (const std::string_view mark : {"e", "e-", "e+"}) {
      std::string power = digits_after(mark);
      if (power.empty()) continue;
      power.erase(0, std::min(power.find_first_not_of('0'), power.size() - 1));
      return fmt::format("{}10^{{{}{}}}", digits == "1" ? "" : digits + "{\\times}", mark == "e-" ? "-" : "", power);
    }
    return digits;
  }

  Latex applied(std::string_view form) {
    const Latex inside = bracketed();
    return inside ? fmt::format(fmt::runtime(form), *inside) : inside;
  }

  // What stands between parentheses.
  Latex bracketed() {
    if (!take("(") || depth_ >= kDeepest) return {};
    ++depth_;
    Latex inside = expression();
    while (inside && take(", ")) {
      const Latex next = expression();
      inside = next ? *inside + ", " + *next : next;
    }
    --depth_;
    return take(")") ? inside : Latex();
  }

  static constexpr int kDeepest = 20;
  std::string_view rest_;
  int depth_ = 0;
};

struct FoundFormula {
  std::size_t start;
  std::size_t end;
  std::string latex;
};

// A formula is whole words. Numbers alone are none, unless they have a sign or a power.
std::optional<FoundFormula> next_formula(std::string_view text, std::size_t from) {
  for (std::size_t start = from; start < text.size(); ++start) {
    const std::size_t previous = text.substr(0, start).find_last_not_of('(');
    if (previous != std::string_view::npos && text[previous] != ' ') continue;
    FormulaReader reader(text.substr(start));
    const FormulaReader::Latex latex = reader.formula();
    const std::string_view rest = reader.rest();
    const std::size_t next = rest.find_first_not_of("),.;:");
    if (!latex || (next != std::string_view::npos && rest[next] != ' ')) continue;
    const std::size_t end = text.size() - rest.size();
    const bool has_symbol = text.substr(start, end - start).find_first_not_of("0123456789.,-/() ") != std::string::npos;
    if (has_symbol || text[start] == '-') return FoundFormula{start, end, *latex};
  }
  return {};
}

}  // namespace

bool has_formula(std::string_view text) {
  return next_formula(text, 0).has_value();
}

std::string latex_with_formulas(std::string_view text, const std::set<std::string>& verbatim) {
  std::string latex;
  std::size_t written = 0;
  for (auto found = next_formula(text, 0); found; found = next_formula(text, found->end)) {
    const auto overlaps = [&](const std::string& words) {
      return text.find(words, found->start + 1 - std::min(found->start + 1, words.size())) < found->end;
    };
    if (std::ranges::any_of(verbatim, overlaps)) continue;
    latex += escape_latex(text.substr(written, found->start - written)) + "$" + found->latex + "$";
    written = found->end;
  }
  return latex + escape_latex(text.substr(written));
}

}  // namespace beliefbench
