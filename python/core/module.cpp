// The compiled half of the Python package. It takes checked types; python/beliefbench has the interface for people.

#include <system_error>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "call.hpp"
#include "convert.hpp"

namespace beliefbench::python {
namespace {

std::string message_of(const InputError& error) {
  return error.message(
      [](const std::string& field) { return '`' + (field == "max_bytes" ? "max_memory" : field) + '`'; });
}

std::string message_of(const std::system_error& error) {
  return error.what();
}

template <class Error>
py::handle bind_error(py::module_& module, const char* name, py::handle base, const char* doc) {
  // The module keeps the type alive.
  static py::handle type;
  type = py::exception<Error>(module, name, base);
  type.attr("__doc__") = doc;
  type.attr("__module__") = "beliefbench";
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets this signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      PyErr_SetObject(type.ptr(), to_text(message_of(error)).ptr());
    }
  });
  return type;
}

void bind_errors(py::module_& module) {
  const py::handle input =
      bind_error<InputError>(module, "InputError", PyExc_ValueError, "Bad input. The message names the cause.");
  bind_error<Unsupported>(module, "Unsupported", input, "There is no such network for this size, target or budget.");
  bind_error<TooLarge>(module, "TooLarge", input, "The work is over a limit on time or memory.");
  bind_error<std::system_error>(module, "SystemFailure", PyExc_OSError, "The operating system refused something.");
}

}  // namespace
}  // namespace beliefbench::python

PYBIND11_MODULE(_core, module) {
  using namespace beliefbench::python;
  module.attr("version") = BELIEFBENCH_VERSION;
  Call::stop_all_at_exit();
  bind_errors(module);
  bind_networks(module);
  bind_tasks(module);
  bind_reports(module);
}
