#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "cli/jfr/cursor.h"
#include "cli/jfr/metadata.h"

namespace spanprof::jfr {

void SkipValue(Cursor& cursor, const Type& type);
void SkipField(Cursor& cursor, const Field& field);

// The width of a field that is stored as one integer, as numbers and pool ids are; otherwise 0.
uint8_t IntegerWidth(const Field& field);

// Whether it has fields, and all are integers that are wider than a byte.
bool IsOnlyIntegers(const Type& type);

// One field of one value.
struct Slot {
  uint64_t number = 0;          // of an integer, boolean or pool id
  const char* bytes = nullptr;  // where any other kind of value begins
};

// Picks named fields out of values of one type, wherever the metadata puts them.
// The slot of a field that the type lacks stays empty.
template <size_t N>
class Projection {
 public:
  using Slots = std::array<Slot, N + 1>;  // the last takes the fields that nobody wants

  Projection() = default;
  Projection(const Type* type, const std::array<std::string_view, N>& names) {
    if (type == nullptr) return;
    for (const Field& field : type->fields) {
      const size_t slot = std::ranges::find(names, field.name) - names.begin();
      steps_.push_back(
          {.field = &field, .slot = static_cast<uint8_t>(slot), .width = IntegerWidth(field)});
      if (slot < N) fields_[slot] = &field;
    }
    is_longs_in_order_ =
        steps_.size() == N && std::ranges::all_of(steps_, [&](const Step& step) {
          return step.slot == &step - steps_.data() && step.width == sizeof(uint64_t);
        });
  }

  // Null if the type lacks it.
  [[nodiscard]] const Field* field(size_t slot) const { return fields_[slot]; }

  // Whether the type has just these fields, in this order, each a long or a pool id.
  [[nodiscard]] bool is_longs_in_order() const { return is_longs_in_order_; }

  // Reads one whole value.
  void Read(Cursor& cursor, Slots& slots) const {
    if (is_longs_in_order_) {
#pragma GCC unroll 8
      for (size_t slot = 0; slot < N; ++slot) slots[slot].number = cursor.Integer(sizeof(uint64_t));
      return;
    }
    ReadSteps(steps_, cursor, slots);
  }

  // The same for a value whose end is of no interest, so that a long last field is not walked.
  [[nodiscard]] Slots Peek(Cursor cursor) const {
    Slots slots{};
    const bool ends_with_bytes = !steps_.empty() && steps_.back().width == 0;
    ReadSteps(std::span(steps_).first(steps_.size() - (ends_with_bytes ? 1 : 0)), cursor, slots);
    if (ends_with_bytes) slots[steps_.back().slot].bytes = cursor.position();
    return slots;
  }

 private:
  struct Step {
    const Field* field;
    uint8_t slot;
    uint8_t width;
  };

  static void ReadSteps(std::span<const Step> steps, Cursor& cursor, Slots& slots) {
    for (const Step& step : steps) {
      Slot& slot = slots[step.slot];
      if (step.width > 1) [[likely]] {
        slot.number = cursor.Integer(step.width);
      } else if (step.width == 1) {
        slot.number = cursor.Byte();
      } else {
        slot.bytes = cursor.position();
        // Through a copy, so that the caller's cursor can live in registers.
        Cursor rest = cursor;
        SkipField(rest, *step.field);
        cursor = rest;
      }
    }
  }

  std::vector<Step> steps_;
  std::array<const Field*, N> fields_{};
  bool is_longs_in_order_ = false;  // as the agent writes spans, of which there may be millions
};

}  // namespace spanprof::jfr
