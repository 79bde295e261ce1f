#include "cli/caption_options.hpp"

#include <utility>

namespace beliefbench::cli {

std::vector<Option> with_caption_options(std::vector<Option> own) {
  return with_group(std::move(own), "For a paper",
                    {{"--caption", "The table's title, as plain text (default: its subject and settings)"},
                     {"--latex-caption", "With --format latex: the title as LaTeX, which is written as it is"},
                     {"--label", "With --format latex: the float's label, such as tab:sizes"},
                     {"--no-notes", "Leave out the notes and their marks", Option::kSwitch}});
}

TableOptions read_caption_options(const Invocation& invocation) {
  return {.format = read_format(invocation),
          .caption = invocation.get("--caption"),
          .label = invocation.get("--label"),
          .latex_caption = invocation.get("--latex-caption"),
          .notes = !invocation.has("--no-notes")};
}

}  // namespace beliefbench::cli
