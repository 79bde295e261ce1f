#include "system/atomic_file.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace beliefbench {

TEST_CASE("a file changes only on commit, and keeps its mode and the links to it") {
  const testing::Sandbox box;
  namespace fs = std::filesystem;
  fs::permissions(box.write("file", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("file", box.path("link"));
  AtomicFile(box.path("link")).append("abandoned");
  CHECK(box.read("file") == "old");
  write_text_file(box.path("link"), "new");
  CHECK(box.read("file") == "new");
  CHECK(fs::is_symlink(box.path("link")));
  CHECK(fs::status(box.path("file")).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(box.shell("ls").out == "file\nlink\n");
}

TEST_CASE("a replaced file keeps its owner, group and extended attributes") {
  const testing::Sandbox box;
  const std::filesystem::path path = box.write("file", "old");
  // Only root can give it away, and not every file system has attributes.
  const bool is_given = chown(path.c_str(), 1234, 5678) == 0;
  const bool is_tagged = setxattr(path.c_str(), "user.tag", "mine", 4, 0) == 0;
  write_text_file(path, "new");
  struct stat replaced {};
  REQUIRE(stat(path.c_str(), &replaced) == 0);
  CHECK((replaced.st_uid == 1234 && replaced.st_gid == 5678) == is_given);
  CHECK((getxattr(path.c_str(), "user.tag", nullptr, 0) == 4) == is_tagged);
}

TEST_CASE("a dead writer's temporary is removed, and a living one's is not") {
  const testing::Sandbox box;
  const auto dead = box.write("file.beliefbench-partial-0123abcd", "");
  AtomicFile living(box.path("file"));
  CHECK_FALSE(std::filesystem::exists(dead));
  write_text_file(box.path("file"), "first");
  living.append("second");
  living.commit();
  CHECK(box.read("file") == "second");
}

TEST_CASE("only one writer holds a file at a time") {
  const testing::Sandbox box;
  {
    const WriterLock first(box.path("file"));
    CHECK_THROWS_WITH(WriterLock(box.path("./file")), HasText("another process is writing it"));
  }
  CHECK_NOTHROW(WriterLock(box.path("file")));
  CHECK(box.shell("ls").out.empty());
}

}  // namespace beliefbench
