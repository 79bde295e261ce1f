#include "cli/criteria_options.hpp"

#include <fmt/format.h>
#include <wordexp.h>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"

namespace beliefbench::cli {

std::vector<Option> with_selection_options(std::vector<Option> options) {
  const Option filter{"--filter", "Only the cases whose names match this regular expression"};
  const Option metric{"--metric",
                      "Only these figures, such as cpu_time or eval_seconds,peak_bytes; noise-free stands for the "
                      "status and the usual counts and error",
                      Option::kMany};
  return with_group(std::move(options), "Choosing figures", {filter, metric});
}

std::vector<Option> with_criteria_options(std::vector<Option> options) {
  const Option threshold{"--threshold",
                         "The least change that counts (default 10%, and 1% for what `count` counts); REGEX=25% sets "
                         "it for some cases, and METRIC=25% for one figure. May be repeated",
                         Option::kMany};
  const Option alpha{
      "--alpha",
      "The level of the tests, over all cases together (default 0.01); a lower one asks for clearer evidence"};
  return with_selection_options(with_group(std::move(options), "Judging", {threshold, alpha}));
}

tracking::Criteria read_criteria(const Invocation& invocation) {
  tracking::Criteria criteria;
  if (const auto filter = invocation.get("--filter")) criteria.filter = tracking::Pattern(*filter, "--filter");
  for (const std::string& list : invocation.all("--metric")) {
    for (const std::string& name : split(list, ',')) criteria.metrics.insert(name);
  }
  for (const std::string& threshold : invocation.all("--threshold")) criteria.add_threshold(threshold);
  if (const auto alpha = invocation.get("--alpha")) criteria.alpha = parse_real(*alpha, "--alpha");
  return criteria;
}

std::optional<std::size_t> read_last(const Invocation& invocation) {
  const auto text = invocation.get("--last");
  if (!text) return std::nullopt;
  return parse_integer(*text, "--last", 1, 100'000);
}

std::vector<std::string> read_arguments(const Invocation& invocation) {
  const std::string text = invocation.get_or("--args", "");
  wordexp_t expansion{};
  if (wordexp(text.c_str(), &expansion, WRDE_NOCMD) != 0) {
    throw InputError(
        fmt::format("--args: cannot split '{}' into words; close its quotes and quote any of |&;<>(){{}}`", text));
  }
  std::vector<std::string> words(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
  wordfree(&expansion);
  return words;
}

}  // namespace beliefbench::cli
