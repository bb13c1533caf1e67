#include "cli/text/table.h"

#include <algorithm>
#include <cwchar>

#include "absl/strings/str_cat.h"
#include "cli/text/format.h"
#include "common/unicode.h"

namespace spanprof {
namespace {

// A longer cell pushes its own row out, not every row.
constexpr size_t kMaxColumnWidth = 60;

size_t DisplayWidth(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const int cells = wcwidth(static_cast<wchar_t>(ConsumeCharacter(text)));
    width += cells < 0 ? 1 : cells;
  }
  return width;
}

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
  for (const Column& column : columns_) rows_[0].push_back(column.title);
}

void Table::AddRow(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = Printable(cell);
  rows_.push_back(std::move(cells));
}

void Table::Print(Output& out) const {
  std::vector<size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(DisplayWidth(row[i]), kMaxColumnWidth));
  }
  for (const auto& row : rows_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], DisplayWidth(row[i])), ' ');
      absl::StrAppend(&line, i == 0 ? "" : "  ", columns_[i].left_aligned ? row[i] : padding);
      if (!columns_[i].left_aligned || i + 1 < row.size())
        line += columns_[i].left_aligned ? padding : row[i];
    }
    out.Write(line, &row == &rows_.front() ? Style::kBold : Style::kPlain);
    out.Write("\n");
  }
}

}  // namespace spanprof
