#include "cli/row_options.hpp"

#include "beliefbench/text/parse.hpp"

namespace beliefbench::cli {
namespace {

/// The flags of `run` that name a column too.
std::vector<std::string> filter_flags() {
  std::vector<std::string> names;
  for (const SettingInfo& setting : settings_of(Task::kRun)) {
    if (setting.is_listed_column) names.push_back(setting.name);
  }
  return names;
}

}  // namespace

std::vector<Option> with_row_options(const std::vector<Option>& own) {
  std::vector<Option> options{{"RESULTS", "The results file", Option::kRequired}};
  options.insert(options.end(), own.begin(), own.end());
  std::vector<Option> filters{
      {"--where", "Keep rows with COLUMN=VALUES, or !=, <, <=, >, >=; may be repeated", Option::kMany}};
  for (const std::string& name : filter_flags())
    filters.push_back({"--" + name, "Short for --where " + name + "=VALUE"});
  return with_group(options, "Choosing rows", filters);
}

RowFilters row_filters(const Invocation& invocation) {
  RowFilters filters = invocation.all("--where");
  for (const std::string& name : filter_flags()) {
    const std::optional<std::string> values = invocation.get("--" + name);
    if (values && !(name == "construction" && values == "all")) filters.push_back(name + "=" + *values);
  }
  return filters;
}

std::vector<std::string> chosen_columns(const Invocation& invocation) {
  const std::optional<std::string> list = invocation.get("--columns");
  return list ? split(*list, ',') : std::vector<std::string>();
}

}  // namespace beliefbench::cli
