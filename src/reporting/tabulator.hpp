#pragma once

#include "reporting/digest.hpp"

namespace beliefbench::reporting {

/// Writes a table of summaries cell by cell, with the notes that keep it from passing unlike things off as alike.
class Tabulator {
 public:
  /// Rows start with their keys. Programs get all but the `never`. People get those that vary and the `always`, and
  /// the rest in the title.
  Tabulator(const Group& summaries, const TableOptions& options, const Keys& always, const Keys& never = {});

  const Keys& keys() const { return keys_; }
  /// Puts a little space above the next row.
  void add_break() { sheet_.breaks.insert(sheet_.rows.size()); }
  void start_row(const Summary& summary);
  SheetCell& add_key(Key key, SheetCell cell);
  /// Every row gets the same columns, in the same order.
  SheetCell& add(SheetColumn head, SheetCell cell);
  bool has_in_row(const std::string& name) const;
  /// A column's median with its spread and its doubts, or its distinct texts. Missing if there is no summary.
  SheetCell& add_median(SheetColumn head, const Summary* summary, const ColumnSpec& column);

  /// These give the last cell a footnote.
  void note(const std::string& text);
  /// The reasons to doubt that column of any of them, for a figure that is derived from it.
  void note_doubts(const Group& summaries, const ColumnSpec& column);
  /// That a size is this project's extension, or refuted, or of an earlier version.
  void note_size(const Summary& summary);
  /// That the tolerance was missed, or why some or all rows were not measured.
  void note_outcome(const Summary& summary);

  /// Ends a sheet whose footnotes come with a later one.
  Sheet end_part(const std::string& subject);
  Sheet end(const std::string& subject, std::vector<std::string> notes);

 private:
  void note_message(const ResultRow& row);

  const TableOptions& options_;
  Keys keys_;
  std::string shared_;
  Sheet sheet_;
  /// They may be as many as the rows.
  std::map<std::string, std::size_t> footnotes_;
  std::map<std::pair<std::string, Status>, std::size_t> messages_given_;
};

}  // namespace beliefbench::reporting
