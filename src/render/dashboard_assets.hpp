#pragma once

#include <string_view>

namespace beliefbench::reporting {

/// The style sheet of a Dashboard, and the script that draws its charts.
std::string_view dashboard_style();
std::string_view dashboard_script();

}  // namespace beliefbench::reporting
