#include "system/input_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

#include "beliefbench/model/errors.hpp"
#include "numerics/checkpoint.hpp"
#include "text/units.hpp"

namespace beliefbench {

namespace {

const char* binary_format(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return "is compressed with gzip; unpack it first";
  if (start.starts_with("PK\3\4")) return "is a zip archive or a spreadsheet; unpack it, or save it as CSV";
  if (start.starts_with("\x93NUMPY")) return "is a NumPy array; write it with numpy.savetxt";
  if (start.starts_with("\x89HDF")) return "is an HDF5 file, but text is needed here";
  return nullptr;
}

}  // namespace

void refuse_file(const std::filesystem::path& path, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", path.string(), cause));
}

void refuse_line(const std::filesystem::path& path, std::size_t line, std::string_view cause) {
  throw InputError(fmt::format("{}, line {}: {}", path.string(), line, cause));
}

std::ifstream open_input(const std::filesystem::path& path, bool read_once) {
  const auto cannot_read = [&](std::string_view cause) {
    return InputError(fmt::format("cannot read '{}': {}", path.string(), cause));
  };
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw cannot_read("it is a folder");
  if (!read_once && std::filesystem::is_other(path, ignored)) {
    throw cannot_read("it is a pipe or a device, and input is read more than once; save it to a file first");
  }
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw cannot_read(std::generic_category().message(errno));
  return stream;
}

std::string read_bytes(const std::filesystem::path& path) {
  std::ifstream file = open_input(path);
  return {std::istreambuf_iterator(file), {}};
}

bool TextFile::read_more(std::string& text) {
  constexpr std::size_t kChunkBytes = 1 << 16;
  if (file_.eof()) return false;
  checkpoint();
  const bool is_first = bytes_.empty();
  bytes_.resize(kChunkBytes);
  bytes_.resize(file_.read(bytes_.data(), kChunkBytes).gcount());
  if (file_.bad()) refuse_file(path_, "reading failed");
  if (const char* cause = is_first ? binary_format(bytes_) : nullptr) refuse_file(path_, cause);
  const std::size_t known = text.size();
  if (!decoder_.decode(bytes_, file_.eof(), text))
    refuse_file(path_, "starts as UTF-16 or UTF-32 text, but is damaged or cut short");
  return text.size() > known;
}

std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes) {
  std::string text;
  for (TextFile file(path, true); file.read_more(text);) {
    if (text.size() > max_bytes) refuse_file(path, "is over the limit of " + size_text(static_cast<double>(max_bytes)));
  }
  return text;
}

}  // namespace beliefbench
