#include "results/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "beliefbench/text/parse.hpp"
#include "numerics/hash.hpp"
#include "system/input_file.hpp"

namespace beliefbench {
namespace {

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    encoded += code <= ' ' || letter == '%' ? fmt::format("%{:02x}", code) : std::string(1, letter);
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t index = 0; index < text.size(); ++index) {
    auto code = static_cast<unsigned char>(text[index]);
    if (code == '%' && index + 2 < text.size()) {
      std::from_chars(text.data() + index + 1, text.data() + index + 3, code, 16);
      index += 2;
    }
    decoded += static_cast<char>(code);
  }
  return decoded;
}

}  // namespace

std::string text_id(std::string_view text) {
  return fmt::format("{:016x}", Hasher().add(text).value());
}

std::string file_id(const std::filesystem::path& path) {
  std::ifstream file = open_input(path);
  Hasher hasher;
  std::vector<char> block(std::size_t{1} << 16U);
  while (const std::size_t size = file.read(block.data(), std::ssize(block)).gcount()) {
    std::fill(block.begin() + static_cast<std::ptrdiff_t>(size), block.end(), 0);
    for (std::size_t offset = 0; offset < size; offset += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, block.data() + offset, sizeof word);
      hasher.add(word);
    }
    hasher.add(size);
  }
  return fmt::format("{:016x}", hasher.value());
}

std::string Record::line() const {
  std::string body;
  for (const auto& [name, value] : fields_) body += name + '=' + percent_encoded(value) + ' ';
  return body + text_id(body) + '\n';
}

std::optional<Record> Record::parse(std::string_view line) {
  const std::string_view body = line.substr(0, line.rfind(' ') + 1);
  if (line.substr(body.size()) != text_id(body)) return std::nullopt;
  Record record;
  for (const std::string& field : split(body, ' ')) {
    const std::size_t equals = field.find('=');
    if (equals != std::string::npos) record.set(field.substr(0, equals), percent_decoded(field.substr(equals + 1)));
  }
  return record;
}

}  // namespace beliefbench
