#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "text/unicode.hpp"

namespace beliefbench {

/// Throws InputError with "<path>: <cause>".
[[noreturn]] void refuse_file(const std::filesystem::path& path, std::string_view cause);
/// Throws InputError with "<path>, line <line>: <cause>".
[[noreturn]] void refuse_line(const std::filesystem::path& path, std::size_t line, std::string_view cause);

/// False for a file that is missing, or that mktemp or touch left empty: there is nothing in it to lose.
inline bool has_content(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) && std::filesystem::file_size(path, ignored) != 0;
}

/// Opens a file for reading bytes, or throws InputError with the cause. A pipe serves only if it is `read_once`.
std::ifstream open_input(const std::filesystem::path& path, bool read_once = false);

/// The bytes of a small file, as they are.
std::string read_bytes(const std::filesystem::path& path);

/// Every text that users bring is read through this, as UTF-8 and in constant memory. See TextDecoder.
class TextFile {
 public:
  explicit TextFile(std::filesystem::path path, bool read_once = false)
      : path_(std::move(path)), file_(open_input(path_, read_once)) {}

  /// Appends the next part to `text`, or returns false at the end of the file.
  bool read_more(std::string& text);
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::ifstream file_;
  TextDecoder decoder_;
  std::string bytes_;
};

/// The whole of a file or a pipe. Throws InputError past `max_bytes`.
std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

}  // namespace beliefbench
