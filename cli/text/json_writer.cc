#include "cli/text/json_writer.h"

#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <utility>

namespace spanprof {

JsonWriter& JsonWriter::Key(std::string_view name) {
  Value(name);
  out_.Write(":");
  needs_comma_ = false;
  return *this;
}

// ASCII only, so that nothing in a name can steer the terminal that shows it.
void JsonWriter::Value(std::string_view text) {
  Token(nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
}

void JsonWriter::Value(double number) {
  std::array<char, 400> digits{};
  Token({digits.data(),
         std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr});
}

void JsonWriter::Token(std::string_view text) {
  if (std::exchange(needs_comma_, true)) out_.Write(",");
  out_.Write(text);
}

}  // namespace spanprof
