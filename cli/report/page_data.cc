#include "cli/report/page_data.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "cli/export/gzip.h"
#include "cli/report/page_template.h"
#include "cli/timeline/frame_roles.h"
#include "cli/timeline/method_times.h"

namespace spanprof {

PageData::PageData(const Profile& source, std::string_view mode)
    : profile(source), stacks(source.stacks, names) {
  json["mode"] = mode;
  json["spanCount"] = 0;
  json["stuckNote"] = "";
  for (const char* list : {"about", "warnings", "figures", "notes", "kinds", "tags", "causes",
                           "shared", "stuck", "encounters"})
    json[list] = nlohmann::json::array();
  for (size_t kind = 0; kind < kTimeKindCount; ++kind)
    json["kinds"].push_back(KindName(static_cast<TimeKind>(kind)));
}

uint32_t PageData::StackOf(const Slice& slice) {
  const std::string_view marker = MarkerOf(slice);
  return marker.empty() ? stacks.Add(slice.stack) : stacks.AddMarker(marker);
}

TextId PageData::OwnFrameOf(const Slice& slice) {
  if (profile.stacks.stacks[slice.stack].frames.empty() || !slice.stop().empty()) return 0;
  const auto [name, is_new] = method_names_.try_emplace(OwnMethodOf(profile.stacks, slice.stack));
  if (is_new) name->second = names.Add(profile.stacks.MethodName(name->first));
  return name->second;
}

// Base64 has no character that means anything in HTML, so no name can end the element around it.
std::string PageData::Finish() {
  if (stacks.overflowed()) {
    Warn(
        "The recording has more names and stacks than a page holds. The lightest show as "
        "[omitted], and their time counts for their callers. Filters such as --tag make room.");
  }
  PageTable& nodes = AddTable("stacks", {"caller", "name"});
  for (const auto& [caller, name] : stacks.nodes()) nodes.AddRow(nodes.size() - caller, name);
  const TextTable& texts = names.texts();
  for (TextId id = 0; id < texts.size(); ++id) {
    json["names"].push_back(texts[id]);
    json["isApplication"].push_back(int{stacks.IsApplication(id)});
  }
  std::string text = json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  for (const PageTable& table : tables_) {
    text.back() = ',';
    table.AppendTo(text);
    text += '}';
  }
  return absl::StrReplaceAll(PageTemplate(), {{"@DATA@", absl::Base64Escape(Gzip(text))}});
}

}  // namespace spanprof
