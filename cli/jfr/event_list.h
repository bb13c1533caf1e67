// Collects the events of the types that are wanted, as a chunk is walked.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cli/jfr/constants.h"
#include "cli/jfr/event_decoder.h"
#include "cli/jfr/huge_pages.h"

namespace spanprof::jfr {

class EventCollector {
 public:
  EventCollector() = default;
  EventCollector(const EventCollector&) = delete;
  EventCollector& operator=(const EventCollector&) = delete;

  // False if the event is damaged.
  virtual bool Add(Cursor fields) = 0;
  // After the last event. Constants may lie anywhere in a chunk.
  virtual void Resolve(const Constants& constants, bool varints) = 0;

 protected:
  ~EventCollector() = default;
};

// Who wants which of one chunk's types.
struct Subscriptions {
  const Metadata& metadata;
  std::vector<std::pair<const Type*, EventCollector*>> collectors = {};
};

// A base for a struct of lists that all subscribe: `EventList<events::GcPause> pauses{*chunk};`
struct EventLists {
  explicit EventLists(Subscriptions& subscriptions) : chunk(&subscriptions) {}

 protected:
  Subscriptions* chunk;  // only while the members are made
};

// The states in a field's pool, by their ids there.
class ThreadStatePool {
 public:
  ThreadStatePool(const Field* field, const Constants& constants);

  [[nodiscard]] events::ThreadState Find(uint64_t id) const { return states_.Find(id); }
  [[nodiscard]] bool Has(events::ThreadState state) const {
    return (present_ >> static_cast<int>(state) & 1) != 0;
  }

 private:
  IdMap<events::ThreadState, events::ThreadState::kUnknown> states_;
  uint32_t present_ = 0;
};

// Of a text that the slot refers to and does not hold. It was read with `origin`.
std::optional<uint64_t> PoolIdOf(const Field* field, const Slot& slot, const Cursor& origin);

// One chunk's events of one type, in their order. Times are in its ticks, and threads, stacks and
// classes are ids in its pools. Strings last as long as the list.
template <typename Event>
class EventList final : public EventCollector {
 public:
  // Stays empty unless it subscribes.
  EventList() = default;
  explicit EventList(Subscriptions& subscriptions) { Subscribe(subscriptions); }

  void Subscribe(Subscriptions& subscriptions) {
    Subscribe(subscriptions, subscriptions.metadata.Find(Event::kType.name));
  }
  void Subscribe(Subscriptions& subscriptions, const Type* type) {
    if (type == nullptr) return;
    type_ = type;
    decoder_ = EventDecoder<Event>(type);
    subscriptions.collectors.emplace_back(type, this);
  }

  // Whether the chunk knows the type, if it has such events or not.
  [[nodiscard]] bool is_declared() const { return type_ != nullptr; }
  // Null if the chunk's type lacks it.
  template <typename Value>
  [[nodiscard]] const Field* field(Value Event::* member) const {
    return decoder_.field(member);
  }

  [[nodiscard]] auto begin() const { return events_.begin(); }
  [[nodiscard]] auto end() const { return events_.end(); }
  [[nodiscard]] bool empty() const { return events_.empty(); }
  [[nodiscard]] size_t size() const { return events_.size(); }
  // Of a field of one of these events.
  [[nodiscard]] const std::optional<std::string>& Text(events::StringRef ref) const {
    return *referred_[ref.id];
  }

  template <typename Predicate>
  void EraseIf(const Predicate& predicate) {
    std::erase_if(events_, predicate);
  }
  void Clear() { events_.clear(); }

  bool Add(Cursor fields) override {
    const char* const start = fields.position();
    Event event;
    if (!decoder_.Read(fields, event, [](auto&&...) {})) return false;
    if (events_.size() == events_.capacity()) ReserveInHugePages(events_, (2 * events_.size()) + 1);
    events_.push_back(event);
    if (kHasText) encoded_.append(start, fields.position());
    return true;
  }

  void Resolve(const Constants& constants, bool varints) override {
    if constexpr (kHasText) ResolveTexts(constants, varints);
    if constexpr (events::kFieldCount<Event, events::ThreadState> != 0) {
      const ThreadStatePool states(field(&Event::state), constants);
      for (Event& event : events_) event.state = states.Find(static_cast<uint64_t>(event.state));
    }
  }

 private:
  static constexpr bool kHasText = events::kFieldCount<Event, std::string_view> +
                                       events::kFieldCount<Event, events::StringRef> !=
                                   0;

  void ResolveTexts(const Constants& constants, bool varints) {
    const size_t size = encoded_.size();
    encoded_.append(Cursor::kSlack, '\0');
    const Cursor all(encoded_.data(), encoded_.data() + size, varints);
    Cursor cursor = all;
    // A large string that many events refer to is decoded once.
    absl::flat_hash_map<std::pair<const Type*, uint64_t>, const std::optional<std::string>*> pooled;
    const auto text_of = [&](const Field* stored, const Slot& slot) {
      const auto decode = [&] { return &*texts_.insert(constants.Text(stored, slot, &all)).first; };
      const std::optional<uint64_t> id = PoolIdOf(stored, slot, all);
      if (!id) return decode();
      const auto [known, added] = pooled.try_emplace({stored->type, *id});
      if (added) known->second = decode();
      return known->second;
    };
    for (Event& event : events_) {
      decoder_.Read(cursor, event,
                    [&]<typename Value>(Value& value, const Field* stored, const Slot& slot) {
                      const std::optional<std::string>& text = *text_of(stored, slot);
                      if constexpr (std::is_same_v<Value, events::StringRef>) {
                        value.id = referred_.size();
                        referred_.push_back(&text);
                      } else if (text) {
                        value = *text;
                      }
                    });
    }
  }

  const Type* type_ = nullptr;
  EventDecoder<Event> decoder_;
  std::vector<Event> events_;
  std::string encoded_;  // the events once more, if they have text
  // Each once: any number of small events can refer to one large pooled string.
  std::set<std::optional<std::string>> texts_;
  std::vector<const std::optional<std::string>*> referred_;  // by StringRef
};

}  // namespace spanprof::jfr
