#include "cli/report/page_table.h"

#include "absl/strings/str_cat.h"

namespace spanprof {

PageTable::PageTable(std::string_view name, std::initializer_list<std::string_view> columns)
    : name_(name) {
  for (const std::string_view column : columns)
    columns_.push_back(absl::StrCat("\"", column, "\":["));
}

void PageTable::AppendTo(std::string& json) const {
  absl::StrAppend(&json, "\"", name_, "\":{");
  for (const std::string& column : columns_) absl::StrAppend(&json, column, "],");
  json.back() = '}';
}

}  // namespace spanprof
