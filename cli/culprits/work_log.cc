#include "cli/culprits/work_log.h"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "cli/analysis/join.h"
#include "cli/profile/parallel.h"
#include "cli/text/prefixes.h"
#include "cli/timeline/frame_roles.h"

namespace spanprof {
namespace {

// The samples of one request on one thread.
struct RequestClaim {
  SampleRange samples;
  TagId tag;
  int64_t duration;
  Weight whole;  // on all its threads
};

struct RequestClaims {
  std::vector<RequestClaim> claims;
  std::map<TagId, uint64_t> counts;
};

void ClaimForPlainSpans(const Profile& profile, const SampleIndex& index, RequestClaims& out) {
  PerWorker<std::vector<RequestClaim>> claims;
  PerWorker<absl::flat_hash_map<TagId, uint64_t>> counts;
  ReadProgress progress;
  profile.spans->ForEach(progress, [&](size_t worker, std::span<const Span> spans) {
    SampleRange range;
    for (const Span& span : spans) {
      if (span.traced()) continue;
      ++counts[worker][span.tag];
      range = index.Within(span, range);
      if (range.begin != range.end)
        claims[worker].push_back({range, span.tag, span.duration(), index.Weigh(range)});
    }
  });
  out.claims = std::move(claims).Concatenate();
  for (size_t worker = 0; worker < WorkerCount(); ++worker) {
    for (const auto& [tag, count] : counts[worker]) out.counts[tag] += count;
  }
}

void ClaimForTraces(const Traces& traces, const SampleIndex& index, RequestClaims& out) {
  for (OperationId root = 0; root < traces.size(); root = traces[root].tree_end) {
    const Span request = traces.SpanOf(root);
    ++out.counts[request.tag];
    std::optional<Weight> whole;
    for (const Activation& one : traces.ActivationsOf(root, traces[root].tree_end)) {
      const SampleRange range = index.Within({one.start, one.end, one.thread, request.tag});
      if (range.begin == range.end) continue;
      if (!whole) whole = index.Weigh(request, traces);
      out.claims.push_back({range, request.tag, request.duration(), *whole});
    }
  }
}

struct StackRoot {
  std::optional<MethodId> outermost_own;
  bool has_java = false;
};

StackRoot FindStackRoot(const StackTable& table, StackId stack) {
  StackRoot root;
  for (const FrameId frame : table.stacks[stack].frames) {
    root.has_java |= IsJava(table, frame);
    if (OwnerOf(table, frame) == Owner::kApplication)
      root.outermost_own = table.frames[frame].method;
  }
  return root;
}

// For a thread that runs no Java code. The kernel keeps 15 letters of a thread's name, and from
// JDK 26 only the first 7 of a longer one are sure to be among those.
Work::Kind KindOfJvmThread(std::string_view name) {
  if (StartsWithAny(name, {"C1 Comp", "C2 Comp", "JVMCI"})) return Work::Kind::kCompiler;
  if (IsOfConcurrentCollector(name) || StartsWithAny(name, {"GC Thre", "G1 ", "CMS "}))
    return Work::Kind::kCollector;
  return Work::Kind::kPlumbing;
}

}  // namespace

bool IsOfConcurrentCollector(std::string_view thread_name) {
  return StartsWithAny(thread_name, {"ZWorker", "ZDriver", "XWorker", "XDriver", "Shen"});
}

WorkLog::WorkLog(const Profile& profile, std::span<const Sample> samples) {
  if (samples.empty()) return;
  std::vector<WorkSample> all;
  all.reserve(samples.size());
  for (const Sample& sample : samples) all.push_back({sample});
  AssignRequests(profile, samples, all);
  AssignTheRest(profile, all);
  for (const WorkSample& sample : all) {
    works_[sample.work].amount += static_cast<double>(sample.value);
    by_process_[profile.threads.ProcessOf(sample.thread)].push_back(sample);
  }
  for (auto& [process, of_process] : by_process_)
    std::ranges::stable_sort(of_process, {}, &WorkSample::time);
}

void WorkLog::AssignRequests(const Profile& profile, std::span<const Sample> samples,
                             std::vector<WorkSample>& out) {
  const SampleIndex index(samples);
  RequestClaims found;
  ClaimForPlainSpans(profile, index, found);
  ClaimForTraces(profile.spans->traces(), index, found);
  absl::flat_hash_map<TagId, uint32_t> places;
  for (const auto& [tag, count] : found.counts) {
    const bool is_partial =
        profile.sampled_tags.contains(tag) || profile.span_thresholds.contains(tag);
    places[tag] = works_.size();
    works_.push_back(
        {.kind = Work::Kind::kRequests, .tag = tag, .requests = is_partial ? 0 : count});
    request_count_ += count;
  }
  // Of spans that nest, the outermost comes first and gets the samples.
  std::ranges::sort(found.claims, {}, [](const RequestClaim& claim) {
    return std::tuple(claim.samples.begin, -claim.duration, claim.tag);
  });
  size_t next = 0;
  for (const RequestClaim& claim : found.claims) {
    for (next = std::max(next, claim.samples.begin); next < claim.samples.end; ++next) {
      out[next].work = places[claim.tag];
      out[next].request_samples = std::clamp<int64_t>(claim.whole.count, 1, INT32_MAX);
      out[next].request_amount = static_cast<double>(claim.whole.value);
    }
  }
}

void WorkLog::AssignTheRest(const Profile& profile, std::vector<WorkSample>& samples) {
  absl::flat_hash_map<StackId, StackRoot> roots;
  const auto root_of = [&](StackId stack) {
    const auto [entry, added] = roots.try_emplace(stack);
    if (added) entry->second = FindStackRoot(profile.stacks, stack);
    return entry->second;
  };
  // Where only some requests were recorded, the others must not pass for a job.
  absl::flat_hash_set<MethodId> serving;
  for (const WorkSample& sample : samples) {
    if (sample.request_samples == 0 || works_[sample.work].requests != 0) continue;
    if (const std::optional<MethodId> own = root_of(sample.stack).outermost_own)
      serving.insert(*own);
  }
  absl::flat_hash_map<std::tuple<Work::Kind, MethodId, std::string>, uint32_t> places;
  const auto place_of = [&](Work::Kind kind, MethodId method, std::string name) {
    const auto [entry, added] = places.try_emplace({kind, method, std::move(name)}, works_.size());
    if (added) works_.push_back({.kind = kind});
    return entry->second;
  };
  for (WorkSample& sample : samples) {
    if (sample.request_samples != 0) continue;
    const StackRoot root = root_of(sample.stack);
    if (root.outermost_own && !serving.contains(*root.outermost_own)) {
      sample.work = place_of(Work::Kind::kJob, *root.outermost_own, "");
      continue;
    }
    std::string name = profile.threads[sample.thread].name;
    const Work::Kind kind = root.has_java ? Work::Kind::kPlumbing : KindOfJvmThread(name);
    std::erase_if(name, absl::ascii_isdigit);
    sample.work = place_of(kind, 0, kind == Work::Kind::kPlumbing ? std::move(name) : "");
  }
}

std::span<const WorkSample> WorkLog::Of(size_t process) const {
  const auto found = by_process_.find(process);
  return found == by_process_.end() ? std::span<const WorkSample>() : found->second;
}

std::span<const WorkSample> WorkLog::Within(size_t process, Interval time) const {
  const std::span<const WorkSample> all = Of(process);
  const auto first = std::ranges::lower_bound(all, time.start, {}, &WorkSample::time);
  return {first, std::ranges::upper_bound(first, all.end(), time.end, {}, &WorkSample::time)};
}

Blame& SampleBlames::Add(const Sample& sample, double weight) {
  const auto [entry, added] = places_.try_emplace({sample.thread, sample.stack}, blames_.size());
  if (added) {
    blames_.push_back(
        {.role = role_, .thread = sample.thread, .stack = sample.stack, .at = sample.time});
  }
  blames_[entry->second].weight += weight;
  return blames_[entry->second];
}

}  // namespace spanprof
