#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/text/output.h"

namespace spanprof {

// Streams JSON: a trace or a tree can be far too large to build in memory first.
class JsonWriter {
 public:
  explicit JsonWriter(Output& out) : out_(out) {}

  template <typename Fill>
  void Object(const Fill& fill) {
    Nest("{", fill, "}");
  }
  template <typename Fill>
  void Array(const Fill& fill) {
    Nest("[", fill, "]");
  }

  // An object that is the whole output.
  template <typename Fill>
  void Document(const Fill& fill) {
    Object(fill);
    out_.Write("\n");
  }

  JsonWriter& Key(std::string_view name);
  template <typename T>
  JsonWriter& Field(std::string_view name, const T& value) {
    Key(name).Value(value);
    return *this;
  }

  void Value(std::string_view text);
  void Value(const char* text) { Value(std::string_view(text)); }
  void Value(bool flag) { Token(flag ? "true" : "false"); }
  void Value(double number);
  void Value(std::integral auto number) { Token(std::to_string(number)); }
  template <typename T>
  void Value(const std::optional<T>& value) {
    value ? Value(*value) : Token("null");
  }

 private:
  template <typename Fill>
  void Nest(std::string_view open, const Fill& fill, std::string_view close) {
    Token(open);
    needs_comma_ = false;
    fill();
    out_.Write(close);
    needs_comma_ = true;
  }
  void Token(std::string_view text);

  Output& out_;
  bool needs_comma_ = false;
};

}  // namespace spanprof
