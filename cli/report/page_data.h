// The data of a page while it is put together. page/data.js describes it.
#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "cli/profile/profile.h"
#include "cli/report/page_names.h"
#include "cli/report/page_table.h"
#include "cli/timeline/timeline.h"

namespace spanprof {

class PageData {
 public:
  // `mode` is one of those that Report in page/data.js has.
  PageData(const Profile& source, std::string_view mode);

  void Warn(const std::string& text) { json["warnings"].push_back(text); }
  // One of the headline figures.
  void AddFigure(const std::string& label, const std::string& value) {
    json["figures"].push_back({{"label", label}, {"value", value}});
  }

  // It stays good as long as the page.
  PageTable& AddTable(std::string_view name, std::initializer_list<std::string_view> columns) {
    return tables_.emplace_back(name, columns);
  }

  uint32_t StackOf(const Slice& slice);
  // The name of its most telling frame, or 0.
  TextId OwnFrameOf(const Slice& slice);
  TextId NameOfThread(ThreadId thread) { return names.Add(profile.threads[thread].name); }

  // The whole page.
  std::string Finish();

  const Profile& profile;
  PageNames names;
  PageStacks stacks;
  nlohmann::json json;

 private:
  absl::flat_hash_map<MethodId, TextId> method_names_;
  std::deque<PageTable> tables_;
};

}  // namespace spanprof
