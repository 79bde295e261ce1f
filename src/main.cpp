#include "beliefbench/main.hpp"

#include "system/spinning.hpp"

int main(int argc, char** argv) {
  beliefbench::restart_with_brief_spinning(argv);
  return beliefbench::main(argc, argv, beliefbench::builtin_constructions());
}
