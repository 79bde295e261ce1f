#include "render/escape.hpp"

#include <fmt/format.h>

#include <cctype>
#include <map>

#include "text/unicode.hpp"

namespace beliefbench {
namespace {

std::string latex_character(const Character& character) {
  static const std::map<char32_t, std::string_view> commands{{U'\\', R"(\textbackslash{})"},
                                                             {U'^', R"(\textasciicircum{})"},
                                                             {U'~', R"(\textasciitilde{})"},
                                                             {U'<', R"(\textless{})"},
                                                             {U'>', R"(\textgreater{})"},
                                                             {U'|', R"(\textbar{})"},
                                                             {U'"', R"(\texttt{"})"},
                                                             {U'`', R"(\`{})"},
                                                             {U'–', "--"},
                                                             {U'—', "---"},
                                                             {U'‘', "`"},
                                                             {U'’', "'"},
                                                             {U'“', "``"},
                                                             {U'”', "''"}};
  static const std::map<char32_t, std::string_view> symbols{
      {U'±', "\\pm"},    {U'×', "\\times"},  {U'·', "\\cdot"},       {U'−', "-"},      {U'≤', "\\leq"},
      {U'≥', "\\geq"},   {U'≈', "\\approx"}, {U'→', "\\to"},         {U'µ', "\\mu"},   {U'μ', "\\mu"},
      {U'α', "\\alpha"}, {U'β', "\\beta"},   {U'ε', "\\varepsilon"}, {U'σ', "\\sigma"}};
  // The letters that LaTeX's default font encoding can set.
  constexpr std::u32string_view kLetters =
      U"ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŮůŰűŹźŻżŽž";
  const auto is_among = [&](std::u32string_view all) { return all.find(character.code) != std::u32string_view::npos; };
  if (commands.contains(character.code)) return std::string(commands.at(character.code));
  if (symbols.contains(character.code)) return fmt::format("${}$", symbols.at(character.code));
  if (is_among(U"{}$&#%_")) return fmt::format("\\{}", character.bytes);
  if (is_among(U"[]*")) return fmt::format("{{{}}}", character.bytes);
  if (character.code < 0x80 || is_among(kLetters)) return std::string(character.bytes);
  return fmt::format("{{[}}U+{:04X}{{]}}", static_cast<unsigned>(character.code));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for (const Character& character : characters_of(text)) {
    if (character.code == '\n') {
      result += "\\n";
    } else if (character.code == '\t') {
      result += "\\t";
    } else if (character.code < 0x20 || (character.code >= 0x7F && character.code < 0xA0)) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned>(character.code));
    } else if (character.code == 0xFFFE || character.code == 0xFFFF) {
      result += "\uFFFD";  // XML forbids these.
    } else {
      result += character.bytes;
    }
  }
  return result;
}

std::string escape_markdown(std::string_view text) {
  const std::string line = printable(text);
  const auto is_word = [&](std::size_t index) {
    return index < line.size() && std::isalnum(static_cast<unsigned char>(line[index])) != 0;
  };
  std::string result;
  for (std::size_t index = 0; index < line.size(); ++index) {
    // An underscore inside a word is no markup, and names such as error_tv read better left alone.
    const bool emphasis = line[index] == '_' && !(index > 0 && is_word(index - 1) && is_word(index + 1));
    if (emphasis || std::string_view("\\`*[]<>|&~$#").find(line[index]) != std::string_view::npos) result += '\\';
    result += line[index];
  }
  return result;
}

std::string escape_html(std::string_view text) {
  static const std::map<char, std::string_view> entities{
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}};
  std::string result;
  for (const char letter : printable(text)) {
    const auto entity = entities.find(letter);
    result += entity == entities.end() ? std::string_view(&letter, 1) : entity->second;
  }
  return result;
}

std::string escape_latex(std::string_view text) {
  const std::string line = printable(text);
  std::string result;
  std::size_t letters = 0;
  for (const Character& character : characters_of(line)) {
    // A long path would run off the page.
    constexpr std::size_t kLongestWord = 24;
    letters = character.code == ' ' ? 0 : letters + 1;
    if (letters > kLongestWord && letters % 4 == 1) result += "\\allowbreak{}";
    // TeX would join -- into a dash and '' into a quotation mark.
    const bool joins = (character.code == '-' || character.code == '\'') && result.ends_with(character.bytes);
    result += (joins ? "{}" : "") + latex_character(character);
  }
  return result;
}

std::string csv_field(std::string_view text) {
  std::string field = as_utf8(text);
  const std::size_t first = field.find_first_not_of(" \t\r\n");
  if (first != std::string::npos && std::string_view("=+-@").find(field[first]) != std::string_view::npos) {
    field.insert(0, "'");
  }
  const bool plain =
      field.find_first_of(",;\"\t\r\n") == std::string::npos && !field.starts_with(' ') && !field.ends_with(' ');
  if (plain) return field;
  std::string result = "\"";
  for (const char letter : field) result.append(letter == '"' ? 2 : 1, letter);
  return result + '"';
}

std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const Character& character : characters_of(text)) {
    if (character.code == '"' || character.code == '\\') result += '\\';
    result += character.code < 0x20 ? fmt::format("\\u{:04x}", static_cast<unsigned>(character.code))
                                    : std::string(character.bytes);
  }
  return result + '"';
}

std::string gnuplot_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') result += '\\';
    // The SVG terminal passes "&#" and "]]>" on as markup, so an invisible character goes between.
    if ((letter == '#' && result.ends_with('&')) || (letter == '>' && result.ends_with("]]"))) result += "\u200B";
    // A backquote would start a shell command, and @ a macro.
    result += letter == '`' ? "\\140" : letter == '@' ? "\\100" : std::string(1, letter);
  }
  return result + '"';
}

}  // namespace beliefbench
