#include "agent/jfr/constant_pools.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "agent/jfr/class_names.h"
#include "common/unicode.h"
#include "common/virtual_threads.h"
#include "events/event.h"

namespace spanprof::agent {
namespace {

// Roughly what a hash table spends on an entry, beside the text.
constexpr size_t kEntryOverhead = 96;

// async-profiler's converter knows these by their index. Its 5 is for the kernel; without that, it
// takes "Native" for Java's native methods, as the JDK does.
constexpr auto kFrameTypes = std::to_array<std::string_view>(
    {"Interpreted", "JIT compiled", "Inlined", "Native", "C++", "", "C1 compiled"});

uint64_t FrameTypeOf(const Frame& frame) {
  switch (frame.kind) {
    case FrameKind::kInterpreted:
      return 0;
    case FrameKind::kMethodId:
      return frame.bci == kNativeBci ? 3 : 1;
    case FrameKind::kC2:
      return 1;
    case FrameKind::kInlined:
      return 2;
    case FrameKind::kJavaNative:
      return 3;
    case FrameKind::kC1:
      return 6;
    default:
      return 4;
  }
}

int32_t LineAt(const std::vector<LineEntry>& lines, int32_t bci) {
  if (lines.empty()) return -1;
  // Before its first bytecode, a method is on its first line.
  const auto after = std::ranges::upper_bound(lines, bci, {}, &LineEntry::first_bci);
  return after == lines.begin() ? after->line : std::prev(after)->line;
}

// ASCII needs no allocation, which would cost more than all the rest of a span with a new tag.
void AppendString(ByteBuffer& out, std::u16string_view text) {
  std::array<char, 256> narrow;
  const bool fits = text.size() <= narrow.size();
  char16_t bits = 0;
  for (size_t index = 0; fits && index < text.size(); ++index) {
    bits |= text[index];
    narrow[index] = static_cast<char>(text[index]);
  }
  if (fits && bits < 0x80) {
    out.String({narrow.data(), text.size()});
  } else {
    out.String(Utf16ToUtf8(text));
  }
}

// Wide enough to stand in for the items, which take far more room.
template <typename Item>
std::pair<uint64_t, uint64_t> WideHash(std::span<const Item> items, bool flag) {
  const std::string_view bytes(reinterpret_cast<const char*>(items.data()), items.size_bytes());
  return {absl::HashOf(bytes, flag), absl::HashOf(items.size(), bytes)};
}

}  // namespace

void ConstantPools::BeginChunk() {
  Forget();
  TakePending();
  for (size_t id = 0; id < kFrameTypes.size(); ++id) {
    if (!kFrameTypes[id].empty()) Define(jfr::kFrameType, id).String(kFrameTypes[id]);
  }
  for (size_t id = 1; id < events::kThreadStateNames.size(); ++id)
    Define(jfr::kThreadState, id).String(events::kThreadStateNames[id]);
  // jfrconv takes symbols in the UTF-8 form only. Here other strings precede it, as the JDK needs.
  Define(jfr::kSymbol, empty_symbol_).Utf8String("");
}

void ConstantPools::Forget() {
  memory_used_ = 0;
  threads_.clear();
  virtual_threads_.Clear();
  for (TextIds* ids : {&symbol_ids_, &classes_, &packages_}) ids->clear();
  last_forgotten_string_ = last_ids_[0];
  methods_.clear();
  stacks_.clear();
}

ByteBuffer& ConstantPools::Define(jfr::TypeId type, uint64_t id) {
  Pool& pool = PoolOf(type);
  ++pool.pending_count;
  if (type != jfr::kString) memory_used_ += kEntryOverhead;
  return pool.pending.Long(id);
}

// `write` may intern values of other types only.
template <typename WriteValue>
uint64_t ConstantPools::Intern(jfr::TypeId type, TextIds& ids, std::string_view text,
                               const WriteValue& write) {
  const auto [entry, added] = ids.try_emplace(text, 0);
  if (added) {
    entry->second = NewId(type);
    memory_used_ += text.size();
    write(Define(type, entry->second));
  }
  return entry->second;
}

void ConstantPools::DefineThread(ThreadKey key) {
  if (IsVirtualThread(key)) return DefineVirtualThread(VirtualThreadId(key));
  if (!threads_.insert(key).second) return;
  const ThreadInfo thread = symbols_.DescribeThread(key);
  ByteBuffer& out = Define(jfr::kThread, key).String(thread.os_name).Long(thread.os_id);
  if (thread.java_name) {
    out.String(*thread.java_name);
  } else {
    out.NullString();
  }
  out.Long(thread.java_id);
}

// There can be one for each span, so this builds no string. As in the JDK's own recordings, it has
// no OS name.
[[gnu::flatten]] void ConstantPools::DefineVirtualThread(int64_t java_id) {
  if (!virtual_threads_.Add(java_id)) return;
  Pool& pool = PoolOf(jfr::kThread);
  ++pool.pending_count;
  pool.pending.Long(VirtualThreadKey(java_id)).NullString().Long(VirtualThreadOsId(java_id));
  pool.pending.Utf8String(VirtualThreadName(java_id).view()).Long(java_id);
}

uint64_t ConstantPools::StringId(std::u16string_view text) {
  const auto [hash, second_hash] = WideHash(std::span(text), false);
  RecentString& recent = strings_[hash % kRecentStrings];
  if (recent.hash != hash || recent.second_hash != second_hash ||
      recent.id <= last_forgotten_string_) {
    recent = {.hash = hash, .second_hash = second_hash, .id = NewId(jfr::kString)};
    AppendString(Define(jfr::kString, recent.id), text);
  }
  return recent.id;
}

uint64_t ConstantPools::SymbolId(std::string_view text) {
  if (text.empty()) return empty_symbol_;
  return Intern(jfr::kSymbol, symbol_ids_, text, [&](ByteBuffer& out) { out.String(text); });
}

uint64_t ConstantPools::ClassId(std::string_view name) {
  return Intern(jfr::kClass, classes_, name, [&](ByteBuffer& out) {
    const std::string_view package = PackageOf(name);
    const uint64_t package_id = Intern(jfr::kPackage, packages_, package,
                                       [&](ByteBuffer& entry) { entry.Long(SymbolId(package)); });
    out.Long(0).Long(SymbolId(name)).Long(package_id).Int(0);
  });
}

const ConstantPools::Method& ConstantPools::MethodOf(const Frame& frame) {
  const auto [entry, added] =
      methods_.try_emplace({frame.id, std::min(frame.kind, FrameKind::kStub)});
  Method& method = entry->second;
  if (added) {
    MethodInfo info = symbols_.DescribeMethod(frame);
    std::ranges::stable_sort(info.lines, {}, &LineEntry::first_bci);
    method = {.id = NewId(jfr::kMethod), .lines = std::move(info.lines)};
    memory_used_ += method.lines.size() * sizeof(LineEntry);
    Define(jfr::kMethod, method.id)
        .Long(ClassId(info.class_name))
        .Long(SymbolId(info.name))
        .Long(SymbolId(info.descriptor))
        .Int(info.modifiers)
        .Bool(false);
  }
  return method;
}

uint64_t ConstantPools::StackId(std::span<const Frame> frames, bool truncated) {
  const auto [entry, added] = stacks_.try_emplace(WideHash(frames, truncated));
  if (added) {
    entry->second = NewId(jfr::kStackTrace);
    ByteBuffer& out = Define(jfr::kStackTrace, entry->second).Bool(truncated).Long(frames.size());
    for (const Frame& frame : frames) {
      const Method& method = MethodOf(frame);
      out.Long(method.id).Int(LineAt(method.lines, frame.bci)).Int(std::max(frame.bci, 0));
      out.Long(FrameTypeOf(frame));
    }
  }
  return entry->second;
}

size_t ConstantPools::pending_size() const {
  size_t size = 0;
  for (const Pool& pool : pools_) size += pool.pending.size();
  return size;
}

std::string_view ConstantPools::TakePending() {
  checkpoint_.Clear();
  // The JDK fails on a pool with no entries.
  const auto count = std::ranges::count_if(pools_, &Pool::pending_count);
  if (count != 0) checkpoint_.Long(count);
  for (size_t index = 0; index < pools_.size(); ++index) {
    Pool& pool = pools_[index];
    if (pool.pending_count == 0) continue;
    checkpoint_.Long(jfr::kString + index).Long(pool.pending_count).Bytes(pool.pending.view());
    pool.pending.Clear();
    pool.pending_count = 0;
  }
  return checkpoint_.view();
}

}  // namespace spanprof::agent
