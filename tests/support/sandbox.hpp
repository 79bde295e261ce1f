#pragma once

#include <filesystem>
#include <string>

namespace beliefbench::testing {

struct CommandResult {
  int exit_code = 0;
  std::string out;
  std::string err;
};

std::filesystem::path program_path();
std::filesystem::path source_path(const std::string& relative);

/// A temporary folder to write files and run the built program in.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  std::filesystem::path write(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;

  CommandResult shell(const std::string& command) const;
  /// Runs `beliefbench` with arguments as a shell would split them.
  CommandResult run(const std::string& arguments) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace beliefbench::testing
