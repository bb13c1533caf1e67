#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace spanprof {

// A table of numbers in a page's data, with an array for each column. These have a million cells,
// so they are kept as the JSON text that they become.
class PageTable {
 public:
  // All names are plain words.
  PageTable(std::string_view name, std::initializer_list<std::string_view> columns);

  // A cell is a finite number, an enum or an array of them.
  template <typename... Cells>
  [[gnu::flatten]] void AddRow(const Cells&... cells) {
    auto column = columns_.begin();
    (AppendCell(cells, size_ == 0, *column++), ...);
    ++size_;
  }
  [[nodiscard]] size_t size() const { return size_; }

  // As a member of an object.
  void AppendTo(std::string& json) const;

 private:
  template <typename Cell>
  static void AppendCell(const Cell& cell, bool is_first, std::string& text) {
    if constexpr (std::is_enum_v<Cell>) {
      AppendCell(static_cast<int>(cell), is_first, text);
    } else if constexpr (std::ranges::range<Cell>) {
      text += is_first ? "[" : ",[";
      for (bool first = true; const auto& one : cell)
        AppendCell(one, std::exchange(first, false), text);
      text += ']';
    } else {
      std::array<char, 32> digits{};
      const char* end = std::to_chars(digits.begin(), digits.end(), cell).ptr;
      // Most are too short to be worth a call of memcpy.
      if (!is_first) text += ',';
      for (const char* digit = digits.begin(); digit != end; ++digit) text += *digit;
    }
  }

  std::string name_;
  std::vector<std::string> columns_;  // each up to its last cell
  size_t size_ = 0;
};

}  // namespace spanprof
