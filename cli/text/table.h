#pragma once

#include <string>
#include <vector>

#include "cli/text/output.h"

namespace spanprof {

// Columns of text under a heading. Cells are made printable.
class Table {
 public:
  struct Column {
    std::string title;
    bool left_aligned = false;
  };

  explicit Table(std::vector<Column> columns);

  void AddRow(std::vector<std::string> cells);
  void Print(Output& out) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;  // the heading first
};

}  // namespace spanprof
