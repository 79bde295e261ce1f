#include "support/sandbox.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace beliefbench::testing {

std::filesystem::path program_path() {
  return BELIEFBENCH_PROGRAM;
}

std::filesystem::path source_path(const std::string& relative) {
  return std::filesystem::path(BELIEFBENCH_SOURCE_DIR) / relative;
}

Sandbox::Sandbox() {
  std::string pattern = std::filesystem::temp_directory_path() / "beliefbench-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  folder_ = pattern;
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Sandbox::write(const std::string& name, const std::string& content) const {
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string Sandbox::read(const std::string& name) const {
  std::ifstream file(path(name), std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + name);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

CommandResult Sandbox::shell(const std::string& command) const {
  const std::string line = "cd '" + folder_.string() + "' && (" + command + "\n) >.stdout 2>.stderr </dev/null";
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".stdout"), read(".stderr")};
}

CommandResult Sandbox::run(const std::string& arguments) const {
  return shell("'" + program_path().string() + "' " + arguments);
}

}  // namespace beliefbench::testing
