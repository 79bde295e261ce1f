#pragma once

#include <stdexcept>

namespace beliefbench {

/// Bad usage or bad input. The message names the option or the file and line, the value, and what is allowed.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A construction does not exist for this size, target or budget, or a method does not apply to this network.
class Unsupported : public InputError {
 public:
  using InputError::InputError;
};

/// The work is over a limit. Thrown before anything big is allocated.
class TooLarge : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace beliefbench
