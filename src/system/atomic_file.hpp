#pragma once

#include <filesystem>
#include <string_view>

#include "system/descriptor.hpp"

namespace beliefbench {

/// Everything here throws InputError, naming the path and the cause.

/// A new version of a file, written beside it and put in its place in one step. Until commit() the destination is
/// untouched, whether the disk fills or the process dies. What a dead writer left is removed by the next one. The
/// new version has the old one's permissions, extended attributes, group and owner, as far as this user may give them.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path destination);
  ~AtomicFile();

  const std::filesystem::path& destination() const { return destination_; }
  /// For writers that open files by name. They must close it before commit().
  const std::filesystem::path& temporary() const { return temporary_; }

  void append(std::string_view bytes);
  /// Flushes the content to the disk and renames it.
  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path resolved_;  ///< With symbolic links followed, so that they survive.
  std::filesystem::path temporary_;
  Descriptor descriptor_;
  bool committed_ = false;
};

/// Replaces a file atomically. A device or a pipe, such as /dev/stdout, is simply written to.
void write_text_file(const std::filesystem::path& destination, std::string_view text);

/// The sole right to write a file, held through "<path>.beliefbench-lock" until destruction or the process dies.
class WriterLock {
 public:
  /// Does not wait: throws if another holds it.
  explicit WriterLock(const std::filesystem::path& path);
  ~WriterLock();

 private:
  std::filesystem::path lock_path_;
  Descriptor descriptor_;
};

}  // namespace beliefbench
