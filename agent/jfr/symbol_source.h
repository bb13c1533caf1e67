#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "agent/signal/frame.h"
#include "agent/threads/thread_directory.h"

namespace spanprof::agent {

struct LineEntry {
  int32_t first_bci;
  int32_t line;
};

struct MethodInfo {
  // Not a Java method. The JDK's `jfr` tool fails on a descriptor without parentheses.
  static MethodInfo Named(std::string name) {
    return {.class_name = "", .name = std::move(name), .descriptor = "()V", .lines = {}};
  }

  static MethodInfo Unknown() { return Named("[unknown_method]"); }

  std::string class_name;  // with slashes
  std::string name;
  std::string descriptor;
  int32_t modifiers = 0;
  std::vector<LineEntry> lines;
};

// A jar or directory, and packages that were loaded from it. Names have dots.
struct CodeSource {
  std::string location;
  std::string packages;    // with spaces between, and "." for the unnamed one
  std::string main_class;  // if it is from here
};

// Where the writer gets the names behind the numbers in samples and spans.
class SymbolSource {
 public:
  virtual MethodInfo DescribeMethod(const Frame& frame) = 0;
  // Not for a virtual thread, whose key says all.
  virtual ThreadInfo DescribeThread(ThreadKey key) = 0;
  // It only grows, and lags behind the methods described unless it has just been completed.
  [[nodiscard]] virtual std::span<const CodeSource> code_sources() const = 0;
  virtual void CompleteCodeSources() = 0;

 protected:
  ~SymbolSource() = default;
};

}  // namespace spanprof::agent
