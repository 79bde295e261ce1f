#include "beliefbench/main.hpp"

int main(int argc, char** argv) {
  return beliefbench::main(argc, argv, beliefbench::builtin_constructions());
}
