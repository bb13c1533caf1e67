#include "cli/timeline/likely_tag.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/timeline/frame_roles.h"

namespace spanprof {
namespace {

constexpr size_t kMostCandidates = 1000;
// With fewer, that a tag was never seen in a method says nothing.
constexpr uint64_t kLeastSamplesOfTag = 5;

// "GET /orders/{id}" has "order". HTTP's methods are in too many names to tell anything.
std::vector<std::string> WordsOf(std::string_view tag) {
  constexpr size_t kShortest = 4;
  std::vector<std::string> words;
  for (std::string_view word : absl::StrSplit(tag, absl::ByAnyChar(" /.:_-{}?&=#"))) {
    if (word.size() > kShortest && word.ends_with('s')) word.remove_suffix(1);
    if (word.size() >= kShortest && word != "POST") words.push_back(absl::AsciiStrToLower(word));
  }
  return words;
}

}  // namespace

void TagSamples::Merge(const TagSamples& other) {
  count += other.count;
  for (const auto& [stack, more] : other.samples) samples[stack] += more;
}

LikelyTags::LikelyTags(const Profile& profile, const absl::flat_hash_map<TagId, TagSamples>& by_tag)
    : table_(profile.stacks) {
  const TagTable& tags = profile.spans->tags;
  for (const auto& [tag, own] : by_tag) {
    candidates_.push_back({.tag = tag, .count = own.count, .samples_by_method = {}, .words = {}});
    count_ += own.count;
  }
  std::ranges::sort(candidates_, {}, [&](const Candidate& one) {
    return std::tuple(~one.count, tags.Name(one.tag));
  });
  candidates_.resize(std::min(candidates_.size(), kMostCandidates));
  absl::flat_hash_map<MethodId, size_t> users;
  for (Candidate& one : candidates_) {
    one.words = WordsOf(tags.Name(one.tag));
    for (const auto& [stack, samples] : by_tag.at(one.tag).samples) {
      std::vector<MethodId> path = PathOf(stack);
      if (path.empty()) continue;
      one.samples += samples;
      std::ranges::sort(path);
      path.erase(std::ranges::unique(path).begin(), path.end());
      for (const MethodId method : path) one.samples_by_method[method] += samples;
    }
    for (const auto& [method, samples] : one.samples_by_method) ++users[method];
  }
  for (Candidate& one : candidates_) {
    for (const auto& [method, samples] : one.samples_by_method)
      one.has_own_code |= users[method] == 1 && samples > one.samples / 2;
  }
}

// The application's methods, root first.
std::vector<MethodId> LikelyTags::PathOf(StackId stack) const {
  std::vector<MethodId> path;
  for (const FrameId frame : table_.stacks[stack].frames | std::views::reverse) {
    if (OwnerOf(table_, frame) == Owner::kApplication) path.push_back(table_.frames[frame].method);
  }
  return path;
}

// Follows the path from its root for as long as any tag was seen to go the same way.
LikelyTags::Candidates LikelyTags::FitByCode(const std::vector<MethodId>& path) const {
  const auto is_known = [](const Candidate* one) { return one->samples >= kLeastSamplesOfTag; };
  Candidates all;
  for (const Candidate& one : candidates_) all.push_back(&one);
  const auto known = std::ranges::count_if(all, is_known);
  Candidates along = all;
  size_t steps = 0;
  for (; steps < path.size(); ++steps) {
    Candidates further = along;
    std::erase_if(further, [&](const Candidate* one) {
      return !one->samples_by_method.contains(path[steps]);
    });
    if (further.empty()) break;
    along = std::move(further);
  }
  const bool is_telling = std::ranges::count_if(along, is_known) < known || steps == path.size();
  if (steps != 0 && is_telling) return along;
  // It is only in code that all share, or in new code. So it is in none of their own handlers.
  if (known > 1 && !path.empty())
    std::erase_if(all, [&](const Candidate* one) { return is_known(one) && one->has_own_code; });
  return all;
}

// A handler is mostly named like its requests.
void LikelyTags::KeepBestNamed(const std::vector<MethodId>& path, Candidates& candidates) const {
  std::string names;
  for (const MethodId id : path) {
    const Method& method = table_.methods[id];
    const std::string_view type = table_.texts[method.class_name];
    absl::StrAppend(&names, type.substr(type.rfind('.') + 1), " ", table_.texts[method.name], " ");
  }
  absl::AsciiStrToLower(&names);
  Candidates best;
  for (ptrdiff_t most = 0; const Candidate* one : candidates) {
    const auto matches = std::ranges::count_if(
        one->words, [&](const std::string& word) { return absl::StrContains(names, word); });
    if (matches > most) best.clear();
    most = std::max(most, matches);
    if (matches == most) best.push_back(one);
  }
  candidates = std::move(best);
}

std::optional<TagId> LikelyTags::Find(StackId stack, const Counts& of_thread) {
  constexpr double kClearShare = 0.6;
  constexpr uint64_t kLeastOfDedicatedThread = 10;
  const auto [fit, added] = fits_.try_emplace(stack);
  if (added) {
    const std::vector<MethodId> path = PathOf(stack);
    fit->second = FitByCode(path);
    KeepBestNamed(path, fit->second);
  }
  if (fit->second.empty() && of_thread.size() == 1 &&
      of_thread.begin()->second >= kLeastOfDedicatedThread)
    return of_thread.begin()->first;

  double total = 0;
  std::pair<double, TagId> best{0, 0};
  for (const Candidate* one : fit->second) {
    const auto served = of_thread.find(one->tag);
    // All other threads together count as one request of this one.
    const double weight = (served == of_thread.end() ? 0 : static_cast<double>(served->second)) +
                          (static_cast<double>(one->count) / static_cast<double>(count_));
    total += weight;
    if (weight > best.first) best = {weight, one->tag};
  }
  return best.first > total * kClearShare ? std::optional(best.second) : std::nullopt;
}

}  // namespace spanprof
