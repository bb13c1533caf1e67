// The data of a page while it is put together. page/data.js describes it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>

#include "cli/profile/profile.h"
#include "cli/report/page_names.h"

namespace spanprof {

// A table in the page's data, which has an array for each column.
class Columns {
 public:
  Columns(nlohmann::json& table, std::initializer_list<const char*> names) {
    for (const char* name : names) columns_.push_back(&(table[name] = nlohmann::json::array()));
  }

  template <typename... Cells>
  void AddRow(const Cells&... cells) {
    size_t column = 0;
    (columns_[column++]->push_back(cells), ...);
  }
  [[nodiscard]] size_t size() const { return columns_[0]->size(); }

 private:
  std::vector<nlohmann::json*> columns_;
};

struct PageData {
  explicit PageData(const Profile& source) : profile(source), stacks(source.stacks, names) {}

  void Warn(const std::string& text) { json["warnings"].push_back(text); }
  // One of the headline figures.
  void AddFigure(const std::string& label, const std::string& value) {
    json["figures"].push_back({{"label", label}, {"value", value}});
  }

  const Profile& profile;
  PageNames names;
  PageStacks stacks;
  nlohmann::json json;
};

}  // namespace spanprof
