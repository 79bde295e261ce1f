#include "system/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"

namespace beliefbench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kTagLength = 8;

[[noreturn]] void cannot_write(const fs::path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot write '{}': {}", path.string(), cause));
}

[[noreturn]] void cannot_write(const fs::path& path, int error_number) {
  cannot_write(path, std::generic_category().message(error_number));
}

fs::path follow_links(const fs::path& path) {
  if (path.empty()) cannot_write(path, "the name is empty");
  std::error_code error;
  fs::path resolved = fs::absolute(path);
  for (int links = 0; fs::is_symlink(resolved, error); ++links) {
    if (links == 40) cannot_write(path, ELOOP);
    resolved = resolved.parent_path() / fs::read_symlink(resolved);
  }
  return resolved;
}

// Not flock, which some cluster file systems keep within a node, and which HDF5 may take on the same file.
bool set_lock(int descriptor, short type) {
  struct flock whole_file {};
  whole_file.l_type = type;
  return fcntl(descriptor, F_OFD_SETLK, &whole_file) == 0;
}

// Some cluster file systems have no locks, which is no reason to refuse all work.
bool held_by_another(int descriptor) {
  return !set_lock(descriptor, F_WRLCK) && (errno == EAGAIN || errno == EACCES);
}

/// Cut short, so that the longest name still has room for it.
std::string name_beside(const fs::path& path, const char* ending) {
  return path.filename().string().substr(0, 200) + ".beliefbench-" + ending;
}

// A living writer holds a lock on its temporary.
void remove_abandoned(const fs::path& folder, const std::string& prefix) {
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix) || name.size() != prefix.size() + kTagLength) continue;
    const Descriptor file(open(entry->path().c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    if (set_lock(file.get(), F_WRLCK)) unlink(entry->path().c_str());
  }
}

void copy_ownership(const fs::path& from, const struct stat& old, int to) {
  // Only root may give a file away, and others only to a group that they are in.
  const bool has_group = fchown(to, old.st_uid, old.st_gid) == 0 || fchown(to, -1, old.st_gid) == 0;
  // Access control lists are among the extended attributes. Linux allows 64 KiB for their names, and for each value.
  std::string names(1U << 16U, '\0');
  std::string value = names;
  names.resize(std::max<ssize_t>(listxattr(from.c_str(), names.data(), names.size()), 0));
  for (const std::string& name : split(names, '\0')) {
    const ssize_t size = getxattr(from.c_str(), name.c_str(), value.data(), value.size());
    if (size >= 0) fsetxattr(to, name.c_str(), value.data(), size, 0);
  }
  // Another group must not gain what only the old one had.
  fchmod(to, old.st_mode & (has_group ? 0777U : 0707U | (old.st_mode & 07U) << 3U));
}

}  // namespace

AtomicFile::AtomicFile(fs::path destination)
    : destination_(std::move(destination)), resolved_(follow_links(destination_)) {
  struct stat existing {};
  const bool exists = stat(destination_.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) cannot_write(destination_, errno);
  if (exists && S_ISDIR(existing.st_mode)) cannot_write(destination_, "it is a folder");
  if (exists && !S_ISREG(existing.st_mode)) cannot_write(destination_, "it is not a regular file");
  if (exists && access(resolved_.c_str(), W_OK) != 0) cannot_write(destination_, errno);

  const std::string prefix = name_beside(resolved_, "partial-");
  remove_abandoned(resolved_.parent_path(), prefix);
  do {
    temporary_ = resolved_.parent_path() / fmt::format("{}{:0{}x}", prefix, std::random_device()(), kTagLength);
    descriptor_ = Descriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666));
    if (descriptor_.get() < 0) cannot_write(destination_, errno);
    // Another writer may have taken it for abandoned in the moment before the lock.
  } while (held_by_another(descriptor_.get()) || !descriptor_.is_at(temporary_.c_str()));
  if (exists) copy_ownership(resolved_, existing, descriptor_.get());
}

AtomicFile::~AtomicFile() {
  if (!committed_) unlink(temporary_.c_str());
}

void AtomicFile::append(std::string_view bytes) {
  if (!write_all(descriptor_.get(), bytes)) cannot_write(destination_, errno);
}

void AtomicFile::commit() {
  if (fsync(descriptor_.get()) != 0) cannot_write(destination_, errno);
  // On NFS a reader would take this lock for that of a program that has the file open for writing.
  set_lock(descriptor_.get(), F_UNLCK);
  if (rename(temporary_.c_str(), resolved_.c_str()) != 0) cannot_write(destination_, errno);
  committed_ = true;
  fsync(Descriptor(open(resolved_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
}

void write_text_file(const fs::path& destination, std::string_view text) {
  if (std::error_code ignored; fs::is_other(destination, ignored)) {
    std::ofstream stream(destination, std::ios::binary);
    if (!(stream << text << std::flush)) cannot_write(destination, errno);
    return;
  }
  AtomicFile file(destination);
  file.append(text);
  file.commit();
}

WriterLock::WriterLock(const fs::path& path) : lock_path_(follow_links(path)) {
  lock_path_.replace_filename(name_beside(lock_path_, "lock"));
  do {
    descriptor_ = Descriptor(open(lock_path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (descriptor_.get() < 0) cannot_write(path, errno);
    if (held_by_another(descriptor_.get())) cannot_write(path, "another process is writing it");
    // The last holder may have removed the file between the open and the lock.
  } while (!descriptor_.is_at(lock_path_.c_str()));
}

WriterLock::~WriterLock() {
  unlink(lock_path_.c_str());
}

}  // namespace beliefbench
