#include "render/escape.hpp"

#include <fmt/format.h>

#include <cctype>
#include <map>

#include "text/unicode.hpp"

namespace beliefbench {
namespace {

std::string latex_character(const Character& character) {
  static const std::map<char32_t, std::string_view> commands{{U'\\', R"(\textbackslash{})"},
                                                             {U'{', R"(\{)"},
                                                             {U'}', R"(\})"},
                                                             {U'$', R"(\$)"},
                                                             {U'&', R"(\&)"},
                                                             {U'#', R"(\#)"},
                                                             {U'%', R"(\%)"},
                                                             {U'_', R"(\_)"},
                                                             {U'^', R"(\textasciicircum{})"},
                                                             {U'~', R"(\textasciitilde{})"},
                                                             {U'<', R"(\textless{})"},
                                                             {U'>', R"(\textgreater{})"},
                                                             {U'|', R"(\textbar{})"},
                                                             {U'"', R"(\texttt{"})"},
                                                             {U'`', R"(\`{})"},
                                                             {U'[', "{[}"},
                                                             {U']', "{]}"},
                                                             {U'*', "{*}"},
                                                             {U'–', "--"},
                                                             {U'—', "---"},
                                                             {U'‘', "`"},
                                                             {U'’', "'"},
                                                             {U'“', "``"},
                                                             {U'”', "''"},
                                                             {U'±', R"($\pm$)"},
                                                             {U'×', R"($\times$)"},
                                                             {U'·', R"($\cdot$)"},
                                                             {U'−', "$-$"},
                                                             {U'≤', R"($\leq$)"},
                                                             {U'≥', R"($\geq$)"},
                                                             {U'≈', R"($\approx$)"},
                                                             {U'→', R"($\to$)"},
                                                             {U'µ', R"($\mu$)"},
                                                             {U'μ', R"($\mu$)"},
                                                             {U'α', R"($\alpha$)"},
                                                             {U'β', R"($\beta$)"},
                                                             {U'ε', R"($\varepsilon$)"},
                                                             {U'σ', R"($\sigma$)"}};
  // The letters that LaTeX's default font encoding can set.
  constexpr std::u32string_view kLetters =
      U"ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŮůŰűŹźŻżŽž";
  if (const auto command = commands.find(character.code); command != commands.end()) {
    return std::string(command->second);
  }
  if (character.code < 0x80 || kLetters.find(character.code) != std::u32string_view::npos) {
    return std::string(character.bytes);
  }
  return fmt::format("{{[}}U+{:04X}{{]}}", static_cast<unsigned>(character.code));
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string result;
  for (const Character& character : characters_of(text)) result += character.bytes;
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const Character& character : characters_of(text)) {
    if (character.code == '\n') {
      result += "\\n";
    } else if (character.code == '\t') {
      result += "\\t";
    } else if (character.code < 0x20 || (character.code >= 0x7F && character.code < 0xA0)) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned>(character.code));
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
  for (const Character& character : characters_of(line)) {
    // TeX would join -- into a dash and '' into a quotation mark.
    const bool joins = (character.code == '-' || character.code == '\'') && result.ends_with(character.bytes);
    result += (joins ? "{}" : "") + latex_character(character);
  }
  return result;
}

std::string csv_field(std::string_view text) {
  std::string field = valid_utf8(text);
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
    // The SVG terminal passes "&#" on as the start of an XML entity, so an invisible character goes between.
    if (letter == '#' && result.ends_with('&')) result += "\u200B";
    // A backquote would start a shell command, and @ a macro.
    result += letter == '`' ? "\\140" : letter == '@' ? "\\100" : std::string(1, letter);
  }
  return result + '"';
}

}  // namespace beliefbench
